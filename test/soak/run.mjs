// npm run soak -- [schedules[=100000]] [kills[=1000]] [crowd[=32]] [gitea[=32]] [--seed 1] [--workers N] [--minutes N]
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const SIZES = { schedules: 100_000, kills: 1000, crowd: 32, gitea: 32 };
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function usage(problem) {
  console.error(`${problem}\nParts: ${Object.keys(SIZES).join(", ")}, each with an optional =size.`);
  console.error("Options: --seed N, --workers N, --minutes N (the last two are for the schedules).");
  process.exit(2);
}

function positive(text) {
  return /^[1-9]\d*$/.test(text) ? Number(text) : usage(`${text} is not a positive whole number.`);
}

function readArguments() {
  const text = { type: "string" };
  try {
    return parseArgs({ allowPositionals: true, options: { seed: text, workers: text, minutes: text } });
  } catch (error) {
    return usage(error.message);
  }
}

const { values, positionals } = readArguments();
const options = { seed: 1, workers: availableParallelism(), minutes: Number.POSITIVE_INFINITY };
for (const [name, text] of Object.entries(values)) options[name] = positive(text);
const parts = (positionals.length > 0 ? positionals : Object.keys(SIZES)).map((word) => {
  const [name, size] = word.split("=");
  if (!Object.hasOwn(SIZES, name)) usage(`There is no part named ${name}.`);
  return { name, size: size === undefined ? SIZES[name] : positive(size) };
});

// The soak runs for hours, so it works from a copy that a new build cannot change under it.
const root = realpathSync(mkdtempSync(join(tmpdir(), "tmem-soak-")));
writeFileSync(join(root, "package.json"), '{ "type": "module" }');
for (const dir of ["bin", "dist/cli"]) cpSync(here(`../../${dir}`), join(root, dir), { recursive: true });
cpSync(here("aim.cjs"), join(root, "aim.cjs"));
const bundling = {
  outdir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  mainFields: ["module", "main"],
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
};
await build({ ...bundling, entryPoints: parts.map(({ name }) => here(`${name}.ts`)) });
await build({ ...bundling, entryPoints: [here("worker.ts")], alias: { "node:zlib": here("plain-zlib.ts") } });

for (const { name, size } of parts) {
  const started = performance.now();
  try {
    const { run } = await import(pathToFileURL(join(root, `${name}.js`)));
    const tools = { bin: join(root, "bin/tmem.js"), aim: join(root, "aim.cjs") };
    const summary = await run({ ...options, ...tools, size, root: mkdtempSync(join(root, `${name}-`)) });
    console.log(`${name}: passed in ${Math.round((performance.now() - started) / 1000)} s. ${summary}`);
  } catch (error) {
    console.error(`${name}: FAILED. Its files are in ${root}\n`, error);
    process.exitCode = 1;
  }
}
if (!process.exitCode) rmSync(root, { recursive: true, force: true });

// Builds dist/ from a bare checkout, installing its own tools first: `npm test` and an install from git both start here.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const { version, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

if (Object.keys(devDependencies).some((name) => !existsSync(`node_modules/${name}`))) {
  // An outer `npm install -g` hands its flags down, and they would send these packages elsewhere.
  const inherited = /^npm_config_(global|prefix|location|omit|dry_run|install_links|local_prefix)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund", { env, stdio: ["ignore", 2, 2] });
}

await import("./generate.mjs");
const { build } = await import("esbuild");
const common = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  define: { TMEM_VERSION: JSON.stringify(version) },
  logLevel: "warning",
};

const library = await build({
  ...common,
  entryPoints: ["src/index.ts"],
  outdir: "dist",
  chunkNames: "lib/[name]-[hash]",
  packages: "external",
  metafile: true,
});

const script = {
  ...common,
  format: "cjs",
  splitting: false,
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false },
  minifyWhitespace: true,
  // It also puts the values of constants into the loops that use them.
  minifySyntax: true,
  legalComments: "none",
  metafile: true,
};

// What only a server needs is a third of all the code, so it waits in a second script.
const forServers = new Set();
const serversApart = {
  name: "servers apart",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(@modelcontextprotocol\/|@hono\/|hono($|\/)|ajv$|chokidar$)/ }, ({ path }) => {
      forServers.add(path);
      return { path, namespace: "servers" };
    });
    onResolve({ filter: /^\.\/servers\.cjs$/ }, () => ({ external: true }));
    onLoad({ filter: /./, namespace: "servers" }, ({ path }) => ({
      contents: `module.exports = require("./servers.cjs")["${path}"]();`,
    }));
  },
};

// The command is one script with its dependencies in it: loading many files would be most of its start-up time.
const command = await build({
  ...script,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/main.cjs",
  // Wrapping it at each start would copy it into the heap, which brings on a full garbage collection sooner.
  banner: { js: "(function (module, require, bundleUrl) {" },
  footer: { js: "})" },
  define: { ...common.define, "import.meta.url": "bundleUrl" },
  // yargs measures its help text with a package whose emoji tables take 20 ms to load. Ours is ASCII.
  alias: { "string-width": "./bin/build/string-width.mjs" },
  plugins: [serversApart],
});
const loaders = [...forServers].sort().map((name) => `exports["${name}"] = () => require("${name}");`);
const servers = await build({
  ...script,
  stdin: { contents: loaders.join("\n"), resolveDir: "." },
  outfile: "dist/cli/servers.cjs",
  // As for an `import`, so that no package comes in both its forms.
  conditions: ["import"],
});
// esbuild escapes all but regular expressions, where an escape means the same.
const unicodeEscape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync(
  "dist/cli/main.cjs",
  readFileSync("dist/cli/main.cjs", "utf8").replace(/[\u0080-\uffff]/g, unicodeEscape),
);
// With an empty environment it needs no git, and cannot touch the settings of whoever is installing.
execFileSync(process.execPath, ["bin/build/warm-up.mjs"], {
  env: {},
  stdio: "pipe",
  input: JSON.stringify({ session_id: "one", prompt: "Which note is by Ana?" }),
});

const page = await build({
  entryPoints: { page: "src/web/main.tsx" },
  outdir: "dist/web",
  bundle: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  minify: true,
  logLevel: "warning",
  metafile: true,
});

const bundled = new Set(
  Object.keys({ ...command.metafile.inputs, ...servers.metafile.inputs, ...page.metafile.inputs }).flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  ),
);
const notices = [...bundled].sort().map((dir) => {
  const { name, license } = JSON.parse(readFileSync(`${dir}/package.json`, "utf8"));
  const file = readdirSync(dir).find((candidate) => /^licen[cs]e/i.test(candidate));
  return `${name} (${license})\n\n${file ? readFileSync(`${dir}/${file}`, "utf8") : ""}`;
});
writeFileSync("dist/THIRD-PARTY.txt", notices.join("\n\n"));

if (process.argv.includes("--types")) {
  for (const file of readdirSync("dist/lib").map((name) => `dist/lib/${name}`)) {
    if (!(file in library.metafile.outputs)) rmSync(file);
  }
  rmSync("dist/types", { recursive: true, force: true });
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: ["ignore", 2, 2] });
}

// People sharing memory through the built command, on a real disk with real git.
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { expect, onTestFinished, vi } from "vitest";
import { readFiles, writeFiles } from "./team.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "bin/tmem.js");

const schemas = fs
  .readdirSync(join(ROOT, "schemas"))
  .map((file) => JSON.parse(fs.readFileSync(join(ROOT, "schemas", file), "utf8")));
const ajv = new Ajv({ schemas, allowUnionTypes: true });

export function expectSchema(name, value) {
  expect(ajv.validate(`${name}.schema.json`, value), ajv.errorsText()).toBe(true);
}

function schemaFor([command, argument, flag], code) {
  if (code > 1) return "error";
  if (command === "holds" && flag) return "report";
  if (command === "proposals" && flag === "--decline") return "report";
  if (command === "redact") return argument === "--text" ? "redact" : "report";
  if (command === "show") return argument.includes(":") ? "show" : "log";
  if (command === "context" && /^--(max-tokens|query)/.test(argument)) return "briefing";
  if (command === "add") return "memory-store";
  if (ajv.getSchema(`memory-${command}.schema.json`)) return `memory-${command}`;
  if (command === "hooks") return "setup";
  return ajv.getSchema(`${command}.schema.json`) ? command : "report";
}

/** Outwaits a sync that a hook left running there. The retries of `rmSync` do not list a folder again. */
export const removeTree = (dir) => vi.waitFor(() => fs.rmSync(dir, { recursive: true, force: true }), 9000);

/** A temporary home that is removed after the test, with an empty bare repository in it. */
export function sandbox(whenDone = onTestFinished) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tmem-test-")));
  whenDone(() => removeTree(root));
  const remote = join(root, "remote.git");

  /** Someone with a folder of their own, who runs `tmem` and `git` in it. */
  function person(name, extraEnv = {}) {
    const dir = join(root, name.toLowerCase());
    fs.mkdirSync(dir, { recursive: true });
    const email = `${name.toLowerCase()}@example.com`;
    const env = {
      PATH: process.env.PATH,
      HOME: root,
      GIT_CONFIG_NOSYSTEM: "1",
      // For an ssh remote, setup tries to read the same host over HTTPS, where no server of the tests listens.
      GIT_ALLOW_PROTOCOL: "file:ssh:git:http",
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
      ...extraEnv,
    };
    const spawnTmem = (args, { input = "", ...options } = {}) =>
      new Promise((done) => {
        const child = spawn(process.execPath, [BIN, ...args], {
          cwd: dir,
          ...options,
          env: { ...env, ...options.env },
        });
        const output = { stdout: "", stderr: "" };
        for (const stream of ["stdout", "stderr"])
          child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
        child.stdin.on("error", () => {}).end(input);
        child.on("close", (code) => done({ code, ...output }));
      });
    const self = {
      dir,
      env,
      spawn: spawnTmem,
      /** `{ code, stdout, stderr }`. */
      run: (...args) => spawnTmem(args),
      /** The `--json` document, checked against its schema, with the exit code as `exit`. */
      async json(...args) {
        const { code, stdout } = await spawnTmem([...args, "--json"]);
        const value = JSON.parse(stdout);
        expectSchema(schemaFor(args, code), value);
        return { ...value, exit: code };
      },
      /** The same, for a step that must succeed. */
      async ok(...args) {
        const result = await self.json(...args);
        expect(result.exit, JSON.stringify(result)).toBe(0);
        return result;
      },
      git: (...args) => execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim(),
      write: (files) => writeFiles(fs, dir, files),
      read: (path) => (fs.existsSync(join(dir, path)) ? fs.readFileSync(join(dir, path), "utf8") : null),
      files: () => readFiles(fs, dir),
      share(files, ...flags) {
        self.write(files);
        return self.json("sync", ...flags);
      },
    };
    return self;
  }

  const admin = person("Admin");
  admin.git("init", "--quiet", "--bare", remote);
  /** Throws unless native git finds each store, and the remote, sound. */
  const fsck = (...people) => {
    for (const gitdir of [remote, ...people.map(({ dir }) => join(dir, ".tmem"))])
      admin.git("--git-dir", gitdir, "fsck", "--strict");
  };
  return { root, remote, person, fsck };
}

/** Ana and Ben, who both have these files. */
export async function cliTeam(files = {}) {
  const box = sandbox();
  const [ana, ben] = [box.person("Ana"), box.person("Ben")];
  await ana.ok("init", "--remote", box.remote);
  await ana.share(files);
  await ben.ok("clone", box.remote, ".");
  return { ...box, ana, ben };
}

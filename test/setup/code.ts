// A team with a code repository, whose remote carries their memory too. tmem is never on anyone's PATH.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { ifPossible } from "../../src/core/errors.js";
import { ROOT, sandbox } from "../support/cli.js";

export const AWKWARD = `a b'c"d $HOME %A \`e\``;

const PATH = process.env.PATH.split(delimiter)
  .filter((dir) => !fs.existsSync(join(dir, "tmem")))
  .join(delimiter);

/** The syncs that sessions' hooks have left running in this folder. */
export function backgroundPids(root) {
  const commandOf = (pid) => ifPossible(() => fs.readFileSync(`/proc/${pid}/cmdline`, "utf8")) ?? "";
  const pids = fs.existsSync("/proc") ? fs.readdirSync("/proc") : [];
  return pids.filter((pid) => commandOf(pid).includes(root) && commandOf(pid).includes("hook\0background"));
}

export function codeTeam() {
  const box = sandbox();
  onTestFinished(() => vi.waitUntil(() => backgroundPids(box.root).length === 0, { timeout: 50_000 }));

  /** Someone with a clone of the code. `attempt` and `start` give `{ status, stdout, stderr }` and never throw. */
  function coder(name) {
    const self = box.person(name, { PATH });
    self.git("init", "--quiet", "--initial-branch=main");
    self.git("remote", "add", "origin", box.remote);
    const start = (command, args, { env, ...options } = {}) =>
      spawnSync(command, args, { cwd: self.dir, encoding: "utf8", ...options, env: { ...self.env, ...env } });
    const attempt = (...args) => start("git", args);
    return Object.assign(self, {
      start,
      attempt,
      commit(files = {}) {
        self.write(files);
        if (Object.keys(files).length > 0) self.git("add", "--", ...Object.keys(files));
        return attempt("commit", "--allow-empty", "-m", "Work");
      },
      /** Commits every file, and pushes. */
      publish() {
        self.git("add", "--all");
        self.commit();
        self.git("push", "--quiet", "origin", "HEAD:main");
      },
      pullCode: () => self.git("pull", "--quiet", "origin", "main"),
      async learn(text) {
        await self.ok("add", text);
        return self.json("sync");
      },
      /** Runs the first tmem command of a hint that has no blank to fill in. */
      follow(hint) {
        const commands = hint.match(/\btmem [a-z].*?(?=[.,] |$)/gm).filter((command) => !command.includes("<"));
        return self.ok(...commands[0].split(" ").slice(1));
      },
      script(path, text, mode = 0o755) {
        self.write({ [path]: text });
        fs.chmodSync(join(self.dir, path), mode);
      },
      /** Runs a copy of tmem that the test can then break. Returns the copy's script. */
      fromCopy(...args) {
        const bin = join(box.root, AWKWARD, "tmem.mjs");
        fs.mkdirSync(join(box.root, AWKWARD), { recursive: true });
        fs.writeFileSync(bin, `import ${JSON.stringify(join(ROOT, "bin/tmem.js"))};\n`);
        succeeds(start(process.execPath, [bin, ...args]));
        return bin;
      },
    });
  }

  /** Ana, with her memory in `folder`, and Ben, whose whole folder is memory. */
  async function withMemory(folder = "memory") {
    const ana = coder("Ana");
    ana.commit({ ".gitignore": "/memory/\n" });
    ana.git("push", "--quiet", "-u", "origin", "main");
    const ben = box.person("Ben");
    await ben.ok("init", "--remote", box.remote);
    await ben.share({ "port.md": "Port 7000\n" });
    await ana.ok("clone", box.remote, folder);
    return { ...box, coder, ana, ben };
  }

  /** Another empty bare repository. */
  function bare(name) {
    box.person("Admin").git("init", "--quiet", "--bare", "--initial-branch=main", join(box.root, name));
    return join(box.root, name);
  }

  /** Everything that a repository holds, reachable or not. */
  const contents = (dir) => box.person("Admin").git("--git-dir", dir, "cat-file", "--batch-all-objects", "--batch");

  return { ...box, coder, withMemory, bare, contents };
}

export function succeeds(result) {
  expect(result.status, result.stderr).toBe(0);
  return result;
}

/** Each file below a folder with its mode and bytes, or where it links to. */
export function snapshot(dir, only = /./) {
  const paths = fs.readdirSync(dir, { recursive: true }).filter((path) => only.test(path));
  const describe = (file, stat = fs.lstatSync(file)) =>
    stat.isSymbolicLink() ? fs.readlinkSync(file) : [stat.mode, stat.isFile() && fs.readFileSync(file, "latin1")];
  return Object.fromEntries(paths.map((path) => [path, describe(join(dir, path))]));
}

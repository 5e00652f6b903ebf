import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Workspace } from "../../../src/index.js";
import { sandbox } from "../../support/cli.js";

export const day = (n) => new Date(Date.UTC(2024, 0, n));
export const source = (name) => Array.from({ length: 20 }, (_, i) => `export const ${name}${i} = ${i};\n`).join("");

/** A code repository whose commits are made on given days, and the memory of it in `folder`. */
export function project(folder) {
  const { dir, env } = sandbox().person("Ana");
  const memory = join(dir, folder);
  const git = (...args) => execFileSync("git", args, { cwd: dir, env });
  const put = (file, text) => {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  };
  git("init", "-q");
  return {
    dir,
    memory,
    git,
    /** Null removes a file. */
    code(n, files) {
      for (const [path, text] of Object.entries(files))
        text === null ? git("rm", "-q", path) : put(join(dir, path), text);
      for (const path of Object.keys(files)) if (files[path] !== null) git("add", path);
      git("commit", "-qm", "Change", `--date=${day(n).toISOString()}`);
    },
    async notes(n, files) {
      for (const [path, text] of Object.entries(files)) put(join(memory, path), text);
      const { workspace } = await Workspace.init(memory, { env, clock: { now: () => day(n).getTime() } });
      await workspace.commit();
      return workspace;
    },
  };
}

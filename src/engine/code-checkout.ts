// The checkout of the code that a memory is about. All worktrees of a repository share one workspace.
import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifPossible } from "../core/errors.js";
import { statIfPresent } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { findUpward } from "./enclosing/repository.js";
import type { Reader } from "./reader.js";

type Where = Pick<Reader, "context" | "settings">;

/** The git directory that a checkout shares with its sibling worktrees. */
function commonDirOf(fs: FileSystem, top: string): string {
  const named = (file: string): string | undefined =>
    ifPossible(() =>
      resolve(
        dirname(file),
        fs
          .readFileSync(file, "utf8")
          .replace(/^gitdir: /, "")
          .trim(),
      ),
    );
  const own = named(join(top, ".git")) ?? join(top, ".git");
  return realpathSync(named(join(own, "commondir")) ?? own);
}

/** The top of the worktree that the work is in, or else of the repository that the workspace was set up for or lies in. */
export function checkoutOf({ context, settings }: Where): string | null {
  if (!context.onRealDisk) return null;
  const { fs, options } = context;
  const topOf = (dir: string): string | null =>
    ifPossible(() => statIfPresent(fs, dir) && findUpward(fs, dir, ".git")) ?? null;
  const main = topOf(settings["code.repository"] ?? context.dir);
  if (!main) return null;
  // From a submodule it goes on up.
  for (let top = options.checkout && topOf(options.checkout); top && top !== dirname(top); top = topOf(dirname(top))) {
    const here = top;
    if (ifPossible(() => commonDirOf(fs, here) === commonDirOf(fs, main))) return top;
  }
  return main;
}

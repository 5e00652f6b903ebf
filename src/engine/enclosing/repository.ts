import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPossible, TmemError } from "../../core/errors.js";
import { readIfPresent, statIfPresent, writeAtomically } from "../../core/files.js";
import type { FileSystem } from "../../core/host.js";
import { findProgram } from "../../core/programs.js";
import { STORE_DIR } from "../../git/store.js";
import { runGit } from "../../remote/git-process.js";
import type { WorkspaceContext } from "../context.js";

/** The nearest folder at or above `start` that holds `name`. */
export function findUpward(fs: FileSystem, start: string, name: string): string | null {
  for (let dir = start; ; dir = dirname(dir)) {
    if (statIfPresent(fs, join(dir, name))) return dir;
    if (dir === dirname(dir)) return null;
  }
}

/** Runs git in the workspace's folder, on the repository around it. Throws unless git succeeds. */
export async function askEnclosing(context: WorkspaceContext, args: string[], input?: string): Promise<Buffer> {
  // In CI the checkout often belongs to another user, which git would otherwise refuse to read.
  const options = { env: context.env, cwd: context.dir, input, timeoutMs: 30_000 };
  const { code, stdout, stderr } = await runGit(["-c", "safe.directory=*", ...args], options);
  if (code === 0) return stdout;
  const cause = stderr.trim().split("\n").at(-1) || "it gave no answer";
  throw new TmemError("unsafe-store", `git cannot read the repository around ${context.dir} (${cause}).`, {
    hint: "tmem must know what that repository tracks. Repair it, until git status works there, then try again.",
  });
}

/** The files of the workspace that an enclosing git repository tracks; null if there is no git to ask. */
export async function trackedFiles(context: WorkspaceContext, pathspec: string): Promise<string[] | null> {
  if (!context.onRealDisk || !findUpward(context.fs, realpathSync(context.dir), ".git")) return [];
  if (!findProgram("git", context.env)) return null;
  return (await askEnclosing(context, ["ls-files", "-z", "--", pathspec])).toString().split("\0").filter(Boolean);
}

/**
 * A store that came with someone's repository could run commands through its git config. The store remembers the inode
 * at which it passed this check, which a checkout cannot choose, so git is asked only after it has moved.
 */
export async function refuseForeignStore(context: WorkspaceContext): Promise<void> {
  const stat = statIfPresent(context.fs, context.storeDir);
  if (!stat) return;
  const refusal = (problem: string): TmemError =>
    new TmemError("unsafe-store", `${context.storeDir} ${problem}, so tmem will not use it.`, {
      hint: "Remove it (from the repository too: git rm -r .tmem), then run tmem clone <url> <folder> or tmem init.",
    });
  if (!stat.isDirectory()) throw refusal("is not a plain folder");

  const [file, home] = [join(context.storeDir, "home"), `${stat.ino} ${stat.birthtimeMs}\n`];
  if (statIfPresent(context.fs, file)?.isFile() && readIfPresent(context.fs, file)?.toString() === home) return;
  const tracked = await trackedFiles(context, `:(icase)${STORE_DIR}`);
  // Without git the store's config can run nothing, but a later run may have git.
  if (!tracked) return;
  if (tracked.length > 0) {
    throw refusal("is tracked by the enclosing git repository, and its settings could run commands");
  }
  // A read-only store is checked each time.
  ifPossible(() => writeAtomically(context.fs, file, home, { durable: false }));
}

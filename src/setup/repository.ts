import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { TmemError } from "../core/errors.js";
import { findProgram } from "../core/programs.js";

/** The code repository that tmem is set up in, as seen from one of its worktrees. */
export interface Repository {
  top: string;
  /** The main worktree, which differs from `top` in a linked one. */
  mainTop: string;
  /** What all worktrees are named after: the main one, or for a bare repository, that. */
  root: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
}

/** Unlike tmem's calls to git for its own store, these must see the user's `core.hooksPath` and a hook's index. */
export function git(cwd: string, args: string[]): { ok: boolean; stdout: Buffer; stderr: string } {
  const program = findProgram("git", process.env);
  if (!program) throw new TmemError("git-missing", "Git is not on the PATH.", { hint: "Install git." });
  const env = { ...process.env, LC_ALL: "C", GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_CONFIG: undefined };
  const options = { cwd, env, maxBuffer: 1 << 28, timeout: 30_000, windowsHide: true };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (error) throw error;
  return { ok: status === 0, stdout, stderr: stderr.toString().trim() };
}

/** What git prints, less the final newline, or null when it fails. */
export function ask(cwd: string, ...args: string[]): string | null {
  const { ok, stdout } = git(cwd, args);
  return ok ? stdout.toString().replace(/\n$/, "") : null;
}

/** What `git ls-files` lists, from `cwd`. Nothing outside a repository. */
export function listFiles(cwd: string, ...args: string[]): string[] {
  return (ask(cwd, "ls-files", "-z", ...args) ?? "").split("\0").filter(Boolean);
}

export function findRepository(from: string): Repository | null {
  const found = findProgram("git", process.env) && ask(from, "rev-parse", "--show-toplevel");
  if (!found) return null;
  const top = realpathSync(found);
  const commonDir = realpathSync(resolve(top, ask(top, "rev-parse", "--git-common-dir") ?? ".git"));
  if (basename(commonDir) === ".git") return { top, commonDir, mainTop: dirname(commonDir), root: dirname(commonDir) };
  // A submodule's git directory is elsewhere too, but it is no linked worktree.
  const isLinked = realpathSync(resolve(top, ask(top, "rev-parse", "--git-dir") ?? ".git")) !== commonDir;
  return { top, commonDir, mainTop: top, root: isLinked ? commonDir : top };
}

/** The path from `dir` down to `path`, with slashes: empty for `dir` itself, and null for anything outside it. */
export function pathBelow(dir: string, path: string): string | null {
  const steps = relative(dir, path).split(sep);
  return steps[0] === ".." || isAbsolute(steps.join(sep)) ? null : steps.join("/");
}

export function readConfig({ top }: Repository, key: string): string | null {
  return ask(top, "config", "--local", "--get", key);
}

/** Null removes the key. */
export function writeConfig({ top }: Repository, key: string, value: string | null): void {
  const args = value === null ? ["--unset-all", key] : ["--replace-all", key, value];
  const { ok, stderr } = git(top, ["config", "--local", ...args]);
  if (!ok) {
    throw new TmemError("unwritable", `Git could not change ${key}: ${stderr}`, {
      hint: "Fix that, then run the command again.",
    });
  }
}

import { spawnSync } from "node:child_process";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import type { Env } from "../core/host.js";
import { findProgram } from "../core/programs.js";
import type { Person } from "../core/types.generated.js";
import { STORE_DIR } from "../git/store.js";

const KEYS = "^(user\\.(name|email|signingkey)|gpg\\.(format|ssh\\.program)|commit\\.gpgsign)$";

/** What a quick, local git command prints. Empty without git. */
export function askGit(env: Env, cwd: string | undefined, args: string[]): string {
  const git = findProgram("git", env);
  if (!git) return "";
  const { stdout } = spawnSync(git, args, {
    cwd,
    // A calling hook's GIT_DIR is relative to another folder.
    env: { ...env, GIT_DIR: undefined, GIT_WORK_TREE: undefined },
    encoding: "utf8",
    timeout: 5000,
    // A background sync has no console, so Windows would open one for git.
    windowsHide: true,
  });
  return stdout ?? "";
}

/** What git's settings say about who commits and how they sign, as seen from `cwd`. */
export function readGitConfig(env: Env, cwd: string | undefined): Record<string, string> {
  // The store's config holds what a code repository sets for itself, when the workspace is outside it.
  const own = cwd ? ["-c", `include.path=${join(cwd, STORE_DIR, "config")}`] : [];
  const stdout = askGit(env, cwd, [...own, "config", "-z", "--get-regexp", KEYS]);
  const rows = [...stdout.matchAll(/([^\n\0]+)\n([^\0]*)/g)];
  return Object.fromEntries(rows.map(([, key, value]) => [key, value]));
}

function osUser(env: Env): string {
  try {
    return userInfo().username;
  } catch {
    // A container can run as a user id that has no name.
    return env.USER ?? "unknown";
  }
}

/** Git's author, else the OS user. */
export function findAuthor(env: Env, config: () => Record<string, string>): Person {
  const configured = env.GIT_AUTHOR_NAME && env.GIT_AUTHOR_EMAIL ? {} : config();
  return {
    name: env.GIT_AUTHOR_NAME || configured["user.name"] || osUser(env),
    email: env.GIT_AUTHOR_EMAIL || configured["user.email"] || `${osUser(env)}@${hostname()}`,
  };
}

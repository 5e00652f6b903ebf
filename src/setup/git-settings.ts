import { join } from "node:path";
import type { Person } from "../core/types.generated.js";
import { ask, type Repository } from "./repository.js";

/** Who commits, how they sign, and how git reaches and logs in to a remote. An extra header may be a job's token. */
const CARRIED =
  /^(user\.|gpg\.|commit\.gpgsign$|core\.(sshcommand|askpass)$|ssh\.|url\.|credential\.|http\.(?!(.*\.)?extraheader$))/;

type Setting = [key: string, value: string];

function settings(cwd: string, gitDir: string, ...scope: string[]): Setting[] {
  const listed = ask(cwd, `--git-dir=${gitDir}`, "config", ...scope, "--list", "-z") ?? "";
  return listed.split("\0").flatMap((setting): Setting[] => {
    const [key = "", ...lines] = setting.split("\n");
    return CARRIED.test(key) ? [[key, lines.length > 0 ? lines.join("\n") : "true"]] : [];
  });
}

/** For a look at a remote from outside the clone. */
export function ownGitSettings({ top, commonDir }: Repository): Setting[] {
  return settings(top, commonDir, "--local", "--includes");
}

/**
 * Git applies a clone's own settings, such as a work address or key, only inside it. The workspace gets a copy. One that
 * follows a remote of the clone asks for the proxy each time.
 */
export function copyGitSettings({ top, commonDir }: Repository, workspace: string, isFollowing: boolean): void {
  const store = join(workspace, ".tmem");
  const configure = (...args: string[]) => ask(top, `--git-dir=${store}`, "config", "--local", ...args);
  for (const [key] of settings(top, store, "--local")) configure("--unset-all", key);
  const everywhere = new Set(settings(top, store).map(String));
  for (const [key, value] of settings(top, commonDir).filter((own) => !everywhere.has(String(own))))
    if (!(isFollowing && key.endsWith(".proxy"))) configure("--add", "--", key, value);
}

/** For the workspace's first commit, which comes before it has any settings. */
export function authorIn({ top }: Repository): Person | undefined {
  const [, name, email] = /^(.+) <(.+)> /.exec(ask(top, "var", "GIT_AUTHOR_IDENT") ?? "") ?? [];
  return name && email ? { name, email } : undefined;
}

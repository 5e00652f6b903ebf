// A client reads a project's hooks only where it expects them: not from every subfolder, nor in a submodule, nor in a
// worktree from before they were committed. The same hooks in the user's own settings stand in for them there. They do
// nothing in a repository that has not connected the client.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { explain } from "../../core/errors.js";
import { readIfPresent } from "../../core/files.js";
import { splitLines } from "../../markdown/lines.js";
import type { SessionEvent } from "../hooks/events.js";
import { usesOf } from "../launcher.js";
import { dataHome } from "../memory-folder.js";
import type { Plan } from "../plan.js";
import type { Repository } from "../repository.js";
import { BLANK_JSON } from "./json-file.js";
import type { ClientName } from "./names.js";
import { findClone, hookCall, inAnyShell, markOf } from "./session-hooks.js";
import { CLIENTS } from "./table.js";

function commandFor(name: ClientName, event: SessionEvent): string {
  const { file, user, isPlugin } = CLIENTS[name].hooks;
  // Git runs this at the worktree's top. To leave here saves starting Node only to find that the project's hook answers.
  const atTop = user.searchesUp ? "" : " && ! printenv GIT_PREFIX | grep -q .";
  const script = `grep -qs '${markOf(event)}' ${file}${atTop} && exit 0; ${findClone(name)}; git tmem${hookCall(name, event)} --user; exit 0`;
  return isPlugin ? script : inAnyShell(script, user.folder);
}

function requireWritable(file: string): void {
  let dir = dirname(fs.existsSync(file) ? fs.realpathSync(file) : file);
  while (!fs.existsSync(dir)) dir = dirname(dir);
  fs.accessSync(dir, fs.constants.W_OK);
}

/** The hooks serve every clone of this user's, so a list of those says when the last one has left. */
export function planUserHooks(plan: Plan, name: ClientName, repository: Repository, isWanted: boolean): void {
  const { title, hooks } = CLIENTS[name];
  const [file, list] = [hooks.user.file(), join(dataHome(), "tmem", "clones")];
  // A home folder may be a repository itself.
  if (file === join(repository.top, hooks.file)) return;
  const clones = splitLines(readIfPresent(fs, list)?.toString() ?? "").map((line) => line.trimEnd());
  const isUser = (top: string): boolean =>
    top !== repository.commonDir && fs.existsSync(top) && usesOf({ top }).includes(name);
  if (!isWanted && clones.some(isUser)) return;
  try {
    requireWritable(file);
    const edit = (text: string): string => hooks.edit(file, text, isWanted ? (event) => commandFor(name, event) : null);
    plan.edit(file, `${title}: hooks for subfolders and submodules`, edit, { blank: hooks.isPlugin ? "" : BLANK_JSON });
    if (isWanted && !clones.includes(repository.commonDir)) {
      requireWritable(list);
      plan.quietly(() => {
        fs.mkdirSync(dirname(list), { recursive: true });
        fs.appendFileSync(list, `${repository.commonDir}\n`);
      });
    }
  } catch (thrown) {
    const cause = explain(thrown).message.replace(", so nothing was changed", "");
    if (isWanted)
      plan.warn("user-hooks", `${cause} So start ${title} at the repository's top, or it may get no memory.`);
  }
}

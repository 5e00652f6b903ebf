// Claude Code's sub-agents keep their notes in .claude/agent-memory, below the folder in which the session runs. Unless git
// tracks that folder, it becomes a link into the workspace.
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifPossible } from "../core/errors.js";
import { statIfPresent } from "../core/files.js";
import { filesIn } from "./adopt.js";
import { hasBlock, withBlock, withoutBlock } from "./block.js";
import { claudeHome, isSameFolder } from "./clients/auto-memory.js";
import { Plan } from "./plan.js";
import { ask, pathBelow, type Repository } from "./repository.js";

export const AGENT_MEMORY = ".claude/agent-memory";
/** Its folder in the workspace. */
export const AGENT_NOTES = "agent-memory";

/** "own": a real folder with files in it. "elsewhere": git tracks it, or it is someone's own link, so tmem leaves it. */
export type LinkState = "linked" | "missing" | "own" | "elsewhere";

const excludeFile = ({ commonDir }: Repository): string => join(commonDir, "info", "exclude");
const targetOf = (link: string): string => resolve(dirname(link), fs.readlinkSync(link));

/** What is where a link to `target` should be. A link that leads nowhere is one from before a move, or another machine's. */
export function stateOfLink(link: string, target: string): LinkState {
  const stat = statIfPresent(fs, link);
  if (!stat) return "missing";
  if (stat.isDirectory()) return filesIn(link).length > 0 ? "own" : "missing";
  if (!stat.isSymbolicLink()) return "elsewhere";
  if (!fs.existsSync(link)) return "missing";
  return isSameFolder(link, target) ? "linked" : "elsewhere";
}

/** For a place whose state is "missing". It removes only empty folders, so a note that is written meanwhile stops it. */
export function makeLink(link: string, target: string): void {
  const clear = (path: string): void => {
    for (const name of fs.readdirSync(path)) clear(join(path, name));
    fs.rmdirSync(path);
  };
  const stat = statIfPresent(fs, link);
  if (stat?.isSymbolicLink()) fs.unlinkSync(link);
  else if (stat) clear(link);
  for (const dir of [target, dirname(link)]) fs.mkdirSync(dir, { recursive: true });
  // A junction needs no privilege on Windows, and the word means nothing elsewhere.
  fs.symlinkSync(target, link, "junction");
}

/** Of the sub-agents' folder in `dir`, which is in this repository. */
export function agentMemoryState({ top }: Repository, dir: string, workspace: string): LinkState {
  const link = join(dir, AGENT_MEMORY);
  const state = stateOfLink(link, join(workspace, AGENT_NOTES));
  if (state === "linked" || state === "elsewhere") return state;
  const parent = fs.existsSync(dirname(link)) ? fs.realpathSync(dirname(link)) : dirname(link);
  // In the user's own .claude, the folder holds their sub-agents' notes on every project.
  const isNotThisProjects = pathBelow(top, parent) === null || isSameFolder(parent, claudeHome());
  const overlaps = pathBelow(workspace, link) !== null || pathBelow(link, workspace) !== null;
  const isTracked = ask(dir, "ls-files", "--", `:(top)${AGENT_MEMORY}`, AGENT_MEMORY) !== "";
  return isNotThisProjects || overlaps || isTracked ? "elsewhere" : state;
}

/** Hides the links from git. A real folder of that name, as on a branch that tracks it, is treated as before. */
function planExclusion(plan: Plan, repository: Repository): void {
  plan.edit(
    excludeFile(repository),
    "hides the sub-agents' link from git",
    (text) => {
      if (hasBlock(text)) return text;
      // Git for Windows takes a junction for a folder.
      const hidesFolders =
        process.platform === "win32" || ask(repository.top, "check-ignore", `${AGENT_MEMORY}/note.md`) !== null;
      return withBlock(text, "links to the sub-agents' memory", [
        `**/${AGENT_MEMORY}`,
        ...(hidesFolders ? [] : [`!**/${AGENT_MEMORY}/`]),
      ]);
    },
    { encoding: "latin1" },
  );
}

/** Never replaces a folder that holds anything. Where the disk has no links, or git would commit this one, it makes none. */
export function planAgentMemory(plan: Plan, repository: Repository, dir: string, workspace: string): void {
  if (agentMemoryState(repository, dir, workspace) !== "missing") return;
  const link = join(dir, AGENT_MEMORY);
  planExclusion(plan, repository);
  plan.add({ file: link, action: "created", detail: "Claude Code: a link to the sub-agents' memory" }, () =>
    ifPossible(() => {
      makeLink(link, join(workspace, AGENT_NOTES));
      if (ask(dir, "check-ignore", AGENT_MEMORY) === null) fs.unlinkSync(link);
    }),
  );
}

export function linkAgentMemory(repository: Repository, dir: string, workspace: string): void {
  const plan = new Plan();
  planAgentMemory(plan, repository, dir, workspace);
  plan.finish({});
}

/** In every worktree and subfolder. */
export function planAgentMemoryRemoval(plan: Plan, repository: Repository, workspace: string): void {
  const worktrees = (ask(repository.top, "worktree", "list", "--porcelain") ?? "").matchAll(/^worktree (.+)/gm);
  const tops = new Set([repository.top, ...Array.from(worktrees, ([, top = ""]) => resolve(top))]);
  for (const top of [...tops].filter((one) => fs.existsSync(one))) {
    const others = ask(top, "ls-files", "-z", "--others", "--", `:(glob)**/${AGENT_MEMORY}`)?.split("\0") ?? [];
    for (const link of new Set([AGENT_MEMORY, ...others].map((path) => join(top, path)))) {
      if (!statIfPresent(fs, link)?.isSymbolicLink() || !isSameFolder(targetOf(link), join(workspace, AGENT_NOTES)))
        continue;
      plan.add({ file: link, action: "removed", detail: "Claude Code: the link to the sub-agents' memory" }, () =>
        fs.unlinkSync(link),
      );
      plan.tidyAfter(link, dirname(dirname(link)));
    }
  }
  plan.edit(excludeFile(repository), "hid the sub-agents' link from git", withoutBlock, { encoding: "latin1" });
}

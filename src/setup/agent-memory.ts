// Claude Code's sub-agents keep their notes in .claude/agent-memory, below the folder in which the session runs. It does
// not load them through a link. So unless git tracks that folder, it is a copy of one in the workspace, and the hooks
// carry changes both ways.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifPossible } from "../core/errors.js";
import { readCache, removeIfEmpty, removeIfPresent, statIfPresent, writeAtomically } from "../core/files.js";
import * as valid from "../core/validators.generated.js";
import type { Workspace } from "../workspace/workspace.js";
import { filesIn } from "./adopt.js";
import { claudeHome, isSameFolder } from "./clients/auto-memory.js";
import type { Plan } from "./plan.js";
import { ask, findRepository, pathBelow, type Repository } from "./repository.js";

export const AGENT_MEMORY = ".claude/agent-memory";
/** Its folder in the workspace. */
export const AGENT_NOTES = "agent-memory";
/** In the copy. It has the version of each file that both sides last had. */
const RECORD = ".tmem-copy.json";
const IGNORE = [".gitignore", "# Made by tmem, which shares these notes.\n*\n"] as const;

/** "own": it has notes from before. "elsewhere": git tracks it, or it is someone's own link, so tmem leaves it. */
type State = "copied" | "missing" | "own" | "elsewhere";

/** As git names a file's bytes, so that the workspace can find that text again. */
const versionOf = (bytes: Buffer): string =>
  createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

function versionsIn(dir: string): Map<string, string> {
  // The second is a file that another hook is still writing.
  const paths = filesIn(dir).filter((path) => !/(?:^|\/)(?:\.|tmp_obj_)/.test(path));
  const files = paths.filter((path) => statIfPresent(fs, join(dir, path))?.isFile());
  return new Map(files.map((path) => [path, versionOf(fs.readFileSync(join(dir, path)))]));
}

/** What is behind one of these is someone's own, and is neither read nor written. */
const linksIn = (dir: string): string[] => filesIn(dir).filter((path) => !statIfPresent(fs, join(dir, path))?.isFile());

const recordOf = (folder: string) => readCache(fs, join(folder, RECORD), valid.AgentMemoryCopy);

/** Of the sub-agents' folder in `dir`, which is in this repository. */
export function agentMemoryState({ top }: Repository, dir: string, workspace: string): State {
  const folder = join(dir, AGENT_MEMORY);
  const parent = fs.existsSync(dirname(folder)) ? fs.realpathSync(dirname(folder)) : dirname(folder);
  // In the user's own .claude, the folder holds their sub-agents' notes on every project.
  const isNotThisProjects = pathBelow(top, parent) === null || isSameFolder(parent, claudeHome());
  const overlaps = pathBelow(workspace, folder) !== null || pathBelow(folder, workspace) !== null;
  if (isNotThisProjects || overlaps || statIfPresent(fs, folder)?.isDirectory() === false) return "elsewhere";
  if (ask(dir, "ls-files", "--", `:(top)${AGENT_MEMORY}`, AGENT_MEMORY) !== "") return "elsewhere";
  if (recordOf(folder)) return "copied";
  if (linksIn(folder).length > 0) return "own";
  const theirs = versionsIn(join(workspace, AGENT_NOTES));
  return [...versionsIn(folder)].some(([path, version]) => theirs.get(path) !== version) ? "own" : "missing";
}

/** Returns the version that both sides now have. */
function carry(from: string, to: string, path: string): string | undefined {
  const bytes = statIfPresent(fs, join(from, path))?.isFile() ? fs.readFileSync(join(from, path)) : undefined;
  if (bytes) writeAtomically(fs, join(to, path), bytes);
  else removeIfPresent(fs, join(to, path));
  return bytes && versionOf(bytes);
}

/**
 * Gives each side what only the other has changed. Returns the files that both have changed, with their last version.
 * A file that is missing from the copy is put back unless `takesDeletions`: a checkout can remove one too.
 * A host and a container may share the copy. Each takes out the notes that only the other has, which may be at home
 * there: this workspace would not know text that a sub-agent pasted from one.
 */
function exchange(folder: string, workspace: string, takesDeletions: boolean): [path: string, base?: string][] {
  const [notes, record] = [join(workspace, AGENT_NOTES), recordOf(folder)];
  const [mine, theirs, bases] = [versionsIn(folder), versionsIn(notes), new Map(Object.entries(record?.files ?? {}))];
  const [clashes, files] = [[] as [string, string?][], new Map<string, string | undefined>()];
  const links = [...linksIn(folder), ...linksIn(notes)];
  for (const path of [...new Set([...mine.keys(), ...theirs.keys()])].sort()) {
    if (links.some((link) => pathBelow(link, path) !== null)) continue;
    const [own, their, base] = [mine.get(path), theirs.get(path), bases.get(path)];
    files.set(path, own === their ? own : base);
    if (own === their) continue;
    if (own && own !== base && their !== base) clashes.push([path, base]);
    else if (own ? own !== base : takesDeletions && their === base) files.set(path, carry(folder, notes, path));
    else files.set(path, carry(notes, folder, path));
  }
  const json = JSON.stringify({ files: Object.fromEntries(files) });
  if (!fs.existsSync(join(folder, IGNORE[0]))) writeAtomically(fs, join(folder, IGNORE[0]), IGNORE[1]);
  if (json !== JSON.stringify(record)) writeAtomically(fs, join(folder, RECORD), json);
  return clashes;
}

/** Removes what the workspace has too, and tmem's own files. */
function removeCopy(folder: string, spared: (path: string) => boolean = () => false): void {
  const bases = new Map(Object.entries(recordOf(folder)?.files ?? {}));
  const copies = [...versionsIn(folder)].flatMap(([path, version]) => (bases.get(path) === version ? path : []));
  for (const path of [...copies, IGNORE[0], RECORD].filter((one) => !spared(one))) {
    removeIfPresent(fs, join(folder, path));
    for (let dir = dirname(join(folder, path)); pathBelow(dirname(folder), dir) !== null; dir = dirname(dir))
      removeIfEmpty(fs, dir);
  }
}

/** Brings the copy in `dir` and the workspace into step. Returns lines for the person, on what only they can mend. */
export async function copyAgentMemory(
  workspace: Workspace,
  dir: string,
  { takesDeletions = false } = {},
): Promise<string[]> {
  const [repository, folder, home] = [findRepository(dir), join(dir, AGENT_MEMORY), fs.realpathSync(workspace.dir)];
  const state = repository && agentMemoryState(repository, dir, home);
  if (state === "elsewhere" && statIfPresent(fs, folder)?.isDirectory() && recordOf(folder)) {
    // This branch tracks the folder, so git must see new files there.
    const tracked = ask(folder, "ls-files", "-z")?.split("\0") ?? [];
    if (!tracked.includes(RECORD)) removeCopy(folder, (path) => tracked.includes(path));
  }
  if (state !== "copied" && state !== "missing") return [];
  const lines: string[] = [];
  for (const [path, base] of ifPossible(() => exchange(folder, home, takesDeletions)) ?? []) {
    const [entry, file] = [`${AGENT_NOTES}/${path}`, join(folder, path)];
    try {
      await workspace.documents().write(entry, fs.readFileSync(file, "utf8"), { base });
      carry(join(home, AGENT_NOTES), folder, path);
      exchange(folder, home, false);
    } catch {
      lines.push(
        `${file} is not shared, as ${join(home, entry)} has changed or gone meanwhile. Work it into that one, then delete it.`,
      );
    }
  }
  return lines;
}

/** Whether a hook has anything to carry from here, found without asking git. */
export function hasCopy(dir: string): boolean {
  return fs.existsSync(join(dir, AGENT_MEMORY, RECORD));
}

/** Never takes over a folder that holds notes of its own. */
export function planAgentMemory(plan: Plan, repository: Repository, dir: string, workspace: string): void {
  if (agentMemoryState(repository, dir, workspace) !== "missing") return;
  const file = join(dir, AGENT_MEMORY);
  const detail = "Claude Code: a copy of the sub-agents' memory, which git ignores";
  plan.add({ file, action: "created", detail }, () => ifPossible(() => exchange(file, workspace, false)));
}

/** In every worktree and subfolder. A note that the workspace lacks stays. */
export function planAgentMemoryRemoval(plan: Plan, repository: Repository): void {
  const worktrees = (ask(repository.top, "worktree", "list", "--porcelain") ?? "").matchAll(/^worktree (.+)/gm);
  const tops = new Set([repository.top, ...Array.from(worktrees, ([, top = ""]) => resolve(top))]);
  for (const top of [...tops].filter((one) => fs.existsSync(one))) {
    const records =
      ask(top, "ls-files", "-z", "--others", "--", `:(glob)**/${AGENT_MEMORY}/${RECORD}`)?.split("\0") ?? [];
    for (const file of records.filter(Boolean).map((path) => dirname(join(top, path))))
      plan.add({ file, action: "removed", detail: "Claude Code: the copy of the sub-agents' memory" }, () =>
        removeCopy(file),
      );
  }
}

// Files that a team commits start tmem as `git tmem`. That alias, in each clone's own git config, knows where Node, tmem
// and the workspace are on that machine. Git finds it from any subfolder and any worktree, whatever is on the PATH.

import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { badUsage } from "../core/errors.js";
import { shellWord } from "../core/words.js";
import { withSlashes } from "../workspace/door-helpers.js";
import type { Plan } from "./plan.js";
import { ask, findRepository, pathBelow, type Repository, readConfig } from "./repository.js";

const ALIAS = "alias.tmem";
const WORKSPACE = "tmem.workspace";
/** A host and its containers share the clone's config, and each sees only its own home. These are the others' workspaces. */
const ELSEWHERE = "tmem.elsewhere";
const MOST_MACHINES = 4;

/** The Node and the script that are running now. The sh of Git for Windows knows a path only by slashes. */
export function ownCommand(): [node: string, script: string] {
  return [withSlashes(process.execPath), withSlashes(resolve(process.argv[1] ?? ""))];
}

/** Defines `run` for sh: this tmem, else one that an `earlier` definition has, or the one on the PATH once an upgrade has moved it. */
export function runFunction({ exec, earlier = "" }: { exec: boolean; earlier?: string | undefined }): string {
  const [node, script] = ownCommand().map(shellWord);
  const start = exec ? "exec " : "";
  const own = `test -x ${node} && test -f ${script}; then ${start}${node} ${script} "$@"`;
  const others = Array.from(earlier.matchAll(/(?<=if )test -x .+? "\$@"(?=; el)/g), ([branch]) => branch);
  const branches = [...new Set([own, ...others])].slice(0, MOST_MACHINES);
  return `run() { if ${branches.join("; elif ")}; else ${start}tmem "$@"; fi; }`;
}

/** The git config key that switches one use of tmem on in a clone. */
export function switchFor(use: string): string {
  return `tmem.uses.${use}`;
}

function switches(uses: string[], value: string | null): Record<string, string | null> {
  return Object.fromEntries(uses.map((use) => [switchFor(use), value]));
}

/** What is switched on in a clone. */
export function usesOf({ top }: Pick<Repository, "top">): string[] {
  const keys = ask(top, "config", "--local", "--name-only", "--get-regexp", "^tmem\\.uses\\.");
  return keys?.split("\n").map((key) => key.slice(switchFor("").length)) ?? [];
}

export function isWorkspace(dir: string): boolean {
  return existsSync(join(dir, ".tmem"));
}

/** The one that was set up last comes first. */
function recordedWorkspaces(repository: Repository): string[] {
  const recorded = readConfig(repository, WORKSPACE);
  if (recorded === null) return [];
  const others = readConfig(repository, ELSEWHERE)?.split("\n") ?? [];
  return [recorded, ...others].map((dir) => resolve(repository.commonDir, dir));
}

/** This machine's, or else one that is not there. */
export function recordedWorkspace(repository: Repository): string | null {
  const all = recordedWorkspaces(repository);
  return all.find(isWorkspace) ?? all[0] ?? null;
}

/** The superproject of a submodule that is not set up itself. Otherwise the clone as it is. */
export function setUpClone(repository: Repository): Repository {
  const above =
    readConfig(repository, WORKSPACE) === null && ask(repository.top, "rev-parse", "--show-superproject-working-tree");
  const outer = above ? findRepository(above) : null;
  const found = outer && setUpClone(outer);
  return found && readConfig(found, WORKSPACE) !== null ? found : repository;
}

/** Null too once that folder is gone. */
export function workspaceOfClone(dir: string): string | null {
  const repository = findRepository(dir);
  const recorded = repository && (recordedWorkspace(repository) ?? recordedWorkspace(setUpClone(repository)));
  return recorded && isWorkspace(recorded) ? recorded : null;
}

export function planLauncher(plan: Plan, repository: Repository, workspace: string, uses: string[]): void {
  const earlier = recordedWorkspace(repository);
  const alias = readConfig(repository, ALIAS);
  if (earlier === null && alias !== null) {
    throw badUsage(
      "This repository already has a git alias named tmem.",
      `Rename it, or remove it: git config --unset ${ALIAS}`,
    );
  }
  if (earlier !== null && earlier !== workspace && isWorkspace(earlier)) {
    plan.warn("workspace-changed", `This repository's hooks and agents now use ${workspace}, not ${earlier}.`);
  }
  // A workspace inside the repository moves, and is copied, with it.
  const isInside = pathBelow(repository.mainTop, workspace) !== null;
  const path = withSlashes(isInside ? relative(repository.commonDir, workspace) : workspace);
  const from = isInside ? '"$(git rev-parse --git-common-dir)"/' : "";
  const others = recordedWorkspaces(repository)
    .filter((dir) => !isInside && dir !== workspace && !isWorkspace(dir))
    .slice(0, MOST_MACHINES - 1)
    .map(withSlashes);
  const own = from + shellWord(path);
  const choice = `for dir in ${[own, ...others.map(shellWord), own].join(" ")}; do test -d "$dir/.tmem" && break; done`;
  // The same path can be a folder on both machines, so the others' programs are kept in any case.
  const run = runFunction({ exec: true, earlier: alias ?? undefined });
  plan.configure(repository, {
    [WORKSPACE]: path,
    [ELSEWHERE]: others.join("\n") || null,
    [ALIAS]: others.length > 0 ? `!${run}; ${choice}; run -C "$dir"` : `!${run}; run -C ${own}`,
    ...switches(uses, "true"),
  });
}

/** The alias goes with its last use. */
export function planLauncherRemoval(plan: Plan, repository: Repository, uses: string[]): void {
  const isLast = usesOf(repository).every((use) => uses.includes(use));
  const isOurs = recordedWorkspace(repository) !== null;
  plan.configure(repository, {
    ...switches(uses, null),
    ...(isLast && isOurs && { [ALIAS]: null, [WORKSPACE]: null, [ELSEWHERE]: null }),
  });
}

import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { badUsage } from "../../core/errors.js";
import { ifPresent } from "../../core/files.js";
import type { SetupResult } from "../../core/types.generated.js";
import { isWorkspace, planLauncher, planLauncherRemoval, recordedWorkspace, switchFor } from "../launcher.js";
import { Plan } from "../plan.js";
import { ask, pathBelow, type Repository, readConfig } from "../repository.js";
import { GIT_HOOKS, type GitHook, STOP_GIT } from "./events.js";
import { type HookFolder, type HookLines, isInstalled, planHook, planHookRemoval } from "./hook-file.js";

const USE = "hooks";
const NAMES = Object.keys(GIT_HOOKS) as GitHook[];

/** The same on every machine, and idle in a clone that has not asked for it, since a team may commit its hooks. */
function linesFor(name: GitHook): HookLines {
  // A checkout of single files passes 0.
  const isWanted = `${name === "post-checkout" ? 'test "$3" = 1 && ' : ""}git config ${switchFor(USE)} >/dev/null`;
  const onFailure = name === "pre-commit" ? `test $? != ${STOP_GIT} || exit 1` : "true";
  return {
    name,
    title: `${GIT_HOOKS[name]}, in each clone that has run: tmem hooks install`,
    lines: [`if ${isWanted}; then`, `  git tmem hook ${name} </dev/null || ${onFailure}`, "fi"],
  };
}

function hookFolder({ top }: Repository): HookFolder {
  const named = resolve(top, ask(top, "rev-parse", "--git-path", "hooks") ?? ".git/hooks");
  // Husky writes its `_` folder anew at each npm install, and runs the files one level up.
  const isHusky = basename(named) === "_" && (existsSync(join(named, "h")) || basename(dirname(named)) === ".husky");
  const dir = isHusky ? dirname(named) : named;
  return { dir: ifPresent(() => realpathSync(dir)) ?? dir, isHusky };
}

function isOwnFolder({ top, commonDir }: Repository, { dir }: HookFolder): boolean {
  return [top, commonDir].some((own) => pathBelow(own, dir) !== null);
}

export function planHooks(repository: Repository, workspace: string): Plan {
  const plan = new Plan();
  const folder = hookFolder(repository);
  if (statSync(folder.dir, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw badUsage(
      `Git's hooks are switched off here: core.hooksPath is ${folder.dir}, which is no folder.`,
      "Unset it, or sync with tmem watch.",
    );
  }
  for (const name of NAMES) planHook(plan, folder, linesFor(name), GIT_HOOKS[name]);
  planLauncher(plan, repository, workspace, [USE]);
  return plan;
}

export function planHooksRemoval(repository: Repository): Plan {
  const plan = new Plan();
  const folder = hookFolder(repository);
  for (const name of NAMES) planHookRemoval(plan, folder, name);
  if (plan.result.changes.length > 0 && !isOwnFolder(repository, folder)) {
    plan.warn("shared-hooks", `Other repositories that use ${folder.dir} lose tmem's hooks too.`);
  }
  planLauncherRemoval(plan, repository, [USE]);
  return plan;
}

/** A hooks folder that other repositories use stays as it is. */
export function planOwnHooksRemoval(plan: Plan, repository: Repository): void {
  const folder = hookFolder(repository);
  if (isOwnFolder(repository, folder)) for (const name of NAMES) planHookRemoval(plan, folder, name);
}

export function hooksStatus(repository: Repository): SetupResult {
  const plan = new Plan();
  const folder = hookFolder(repository);
  const workspace = recordedWorkspace(repository);
  const isOn = workspace !== null && readConfig(repository, switchFor(USE)) !== null;
  const hooks = NAMES.map((name) => ({
    name,
    file: join(folder.dir, name),
    installed: isOn && isInstalled(folder, name),
  }));
  if (isOn && !isWorkspace(workspace)) {
    plan.warn("no-workspace", `${workspace} is no longer a workspace. Name another: tmem -C <dir> hooks install`);
  } else if (isOn && ask(repository.top, "tmem", "--version") === null) {
    plan.warn("tmem-moved", "The hooks cannot start tmem. To repair them: tmem hooks install");
  }
  if (isOn && folder.isHusky && !existsSync(join(folder.dir, "_"))) {
    plan.warn("husky-missing", "Husky is not set up in this worktree, so git runs no hook here. Run: npx husky");
  }
  return { ...plan.result, installed: hooks.every(({ installed }) => installed), hooks, ...(isOn && { workspace }) };
}

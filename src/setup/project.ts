import * as fs from "node:fs";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { badUsage, TmemError } from "../core/errors.js";
import { findUpward } from "../workspace/door-helpers.js";
import { autoMemoryFolder, claudeHome, isSameFolder, namesakes } from "./clients/auto-memory.js";
import { isWorkspace, recordedWorkspace } from "./launcher.js";
import { findRepository, pathBelow, type Repository } from "./repository.js";

/** The folder that a client or git is run in: the top of a repository, when there is one. */
export interface Project {
  dir: string;
  repository: Repository | null;
}

/** What the user named, if anything. */
export interface Named {
  workspace?: string | undefined;
  project?: string | undefined;
}

const STORE = ".tmem";
const DEEPEST_SEARCH = 3;

/** The repository around a named workspace, unless that only happens to hold it, as one of dotfiles does. */
function repositoryAround(workspace: string, here: Repository | null): Repository | null {
  const around = existsSync(workspace) ? findRepository(workspace) : null;
  if (!around || !here) return around;
  const isIncidental = [here.top, homedir(), claudeHome()].some((dir) => pathBelow(around.top, dir) !== null);
  return isIncidental || around.commonDir === here.commonDir ? null : around;
}

export function findProject(named: Named): Project {
  const dir = realpathSync(named.project ?? process.cwd());
  if (!statSync(dir).isDirectory()) throw badUsage(`${dir} is a file.`, "Name the project's folder.");
  const here = findRepository(dir);
  const repository = (named.workspace && !named.project && repositoryAround(named.workspace, here)) || here;
  return { dir: repository?.top ?? dir, repository };
}

export function repositoryOf({ dir, repository }: Project): Repository {
  if (repository) return repository;
  throw badUsage(
    `${dir} is not in a git repository that git will work in.`,
    "Run this in your code repository, or name it with --project <dir>.",
  );
}

function workspacesBelow(dir: string, depth: number): string[] {
  if (isWorkspace(dir)) return [dir];
  if (depth === 0) return [];
  try {
    return readdirSync(dir, { withFileTypes: true })
      .filter((item) => item.isDirectory() && item.name !== ".git" && item.name !== "node_modules")
      .flatMap(({ name }) => workspacesBelow(join(dir, name), depth - 1));
  } catch {
    // A folder that cannot be listed holds no workspace that could be used.
    return [];
  }
}

/** The workspace that goes with a project. It can be named, above here, already set up, below the top, or Claude's. */
export function findWorkspace(project: Project, named: Named): string | null {
  const { repository } = project;
  if (named.workspace) return named.workspace;
  const above = findUpward(fs, realpathSync(named.project ?? process.cwd()), STORE);
  if (above && pathBelow(project.dir, above) !== null) return above;
  const recorded = repository && recordedWorkspace(repository);
  if (recorded && isWorkspace(recorded)) return recorded;
  if (above) return above;

  for (const top of repository ? new Set([repository.top, repository.mainTop]) : []) {
    const [first, ...others] = workspacesBelow(top, DEEPEST_SEARCH);
    if (others.length > 0) {
      throw new TmemError("ambiguous", `There are several workspaces here: ${[first, ...others].join(", ")}.`, {
        hint: "Name one with -C <dir>.",
      });
    }
    if (first) return first;
  }
  return isWorkspace(autoMemoryFolder(project)) ? unclaimedAutoMemory(project) : null;
}

export function refuseSharedFolder(folder: string, other: string): TmemError {
  return badUsage(
    `${folder} belongs to another project, ${other}: Claude Code gives both the same folder.`,
    'Give this one its own with "autoMemoryDirectory" in .claude/settings.local.json, then run this again.',
  );
}

/** Claude Code's folder for this project, unless another one's hooks and agents already use it. */
function unclaimedAutoMemory(project: Project): string {
  const folder = autoMemoryFolder(project);
  const owner = namesakes(project, folder).find((other) => {
    const repository = findRepository(other);
    const recorded =
      repository && repository.commonDir !== project.repository?.commonDir && recordedWorkspace(repository);
    return recorded && isSameFolder(recorded, folder);
  });
  if (owner) throw refuseSharedFolder(folder, owner);
  return folder;
}

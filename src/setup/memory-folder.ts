// Which folder `tmem setup` gives a clone.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, resolve } from "node:path";
import { badUsage, explain } from "../core/errors.js";
import type { Standing } from "../workspace/door-helpers.js";
import { Workspace } from "../workspace/workspace.js";
import { autoMemoryFolder, isKnownToClaude, namesakes, servesEveryProject } from "./clients/auto-memory.js";
import { isWorkspace, recordedWorkspace } from "./launcher.js";
import { cloneMove } from "./moved-clone.js";
import { findWorkspace, type Named, type Project, refuseSharedFolder, repositoryOf } from "./project.js";
import { pathBelow, type Repository } from "./repository.js";

export interface MemoryFolder {
  dir: string;
  /** Where the workspace still is, after the clone has moved. */
  movedFrom?: string;
  /** Null while the folder is no workspace. */
  standing: Standing | null;
  /** Until now, nothing has synced this folder for this clone. */
  isNewToClone: boolean;
  /** It was chosen for this clone, and does not only have the name that this clone's would have. */
  isThisClones: boolean;
}

export function dataHome(): string {
  const named = process.env.XDG_DATA_HOME || (process.platform === "win32" && process.env.LOCALAPPDATA);
  return named && isAbsolute(named) ? named : join(homedir(), ".local", "share");
}

/** Not inside the clone, since notes that stay home have no other copy, and people delete clones lightly. */
function ownFolder({ root }: Repository): string {
  const hash = createHash("sha256").update(root).digest("hex").slice(0, 8);
  return join(dataHome(), "tmem", `${basename(root).replace(/^\.+/, "")}-${hash}`);
}

function newFolder(project: Project, usesClaude: boolean): string {
  const [own, claudes] = [ownFolder(repositoryOf(project)), autoMemoryFolder(project)];
  if (isWorkspace(own) || servesEveryProject(claudes) || !(usesClaude || existsSync(claudes))) return own;
  const [other] = namesakes(project, claudes).filter(isKnownToClaude);
  if (other) throw refuseSharedFolder(claudes, other);
  return claudes;
}

/** A store that a killed `setup` left without a first commit counts as none. */
async function standingOf(dir: string): Promise<Standing | null> {
  try {
    return await (await (await Workspace.open(dir)).hosting()).standing();
  } catch (error) {
    if (explain(error).code === "no-workspace") return null;
    throw error;
  }
}

export async function chooseMemoryFolder(project: Project, named: Named, usesClaude: boolean): Promise<MemoryFolder> {
  const repository = repositoryOf(project);
  const found = resolve(findWorkspace(project, named) ?? newFolder(project, usesClaude));
  const [foundStanding, isRecorded] = [await standingOf(found), recordedWorkspace(repository) === found];
  const move = isRecorded ? cloneMove(project, found, foundStanding?.settings["code.repository"]) : null;
  const dir = move?.claudeFolder ? newFolder(project, true) : found;
  if (dir !== found && !move?.isCopy && !isWorkspace(dir))
    return { dir, movedFrom: found, standing: foundStanding, isNewToClone: false, isThisClones: true };

  const isNewToClone = !isRecorded || dir !== found;
  const standing = dir === found ? foundStanding : await standingOf(dir);
  const isInside = [repository.top, repository.mainTop].some((top) => pathBelow(top, dir) !== null);
  const isThisClones = !isNewToClone || isInside || named.workspace !== undefined;
  if (!standing?.settings.remote && !isThisClones && pathBelow(dir, repository.top) !== null) {
    throw badUsage(
      `${dir} is a workspace around this repository, and may hold other projects' notes.`,
      "Name a folder for this project's memory: tmem -C <dir> setup",
    );
  }
  return { dir, standing, isNewToClone, isThisClones };
}

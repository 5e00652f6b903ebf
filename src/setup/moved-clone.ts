// A clone that has been moved or copied since its workspace was made.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Workspace } from "../workspace/workspace.js";
import { adoptFolder, type Earlier } from "./adopt.js";
import { autoMemoryFolder, claudeHome, isSameFolder } from "./clients/auto-memory.js";
import { recordedWorkspace } from "./launcher.js";
import { type Project, repositoryOf } from "./project.js";
import { findRepository } from "./repository.js";

export interface CloneMove {
  /** The clone at the old path still uses the workspace. */
  isCopy: boolean;
  /** Claude Code names its folder after the clone's path. This is where it now writes, if the workspace was the old one. */
  claudeFolder: string | null;
}

export const CLONE_MOVED =
  "This clone has a new path, so Claude Code now keeps its notes in a folder that is not shared.";

const isNamedAfterPath = (folder: string): boolean =>
  isSameFolder(dirname(dirname(folder)), join(claudeHome(), "projects"));

/** `was` is the clone that the workspace has on record. Null if that is this one. */
export function cloneMove(project: Project, workspace: string, was: unknown): CloneMove | null {
  const { mainTop, commonDir } = repositoryOf(project);
  if (typeof was !== "string" || was === mainTop) return null;
  const other = fs.existsSync(join(was, ".git")) ? findRepository(was) : null;
  if (other?.commonDir === commonDir) return null;
  const [used, now] = [other && recordedWorkspace(other), autoMemoryFolder(project)];
  const isLeftBehind = isNamedAfterPath(workspace) && isNamedAfterPath(now) && !isSameFolder(now, workspace);
  return { isCopy: Boolean(used && isSameFolder(used, workspace)), claudeFolder: isLeftBehind ? now : null };
}

/**
 * Takes the workspace to Claude Code's new folder. Left where it was, it would get the notes of whatever is cloned to the
 * old path next. Returns the notes that Claude has written there meanwhile, which stay home.
 */
export async function moveWorkspace(from: string, to: string): Promise<Earlier> {
  const earlier = await adoptFolder(await Workspace.open(from), to, "");
  fs.mkdirSync(dirname(to), { recursive: true });
  fs.renameSync(from, to);
  return earlier;
}

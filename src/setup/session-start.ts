// What a session's start mends by itself, so that the memory follows the project into every folder.
import { existsSync, realpathSync } from "node:fs";
import { ifPossible } from "../core/errors.js";
import type { Workspace } from "../workspace/workspace.js";
import { copyAgentMemory } from "./agent-memory.js";
import { autoMemoryFolder, isSameFolder } from "./clients/auto-memory.js";
import type { ClientName } from "./clients/names.js";
import { makeLink, stateOfLink } from "./folder-link.js";
import { recordedWorkspace } from "./launcher.js";
import { CLONE_MOVED, cloneMove } from "./moved-clone.js";
import { findProject, type Project } from "./project.js";
import { pathBelow } from "./repository.js";

/** In a submodule, Claude Code has a folder of its own for notes. Returns what to say if that holds some already. */
function linkSubmodule(submodule: Project, workspace: string): string[] {
  const folder = autoMemoryFolder(submodule);
  const state = stateOfLink(folder, workspace);
  if (state === "missing") ifPossible(() => makeLink(folder, workspace));
  return state === "own"
    ? [
        `Claude Code keeps this submodule's notes in ${folder}, which is not shared. To share new ones, move that folder away.`,
      ]
    : [];
}

/** `cwd` is where the session or the sub-agent starts. Returns lines for the person, on what only they can mend. */
export async function followProject(
  workspace: Workspace,
  { cwd, client }: { cwd: string; client: ClientName },
): Promise<string[]> {
  const project = findProject({});
  const [{ repository }, dir] = [project, realpathSync(workspace.dir)];
  if (!repository || !isSameFolder(recordedWorkspace(repository) ?? "", dir)) return [];
  const move = cloneMove(project, dir, await workspace.getSetting("code.repository"));
  // Where Claude's folder is left behind, the old path is what tells `setup` so.
  if (move && !move.isCopy && !move.claudeFolder) await workspace.setSetting("code.repository", repository.mainTop);
  if (client !== "claude-code") return [];

  const lines = move?.claudeFolder ? [`${CLONE_MOVED} Run: tmem setup`] : [];
  const here = existsSync(cwd) ? realpathSync(cwd) : project.dir;
  const inner = here === project.dir ? project : findProject({ project: here });
  const isSubmodule = inner.repository?.commonDir !== repository.commonDir;
  if (!inner.repository || (isSubmodule && pathBelow(project.dir, here) === null)) return lines;
  lines.push(...(await copyAgentMemory(workspace, here)));
  const sharesClaudes = isSubmodule && isSameFolder(autoMemoryFolder(project), dir);
  return [...lines, ...(sharesClaudes ? linkSubmodule(inner, dir) : [])];
}

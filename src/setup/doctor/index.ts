import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { attempt, broken, type Check, ok, warning } from "../../core/checks.js";
import type { Diagnosis } from "../../core/types.generated.js";
import { pathWord } from "../../core/words.js";
import type { WorkspaceOptions } from "../../index.js";
import { maskSecrets } from "../../workspace/door-helpers.js";
import { Workspace } from "../../workspace/workspace.js";
import { isSameFolder } from "../clients/auto-memory.js";
import { hooksStatus } from "../hooks/install.js";
import { isWorkspace, recordedWorkspace, setUpClone, usesOf } from "../launcher.js";
import { CLONE_MOVED, cloneMove } from "../moved-clone.js";
import { findProject, findWorkspace, type Named, type Project } from "../project.js";
import { ask, type Repository } from "../repository.js";
import { checkClients } from "./clients.js";
import { checkAgentMemory, checkHome, checkJoined } from "./memory.js";

const recordedIn = ({ repository }: Project): string | null => repository && recordedWorkspace(repository);

/** From inside a workspace that `setup` made, the clone is found through the workspace. */
async function projectOf(workspace: Workspace, here: Project, named: Named): Promise<Project> {
  const recorded = recordedIn(here);
  if (named.project || (recorded && isSameFolder(recorded, workspace.dir))) return here;
  const clone = await workspace.getSetting("code.repository");
  const dir = typeof clone === "string" && resolve(workspace.dir, clone);
  return dir && existsSync(dir) ? findProject({ project: dir }) : here;
}

/** Every hook and server of a clone starts through the alias. */
function checkAlias(repository: Repository, tmem: string): Check {
  if (ask(repository.top, "tmem", "--version") !== null) return ok("alias", "git tmem starts tmem.");
  // The command that wrote it, since a whole setup would connect more than was asked for.
  const [use = "setup"] = usesOf(repository).sort((a, b) => Number(a === "setup") - Number(b === "setup"));
  const command = use === "hooks" ? "hooks install" : use === "setup" ? use : `setup ${use}`;
  return broken("alias", "git tmem cannot start tmem, so no hook or server runs.", `Run: ${tmem} ${command}`);
}

function checkGitHooks(repository: Repository, tmem: string): Check[] {
  if (!usesOf(repository).includes("hooks")) return [];
  const { hooks = [], warnings } = hooksStatus(repository);
  if (warnings.some(({ code }) => code === "husky-missing"))
    return [broken("git-hooks", "Husky is not set up in this worktree, so git runs no hook here.", "Run: npx husky")];
  const missing = hooks.filter(({ installed }) => !installed);
  if (missing.length === 0) return [ok("git-hooks", hooks.map(({ name }) => name).join(", "))];
  const message = `Missing, or not executable: ${missing.map(({ file }) => file).join(", ")}`;
  return [broken("git-hooks", message, `Run: ${tmem} hooks install, and chmod +x any hook that it warns of.`)];
}

async function checkProject(project: Project, opened: Workspace, health: Check[], tmem: string): Promise<Check[]> {
  const [{ repository }, workspace] = [project, realpathSync(opened.dir)];
  const recorded = recordedIn(project);
  if (recorded && !isSameFolder(recorded, workspace)) {
    const fix = `To use this workspace instead: tmem -C ${pathWord(workspace)} setup`;
    return isWorkspace(recorded)
      ? [warning("alias", `The hooks and agents of ${project.dir} use ${recorded}, and were not checked.`, fix)]
      : [broken("alias", `The hooks and agents of ${project.dir} use ${recorded}, which is gone.`, fix)];
  }
  const uses = repository ? usesOf(repository) : [];
  const move =
    repository && recorded ? cloneMove(project, workspace, await opened.getSetting("code.repository")) : null;
  const clients = (await checkClients(project, workspace, tmem)).map((check) =>
    check.name === "claude-folder" && move?.claudeFolder
      ? broken(check.name, CLONE_MOVED, `Run: ${tmem} setup`)
      : check,
  );
  return [
    ...(repository && uses.includes("setup")
      ? await attempt("project-file", async () => [
          ...(await checkHome(repository, opened, tmem)),
          ...checkJoined(repository, health, tmem),
        ])
      : []),
    ...(repository && uses.length > 0 ? [checkAlias(repository, tmem)] : []),
    ...(repository ? await attempt("git-hooks", () => checkGitHooks(repository, tmem)) : []),
    ...clients,
    ...(repository && uses.includes("claude-code") ? checkAgentMemory(repository, workspace, tmem) : []),
  ];
}

/** It never prompts, since the hooks and servers whose health it reports cannot. */
export async function diagnose(named: Named, options: Pick<WorkspaceOptions, "hosted">): Promise<Diagnosis> {
  const { dir: top, repository: inner } = findProject(named);
  const repository = inner && setUpClone(inner);
  const here = { dir: repository?.top ?? top, repository };
  let dir: string | null = null;
  const found = await attempt("workspace", async () => {
    const [chosen, recorded] = [findWorkspace(here, named), recordedIn(here)];
    if (!chosen && recorded) {
      const fix = "To join the team's memory again: tmem setup. If the folder has moved: tmem -C <dir> setup";
      return [broken("workspace", `This clone's workspace, ${recorded}, is gone or on another machine.`, fix)];
    }
    const workspace = await Workspace.open(chosen ?? here.dir, { ...options, interactive: false });
    dir = realpathSync(workspace.dir);
    const health = await workspace.checkHealth();
    const project = await projectOf(workspace, here, named);
    const tmem = named.workspace ? `tmem -C ${pathWord(dir)}` : "tmem";
    const prefix = project.dir === here.dir && !named.project ? tmem : `cd ${pathWord(project.dir)} && ${tmem}`;
    return [...health, ...(await checkProject(project, workspace, health, prefix))];
  });
  const checks = found.map(({ message, fix, ...check }) => ({
    ...check,
    message: maskSecrets(message),
    ...(fix && { fix: maskSecrets(fix) }),
  }));
  return { ok: checks.every(({ status }) => status !== "broken"), workspace: dir, checks };
}

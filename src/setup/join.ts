import * as fs from "node:fs";
import { join } from "node:path";
import { badUsage, explain } from "../core/errors.js";
import { removeIfEmpty } from "../core/files.js";
import type { Report } from "../core/types.generated.js";
import type { WorkspaceOptions } from "../index.js";
import type { Move } from "../workspace/door-helpers.js";
import { Workspace } from "../workspace/workspace.js";
import type { Earlier } from "./adopt.js";
import { authorIn, copyGitSettings } from "./git-settings.js";
import { isWorkspace } from "./launcher.js";
import type { MemoryFolder } from "./memory-folder.js";
import type { MemoryHome } from "./memory-home.js";
import { memoryNotFound } from "./memory-search.js";
import { moveWorkspace } from "./moved-clone.js";
import { listFiles, pathBelow, type Repository } from "./repository.js";

/** Notes that no commit holds yet. One with a secret counts too: it would leave as soon as that is taken out. */
async function keepEarlierNotesHome(workspace: Workspace): Promise<Earlier> {
  const { entries, keptLocal = [] } = await workspace.status();
  const added = entries.filter(
    ({ state, base, uncommitted, conflict }) =>
      base === null && (uncommitted || (state.startsWith("rejected") && !conflict)),
  );
  const feedback = keptLocal.filter(({ reason }) => reason === "feedback").map(({ path }) => path);
  const keptHome = [...added.map(({ path }) => path), ...feedback].sort();
  if (keptHome.length > 0) await workspace.keepHome(keptHome);
  return { keptHome, feedback };
}

/** A note at home hides the team's of the same name. One that is the team's, byte for byte, need not stay. */
async function compareWithTeam(workspace: Workspace, earlier: Earlier): Promise<Earlier> {
  const same: string[] = [];
  for (const path of earlier.keptHome) {
    const teams = await workspace.showEntry("HEAD", path).catch(() => null);
    if (teams && fs.readFileSync(join(workspace.dir, path)).equals(teams.bytes)) same.push(path);
  }
  if (same.length > 0) await workspace.share(same);
  return { ...earlier, keptHome: earlier.keptHome.filter((path) => !same.includes(path)) };
}

export interface Joined extends Earlier {
  workspace: Workspace;
  pulled: Report;
  move: Move | undefined;
}

/** Vercel reads the file in the folder of each project. */
export function vercelFiles({ top }: Repository): string[] {
  return listFiles(top, "--cached", "--others", "--exclude-standard", "--", ":(glob)**/vercel.json");
}

async function pull(workspace: Workspace, { step, expectedId, file, shownUrl }: MemoryHome): Promise<Report> {
  try {
    return await workspace.pull({ expectScope: expectedId, acceptRewrite: step === "switch" });
  } catch (error) {
    throw file && expectedId && explain(error).code === "wrong-scope" ? memoryNotFound(file, [shownUrl]) : error;
  }
}

/**
 * Makes the workspace if need be, and takes in the team's memory. It shares no note, and a failure leaves no new workspace.
 * In a move, `onCopied` runs once the new remote has the history.
 */
export async function joinMemory(
  repository: Repository,
  { dir, movedFrom, standing, isNewToClone }: MemoryFolder,
  home: MemoryHome,
  options: WorkspaceOptions & { onCopied(): void },
): Promise<Joined> {
  const adopted = movedFrom ? await moveWorkspace(movedFrom, dir) : { keptHome: [], feedback: [] };
  const [hadFolder, hadStore] = [fs.existsSync(dir), isWorkspace(dir)];
  const { remote, scope, isCodeRepository } = home;
  const isFresh = !standing?.settings.remote;
  let workspace: Workspace | undefined;
  try {
    // The remote comes last, so that nothing can leave if this is cut short.
    await Workspace.init(dir, { ...options, scope, author: authorIn(repository), skipsBuilds: isCodeRepository });
    workspace = await Workspace.open(dir, options);
    if (isFresh && (await workspace.log({ limit: 2 })).commits.length > 1) {
      throw badUsage(
        `${dir} has a history that was never shared, and a remote would get all of it.`,
        "If you mean that, run tmem config remote <url>, and then this again.",
      );
    }
    if (pathBelow(repository.mainTop, dir) === null) {
      copyGitSettings(repository, dir, remote.name !== undefined);
      await workspace.setSetting("code.repository", repository.mainTop);
    }
    const earlier = isFresh || isNewToClone ? await keepEarlierNotesHome(workspace) : adopted;
    const hosting = await workspace.hosting();
    const move = home.step === "move" ? await hosting.moveTo(remote, options.onCopied) : undefined;
    if (!move) await hosting.use(remote);
    const pulled = await pull(workspace, home);
    if (isCodeRepository || move?.state === "moved")
      await hosting.skipBuilds(isCodeRepository ? vercelFiles(repository) : null);
    return { workspace, pulled, move, ...(await compareWithTeam(workspace, earlier)) };
  } catch (error) {
    // A later sync must not start a memory at a remote that was turned down.
    if (hadStore && isFresh) await workspace?.setSetting("remote", null);
    if (!hadStore) fs.rmSync(join(dir, ".tmem"), { recursive: true, force: true });
    if (!hadFolder) removeIfEmpty(fs, dir);
    throw error;
  }
}

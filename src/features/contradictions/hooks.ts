// Where commits and merges meet the detector, which is loaded only when there is something to compare.

import type { EngineHooks } from "../../engine/hooks.js";
import type { Session } from "../../engine/session.js";
import { ownChanges } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { type Flag, flagsAt, hasFlags } from "../../metadata/contradictions.js";
import type { Commit } from "../../model/commit.js";
import { isFactPath } from "../../model/fact/paths.js";
import type { Tree } from "../../model/tree.js";
import { diffFiles } from "../../model/tree-diff.js";

async function flagChanges(session: Session, from: Tree, tree: Tree, paths: string[], judged?: Flag[]): Promise<void> {
  const matters = (path: string): boolean => isFactPath(path) || (hasFlags(tree) && flagsAt(tree, path).length > 0);
  if (paths.some(matters)) (await import("./flagging.js")).flagFacts(session, from, tree, paths, judged);
}

function changedPaths(from: Tree, to: Tree): string[] {
  return diffFiles(from, to).map(({ path }) => path);
}

/** For a dry run that has recorded the folder: its tree, with the flags that a real commit would add. */
export async function flaggedTip(session: Session): Promise<Tree> {
  const [from, tree] = [session.objects.treeOf(session.saved.head), session.tip()];
  await flagChanges(session, from, tree, changedPaths(from, tree));
  return tree;
}

export const CONTRADICTION_HOOKS: EngineHooks = {
  async beforeCommit(session, tree, judged) {
    if (!session.dryRun) await flagChanges(session, session.tip(), tree, changedPaths(session.tip(), tree), judged);
  },
  async afterMerge(session, { tree, remote, unshared, incoming }) {
    if (session.dryRun) return;
    const pathsOf = (commits: Commit[], picks: (note: ReturnType<typeof parseMessage>) => boolean): Set<string> =>
      new Set(
        commits
          .filter(({ message }) => picks(parseMessage(message)))
          .flatMap((commit) => ownChanges(session.objects, commit).map(({ path }) => path)),
      );
    // What plain git committed has met no detector yet.
    await flagChanges(session, session.tip(), tree, [...pathsOf(incoming, ({ op }) => op === "external")]);
    if (unshared.length === 0) return;
    const imported = pathsOf([...unshared, ...incoming], ({ isImport }) => isImport === true);
    const { flagMeeting } = await import("./flagging.js");
    flagMeeting(session, tree, { local: session.tip(), remote }, (path) => !imported.has(path));
  },
};

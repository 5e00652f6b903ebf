import { textOf } from "../core/encoding.js";
import type { Diff, EntryDiff, EntryState } from "../core/types.generated.js";
import { byPath } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { findOwnEdits } from "../engine/enclosing/checkouts.js";
import { patchOf, patchOfTexts, withheld } from "../engine/patch.js";
import { normalizePath } from "../engine/revisions.js";
import { withSession } from "../engine/session.js";
import { refuseExcess } from "../engine/validate-incoming.js";
import { isConflict, readRecords } from "../metadata/conflicts.js";
import { type Change, diffFiles, isWithin } from "../model/tree-diff.js";

export function diff(context: WorkspaceContext, options: { path?: string }): Promise<Diff> {
  return withSession(context, { dryRun: true }, async (session) => {
    const target = normalizePath(session, options.path ?? "");
    const { objects, head, fetched } = session;
    const entries: EntryDiff[] = [];
    const isAsked = ({ path }: { path: string }): boolean => isWithin(path, target);
    const add = (path: string, stage: EntryDiff["stage"], state: EntryState, patch: string): void => {
      entries.push({ path: session.guards.shown(path), stage, state, patch });
    };
    const addAll = async (changes: Change[], stage: EntryDiff["stage"], state: EntryState): Promise<void> => {
      for (const change of changes.filter(isAsked)) {
        if (session.folder.covers(change.path)) add(change.path, stage, state, await patchOf(session, change));
      }
    };

    for (const { path, before, bytes } of (await findOwnEdits(session)).filter(isAsked).sort(byPath)) {
      const old = before && textOf(objects.blob(before));
      add(path, "uncommitted", "local-only", await patchOfTexts(path, old, bytes && textOf(bytes)));
    }
    for (const { path, state, reason = "" } of session.files.problems.filter(isAsked)) {
      add(path, "uncommitted", state, withheld(reason));
    }

    const tip = session.tip();
    const base = objects.treeOf(session.base);
    if (session.settings.remote) await addAll(diffFiles(base, tip), "unshared", "local-only");
    if (fetched && !session.store.graph.isAncestor(fetched, head)) {
      refuseExcess(objects.treeOf(fetched), tip, session.guards.policy.entries);
      await addAll(diffFiles(base, objects.treeOf(fetched)), "incoming", "remote-only");
    }
    const held = session.state.held.map((path) => ({
      path,
      before: session.folderTree.version(path),
      after: tip.version(path),
    }));
    await addAll(held, "incoming", "held");
    const disputes = readRecords(tip)
      .filter(isConflict)
      .map(({ path, ours }) => ({ path, before: ours, after: tip.version(path) }));
    await addAll(disputes, "conflict", "both-changed");
    return { entries };
  });
}

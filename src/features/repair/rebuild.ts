// The last step of a repair, for what neither the remote nor the folder could give back.

import type { Settings } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { join } from "../../engine/join.js";
import { firstCommit } from "../../engine/new-commit.js";
import { recordFolder } from "../../engine/record-folder.js";
import { ReportBuilder } from "../../engine/report-builder.js";
import { type PastEdit, replayEdits } from "../../engine/rewrite/replay.js";
import { Session } from "../../engine/session.js";
import { plainView } from "../../engine/signing/verifier.js";
import { pendingChanges } from "../../engine/update-folder.js";
import { ownChanges } from "../../git/ledger/history.js";
import type { RefMove } from "../../git/refs.js";
import { REFS, type Store } from "../../git/store.js";
import { isConflict, readRecords } from "../../metadata/conflicts.js";
import { parseManifest } from "../../metadata/manifest.js";
import type { ObjectId } from "../../model/objects.js";
import { Tree } from "../../model/tree.js";
import { META } from "../../model/tree-diff.js";
import { missingBelow, unlessDamaged } from "./object-check.js";
import { readRefs } from "./verify.js";

interface Findings {
  sound: Set<ObjectId>;
  /** The remote's tip, if it had to be downloaded. */
  remote: ObjectId | null;
  isStateLost: boolean;
}

/** The head's tree and the folder's differ only by the metadata, as a rule, so each can often be made from the other. */
function remakeRoots({ objects }: Store, sound: Set<ObjectId>, head?: ObjectId, folder?: ObjectId): void {
  const remake = (wanted: ObjectId | undefined, from: ObjectId | undefined, metaOf?: ObjectId): void =>
    unlessDamaged(() => {
      if (!wanted || !from || sound.has(wanted)) return;
      const tree = new Tree(objects, from);
      tree.set(META, objects.treeOf(metaOf).item(META));
      // At a disputed path, the folder has its own side.
      for (const { path } of metaOf ? readRecords(tree).filter(isConflict) : [])
        tree.set(path, objects.treeOf(metaOf).item(path));
      if (tree.write() === wanted) sound.add(wanted);
    });
  const commit = head ? unlessDamaged(() => objects.commit(head)) : undefined;
  remake(folder, commit?.tree);
  for (const parent of commit?.parents ?? []) remake(commit?.tree, folder, parent);
}

/**
 * A join takes a missing file, or one equal to an old version, for a file that is behind. Here the folder was up to date,
 * so those are edits: a deletion is kept, and an old version is merged as a new text.
 */
function keepUndoings(session: Session, lastFolderTree: Tree, held: string[]): void {
  for (const { path, before, after } of pendingChanges(session)) {
    if (held.includes(path)) session.state.held.push(path);
    else if (before !== null) session.folderTree.put(path, null);
    else if (lastFolderTree.version(path) && session.folder.read(path, 0) === null) session.folderTree.put(path, after);
  }
}

/** What can be read of the commits made here, oldest first, and the newest of them that `isWhole`, where they start. */
function readableEdits(
  { objects, graph }: Store,
  head: ObjectId | undefined,
  base: ObjectId | null,
  isWhole: (id: ObjectId) => boolean,
): { edits: PastEdit[]; start: ObjectId | null } {
  const shared = new Set(base ? graph.compare([], [base]).right.map(({ id }) => id) : []);
  const edits: PastEdit[] = [];
  for (let id = head; id && !shared.has(id); ) {
    if (isWhole(id) && (!base || graph.isAncestor(base, id))) return { edits, start: id };
    const commit = unlessDamaged(() => objects.commit(id as ObjectId));
    const changes = commit && unlessDamaged(() => ownChanges(objects, commit));
    if (commit && changes) edits.unshift({ commit, changes });
    id = commit?.parents[0];
  }
  return { edits, start: base };
}

export async function rebuildRefs(
  context: WorkspaceContext,
  store: Store,
  { sound, remote, isStateLost }: Findings,
): Promise<string[]> {
  const { objects, graph } = store;
  const settings: Settings = context.readSettings();
  const refs = readRefs(store);
  remakeRoots(store, sound, refs.get(REFS.head), refs.get(REFS.folder));
  await objects.flush();
  const whole = (id: ObjectId | null | undefined): ObjectId | null =>
    id && missingBelow(objects, [id], (one) => sound.has(one)).size === 0 ? id : null;
  const [oldHead, base, folder] = [refs.get(REFS.head), whole(refs.get(REFS.base)), whole(refs.get(REFS.folder))];
  const isUsable = (tree: ObjectId): boolean =>
    parseManifest(new Tree(objects, tree)).ok &&
    unlessDamaged(() => readRecords(new Tree(objects, tree))) !== undefined;
  const lastTree = whole(oldHead && sound.has(oldHead) ? unlessDamaged(() => objects.commit(oldHead).tree) : null);
  const tree = lastTree && isUsable(lastTree) ? lastTree : null;
  const isBehind = (head: ObjectId): boolean => base !== null && !graph.isAncestor(base, head);
  const head = tree && oldHead && whole(oldHead) && !isBehind(oldHead) ? oldHead : null;

  // The head's last tree has taken in the base commit, so it can go straight on top of it.
  const canReplay =
    !head && tree !== null && folder !== null && !whole(oldHead) && (base !== null || !refs.has(REFS.base));
  const isFolderKnown = folder !== null || (!refs.has(REFS.folder) && base === null && head !== null);
  const mustJoin = !(head && isFolderKnown) && !canReplay;
  const shared = base ?? whole(remote);
  const start = head ?? firstCommit({ context, settings, store, report: new ReportBuilder() });
  const broken = [...refs].filter(([name, id]) => name !== REFS.head && !whole(id));
  const moves: RefMove[] = broken.map(([name, from = null]) => ({ name, from, to: null }));
  if (oldHead && !head && whole(oldHead)) {
    const name = `${REFS.beforeJoin}/${oldHead}`;
    moves.push({ name, from: refs.get(name) ?? null, to: oldHead });
  }
  await store.transact({ refs: [...moves, { name: REFS.head, from: oldHead ?? null, to: start }] });

  const session = new Session(context, settings, store, {});
  const repairs = broken.map(([name]) => `Dropped ${name}, which led to what is lost.`);
  if (canReplay) {
    const { edits, start } = readableEdits(store, oldHead, base, (id) => whole(id) !== null);
    const outcome = new Tree(objects, tree);
    const root = new Tree(objects, null);
    root.set(META, outcome.item(META));
    session.head =
      start ?? session.stageCommit(root, { op: "repair", message: "Start the history again", parents: [] });
    replayEdits(session, edits, outcome, { withDrafts: true });
    if (session.tip().write() !== tree)
      session.commit(outcome, { op: "repair", message: "Keep the outcome of commits that were damaged" });
    repairs.push("Some unshared history is lost. Its outcome is kept, with the commits that could be read.");
  } else if (mustJoin) {
    // With a sound head, joining it only works out which version each file started from.
    const [baseBefore, target, { folderTree }, { held }] = [session.base, head ?? shared, session, session.state];
    if (target) join(session, target, head ? plainView(session) : undefined);
    else session.folderTree = new Tree(objects, null);
    if (head) session.base = baseBefore;
    else if (base && folder) keepUndoings(session, folderTree, held);
    const formerEdits = head ? [] : readableEdits(store, oldHead, shared, () => false).edits;
    await recordFolder(session, { op: "repair", agent: null, formerEdits });
    repairs.push(
      "Recorded the folder anew. Unshared edits are kept, but an entry whose committed deletion was unshared comes back.",
    );
  }
  // A file that holds a conflict's own side must go on following that conflict.
  for (const record of isStateLost ? readRecords(session.tip()).filter(isConflict) : [])
    if (session.folderTree.version(record.path) === record.ours) session.state.adopted.push(record.owner);
  await session.save();
  return repairs;
}

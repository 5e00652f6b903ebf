// What a sync does about redacted entries.

import { ifPossible } from "../../core/errors.js";
import { readIfPresent } from "../../core/files.js";
import type { EngineHooks } from "../../engine/hooks.js";
import { rejectLocal } from "../../engine/local-edits.js";
import type { Session } from "../../engine/session.js";
import { Store } from "../../git/store.js";
import { REDACTED } from "../../guards/guards.js";
import { putTombstone, Redactions, TOMBSTONES } from "../../metadata/tombstones.js";
import type { ObjectId } from "../../model/objects.js";
import { addedIn, findRenames, type NamedBlob, removedIn } from "../../model/renames.js";
import type { Tree } from "../../model/tree.js";
import { diffFiles, filesOf } from "../../model/tree-diff.js";
import { removeIndexLines } from "./index-lines.js";
import { awaitsPurge } from "./purge/notice.js";
import { withholdRedacted } from "./unpushed.js";

/** One side of a merge, and the redactions that its author had heard of. */
interface Side {
  tree: Tree;
  known: Redactions;
}

/** Where a side has moved and edited an entry without knowing that it was redacted. */
function newNames(redactions: Redactions, base: Tree, { tree: side, known }: Side): string[] {
  const changes = diffFiles(base, side);
  const removed = removedIn(changes).filter(({ path }) => redactions.covers(path));
  const added = addedIn(changes).filter(({ path, blob }) => !redactions.covers(path, blob));
  // A side that has the tombstone removed the entry by redacting it, and what it added is a knowing replacement.
  const moved = removed.filter(({ path }) => !known.covers(path));
  return moved.length > 0 ? [...findRenames(moved, added, (blob) => base.objects.blob(blob)).values()] : [];
}

/** The versions that a side has made of a redacted one without knowing of its tombstone. */
function staleEdits(redactions: Redactions, base: Tree, { tree: side, known }: Side): NamedBlob[] {
  return diffFiles(base, side).flatMap(({ path, before, after }) =>
    after && redactions.hasVersion(before) && !known.hasVersion(before) && !redactions.hasVersion(after)
      ? [{ path, blob: after }]
      : [],
  );
}

/** Rules these versions out, whether or not their path is free again. A text that another entry has stays. */
function buryVersions(versions: NamedBlob[], { local, remote }: { local: Tree; remote: Tree }): void {
  for (const { path, blob } of versions) {
    const isCommon = [local, remote].some((tree) => [...filesOf(tree)].some(([at, id]) => id === blob && at !== path));
    if (!isCommon && remote.objects.blob(blob).length > 0)
      putTombstone(remote, { path, reason: "An edit to a redacted entry", blobs: [blob], lifted: true });
  }
}

/**
 * Takes redacted entries out of the three trees of a merge, so that they can neither come back nor open a conflict.
 * A file with an edit that the team never had stays on disk, as one that tmem never took.
 */
function sweepMerge(session: Session, trees: { base: Tree; local: Tree; remote: Tree }, merged: ObjectId): void {
  const { base, local, remote } = trees;
  const standing = new Redactions(local, remote);
  if (standing.isEmpty) return;
  const ours = { tree: local, known: new Redactions(local) };
  const theirs = {
    tree: remote,
    known: new Redactions(merged === session.fetched ? remote : session.objects.treeOf(merged)),
  };
  for (const path of [ours, theirs].flatMap((side) => newNames(standing, base, side)))
    putTombstone(remote, { path, reason: "A redacted entry under a new name", blobs: [] });
  // While its path is ruled out, not even the hash of an unshared edit needs to leave.
  const own = staleEdits(standing, base, ours).filter(({ path }) => !standing.covers(path));
  buryVersions([...own, ...staleEdits(standing, base, theirs)], trees);
  const redactions = new Redactions(local, remote);
  for (const [path, blob] of filesOf(session.folderTree)) {
    if (!redactions.covers(path, blob)) continue;
    const wasRedacted = redactions.hasVersion(blob) && !own.some((edit) => edit.path === path);
    if (wasRedacted || [base, remote].some((tree) => tree.version(path) === blob)) {
      session.report.add({ path, state: "remote-only", base: blob, local: blob, remote: null });
    } else {
      session.folderTree.put(path, null);
      rejectLocal(session, path, REDACTED);
    }
  }
  sweepIndexes(session, redactions, base, [ours, theirs]);
}

/** Sweeps the trees, and takes out what a side has written of an entry in an index without knowing of its tombstone. */
function sweepIndexes(session: Session, redactions: Redactions, base: Tree, sides: Side[]): void {
  const unaware = sides.map(({ tree: side, known }) => ({
    side,
    notes: [...filesOf(base).keys()].filter((path) => redactions.covers(path) && !known.covers(path)),
  }));
  for (const tree of [base, ...sides.map((side) => side.tree)]) redactions.sweep(tree);
  for (const { side, notes } of unaware) {
    for (const note of notes) {
      const edited = diffFiles(base, side).flatMap(({ path, after }): [string, ObjectId][] =>
        after ? [[path, after]] : [],
      );
      for (const { path } of removeIndexLines(session, side, note, edited)) {
        // Or what the side wrote beside the line would seem to replace one that the other side deleted.
        const old = base.version(path);
        if (old) removeIndexLines(session, base, note, [[path, old]]);
      }
    }
  }
}

/** Vectors are filed by the hash of a paragraph, not by entry, so all of them go, once for each change of tombstones. */
function dropVectors(session: Session): void {
  const { fs } = session.context;
  const [mark, tombstones] = [session.store.file("vectors-swept"), session.tip().item(TOMBSTONES)?.id ?? ""];
  if (readIfPresent(fs, mark)?.toString() === tombstones) return;
  // The second is where a store of format 1 has them.
  for (const dir of ["cache/vectors", "vectors"]) fs.rmSync(session.store.file(dir), { recursive: true, force: true });
  fs.writeFileSync(mark, tombstones);
}

/** A replaced file is kept for a day, for late writes. A redacted one goes at once, unless it has had one. */
function dropRedactedAsides(session: Session): void {
  const { redactions } = session.guards;
  if (redactions.isEmpty) return;
  ifPossible(() => dropVectors(session));
  session.asides.discard((path, blob) => redactions.covers(path, blob));
}

export const REDACTION_HOOKS: EngineHooks = {
  awaitsPurge,
  followPurge: async (session, options) => (await import("./purge/follow.js")).followPurge(session, options),
  async onOpen(session) {
    if (session.state.purges?.folder) await (await import("./purge/folder.js")).eraseFromFolder(session);
  },
  async afterExchange(context) {
    if (new Store(context.fs, context.storeDir).readState()?.purges?.store)
      await (await import("./purge/store.js")).dropErased(context);
  },
  beforeMerge: sweepMerge,
  afterMerge: async (session, { tree }) => withholdRedacted(session, tree),
  onJoin: (_, tree) => new Redactions(tree).sweep(tree),
  afterUpdate: dropRedactedAsides,
};

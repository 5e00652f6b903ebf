// Moves a workspace's own commits over to a history that has been purged.
import type { CommitFolderOptions } from "../../../engine/merge-fetched.js";
import type { Session } from "../../../engine/session.js";
import { stageSigned } from "../../../engine/signing/sign.js";
import { verifierOf } from "../../../engine/signing/verifier.js";
import { commitFolder } from "../../../engine/update-folder.js";
import { firstParentLine } from "../../../git/ledger/history.js";
import { REFS } from "../../../git/store.js";
import { putJson } from "../../../metadata/files.js";
import { putTombstone, readTombstones } from "../../../metadata/tombstones.js";
import type { Commit } from "../../../model/commit.js";
import type { ObjectId } from "../../../model/objects.js";
import { addedIn, findRenames, removedIn } from "../../../model/renames.js";
import type { Tree } from "../../../model/tree.js";
import { diffFiles, filesOf } from "../../../model/tree-diff.js";
import { EntryEraser } from "./entry-eraser.js";
import type { Eraser } from "./eraser.js";
import { eraseFromFolder } from "./folder.js";
import { eraseFromCommits, eraserFor, successorsOf } from "./history.js";
import { describePurge, findPurge } from "./notice.js";
import { TextEraser } from "./text-eraser.js";

/** The commits under the refs that are never pushed, by each ref's name. */
export function privateTips({ store }: Pick<Session, "store">): Map<string, ObjectId> {
  return new Map(store.refs.list(REFS.beforeJoin).map((name) => [name, store.refs.read(name) as ObjectId]));
}

/**
 * Erases from these `commits` of the head's and the private refs', and from the state, in memory. It notes that the folder
 * and the store are still to be cleaned, so that whichever command runs after the save sees to it.
 */
export async function eraseFromOwn(
  session: Session,
  erasers: Eraser[],
  commits: Commit[],
  newIds: Map<ObjectId, ObjectId>,
): Promise<void> {
  const { objects, head, state, dryRun, report } = session;
  const own = new Set(firstParentLine(head, commits).map(({ id }) => id));
  await eraseFromCommits(objects, {
    erasers,
    commits,
    newIds,
    stageOwn: (commit, { id }) => (own.has(id) && !dryRun ? stageSigned(session, commit) : undefined),
    onBatch: dryRun ? undefined : () => objects.flush(),
  });
  session.head = newIds.get(head) ?? head;
  for (const [name, tip] of privateTips(session)) {
    const next = newIds.get(tip) ?? tip;
    session.setRef(name, null);
    session.setRef(`${REFS.beforeJoin}/${next}`, next);
  }
  const texts = erasers.filter((eraser) => eraser instanceof TextEraser);
  for (const eraser of texts) {
    const { atHome, purges, ...rest } = state;
    // Keyed by paths, and only there to keep a warning from coming twice.
    state.pendingLinks = rest.pendingLinks = undefined;
    Object.assign(state, eraser.data(rest));
    for (const path of report.entries.keys()) if (eraser.path(path) !== path) report.entries.delete(path);
  }
  const folder = [...(state.purges?.folder ?? []), ...texts.map(({ digest }) => digest)];
  state.purges = { ...state.purges, ...(folder.length > 0 && { folder }), store: [] };
}

/** Also takes out the entry where it has been moved here, and returns the files that hold an edit which the team never had. */
function findStaleEdits(session: Session, eraser: EntryEraser): string[] {
  const { objects, folderTree } = session;
  const shared = objects.treeOf(session.base);
  const changes = diffFiles(shared, session.tip());
  const moved = removedIn(changes).filter(({ path, blob }) => eraser.removes(path, blob));
  for (const name of findRenames(moved, addedIn(changes), (blob) => objects.blob(blob)).values())
    eraser.paths.add(name);
  return [...filesOf(folderTree)].flatMap(([path, blob]) =>
    eraser.paths.has(path) && !eraser.hasVersion(blob) && shared.version(path) !== blob ? path : [],
  );
}

/** Such a file stays on disk as one that tmem never took, and a tombstone keeps it out of the next commit. */
function keepOnDisk(session: Session, paths: string[], purged: Tree): void {
  const tree = session.tip();
  const standing = [...readTombstones(purged)].filter(([, { path, lifted }]) => paths.includes(path) && !lifted);
  for (const [file, tombstone] of standing) putJson(tree, file, tombstone);
  for (const path of paths) {
    session.folderTree.put(path, null);
    if (!standing.some(([, tombstone]) => tombstone.path === path))
      putTombstone(tree, { path, reason: "A redacted entry under a new name", blobs: [] });
  }
  session.commit(tree, { op: "commit", message: "Keep a redacted entry out" });
}

/** Afterwards the workspace stands to the new history as it stood to the old, and an ordinary merge or join does the rest. */
export async function followPurge(session: Session, options: CommitFolderOptions): Promise<void> {
  const { objects, store, report, dryRun, base } = session;
  const [notice, fetched] = [findPurge(session), session.fetched];
  if (!notice || !fetched) return;
  const followed = [...(session.state.purges?.followed ?? []), ...notice.purges.map(({ id }) => id)];
  if (base) await commitFolder(session, options);
  if (!dryRun) await session.save();

  const wasRequired = verifierOf(session).requires(session.head);
  const { left, right } = store.graph.compare([session.head, ...privateTips(session).values()], [fetched]);
  const newIds = successorsOf(left, right);
  const purged = objects.treeOf(notice.commit.id);
  const erasers = notice.purges.map((purge) => eraserFor(objects, purge, purged, newIds));
  const stale = erasers.flatMap((eraser) =>
    eraser instanceof EntryEraser && base ? findStaleEdits(session, eraser) : [],
  );
  // Read first: a base that the new history lacks is made again below, and must still count as lost.
  const newBase = base && (newIds.get(base) ?? base);
  await eraseFromOwn(session, erasers, left, newIds);
  // A new clone has no old objects to drop.
  if (!base && left.every(({ id }) => newIds.get(id) === id)) delete session.state.purges?.store;
  session.base = newBase;
  if (stale.length > 0) keepOnDisk(session, stale, purged);
  session.state.purges = { ...session.state.purges, followed };
  if (base && notice.commit.id !== session.state.purges.own) report.warn("purged", describePurge(session, notice));
  if (wasRequired && !notice.isTrusted) {
    report.warn(
      "trust-lost",
      "No key that you trusted had signed the purge, and its history was taken as it is. Check its entries, and tmem trust list.",
    );
  }
  if (dryRun) return;
  await session.save();
  await eraseFromFolder(session);
}

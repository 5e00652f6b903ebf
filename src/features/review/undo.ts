import { TmemError } from "../../core/errors.js";
import type { Report, UndoRequest } from "../../core/types.generated.js";
import { short } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { withRemote } from "../../engine/network.js";
import { putVersions } from "../../engine/put-versions.js";
import { type Reader, withReader } from "../../engine/reader.js";
import { buildReport } from "../../engine/report.js";
import { normalizePath, resolveRevision } from "../../engine/revisions.js";
import { type Session, withSession } from "../../engine/session.js";
import { refuseTainted } from "../../engine/signing/untrusted.js";
import { commitFolder, saveAndUpdate } from "../../engine/update-folder.js";
import { versionsOf } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import type { EntryPath } from "../../guards/paths.js";
import { readRecords } from "../../metadata/conflicts.js";
import { type MetadataName, metadataPath } from "../../metadata/files.js";
import type { Commit } from "../../model/commit.js";
import type { ObjectId, Version } from "../../model/objects.js";
import { diffFiles, isSameItem } from "../../model/tree-diff.js";
import { holdAgain, restoredIn } from "./hold-again.js";

/** By a commit's op: the records in which it keeps what was decided. Keys and policy are never among them. */
const DECIDED_IN: Record<string, MetadataName[]> = {
  resolve: ["conflicts", "contradictions", "accepted"],
  decline: ["reviewed"],
};

function changedSince(what: string): TmemError {
  return new TmemError("edits-collide", `${what} has changed since, so nothing was undone.`, {
    hint: "Restore an earlier version from the ledger.",
  });
}

/** The owner of a conflict that is open again gets their own side back in their file. */
async function returnOwnSides(session: Session, paths: Set<string>): Promise<void> {
  const { objects, folderTree, replacer } = session;
  const own = readRecords(session.tip()).filter((record) => session.owns(record));
  for (const { path, ours } of own.filter((record) => paths.has(record.path))) {
    const from = folderTree.version(path);
    if (from === ours || (ours && session.checkBlob(path, ours))) continue;
    const to = ours ? () => objects.blob(ours) : null;
    const results = await replacer.apply([{ path: path as EntryPath, from, to, version: ours }]);
    if (results.get(path) === "replaced") folderTree.put(path, ours);
    await session.save();
    replacer.finish();
  }
}

/** The merge of a proposal that the remote does not have, with nothing on top of it. */
function isUnsharedTake({ head, fetched, store }: Reader, { id, parents: [, proposal] }: Commit): boolean {
  return id === head && !!proposal && !!fetched && !store.graph.isAncestor(proposal, fetched);
}

/**
 * A take that is still only here is dropped, so that its text never enters the team's history, and the proposal waits
 * again. Only the remote knows whether it is: a push may have landed unacknowledged. Its lock keeps one from starting.
 */
export async function undo(
  context: WorkspaceContext,
  request: UndoRequest,
  inTurn: (exchange: () => Promise<Report>) => Promise<Report>,
): Promise<Report> {
  const mayDrop = await withReader(context, (reader) =>
    isUnsharedTake(reader, reader.objects.commit(resolveRevision(reader, request.commit))),
  );
  if (!mayDrop) return takeBack(context, request);
  return inTurn(() => withRemote(context, "pull", async (remote) => takeBack(context, request, await remote.fetch())));
}

/** Unlike a revert it merges nothing, and it reopens what the commit ended. All of it, or none. */
function takeBack(context: WorkspaceContext, request: UndoRequest, remoteTip?: ObjectId | null): Promise<Report> {
  return withSession(context, {}, async (session) => {
    const { objects } = session;
    const commit = objects.commit(resolveRevision(session, request.commit));
    const { op, confirmed } = parseMessage(commit.message);
    await commitFolder(session);
    const [parent, merged] = commit.parents;
    const [before, after, draft] = [objects.treeOf(parent), objects.treeOf(commit.id), session.draft()];
    const paths = new Set(
      request.paths.map((path) => normalizePath(session, path)).filter((path) => session.folder.covers(path)),
    );
    if (remoteTip) session.fetched = remoteTip;
    const isAllNamed = diffFiles(before, after).every(({ path }) => paths.has(path));
    if (remoteTip && parent && isAllNamed && isUnsharedTake(session, commit)) {
      session.head = parent;
      await saveAndUpdate(session);
      await returnOwnSides(session, paths);
      return buildReport(session);
    }
    const versions = new Map<string, Version>();
    const restored = restoredIn(session, commit).filter(({ path }) => paths.has(path));
    const own = restored.filter(({ isIncoming }) => !isIncoming);
    for (const { path } of own) {
      const isUntouched = draft.tree.version(path) === after.version(path) && !session.files.problemAt(path);
      if (!isUntouched || session.files.homeAt(path)?.personal) throw changedSince(session.guards.shown(path));
      paths.delete(path);
    }
    for (const path of paths) {
      // A held change that came from a teammate was in history before it was confirmed.
      const [made] = confirmed.includes(path) ? versionsOf(objects, commit.id, path) : [];
      const [source] = (made?.commit ?? commit).parents;
      const version = objects.treeOf(source).version(path);
      if (version === after.version(path)) continue;
      if (draft.tree.version(path) !== after.version(path)) throw changedSince(session.guards.shown(path));
      if (source) refuseTainted(session, source, path);
      versions.set(path, version);
    }
    for (const folder of (DECIDED_IN[op] ?? []).map(metadataPath)) {
      for (const name of new Set([before, after].flatMap((tree) => [...tree.list(folder).keys()]))) {
        const place = `${folder}/${name}`;
        if (isSameItem(before.item(place), after.item(place))) continue;
        if (!isSameItem(draft.tree.item(place), after.item(place))) throw changedSince("That decision");
        draft.tree.set(place, before.item(place));
      }
    }
    const { head } = session;
    const heldAgain = restored.filter(({ path }) => versions.has(path));
    const notes = heldAgain.map(({ path, rule }) => ({ path, state: "held" as const, rule }));
    await putVersions(session, versions, { op: "undo", message: `Undo ${commit.id}`, notes }, draft);
    session.state.held.push(...heldAgain.map(({ path }) => path));
    if (own.length > 0) await holdAgain(session, own);
    else if (session.head === head) session.report.warn("nothing-to-undo", `${short(commit.id)} changed none of that.`);
    else if (merged)
      session.report.warn(
        "undone-by-edit",
        "It was already shared or built on, so a new edit takes it out, also from its author's folder. The ledger keeps the text.",
      );
    await saveAndUpdate(session);
    if (op === "resolve") await returnOwnSides(session, paths);
    return buildReport(session);
  });
}

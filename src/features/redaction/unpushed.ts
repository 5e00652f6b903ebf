// Commits that were never shared must not be what publishes a redacted text.
import type { Reader } from "../../engine/reader.js";
import { removeFromUnpushed, unpushedCommits } from "../../engine/rewrite/unpushed.js";
import type { Session } from "../../engine/session.js";
import { ownChanges } from "../../git/ledger/history.js";
import { isIndex } from "../../markdown/index-lines.js";
import { isConflict, parseRecord, RECORDS, readRecords } from "../../metadata/conflicts.js";
import { Redactions } from "../../metadata/tombstones.js";
import type { Commit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";
import { diffFiles, diffItems } from "../../model/tree-diff.js";
import { removeIndexLines } from "./index-lines.js";

/** Whether any of these commits brings a redacted text, at its path or in a conflict's record. */
export function bringsRedacted({ objects }: Reader, commits: Commit[], redactions: Redactions): boolean {
  if (redactions.isEmpty) return false;
  return commits.some(({ id, parents }) => {
    const tree = objects.treeOf(id);
    return diffItems(objects.treeOf(parents[0]), tree).some(({ path, after }) => {
      if (!after || parents.some((parent) => objects.treeOf(parent).item(path)?.id === after.id)) return false;
      const record = path.startsWith(`${RECORDS}/`) ? parseRecord(tree, path.split("/")[2] ?? "") : null;
      return redactions.covers(record?.ok && isConflict(record.value) ? record.value.path : path, after.id);
    });
  });
}

/** Makes the unpushed commits again without what `result`, the head's next tree, has redacted. */
export function withholdRedacted(session: Session, result: Tree): void {
  const redactions = new Redactions(result);
  if (redactions.isEmpty) return;
  const { objects, base } = session;
  const commits = unpushedCommits(session);
  const changes = commits.flatMap((commit) => ownChanges(objects, commit));
  const shared = new Redactions(objects.treeOf(base));
  const hidden = new Set(
    changes.flatMap(({ path, before, after }) =>
      redactions.covers(path, after) || redactions.hasVersion(before) ? path : [],
    ),
  );
  // The text may have passed through other names on its way, with edits that no tombstone lists.
  const brings = bringsRedacted(session, commits, redactions);
  if (brings) for (const { path, after } of changes) if (after && !result.version(path)) hidden.add(path);
  const listed = redactions.entries.filter((path) => !shared.covers(path));
  if (!brings && (listed.length === 0 || !changes.some(({ path }) => isIndex(path)))) return;

  const scrub = (tree: Tree, clean: Tree): void => {
    for (const { path, before, after } of diffFiles(clean, tree)) if (after && hidden.has(path)) tree.put(path, before);
    for (const record of readRecords(tree).filter(isConflict)) {
      const { id, path, base, ours } = record;
      if (hidden.has(path) || redactions.covers(path, ours) || redactions.hasVersion(base))
        tree.set(`${RECORDS}/${id}`, clean.item(`${RECORDS}/${id}`));
    }
    const indexes = (): [string, ObjectId][] =>
      diffFiles(clean, tree).flatMap(({ path, after }) => (after && isIndex(path) ? [[path, after]] : []));
    for (const note of listed) removeIndexLines(session, tree, note, indexes());
  };
  session.head = removeFromUnpushed(session, commits, {
    scrub,
    hides: (path) => hidden.has(path) || redactions.covers(path),
  }).head;
}

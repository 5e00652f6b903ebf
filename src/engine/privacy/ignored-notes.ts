// Someone who finds that a note should have stayed home often both marks it and hides it, and no scan then meets it.
import { textOf } from "../../core/encoding.js";
import { isPersonal } from "../../guards/personal.js";
import { type Change, diffFiles } from "../../model/tree-diff.js";
import type { Session } from "../session.js";

/** Remembers the marked notes that `.tmemignore` hides, if one of them may have been an entry until now. */
export function meetIgnoredNotes(session: Session, edits: Change[]): void {
  const { folder, folderTree, objects, base, keptNotes, guards } = session;
  if (!folder.hasIgnoreRules) return;
  const candidates = edits.some(({ after }) => after === null)
    ? folder.listIgnored()
    : diffFiles(objects.treeOf(base), folderTree).flatMap(({ path }) => (folder.covers(path) ? [] : path));
  for (const path of candidates) {
    const raw = folder.read(path, guards.policy.entryBytes);
    if (Buffer.isBuffer(raw) && isPersonal(textOf(raw))) keptNotes.remember(path, { reason: "marked" }, raw, true);
  }
}

// The one rename, for agents, the library and the page. Every link leads where it did before.

import { textOf, withText } from "../../core/encoding.js";
import { findMarkers } from "../../engine/markers.js";
import { Privacy } from "../../engine/privacy/privacy.js";
import type { Session } from "../../engine/session.js";
import { sharedLines } from "../../engine/shared-lines.js";
import type { EntryPath } from "../../guards/paths.js";
import { linksOf } from "../../markdown/links.js";
import { Rename } from "../../markdown/relink.js";
import { split, withFields } from "../../model/fact/fields.js";
import { lifetimeOf } from "../../model/lifetime.js";
import type { ObjectId } from "../../model/objects.js";
import { isMarkdown } from "../../model/tree-diff.js";
import { type MemoryView, withView } from "../../view/view.js";
import { stillHeld, withheldPaths } from "./access.js";
import { type FileChange, storeChanges, takeDisks } from "./write.js";

export interface Renamed {
  bytes: Buffer;
  commit: ObjectId | null;
  /** The other entries that changed. */
  relinked: string[];
}

/** The rename, and the other entries that it bears on. */
function planRename(view: MemoryView, from: string, to: string): { rename: Rename; affected: string[] } {
  const { folder, guards } = view.session;
  const rename = new Rename(view.linkedNotes(), from, to, (path) => folder.has(path));
  const isAffected = (path: string): boolean => {
    const card = view.note(path)?.card;
    // A withheld entry has no card. It is not changed, but its owner is told.
    const bytes = !card && folder.read(path, guards.policy.entryBytes);
    const links = card?.links ?? (Buffer.isBuffer(bytes) ? linksOf(textOf(bytes)) : []);
    return card?.lifetime?.supersededBy === from || links.some((link) => rename.affects(path, link));
  };
  return { rename, affected: view.paths().filter((path) => path !== from && isMarkdown(path) && isAffected(path)) };
}

/** Whether tmem may edit an entry as a side effect of another change. If not, a person has yet to decide about it. */
export function mayRelink(session: Session, path: string, bytes: Buffer): boolean {
  return (
    !session.files.problemAt(path) && !session.guards.check(path, bytes) && !findMarkers(session, path, textOf(bytes))
  );
}

export function staysHome(session: Session, path: string, bytes: Buffer): boolean {
  return new Privacy(session).split(path, bytes, session.folderTree.version(path))?.personal === true;
}

/** One commit. `disk` is what `from` holds, and `to` is known to be free. */
export async function renameEntry(session: Session, from: EntryPath, to: EntryPath, disk: Buffer): Promise<Renamed> {
  // Under a new name the held text would pass for a new note.
  if (session.files.causeAt(from)?.state === "held") throw stillHeld(from, "renamed");
  const { rename, affected } = await withView(session.context, { hosted: false }, (view) => planRename(view, from, to));
  const isHome = staysHome(session, from, disk);
  const disputed = withheldPaths(session, from);
  const others: FileChange[] = [];
  const usable = affected.filter((path) => !disputed.has(path) && !session.guards.checkName(path));
  for (const [path, bytes] of await takeDisks(session, usable)) {
    if (!bytes) continue;
    if (!mayRelink(session, path, bytes)) {
      const message = `${path} waits for a person's decision, so its links were not updated. Afterwards, run: tmem tidy`;
      session.report.warn("link-not-updated", message, path);
      continue;
    }
    // The new name of a note that stays home must not get into a line that the team has.
    const frozen = isHome ? sharedLines(session, path) : new Set();
    const edited = withText(bytes, (text) => {
      const relinked = rename.apply(path, text, (line) => frozen.has(line.trim()));
      const isSucceeded = frozen.size === 0 && lifetimeOf(split(text)).supersededBy === from;
      return isSucceeded ? withFields(relinked, { superseded_by: to }) : relinked;
    });
    if (edited !== bytes) others.push({ path, from: bytes, to: edited });
  }

  const bytes = withText(disk, (text) => rename.apply(from, text));
  // The new name first, so that the text is never in neither place.
  const changes = [{ path: to, from: null, to: bytes }, ...others, { path: from, from: disk, to: null }];
  // A message is shared, and must not name a note that is not.
  const message = isHome ? undefined : `Rename ${from} to ${to}`;
  const commit = await storeChanges(session, changes, { op: "commit", message });
  return { bytes, commit, relinked: others.map(({ path }) => path) };
}

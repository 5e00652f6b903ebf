// Versions that may enter no commit, and that no file holds. Each is a file in the store until its owner deletes it.
import { posix } from "node:path";
import { namesIn, writeAtomically } from "../core/files.js";
import { isConflict, readRecords } from "../metadata/conflicts.js";
import { hashObject, type Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import type { Session } from "./session.js";

const KEPT = "kept";

function warnOf(session: Session, file: string, path?: string): void {
  const message = `Another version of ${path ?? "an entry"} could not be merged or shared. Copy what you need from ${file}, then delete it.`;
  session.report.warn("version-kept", message, path, file);
}

/** Returns the copy's file. */
export function keepOutsideHistory(session: Session, path: string, bytes: Buffer): string {
  const file = session.store.file(`${KEPT}/${hashObject("blob", bytes).slice(0, 12)}${posix.extname(path)}`);
  writeAtomically(session.context.fs, file, bytes, { mode: 0o600 });
  warnOf(session, file, path);
  return file;
}

function sidesIn(tree: Tree, path: string): Version[] {
  const records = readRecords(tree).filter(isConflict);
  return [tree.version(path), ...records.flatMap((record) => (record.path === path ? [record.ours] : []))];
}

/**
 * Call before the head leaves its commits for `next`. Both sides of a conflict can have been written here, and the file
 * holds only one. The other would go with those commits, and so would the head's version of the `unwritten` entries.
 */
export function keepOtherSides(
  session: Session,
  next: Tree,
  picks: (path: string) => boolean = () => true,
  unwritten: string[] = [],
): void {
  if (session.dryRun) return;
  const { objects, folderTree, base } = session;
  const tip = session.tip();
  const disputed = new Set(readRecords(tip).flatMap((record) => (isConflict(record) ? record.path : [])));
  for (const path of [...disputed, ...unwritten].filter(picks)) {
    const elsewhere = [folderTree.version(path), ...sidesIn(next, path), objects.treeOf(base).version(path)];
    for (const side of sidesIn(tip, path))
      if (side && !elsewhere.includes(side)) keepOutsideHistory(session, path, objects.blob(side));
  }
}

/** The command that made a copy may have been a hook's, whose warnings nobody reads. */
export function warnOfKeptVersions(session: Session): void {
  for (const name of namesIn(session.context.fs, session.store.file(KEPT)))
    if (/^[0-9a-f]{12}(\.|$)/.test(name)) warnOf(session, session.store.file(`${KEPT}/${name}`));
}

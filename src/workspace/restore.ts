import type { Report } from "../core/types.generated.js";
import { pathWord, short } from "../core/words.js";
import { withChange } from "../engine/change.js";
import type { WorkspaceContext } from "../engine/context.js";
import { findOwnEdits } from "../engine/enclosing/checkouts.js";
import { putVersions } from "../engine/put-versions.js";
import { normalizePath, noSuchEntry, resolveRevision } from "../engine/revisions.js";
import type { Session } from "../engine/session.js";
import { trustedVersionsOf } from "../engine/signing/untrusted.js";
import { commitFolder, saveAndUpdate } from "../engine/update-folder.js";
import type { Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { filesOf, isWithin } from "../model/tree-diff.js";
import { isRegular } from "../model/tree-format.js";
import { isLastAtHome, lostWithin, putAtHome, restoreNote, restoreVersion } from "./restore-home.js";

export interface RestoreOptions {
  /** Defaults to the last committed version, or else the last before the entry was deleted. */
  from?: string;
  message?: string;
}

function lastExisting(session: Session, path: string): Version {
  for (const { item } of trustedVersionsOf(session, path)) if (item && isRegular(item)) return item.id;
  return null;
}

/**
 * What the folder last held may be behind the head, since incoming changes wait for a file that is held or rejected.
 * Undoing a local change means the head's version then, or the restore would undo teammates' edits too.
 */
function aimAtHead(session: Session, versions: Map<string, Version>, changed: Set<string>): void {
  const tip = session.tip();
  const disputed = session.files.disputed(tip);
  for (const [path, version] of versions) {
    const isChanged = changed.has(path) || session.files.problemAt(path);
    if (session.state.held.includes(path)) continue;
    if (isChanged && !disputed.has(path) && version !== tip.version(path)) {
      versions.set(path, tip.version(path));
      session.folderTree.put(path, tip.version(path));
    } else if (!isChanged) versions.delete(path);
  }
}

/** Puts back versions from the ledger. False if that changed nothing. */
async function restoreShared(
  session: Session,
  path: string,
  versions: Map<string, Version>,
  message: string,
): Promise<boolean> {
  // What a wipe left of a file is still someone's text, so it too goes into history.
  const exists = (file: string): boolean => session.folder.read(file, 0) !== null;
  await commitFolder(session, { allowDeletes: (file) => versions.has(file) && exists(file) });
  const { head } = session;
  const waiting = session.files.problems.length;
  await putVersions(session, versions, { op: "restore", message });
  const isGits = [...session.files.checkedOut].some((file) => isWithin(file, path));
  session.files.unpin((file) => isWithin(file, path));
  if (session.files.pinned.length === 0) session.report.withdraw("git-checkout", "");
  const isChanged = isGits || session.head !== head || session.files.problems.length !== waiting;
  await saveAndUpdate(session);
  return isChanged;
}

async function restorePath(session: Session, path: string, { from, message }: RestoreOptions): Promise<boolean> {
  const { keptNotes, objects, folder } = session;
  const atHome = from === undefined ? undefined : keptNotes.history.find(from);
  const source = from === undefined || atHome ? null : resolveRevision(session, from);
  const within = (tree: Tree): Map<string, Version> =>
    new Map([...filesOf(tree)].filter(([file]) => isWithin(file, path) && folder.covers(file)));
  const versions = within(source ? objects.treeOf(source) : session.folderTree);
  const changed = new Set((await findOwnEdits(session)).map((edit) => edit.path));
  if (atHome) {
    if (!atHome.blob || !isWithin(atHome.path, path)) throw noSuchEntry(session, path, ` in ${short(atHome.id)}`);
    await commitFolder(session);
    await restoreVersion(session, atHome);
    return true;
  }
  if (!source && isLastAtHome(session, path, changed)) return restoreNote(session, path);
  const named = source && keptNotes.get(path) && versions.get(path);
  if (named && !session.checkBlob(path, named)) {
    await putAtHome(session, path, objects.blob(named));
    return true;
  }

  const lost = source ? [] : lostWithin(session, path);
  const deleted = versions.size === 0 && !source && folder.covers(path) ? lastExisting(session, path) : null;
  if (deleted) versions.set(path, deleted);
  if (versions.size + lost.length === 0 && !keptNotes.paths.some((file) => !source && isWithin(file, path)))
    throw noSuchEntry(session, path, source ? ` in ${short(source)}` : " in the history");
  if (!source && !deleted) aimAtHead(session, versions, changed);
  const subject = message || `Restore ${path || "all entries"}${source ? ` from ${short(source)}` : ""}`;
  const isChanged = await restoreShared(session, path, versions, subject);
  for (const version of lost) await restoreVersion(session, version);
  return isChanged || lost.length > 0;
}

/** Brings back an entry, or every entry of a folder. What it replaces goes into history first. */
export async function restore(context: WorkspaceContext, target: string, options: RestoreOptions): Promise<Report> {
  return withChange(context, { message: options.message }, async (session) => {
    const path = normalizePath(session, target);
    if (!(await restorePath(session, path, options))) {
      session.report.warn(
        "nothing-to-restore",
        `Nothing changed. For an older version: tmem restore ${pathWord(path || ".")} --from <commit>`,
      );
    }
  });
}

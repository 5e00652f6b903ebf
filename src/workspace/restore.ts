import type { Report } from "../core/types.generated.js";
import { pathWord, short } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { findOwnEdits } from "../engine/enclosing/checkouts.js";
import { putVersions } from "../engine/put-versions.js";
import { buildReport } from "../engine/report.js";
import { normalizePath, noSuchEntry, refuseSecretMessage, resolveRevision } from "../engine/revisions.js";
import { type Session, withSession } from "../engine/session.js";
import { trustedVersionsOf } from "../engine/signing/untrusted.js";
import { commitFolder, saveAndUpdate } from "../engine/update-folder.js";
import type { Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { filesOf, isWithin } from "../model/tree-diff.js";
import { isRegular } from "../model/tree-format.js";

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
async function aimAtHead(session: Session, versions: Map<string, Version>, target: string): Promise<void> {
  const tip = session.tip();
  const followed = session.followed(tip);
  const changed = new Set((await findOwnEdits(session)).map(({ path }) => path));
  const { waiting, local } = session.report;
  for (const [path, version] of versions) {
    const isChanged = changed.has(path) || waiting.has(path);
    if (session.state.held.includes(path)) continue;
    if (isChanged && !followed.has(path) && version !== tip.version(path)) {
      versions.set(path, tip.version(path));
      session.folderTree.put(path, tip.version(path));
    } else if (!isChanged && !(path === target && local.get(path)?.personal)) versions.delete(path);
  }
}

/** Brings back an entry, or every entry of a folder. What it replaces is committed first. */
export async function restore(
  context: WorkspaceContext,
  target: string,
  { from, message }: RestoreOptions,
): Promise<Report> {
  refuseSecretMessage(message);
  return withSession(context, {}, async (session) => {
    const path = normalizePath(session, target);
    const source = from === undefined ? null : resolveRevision(session, from);
    const within = (tree: Tree): Map<string, Version> =>
      new Map([...filesOf(tree)].filter(([file]) => isWithin(file, path) && session.folder.covers(file)));
    const versions = within(source ? session.objects.treeOf(source) : session.folderTree);
    const deleted = versions.size === 0 && !source && session.folder.covers(path) ? lastExisting(session, path) : null;
    if (deleted) versions.set(path, deleted);
    if (versions.size === 0) throw noSuchEntry(session, path, source ? ` in ${short(source)}` : " in the history");
    if (!source && !deleted) await aimAtHead(session, versions, path);

    // What a wipe left of a file is still someone's text, so it too goes into history.
    const exists = (file: string): boolean => session.folder.read(file, 0) !== null;
    await commitFolder(session, { allowDeletes: (file) => versions.has(file) && exists(file) });
    const { head } = session;
    const waiting = session.report.waiting.size;
    await putVersions(session, versions, {
      op: "restore",
      message: message || `Restore ${path || "all entries"}${source ? ` from ${short(source)}` : ""}`,
    });
    const isGits = [...session.checkedOut.paths].some((file) => isWithin(file, path));
    session.checkedOut.unpin((file) => isWithin(file, path));
    if (session.checkedOut.pinned.length === 0) session.report.withdraw("git-checkout", "");
    if (!isGits && session.head === head && session.report.waiting.size === waiting) {
      session.report.warn(
        "nothing-to-restore",
        `Nothing changed. For an older version: tmem restore ${pathWord(path || ".")} --from <commit>`,
      );
    }
    await saveAndUpdate(session);
    return buildReport(session);
  });
}

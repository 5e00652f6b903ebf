// An entry's earlier versions, for undo and rollback.
import { TmemError } from "../../core/errors.js";
import { short } from "../../core/words.js";
import type { Text } from "../../engine/merge-with-disk.js";
import { broughtBack, lastLost } from "../../engine/privacy/earlier-texts.js";
import { withKeptLines } from "../../engine/privacy/index-lines.js";
import { resolveRevision } from "../../engine/revisions.js";
import type { Session } from "../../engine/session.js";
import { refuseTainted, trustedVersionsOf } from "../../engine/signing/untrusted.js";
import type { ObjectId, Version } from "../../model/objects.js";
import { isRegular } from "../../model/tree-format.js";
import { notFound } from "./access.js";

/** The file that brings a stored text back. An index keeps its lines that stay home. */
function fromHistory(session: Session, path: string, stored: Text): Text {
  const local = session.files.homeAt(path);
  return local && !local.personal ? withKeptLines(local, stored) : stored;
}

function storedText(session: Session, path: string, version: Version): Text {
  const rejection = version && session.checkBlob(path, version);
  if (rejection) throw session.guards.refusal(`That version of ${path}`, rejection, "Choose another from the history.");
  return version === null ? null : session.objects.blob(version);
}

/** What a path held in a commit, or in a version of the home history. */
export function versionAt(
  session: Session,
  path: string,
  revision: string,
  disk: Text,
): { source: ObjectId; to: Text } {
  const { history } = session.keptNotes;
  const atHome = history.find(revision);
  const source = atHome?.id ?? resolveRevision(session, revision);
  if (!atHome) refuseTainted(session, source, path);
  const text = atHome
    ? atHome.path === path && broughtBack(history, atHome, disk)
    : storedText(session, path, session.objects.treeOf(source).version(path));
  if (!text) throw notFound(`${path} in ${short(source)}`);
  return { source, to: atHome ? text : fromHistory(session, path, text) };
}

export function previousVersion(session: Session, path: string, disk: Text): Text {
  const nothing = new TmemError("not-found", `${path} has no earlier version to go back to.`, {
    hint: "Edit or delete it instead.",
  });
  const { keptNotes, folderTree } = session;
  const current = folderTree.version(path);
  if (keptNotes.get(path) || (!disk && keptNotes.history.of(path).at(-1)?.blob === null)) {
    const atHome = lastLost(keptNotes.history, path, disk);
    if (!atHome && !current) throw nothing;
    return atHome ? keptNotes.history.read(atHome) : storedText(session, path, current);
  }
  for (const { item } of trustedVersionsOf(session, path)) {
    const version = item && isRegular(item) ? item.id : null;
    if (version !== (disk && current)) return fromHistory(session, path, storedText(session, path, version));
  }
  throw nothing;
}

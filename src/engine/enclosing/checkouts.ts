// What the enclosing git repository wrote to the folder is not an edit. Such a file is taken for one that is behind the
// head: the folder tree gets git's version, so the next update brings the memory back, and an edit made on top of it
// merges from there.

import { textOf } from "../../core/encoding.js";
import { statIfPresent } from "../../core/files.js";
import { findProgram } from "../../core/programs.js";
import type { GitMark } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { Reading } from "../../folder/folder.js";
import { REFS } from "../../git/store.js";
import { isWipe } from "../../guards/holds.js";
import { distance } from "../../guards/stale-copy.js";
import { hashObject, type Version } from "../../model/objects.js";
import { Tree } from "../../model/tree.js";
import { filesOf } from "../../model/tree-diff.js";
import { findLocalEdits, type LocalEdit } from "../local-edits.js";
import { Privacy } from "../privacy/privacy.js";
import type { Session } from "../session.js";
import { type CheckoutEvidence, type FileHistory, gatherEvidence } from "./checkout-evidence.js";
import { excludeFromEnclosing, excludePattern } from "./exclude.js";
import { EnclosingRepository } from "./history.js";

export interface OwnEdit extends LocalEdit {
  /** For an edit that was committed to the enclosing repository, and that git has since written over: what is there now. */
  onDisk?: Version;
}

/** One look at the repository. */
interface Inquiry {
  session: Session;
  since: GitMark;
  now: GitMark;
  pinned: ReadonlySet<string>;
  blobs: Map<string, Buffer>;
  pastBlobs(): Promise<Set<string>>;
}

/** Whether a text is that blob of git's, which may change line ends on the way to the disk. */
function isAlike({ blobs }: Inquiry, id: string | null | undefined, text: Buffer): boolean {
  const plain = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\r\n", "\n");
  const blob = id && blobs.get(id);
  return blob ? plain(blob) === plain(text) : false;
}

function modifiedAt({ context, folder }: Session, path: string): number {
  return statIfPresent(context.fs, folder.file(path))?.mtimeMs ?? 0;
}

/** The part of git's text that may enter the store, from where a conflict could carry it to the team. */
function storable(session: Session, path: string, bytes: Buffer | undefined): Buffer | undefined {
  const local = bytes && new Privacy(session).split(path, bytes, session.folderTree.version(path));
  const shared = local?.personal ? undefined : (local?.shared ?? bytes);
  return shared && !session.guards.check(path, shared) ? shared : undefined;
}

async function isGitsWork(
  inquiry: Inquiry,
  { path, before, after }: LocalEdit,
  disk: Buffer | null,
  file: FileHistory,
) {
  const { session, since, now } = inquiry;
  if (!disk) return file.written === null || (!file.staged && inquiry.pinned.has(path));
  const holds = (id: FileHistory["written"]): boolean => isAlike(inquiry, id, disk);
  if (file.isUnmerged || (file.isMerging && holds(file.staged))) return true;
  if (holds(file.committed?.to)) return false;
  if (file.isCertain && holds(file.written)) return true;
  // `checkout -- path`, `restore` and `reset --hard` leave only this: git wrote the file, and then its index.
  const time = modifiedAt(session, path);
  if (!holds(file.staged) || time < since.indexTime || time > now.indexTime) return false;
  if (file.isStagedOnly) return (await inquiry.pastBlobs()).has(file.staged ?? "");
  // Without a reflog, the person's own commit would look the same.
  if (now.reflogSize === 0) return now.home !== since.home;
  // A text that tmem never had may be one that it has only now been let to take.
  return before !== null || (after !== null && session.objects.has(after));
}

/** The version that a text was edited from: what git wrote, unless it is nearer to the one that tmem last saw. */
function baseOf(
  { session, blobs }: Inquiry,
  edit: LocalEdit,
  text: Buffer,
  id: FileHistory["written"],
  winsTies = true,
) {
  const { path, before } = edit;
  if (id === undefined) return before;
  const gits = id === null ? null : (storable(session, path, blobs.get(id)) ?? null);
  const from = (bytes: Buffer | null): number => distance(bytes ? textOf(bytes) : "", textOf(text));
  const lead = from(before === null ? null : session.objects.blob(before)) - from(gits);
  if (lead < 0 || (lead === 0 && !winsTies)) return before;
  return gits && session.objects.stage("blob", gits);
}

/** A person's edit that tmem never saw on disk, since they committed it and then moved on. */
function committedEdit(inquiry: Inquiry, edit: LocalEdit, { committed }: FileHistory): OwnEdit[] {
  const { objects } = inquiry.session;
  const bytes = committed && storable(inquiry.session, edit.path, inquiry.blobs.get(committed.to));
  if (!bytes || objects.has(hashObject("blob", bytes))) return [];
  const before = baseOf(inquiry, edit, bytes, committed.from);
  // A hold needs the text on disk. This one is safe in the enclosing repository.
  if (before && isWipe(objects.blob(before), bytes)) return [];
  return [{ path: edit.path, before, after: hashObject("blob", bytes), bytes, onDisk: edit.after }];
}

async function sortEdits(inquiry: Inquiry, edits: LocalEdit[], evidence: CheckoutEvidence): Promise<OwnEdit[]> {
  const { session } = inquiry;
  const { objects, folderTree } = session;
  const own: OwnEdit[] = [];
  for (const edit of edits) {
    const { path, after, bytes } = edit;
    const file = evidence.of(path);
    const text = after === null ? null : (bytes ?? objects.blob(after));
    if (await isGitsWork(inquiry, edit, text && (session.files.homeAt(path)?.raw ?? text), file)) {
      if (!file.isUnmerged) own.push(...committedEdit(inquiry, edit, file));
      if (bytes) objects.stage("blob", bytes);
      folderTree.put(path, after);
      session.files.setCause(path, { state: "checked-out" });
    } else if (text && file.written !== undefined && (file.isCertain || edit.before)) {
      // The person's own commit began from what git had written before it, wherever git has gone since.
      const isOwn = file.written === file.committed?.to || isAlike(inquiry, file.committed?.to, text);
      const start = isOwn ? file.committed?.from : file.written;
      const before = baseOf(inquiry, edit, text, start, file.isCertain);
      folderTree.put(path, before);
      if (before !== after) own.push({ ...edit, before });
    } else own.push(edit);
  }
  return own;
}

/**
 * Git refuses to leave a branch on which a tracked file has changed, or to write over an untracked one, so such files
 * stay as git left them until it is back.
 * A file that git tracks and the memory lacks is never deleted either.
 */
function pinCheckedOut({ session, since, now }: Inquiry, evidence: CheckoutEvidence): void {
  const tip = session.tip();
  const candidates = new Set([...session.files.checkedOut, ...evidence.moved]);
  session.files.pinned = [...candidates].filter((path) => {
    const { staged, isMerging, isOnlyAtHome } = evidence.of(path);
    const isAway = now.home !== since.home;
    if (!session.folderTree.version(path)) return isAway && isOnlyAtHome;
    return staged && (isAway || isMerging || !tip.version(path));
  });
}

/** For a workspace that has never noted where the repository stood. Null until it has taken any file. */
function firstMark({ context, store, objects }: Session, now: GitMark): GitMark | null {
  if (filesOf(new Tree(objects, store.refs.read(REFS.folder))).size === 0) return null;
  const time = statIfPresent(context.fs, store.file(REFS.folder))?.mtimeMs ?? now.indexTime;
  return { home: "", indexTime: time, reflogSize: -1, reflogTime: time };
}

async function inquire(session: Session, repository: EnclosingRepository, since: GitMark, edits: LocalEdit[]) {
  if (edits.length > 0) await repository.settle();
  const now = repository.mark();
  const hasMoved = repository.movesSince(since).some(({ isCommit }) => !isCommit);
  if (!hasMoved && now.indexTime === since.indexTime) return edits;
  const mayBeGits = ({ path, after }: LocalEdit): boolean =>
    hasMoved || (after !== null && modifiedAt(session, path) <= now.indexTime);
  if ((session.files.pinned.length === 0 && !edits.some(mayBeGits)) || !findProgram("git", session.context.env))
    return edits;

  const evidence = await gatherEvidence(repository, since);
  const ids = (evidence.isEmpty ? [] : edits).flatMap(({ path }) => {
    const { written, staged, committed } = evidence.of(path);
    return [written, staged, committed?.from, committed?.to].filter((id) => typeof id === "string");
  });
  const blobs = await repository.readBlobs(ids, session.guards.policy.entryBytes);
  let past: Promise<Set<string>> | undefined;
  const inquiry = {
    session,
    since,
    now,
    pinned: new Set(session.files.pinned),
    blobs,
    pastBlobs: () => (past ??= repository.pastBlobs()),
  };
  const own = await sortEdits(inquiry, edits, evidence);
  pinCheckedOut(inquiry, evidence);
  return own;
}

/** The edits among these changes that git did not make. */
export async function withoutGitsWork(session: Session, edits: LocalEdit[]): Promise<OwnEdit[]> {
  const repository = EnclosingRepository.around(session.context);
  if (!repository) session.files.pinned = [];
  const since = repository && (session.state.git ?? firstMark(session, repository.mark()));
  return since ? inquire(session, repository, since, edits) : edits;
}

/** What people and agents changed on disk, in the whole folder or in the `only` readings given. */
export async function findOwnEdits(
  session: Session,
  only?: Map<string, Reading>,
  isOwnWrite = false,
): Promise<OwnEdit[]> {
  // From before the scan, so that what git does during it is looked at again.
  const mark = only ? undefined : EnclosingRepository.around(session.context)?.mark();
  const found = await findLocalEdits(session, only);
  const edits: OwnEdit[] = isOwnWrite ? found : await withoutGitsWork(session, found);
  // Once a person has changed a file, git's way back is barred whatever tmem does.
  const edited = new Set(edits.flatMap(({ path, onDisk }) => (onDisk === undefined ? path : [])));
  session.files.unpin((path) => edited.has(path));
  if (only) return edits;
  const { state, folderTree } = session;
  const { pinned } = session.files;
  state.git = mark && { ...mark, ...(pinned.length > 0 && { home: state.git?.home ?? "" }) };
  // Once for each place that the folder has had, so that a person can take the line out again.
  const pattern = mark && !session.dryRun ? excludePattern(session.context) : state.excluded;
  if (pattern !== state.excluded) await excludeFromEnclosing(session.context);
  state.excluded = pattern;
  const tip = session.tip();
  const stale = pinned.filter((path) => folderTree.version(path) !== tip.version(path));
  if (stale.length > 0) {
    const message = `The enclosing git repository has replaced ${count(stale.length, "entry", "entries")}. That is not shared, and the memory comes back once git has switched back or no longer tracks them. To have it now: tmem restore .`;
    session.report.warn("git-checkout", message, undefined, "");
  }
  return edits;
}

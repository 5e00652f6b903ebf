import { randomBytes } from "node:crypto";
import { textOf } from "../../core/encoding.js";
import { TmemError } from "../../core/errors.js";
import { withoutGitsWork } from "../../engine/enclosing/checkouts.js";
import { refuseCuts, restartCount, standingHolds } from "../../engine/holds/taken.js";
import { keepOutsideHistory } from "../../engine/kept-versions.js";
import { takeLateWrites } from "../../engine/late-writes.js";
import { findMarkers } from "../../engine/markers.js";
import { sameBytes } from "../../engine/merge-with-disk.js";
import { guardsOf } from "../../engine/reader.js";
import { type RecordOptions, recordFolder } from "../../engine/record-folder.js";
import { warnOfHiddenNotes } from "../../engine/report.js";
import type { Session } from "../../engine/session.js";
import { saveAndUpdate } from "../../engine/update-folder.js";
import type { ReplaceResult } from "../../folder/replace.js";
import { outgrown } from "../../guards/outgrown.js";
import { type EntryPath, foldPath } from "../../guards/paths.js";
import { Placement } from "../../guards/placement.js";
import { splitLines } from "../../markdown/lines.js";
import { isFactPath } from "../../model/fact/paths.js";
import { hashObject, type ObjectId, type Version, versionOf } from "../../model/objects.js";
import { diskDivergence, entryPath, readDisk } from "./access.js";

export interface FileChange {
  path: EntryPath;
  /** What the disk held when the change was worked out. */
  from: Buffer | null;
  to: Buffer | null;
  /** Works the change out again for a disk that has moved on, or throws. `from` and `to` then follow. */
  redo?: (disk: Buffer | null) => Buffer | null | Promise<Buffer | null>;
}

export interface StoreOptions {
  op: string;
  message?: string;
  /** A person asked for just this, so it is neither held nor counted. */
  byPerson?: boolean;
  /** The writer sent a whole text, which it may have made from an older version than the one it names. */
  mayBeStale?: boolean;
  /** The order of the changes does not matter, so they reach the disk as one batch. */
  together?: boolean;
  judged?: RecordOptions["judged"];
}

/** Each try at a file is open to another program for a few milliseconds, so only one that never pauses outlasts these. */
const MOST_TRIES = 50;
/** The tries hold the lock, so on a slow disk they end long before others would give up waiting for it. */
const PATIENCE = { tries: 12, ms: 2000 };

/** The disk's bytes, after any outside edit to them has gone into history, and not in the writer's name. */
export async function takeDisk(session: Session, path: EntryPath): Promise<Buffer | null> {
  return (await takeDisks(session, [path])).get(path) ?? null;
}

/** The same for many entries, in one commit. */
export async function takeDisks(session: Session, paths: string[]): Promise<Map<EntryPath, Buffer | null>> {
  await takeLateWrites(session);
  const disk = new Map<EntryPath, Buffer | null>();
  for (const raw of new Set(paths)) {
    const path = entryPath(session, raw);
    disk.set(path, readDisk(session, path));
  }
  // A lone deletion might be one of many, which only a full scan can hold.
  const only = new Map([...disk].filter(([, bytes]) => bytes));
  // So might a file that is back at a stored version.
  const isBack = [...only].some(([path, bytes]) => {
    const [before, after] = [session.folderTree.version(path), versionOf(bytes)];
    return before && after && before !== after && session.objects.has(after);
  });
  if (only.size > 0) await recordFolder(session, { only: isBack ? undefined : only, agent: null });
  const missing = [...disk.keys()]
    .map((path) => ({ path, before: session.folderTree.version(path), after: null, bytes: null }))
    .filter(({ path, before }) => before && !only.has(path));
  if (missing.length > 0) await withoutGitsWork(session, missing);
  if (session.files.checkedOut.size === session.files.pinned.length) return disk;
  // The writer means the memory, not what a checkout left in its place.
  await saveAndUpdate(session);
  for (const path of disk.keys()) disk.set(path, readDisk(session, path));
  return disk;
}

function guard(session: Session, changes: FileChange[], { byPerson }: StoreOptions): void {
  const tip = session.tip();
  for (const { path, to } of changes) if (to === null) tip.put(path, null);
  const origins = (): Version[] => changes.map(({ path }) => session.folderTree.version(path));
  const [guards, placement] = [guardsOf(tip, { origins }), new Placement(tip)];
  // A file that no commit holds is in the way too, on every disk. Facts are named by tmem, and there are many.
  const isTaken = (path: string): boolean =>
    !isFactPath(path) &&
    session.folder.names
      .namesakes(path)
      .some((other) => !changes.some((change) => change.path === other) && session.folder.read(other, 0) !== null);
  for (const { path, from, to } of changes) {
    if (to === null) continue;
    const rule = from === null && (placement.obstacleTo(path)?.rule ?? (isTaken(path) && "name-collision"));
    const rejection = rule ? ({ state: "rejected-unsafe-path", rule } as const) : guards.check(path, to);
    if (rejection)
      throw guards.refusal(`The text for ${path}`, rejection, "Nothing was written. Correct that, and write again.");
    if (findMarkers(session, path, textOf(to))) {
      throw new TmemError("unresolved-markers", `The text for ${path} has conflict markers.`, {
        hint: "Keep one version of those lines.",
      });
    }
  }
  if (!byPerson) refuseCuts(session, changes);
}

/**
 * Some disks cannot hold a file's old and new name at once when only the spelling changes. So the old one goes first,
 * while a copy under a third name keeps the text in the folder.
 */
function inSteps(changes: FileChange[]): FileChange[] {
  const leaving = new Map(changes.flatMap((change) => (change.to === null ? [[foldPath(change.path), change]] : [])));
  const steps = changes.flatMap((change): FileChange[] => {
    const old = change.from === null && change.to && leaving.get(foldPath(change.path));
    if (!old) return [change];
    const path = `renaming-${randomBytes(4).toString("hex")}.md` as EntryPath;
    return [{ path, from: null, to: change.to }, old, change, { path, from: change.to, to: null }];
  });
  return [...new Set(steps)];
}

/** A held edit is in no commit, and a writer is given the team's text, so it may drop lines that it never saw. */
function keepHeldText(session: Session, changes: FileChange[]): void {
  const held = standingHolds(session);
  const linesOf = (bytes: Buffer | null): string[] =>
    bytes ? splitLines(textOf(bytes)).flatMap((line) => line.trim() || []) : [];
  for (const { path, from } of changes) {
    if (!from || !held.has(path) || session.objects.has(hashObject("blob", from))) continue;
    const left = [session.folderTree.read(path), ...changes.map(({ to }) => to)];
    const kept = new Set(left.flatMap(linesOf));
    if (linesOf(from).some((line) => !kept.has(line))) keepOutsideHistory(session, path, from);
  }
}

/**
 * Guards the changes, makes them on disk in order, and commits them as the writer's. If the disk no longer holds `from`
 * it wins, and what was already changed is put back. Returns the commit, or null if there was nothing to share.
 */
export async function storeChanges(
  session: Session,
  changes: FileChange[],
  options: StoreOptions,
): Promise<ObjectId | null> {
  guard(session, changes, options);
  keepHeldText(session, changes);
  // The outside edits first: a crash must not leave them only in a file that is about to be replaced.
  await session.save();
  const made: FileChange[] = [];
  const taken = new Map(changes.map(({ path, from }) => [path, from]));
  for (const batch of options.together ? [changes] : inSteps(changes).map((change) => [change])) {
    const failures = await replaceCurrent(session, batch, options);
    for (const change of batch) if (!failures.has(change)) made.push(change);
    const [failure] = failures;
    if (!failure) continue;
    const [change, result] = failure;
    for (const { path, from, to } of made.reverse()) await replace(session, [{ path, from: to, to: from }]);
    await saveAndUpdate(session);
    if (result === "diverged") throw diskDivergence(change.path, "changed on disk at that very moment");
    const [code, hint] =
      result === "unwritable"
        ? ([result, "Another program may have it open. Try again in a moment, or use another path."] as const)
        : (["unsafe-path", "Use another path."] as const);
    throw new TmemError(code, `${change.path} cannot be written (${result}).`, { hint });
  }

  const overtaken = new Map<string, Buffer>();
  for (const { path, from } of changes) if (from && from !== taken.get(path)) overtaken.set(path, from);
  if (overtaken.size > 0) await recordFolder(session, { only: overtaken, agent: null });

  // A rename is the one write that both makes a file and removes one.
  const [added, removed] = [changes.find(({ from }) => !from), changes.find(({ to }) => !to)];
  if (added && removed && session.keptNotes.isAtHome(removed.path)) session.keptNotes.carry(removed.path, added.path);
  for (const { path } of changes) {
    session.keptNotes.writing.add(path);
    // That was said of the text which has just been replaced.
    for (const code of ["link-pending", "kept-home"]) session.report.withdraw(code, path);
  }
  const before = session.head;
  const only = new Map(changes.map(({ path, to }) => [path, to]));
  const recorded = await recordFolder(session, {
    op: options.op,
    message: options.message,
    only,
    isOwnWrite: true,
    judged: options.judged,
    isDeliberate: !options.mayBeStale,
    allowDeletes: () => options.byPerson === true,
  });
  if (options.byPerson) restartCount(session, (path) => only.has(path as EntryPath));
  // Marking a note moves the head too, to a commit that is not this writer's.
  const commit = session.head === before || recorded.length === 0 ? null : session.head;
  for (const { path, to } of changes) {
    const tooLong = to && outgrown(path, to);
    if (tooLong) session.report.warn("outgrown", tooLong, path);
    const waiting = session.files.problemAt(path);
    if (waiting?.state !== "held") continue;
    const message = `The change to ${path} is made here but not shared (${waiting.reason}). A person must decide: tmem holds`;
    session.report.warn("held", message, path);
  }
  await saveAndUpdate(session);
  warnOfHiddenNotes(session);
  // The update may have come upon a note that was marked.
  return commit && (session.remade.get(commit) ?? commit);
}

/**
 * A lone change that can be redone is fitted to the disk at the last moment, and again if it loses the race. Nothing slow
 * may come between that read and the replacement, so what another program wrote meanwhile is committed afterwards.
 */
async function replaceCurrent(
  session: Session,
  changes: FileChange[],
  options: StoreOptions,
): Promise<Map<FileChange, ReplaceResult>> {
  const [change] = changes;
  if (!change?.redo || changes.length > 1) return replace(session, changes);
  const started = performance.now();
  for (let tries = 1; ; tries++) {
    const isLast = tries >= MOST_TRIES || (tries >= PATIENCE.tries && performance.now() - started > PATIENCE.ms);
    // A program that found the path empty during the last try has left only its own lines there.
    const isWhole = tries === 1 || (await takeLateWrites(session)).length === 0;
    if (!isWhole && !isLast) continue;
    const disk = readDisk(session, change.path);
    if (!sameBytes(disk, change.from)) {
      Object.assign(change, { from: disk, to: await change.redo(disk) });
      guard(session, changes, options);
    }
    const failures = await replace(session, changes);
    if (failures.get(change) !== "diverged" || isLast) return failures;
  }
}

/** Returns the changes that were not made. */
async function replace(session: Session, changes: FileChange[]): Promise<Map<FileChange, ReplaceResult>> {
  const real = changes.filter(({ from, to }) => versionOf(from) !== versionOf(to));
  if (real.length === 0) return new Map();
  const results = await session.replacer.apply(
    real.map(({ path, from, to }) => ({ path, from: versionOf(from), size: from?.length, to: to && (() => to) })),
  );
  session.replacer.finish();
  const failed = real.filter(({ path }) => results.get(path) !== "replaced");
  return new Map(failed.map((change) => [change, results.get(change.path) ?? "diverged"]));
}

import { textOf } from "../core/encoding.js";
import { TmemError } from "../core/errors.js";
import type { Rejection } from "../core/rejections.js";
import type { EntryReport } from "../core/types.generated.js";
import { count } from "../core/words.js";
import type { Barrier, FolderListing, Reading } from "../folder/folder.js";
import { changedFiles, missingFiles } from "../folder/scan.js";
import { StatCache } from "../folder/stat-cache.js";
import { hashObject, type ObjectId } from "../model/objects.js";
import { type Change, filesOf } from "../model/tree-diff.js";
import { lineInFile } from "./privacy/index-lines.js";
import { noteLocal, othersAfterHome } from "./privacy/meet.js";
import { Privacy } from "./privacy/privacy.js";
import { takeBack } from "./privacy/take-back.js";
import { guardsOf } from "./reader.js";
import type { Session } from "./session.js";
import { mentionNewSymlinks } from "./symlinks.js";

/** A change on disk that passed the guards. */
export interface LocalEdit extends Change {
  /** Null for a deletion, and once they are an object. */
  bytes: Buffer | null;
}

/** A commit with more text than this stores it as it goes, so that memory does not grow with the folder. */
const MOST_BYTES_HELD = 16 << 20;

const BARRIERS: Record<Barrier, string> = {
  symlink: "is a symlink or behind one, and tmem never follows those. To sync it, put a regular file there.",
  "special-file": "is not a regular file. To sync it, put a regular file there.",
  unreadable:
    "cannot be read, so it is skipped and not taken for deleted. Close any program that has it open, or fix its permissions. Then run tmem again.",
  "nested-workspace": "is inside another workspace, which syncs it instead.",
};

export function isBarrier(code: string): code is Barrier {
  return Object.hasOwn(BARRIERS, code);
}

export function warnOfBarrier(session: Session, path: string, barrier: Barrier): void {
  session.report.warn(barrier, `${path} ${BARRIERS[barrier]}`, path);
}

export function rejectLocal(session: Session, path: string, rejection: Rejection): EntryReport {
  const version = session.folderTree.version(path);
  const reason = session.guards.reasonFor(rejection);
  const entry = { path, ...rejection, reason, base: version, local: null, remote: session.tip().version(path) };
  session.report.entries.delete(path);
  session.files.setProblem(entry);
  return entry;
}

/** Lists the folder, and reads whatever differs from the `expected` versions. */
export function scanAgainst(
  session: Session,
  expected: ReadonlyMap<string, ObjectId>,
): { listing: FolderListing; changed: Iterable<[string, Reading]> } {
  const { entries: most, entryBytes } = session.guards.policy;
  const listing = session.folder.list();
  const { length } = listing.paths;
  if (length > most && length > expected.size) {
    throw new TmemError(
      "too-large",
      `The folder has ${count(length, "entry", "entries")}, and the team's limit is ${most.toLocaleString("en-US")}.`,
      {
        hint: "List what is not memory in .tmemignore, or raise the limit: tmem config limits.entries <number>",
      },
    );
  }
  if (length > 2000) session.context.progress(`Reading ${count(length, "entry", "entries")}`);
  const cache = new StatCache(session.context.fs, session.store.dir);
  return { listing, changed: changedFiles(session.folder, listing, expected, cache, entryBytes) };
}

interface Scan {
  readings: Iterable<[string, Reading]>;
  gone: Set<string>;
}

function goneIn(readings: Map<string, Reading>): Set<string> {
  return new Set([...readings].flatMap(([path, reading]) => (reading === null ? path : [])));
}

function scanAll(session: Session, folderTree: ReadonlyMap<string, ObjectId>): Scan {
  const { listing, changed } = scanAgainst(session, folderTree);
  const missing = missingFiles(session.folder, listing, folderTree);
  for (const [path, barrier] of listing.barriers) {
    if (barrier !== "unreadable") continue;
    warnOfBarrier(session, path, barrier);
    for (const inside of missing.keys()) if (inside.startsWith(`${path}/`)) missing.delete(inside);
  }
  for (const path of session.dryRun ? listing.conflictCopies : []) {
    const message = `${path} is another sync tool's conflict copy, so it is not memory. Move what you need into the note, and delete it.`;
    session.report.warn("conflict-copy", message, path);
  }
  mentionNewSymlinks(session, listing, [...missing.keys()]);
  function* readings(): Generator<[string, Reading]> {
    // A file at home stays there even if it says just what the team's does.
    const kept = new Set(session.keptNotes.paths.filter((path) => session.keptNotes.get(path)));
    for (const found of changed) {
      kept.delete(found[0]);
      yield found;
    }
    yield* missing;
    for (const [path, reading] of readPaths(
      session,
      [...kept].filter((path) => !missing.has(path)),
    ))
      if (reading === null || session.folder.covers(path)) yield [path, reading];
  }
  return { readings: readings(), gone: goneIn(missing) };
}

async function storeEarly({ objects }: Session, edits: LocalEdit[]): Promise<void> {
  for (const edit of edits) {
    if (edit.bytes) objects.stage("blob", edit.bytes);
    edit.bytes = null;
  }
  await objects.flush();
}

/** What the disk holds at some paths, for a caller that need not scan the rest. */
export function readPaths(session: Session, paths: string[]): Map<string, Reading> {
  return new Map(paths.map((path) => [path, session.folder.read(path, session.guards.policy.entryBytes)]));
}

/**
 * Finds what changed on disk, in the whole folder or in the `only` readings given, and puts it through the guards. On
 * meeting a note that has just come home, it first takes that out of the unpushed commits, which moves the head.
 */
export async function findLocalEdits(session: Session, only?: Map<string, Reading>): Promise<LocalEdit[]> {
  const { edits, unrecorded } = await scanForEdits(session, only);
  return takeBack(session, edits, unrecorded, !only) ? (await scanForEdits(session, only)).edits : edits;
}

/** `unrecorded` are changes to committed files that wait or are rejected. They enter no commit, but may be half of a move. */
async function scanForEdits(
  session: Session,
  only: Map<string, Reading> | undefined,
): Promise<{ edits: LocalEdit[]; unrecorded: LocalEdit[] }> {
  const { files, folderTree, keptNotes } = session;
  const { readings, gone }: Scan = only
    ? { readings: only, gone: goneIn(only) }
    : scanAll(session, filesOf(folderTree));
  const tip = session.tip();
  const guards = guardsOf(tip, {
    exists: (path) => tip.version(path) !== null && !gone.has(path),
    // A file may be one that is gone, under a new name.
    origins: (path) => [path, ...gone].map((origin) => folderTree.version(origin)),
  });
  const privacy = new Privacy(session);
  files.forget(only?.keys());

  const edits: LocalEdit[] = [];
  const unrecorded: LocalEdit[] = [];
  let held = 0;
  for (const [path, reading] of othersAfterHome(session, readings, !only, MOST_BYTES_HELD)) {
    if (held > MOST_BYTES_HELD && !session.dryRun) {
      await storeEarly(session, edits);
      held = 0;
    }
    const before = folderTree.version(path);
    if (Buffer.isBuffer(reading)) {
      const local = privacy.split(path, reading, before);
      noteLocal(session, path, local, !only);
      if (local?.personal && before && !keptNotes.isAtHome(path))
        unrecorded.push({ path, before, after: hashObject("blob", reading), bytes: reading });
      if (local?.personal || (local && before === null && textOf(local.shared).trim() === "")) continue;
      const bytes = local?.shared ?? reading;
      const after = hashObject("blob", bytes);
      if (after === before) continue;
      const rejection = guards.check(path, bytes);
      const line = local && rejection?.line && lineInFile(local, rejection.line);
      if (rejection) rejectLocal(session, path, line ? { ...rejection, line } : rejection);
      if (!rejection) edits.push({ path, before, after, bytes });
      else if (before) unrecorded.push({ path, before, after, bytes });
      held += bytes.length;
    } else if (reading === null && keptNotes.get(path)) {
      if (before && !keptNotes.isAtHome(path)) unrecorded.push({ path, before, after: null, bytes: null });
      // What went was this machine's own copy. The team's version is not deleted, and is written here again.
      folderTree.put(path, null);
      keptNotes.noteGone(path, !only);
    } else if (reading === null) {
      if (before !== null) edits.push({ path, before, after: null, bytes: null });
    } else {
      const rejection =
        guards.checkName(path) ?? (reading === "too-large" ? guards.checkSize(Number.POSITIVE_INFINITY) : null);
      if (rejection) rejectLocal(session, path, rejection);
      else if (reading !== "too-large") warnOfBarrier(session, path, reading);
    }
  }
  return { edits, unrecorded };
}

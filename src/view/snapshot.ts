// One consistent look at the store and the folder, taken without the lock. It is the dry run of a commit, so a reader
// and a writer never judge a file differently.
import { setTimeout as sleep } from "node:timers/promises";
import { ifPossible } from "../core/errors.js";
import { readIfPresent, readStored } from "../core/files.js";
import * as valid from "../core/validators.generated.js";
import type { WorkspaceContext } from "../engine/context.js";
import { readPaths } from "../engine/local-edits.js";
import { Session } from "../engine/session.js";
import { commitFolder, releaseEndedHolds } from "../engine/update-folder.js";
import { DiskWatch, FILES_PER_LOOK, type Suspects } from "../folder/disk-watch.js";
import type { Reading } from "../folder/folder.js";
import { REFS, Store } from "../git/store.js";
import { type OpenRecord, readRecords } from "../metadata/conflicts.js";
import type { ObjectId } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import { countItems } from "../model/tree-diff.js";
import { type FileStatus, statusOfFiles } from "./file-status.js";

export interface Snapshot {
  /** A dry run. Its head has the folder's edits in it. */
  session: Session;
  /** The head as it is stored. */
  head: ObjectId;
  /** The folder as it was last committed. */
  committed: Tree;
  /** The files that are not in step. */
  states: Map<string, FileStatus>;
  /** A conflict counts from when an edit would open it until a commit has closed it. */
  records: OpenRecord[];
}

export interface SnapshotOptions {
  /** Files that the reader is about to give out whole. */
  asksFor?: string[];
  until?: number;
}

const MOST_TRIES = 5;
const PAUSE_MS = 20;
/** A command takes a few looks, and scans the whole folder for each. Only a program that goes on gains by a watch. */
const LOOKS_BEFORE_WATCH = 3;
const FEWEST_WATCHED = 2500;

const looksTaken = new WeakMap<WorkspaceContext, number>();

/** Changes whenever a writer takes a step. */
function stampOf(store: Store): string {
  const files = ["pending.json", "journal.json", "state.json"].map((name) => readIfPresent(store.fs, store.file(name)));
  return [store.refs.read(REFS.head), store.refs.read(REFS.folder), ...files].join("\0");
}

/** A transaction that is under way, or that a crash cut short, is certain to be finished. So it is read as done. */
function openSession(context: WorkspaceContext, store: Store): Session {
  // Refuses a newer format before anything else in the store is trusted.
  store.readState();
  const pending = readStored(store.fs, store.file("pending.json"), valid.Transaction);
  const session = new Session(context, context.readSettings(), store, { dryRun: true });
  for (const { name, to } of pending?.refs ?? []) {
    if (name === REFS.head && to) session.head = session.saved.head = to;
    else if (name === REFS.folder) session.folderTree = new Tree(store.objects, to);
    else if (name === REFS.base) session.base = to;
  }
  if (pending?.state) session.state = pending.state;
  return session;
}

/** Undefined where a scan of the whole folder is the quicker. */
function readSuspects(session: Session, suspects: Suspects | undefined): Map<string, Reading> | undefined {
  if (!suspects || suspects.size > FILES_PER_LOOK) return undefined;
  const readings = [...readPaths(session, [...suspects.keys()])];
  return new Map(readings.filter(([path, reading]) => reading !== null || session.folderTree.version(path)));
}

function watchFor({ context, folder, folderTree, objects }: Session): DiskWatch | undefined {
  const looks = (looksTaken.get(context) ?? 0) + 1;
  looksTaken.set(context, looks);
  if (looks > LOOKS_BEFORE_WATCH && context.diskWatch?.rules !== folder.rules) {
    const isLarge = countItems(objects, { mode: "40000", id: folderTree.write() }) > FEWEST_WATCHED;
    context.diskWatch = isLarge ? new DiskWatch(folder.rules) : undefined;
  }
  return context.diskWatch;
}

async function look(context: WorkspaceContext, store: Store, { asksFor = [] }: SnapshotOptions): Promise<Snapshot> {
  const session = openSession(context, store);
  const { head } = session;
  const [committed, records] = [new Tree(store.objects, session.folderTree.write()), readRecords(session.tip())];
  const watch = watchFor(session);
  const replacing = ifPossible(() => readStored(store.fs, store.file("journal.json"), valid.Journal)) ?? [];
  // A file that is being replaced may be missing, and has not been deleted.
  const aside = replacing.filter(({ path }) => session.folder.read(path, 0) === null);
  for (const { path } of aside) session.folderTree.put(path, null);
  const suspects = watch?.someSuspects(session.folder, asksFor);
  await commitFolder(session, { only: readSuspects(session, suspects) });
  releaseEndedHolds(session);
  const states = statusOfFiles(session, committed);
  for (const { path, deletes } of aside)
    states.set(path, { state: "behind", version: deletes ? null : session.tip().version(path) });
  if (suspects) watch?.settle(suspects, states.keys());
  const all = new Map([...records, ...readRecords(session.tip())].map((record) => [record.id, record]));
  return { session, head, committed, states, records: [...all.values()] };
}

/** A writer moves a file aside for a moment before it puts the new one there. */
function sawFalseDeletion({ session, states }: Snapshot): boolean {
  return [...states].some(
    ([path, { state, version }]) => state === "edited" && !version && session.folder.read(path, 0) !== null,
  );
}

/**
 * If a writer keeps moving, the last try stands: each file in it is then one of the versions that the disk has had.
 * The caller releases the session's objects.
 */
export async function takeSnapshot(context: WorkspaceContext, options: SnapshotOptions): Promise<Snapshot> {
  for (let tries = 1; ; tries++) {
    const store = new Store(context.fs, context.storeDir);
    const before = stampOf(store);
    const isLast = (): boolean => tries === MOST_TRIES || Date.now() >= (options.until ?? Number.POSITIVE_INFINITY);
    try {
      const snapshot = await look(context, store, options);
      if (isLast() || (stampOf(store) === before && !sawFalseDeletion(snapshot))) return snapshot;
    } catch (error) {
      if (isLast() || stampOf(store) === before) {
        store.objects.release();
        throw error;
      }
    }
    store.objects.release();
    await sleep(PAUSE_MS);
  }
}

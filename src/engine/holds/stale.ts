// Old copies that are written back over what teammates brought: by an editor, a restored backup, or an agent's memory.

import { textOf } from "../../core/encoding.js";
import { statIfPresent } from "../../core/files.js";
import { HOUR } from "../../core/times.js";
import type { Arrival } from "../../core/types.generated.js";
import { lastChangeTo, ownChanges } from "../../git/ledger/history.js";
import { REFS } from "../../git/store.js";
import { Placement } from "../../guards/placement.js";
import { distance, isStaleCopy } from "../../guards/stale-copy.js";
import type { ObjectId } from "../../model/objects.js";
import { addedIn, findRenames, removedIn } from "../../model/renames.js";
import type { Tree } from "../../model/tree.js";
import { type Change, diffFiles, filesOf } from "../../model/tree-diff.js";
import type { LocalEdit } from "../local-edits.js";
import { mergeWithDisk } from "../merge-with-disk.js";
import type { Session } from "../session.js";
import { isToday, teamsCommit } from "./taken.js";

/** An editor may have a file open over a weekend, or a few days off. */
const WEEK = 168 * HOUR;
/** Keeps `state.json` small. A backup that undoes more than this is held by the other rules. */
const MOST_ARRIVALS = 200;
const FILES_SAMPLED = 20;

/** What teammates brought in the last week, and what tmem wrote here in the last day. */
function recentArrivals({ arrivals, context }: Session): Arrival[] {
  if (!arrivals) return [];
  const now = context.now();
  return arrivals.filter(({ time, commit, replaced }) =>
    commit && replaced ? Math.abs(now - time) < WEEK : isToday(now, time),
  );
}

function remember(session: Session, news: Arrival[]): void {
  const all = [...recentArrivals(session), ...news];
  // New notes are forgotten first, as no editor has them open.
  const kept = [...all.filter(({ replaced }) => !replaced), ...all.filter(({ replaced }) => replaced)];
  session.state.arrivals = kept.length > 0 ? kept.slice(-MOST_ARRIVALS) : undefined;
}

/** Remembers what the folder held of each entry that merging `commit` changes, as the head is about to become `result`. */
export function noteArrivals(session: Session, commit: ObjectId, result: Tree): void {
  const { folder, folderTree, context } = session;
  const paths = diffFiles(session.tip(), result).flatMap(({ path }) => (folder.covers(path) ? path : []));
  const time = context.now();
  remember(
    session,
    paths.map((path) => ({ path, replaced: folderTree.version(path), commit, time })),
  );
}

/** An editor knows no more of what tmem wrote for an agent or the page than of a pull. */
export function noteOwnWrites(session: Session, edits: Change[]): void {
  const time = session.context.now();
  remember(
    session,
    edits.flatMap(({ path, before, after }) => (before && after ? { path, replaced: before, time } : [])),
  );
}

/** The paths of the edits that bring back a version which the team has had, and has since replaced. */
function goingBack(session: Session, edits: LocalEdit[]): Set<string> {
  const { store, objects } = session;
  const start = teamsCommit(session);
  const team = objects.treeOf(start);
  const wanted = new Map(edits.flatMap(({ path, after }) => (team.version(path) === after ? [] : [[path, after]])));
  const found = new Set<string>();
  for (const commit of start && wanted.size > 0 ? store.graph.walk(start) : []) {
    for (const { path, before } of ownChanges(objects, commit)) if (wanted.get(path) === before) found.add(path);
    if (found.size === wanted.size) break;
  }
  return found;
}

/** Whether most files were written again since tmem last recorded one, which a restore does and `rm` does not. */
function wasRestored({ context, folder, folderTree, store }: Session): boolean {
  const recorded = statIfPresent(context.fs, store.file(REFS.folder))?.mtimeMs ?? Number.POSITIVE_INFINITY;
  const paths = [...filesOf(folderTree).keys()].slice(0, FILES_SAMPLED);
  const stats = paths.flatMap((path) => (folder.has(path) && statIfPresent(context.fs, folder.file(path))) || []);
  return stats.filter(({ ctimeMs }) => ctimeMs > recorded).length * 2 > stats.length;
}

function isUnderAnHourOld({ objects, context }: Session, { commit, path }: Arrival): boolean {
  const made = commit && objects.has(commit) ? lastChangeTo(objects, commit, path) : null;
  return made !== null && context.now() - made.time * 1000 < HOUR;
}

/** The version that an edit was made from, if that is one which an arrival replaced. */
function originOf(session: Session, edit: LocalEdit, arrivals: Arrival[]): ObjectId | undefined {
  const { objects } = session;
  if (!edit.before || !edit.after) return undefined;
  const [current, written] = [textOf(objects.blob(edit.before)), textOf(edit.bytes ?? objects.blob(edit.after))];
  return arrivals
    .flatMap(({ replaced }) => (replaced && objects.has(replaced) ? replaced : []))
    .map((version) => ({ version, text: textOf(objects.blob(version)) }))
    .filter(({ text }) => isStaleCopy(text, current, written))
    .sort((a, b) => distance(a.text, written) - distance(b.text, written))[0]?.version;
}

export interface StaleCopies {
  held: Set<string>;
  /** By path: the version against which a stale copy with an edit of its own merges cleanly. */
  origins: Map<string, ObjectId>;
}

/** A tool's writer knows what tools have written here, so with `isOwnWrite` only what teammates brought can be missed. */
export async function findStaleCopies(session: Session, all: LocalEdit[], isOwnWrite = false): Promise<StaleCopies> {
  const { objects } = session;
  const tip = session.tip();
  const unstaged = new Map(all.map(({ after, bytes }) => [after, bytes]));
  const read = (blob: ObjectId): Buffer => unstaged.get(blob) ?? objects.blob(blob);
  // An edit to a file that is behind the head, or in dispute, is merged from its true base anyway.
  const edits = all.filter(({ path, before }) => tip.version(path) === before);
  const recent = edits.length > 0 ? recentArrivals(session).filter(({ commit }) => commit || !isOwnWrite) : [];
  const arrived = new Set(recent.map(({ path }) => path));
  const arrivalsAt = (path: string): Arrival[] => recent.filter((one) => one.path === path);
  let renamed: Set<string> | undefined;
  const isRenamed = (path: string): boolean => {
    renamed ??= new Set([...findRenames(removedIn(all), addedIn(all), read)].flat());
    return renamed.has(path);
  };
  // Whether a new file was ever stored matters only beside other changes, and a first commit has thousands.
  const mayGoBack = arrived.size > 0 || edits.some(({ before }) => before);
  const stored = mayGoBack ? edits.filter(({ after }) => after && objects.has(after)) : [];
  // A file whose name is taken is rejected, which leaves nothing to confirm.
  const placement = new Placement(tip);
  const revived = stored.filter(({ path, before }) => !before && !isRenamed(path) && !placement.obstacleTo(path));
  const known = [...stored.filter(({ before }) => before), ...revived.filter(({ path }) => arrived.has(path))];
  const stale = goingBack(session, known.length > 1 ? known : known.filter(({ path }) => arrived.has(path)));
  const found: StaleCopies = { held: new Set(), origins: new Map() };

  for (const edit of edits.filter(({ path }) => arrived.has(path) && !stale.has(path))) {
    const { path, before, after } = edit;
    if (!after && arrivalsAt(path).some(({ replaced }) => !replaced) && !isRenamed(path)) stale.add(path);
    const origin = originOf(session, edit, arrivalsAt(path));
    if (!origin || !before || !after) continue;
    stale.add(path);
    const merged = await mergeWithDisk(session, { base: read(origin), wanted: read(after), disk: read(before) });
    if (!merged) found.held.add(path);
    else if (!merged.equals(read(before))) found.origins.set(path, origin);
  }

  // A copy's own edit may be all in lines that stay home, so that the rest is just the older version.
  for (const { path, after } of edits)
    if (after && session.keptNotes.withNewLines.has(path) && arrivalsAt(path).some((one) => one.replaced === after))
      found.origins.set(path, after);

  const undoing = edits.filter(({ path }) => stale.has(path) && !found.origins.has(path));
  for (const { path, after } of undoing) {
    const isFresh = (): boolean => arrivalsAt(path).some((arrival) => isUnderAnHourOld(session, arrival));
    if (stale.size > 1 || (isFresh() && (after || wasRestored(session)))) found.held.add(path);
  }
  if (undoing.length < 2) return found;
  // A backup also lacks what was added since, and has what was deleted since.
  for (const path of goingBack(session, revived)) found.held.add(path);
  for (const { path, after } of edits) if (!after && !isRenamed(path)) found.held.add(path);
  return found;
}

/** The copy that was merged is what its editor holds now, and may write back again. */
export function noteMergedCopy(session: Session, { path, after }: LocalEdit): void {
  const { state, report } = session;
  const last = state.arrivals?.findLast((one) => one.path === path);
  if (last) remember(session, [{ ...last, replaced: after }]);
  const message = `${path} was written from an older copy, without a newer change. Both are kept. If you meant to take that change out, do it again.`;
  report.warn("stale-copy", message, path);
}

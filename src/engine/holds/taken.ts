// What this workspace has taken from the team in the last day, which `state.json` keeps as `taken`.

import { TmemError } from "../../core/errors.js";
import { DAY } from "../../core/times.js";
import type { TakenVersion } from "../../core/types.generated.js";
import { ownChanges } from "../../git/ledger/history.js";
import { findHolds, HOLD_REASONS, type HoldRule, type Verdict } from "../../guards/holds.js";
import { hashObject, type ObjectId, type Version } from "../../model/objects.js";
import { addedIn, findRenames, removedIn } from "../../model/renames.js";
import type { Tree } from "../../model/tree.js";
import { type Change, diffFiles, filesOf } from "../../model/tree-diff.js";
import type { Session } from "../session.js";

/** A change whose new text may not be an object yet. */
export type Unstaged = Change & { bytes?: Buffer | null };

/** Bounds the search for where a text went. */
const MOST_SEARCHED = { commits: 200, changes: 2000 };

/** A clock that was set back must not keep a count for ever. */
export const isToday = (now: number, time: number): boolean => Math.abs(now - time) < DAY;

/** The last commit that the remote is known to have. A memory without a remote has only its own. */
export function teamsCommit({ base, head, settings }: Session): ObjectId | null {
  return base ?? (settings.remote ? null : head);
}

export function countEntries({ folder }: Session, tree: Tree, more: string[] = []): number {
  return [...new Set([...filesOf(tree).keys(), ...more])].filter((path) => folder.covers(path)).length;
}

export function standingHolds({ state }: Session): Map<string, HoldRule> {
  return new Map(
    state.holds?.flatMap(({ rule, paths }) => paths.map((path) => [path, rule === "bin" ? "mass-deletion" : rule])),
  );
}

/** The day starts only once the change has left this machine, and is no longer held. */
function takenToday(session: Session): TakenVersion[] {
  const { state, objects, context } = session;
  if (!state.taken) return [];
  const [team, tip, standing] = [objects.treeOf(teamsCommit(session)), session.tip(), standingHolds(session)];
  const now = context.now();
  const waits = ({ path }: TakenVersion): boolean => standing.has(path) || team.version(path) !== tip.version(path);
  return state.taken
    .map((one) => (waits(one) && !isToday(now, one.time) ? { ...one, time: now } : one))
    .filter(({ time, version }) => isToday(now, time) && objects.has(version));
}

/** What the day's commits did to other notes. Notes that were added together with one of `paths` are not its copies. */
function destinations(session: Session, paths: Set<string>): Change[] {
  const { objects, store, head, folder } = session;
  const tip = session.tip();
  const changes = new Map<string, Change>();
  const now = session.context.now();
  let seen = 0;
  for (const commit of store.graph.walk(head)) {
    if (++seen > MOST_SEARCHED.commits || changes.size > MOST_SEARCHED.changes) break;
    const own = isToday(now, commit.time * 1000) ? ownChanges(objects, commit) : [];
    if (own.some(({ path, before }) => !before && paths.has(path))) continue;
    for (const { path, before } of own)
      if (!paths.has(path) && folder.covers(path)) changes.set(path, { path, before, after: tip.version(path) });
  }
  return [...changes.values()].filter((change) => isReadable(session, change)).slice(0, MOST_SEARCHED.changes);
}

/** Text that is over the limit is never read. */
export function isReadable({ guards, objects }: Session, { before, after }: Change): boolean {
  return [before, after].every((blob) => !blob || !guards.checkSize(objects.sizeOf(blob)));
}

/** What is not pushed yet is the writer's own to take back, so a change is measured against the smaller of the two. */
function teamsVersions(session: Session): (change: Change) => Version {
  const { objects } = session;
  let team: Tree | undefined;
  let oldNames: Map<string, string> | undefined;
  return ({ path, before }) => {
    team ??= objects.treeOf(teamsCommit(session));
    if (!team.version(path) && !oldNames) {
      const unpushed = diffFiles(team, session.tip()).filter((change) => isReadable(session, change));
      const renames = findRenames(removedIn(unpushed), addedIn(unpushed), (blob) => objects.blob(blob));
      oldNames = new Map([...renames].map(([from, to]) => [to, from]));
    }
    const version = team.version(oldNames?.get(path) ?? path);
    return version && before && objects.sizeOf(before) <= objects.sizeOf(version) ? before : version;
  };
}

/** Which of these changes would take too much, with all that was taken earlier today. It changes nothing. */
export function judgeLosses(session: Session, changes: Unstaged[]): Verdict {
  const { objects, folderTree, context } = session;
  const unstaged = new Map(changes.map(({ after, bytes }) => [after, bytes]));
  const [tip, standing] = [session.tip(), standingHolds(session)];
  const earlier = takenToday(session).map((one) => ({ ...one, after: tip.version(one.path) }));
  // A look at some files misses the removals that are held elsewhere.
  for (const [path, rule] of standing) {
    const version = rule.startsWith("mass-") && folderTree.version(path);
    if (version) earlier.push({ path, version, removed: true, after: null, time: 0 });
  }
  const deleted = earlier.flatMap(({ path, after }) => (after ? [] : path));
  return findHolds(changes, {
    now: context.now(),
    read: (blob) => unstaged.get(blob) ?? objects.blob(blob),
    total: () => countEntries(session, objects.treeOf(teamsCommit(session)), deleted),
    teamsVersion: teamsVersions(session),
    destinations: (paths) => destinations(session, paths),
    earlier,
    standing,
  });
}

/** Adds the changes that `counts` picks to the day's count, which follows a note through a rename. */
export function countTaken(session: Session, { taken, renames }: Verdict, counts: (path: string) => boolean): void {
  const time = session.context.now();
  const news = [...taken.values()].filter(({ path }) => counts(path)).map((one) => ({ ...one, time }));
  const all = [...takenToday(session), ...news].map((one) =>
    counts(one.path) ? { ...one, path: renames.get(one.path) ?? one.path } : one,
  );
  session.state.taken = all.length > 0 ? all : undefined;
}

/** A person has agreed to these notes as they are now, or without `picks` to all. */
export function restartCount({ state }: Session, picks: (path: string) => boolean = () => true): void {
  const left = state.taken?.filter(({ path }) => !picks(path));
  state.taken = left?.length ? left : undefined;
}

function refusal(path: string, rule: HoldRule): TmemError {
  return new TmemError("held", `That change to ${path} needs a person: ${HOLD_REASONS[rule]} within a day.`, {
    hint:
      rule === "wipe"
        ? "Nothing was written. Check that you sent the whole text. To move text, write it to the other note first. Or ask a person to make the cut."
        : "Nothing was written. Ask a person to make the change.",
  });
}

/** A tool's cut is refused before it is written, since its writer can still put it right. */
export function refuseCuts(session: Session, writes: { path: string; from: Buffer | null; to: Buffer | null }[]): void {
  const cuts = writes.filter(({ from, to }) => from && to && to.length < from.length);
  if (cuts.length === 0) return;
  const changes = writes.map(({ path, to }) => {
    return { path, before: session.folderTree.version(path), after: to && hashObject("blob", to), bytes: to };
  });
  const { holds } = judgeLosses(session, changes);
  for (const { path } of cuts) {
    const rule = holds.get(path);
    if (rule === "wipe" || rule === "mass-wipe") throw refusal(path, rule);
  }
}

/** For a tree that is committed without passing through the folder, where it could wait: counts it, or refuses it. */
export function takeOrRefuse(session: Session, tree: Tree): void {
  const changes = diffFiles(session.tip(), tree).filter(({ path }) => session.folder.covers(path));
  const verdict = judgeLosses(session, changes);
  for (const [path, rule] of verdict.holds) throw refusal(path, rule);
  countTaken(session, verdict, () => true);
}

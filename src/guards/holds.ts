// How much may be taken from the team in a day without a person's yes. A note is *removed* when it is deleted, retired or,
// if short, emptied: a few may be. A long note may lose text down to a share of its largest size, unless that text moved.

import { textOf } from "../core/encoding.js";
import { DAY } from "../core/times.js";
import type { Hold, TakenVersion } from "../core/types.generated.js";
import { splitLines } from "../markdown/lines.js";
import { runsOf, wordsOf } from "../markdown/wording.js";
import { split } from "../model/fact/fields.js";
import { lifetimeOf, whyRetired } from "../model/lifetime.js";
import type { ObjectId, Version } from "../model/objects.js";
import { addedIn, findRenames, removedIn } from "../model/renames.js";
import type { Change } from "../model/tree-diff.js";

export type HoldRule = Hold["rule"];
export type LossRule = Extract<HoldRule, "mass-deletion" | "mass-expiry" | "wipe">;

export const HOLD_REASONS: Record<HoldRule, string> = {
  "mass-deletion": "one of many deletions",
  "mass-expiry": "one of many notes expired or superseded",
  wipe: "cut to under two fifths of its text",
  rollback: "it undoes newer changes, as an old copy or a backup would",
  "hidden-text": "it has invisible characters, which could hide instructions",
  "conflict-markers": "it has conflict markers",
};

const MOST_REMOVED = 10;
/** Below both of these a note is a sentence or two, which is rewritten whole every day. */
const LONG_NOTE = { bytes: 500, lines: 20 };

export type Taken = Omit<TakenVersion, "time">;

/** What is known around some changes. Most of it is slow to find out, and is asked for only when it matters. */
export interface HoldEvidence {
  now: number;
  read(blob: ObjectId): Buffer;
  /** How many entries the team had before the day's deletions. */
  total(): number;
  /** The version of the team's that a change takes from; null if the team does not have the note. */
  teamsVersion?(change: Change): Version;
  /** What was taken earlier in the day, each with what its path holds now. */
  earlier?: (Taken & { after: Version })[];
  /** The day's changes to other notes, to which the text of these may have gone. */
  destinations?(paths: Set<string>): Change[];
  /** What is held already. A removal stays held, although those that it was counted with are a day old. */
  standing?: Map<string, HoldRule>;
}

export interface Verdict {
  holds: Map<string, LossRule>;
  /** By the path of a change: what it takes. */
  taken: Map<string, Taken>;
  /** New paths by old ones. */
  renames: Map<string, string>;
}

/** A crash can leave a file at its full length, with NULs for its text. */
const writtenIn = (bytes: Buffer): string =>
  textOf(bytes)
    .replace(/\0{4,}/g, "")
    .trim();
const sizeOf = (text: string): number => Buffer.byteLength(text);
const hasManyBytes = (bytes: Buffer): boolean => sizeOf(textOf(bytes)) >= LONG_NOTE.bytes;
const isLong = (bytes: Buffer): boolean => hasManyBytes(bytes) || splitLines(textOf(bytes)).length >= LONG_NOTE.lines;
const runsIn = (bytes: Buffer): Set<string> => new Set(runsOf(wordsOf(textOf(bytes))));

/** `gained` gives the runs of words that other notes have newly got. Text that went there is not lost. */
function isCut(before: Buffer, after: Buffer, gained?: () => Set<string>): boolean {
  const [was, left] = [sizeOf(writtenIn(before)), sizeOf(writtenIn(after))];
  const least = (was * (hasManyBytes(before) ? 2 : 1)) / 5;
  if (left >= least || !gained) return left < least;
  const kept = runsIn(after);
  const gone = [...runsIn(before)].filter((run) => !kept.has(run));
  const moved = gone.filter((run) => gained().has(run)).length / Math.max(gone.length, 1);
  return left + moved * (was - left) < least;
}

export const isWipe = (before: Buffer, after: Buffer): boolean => isLong(before) && isCut(before, after);

/** An end that is set for later today is as good as one that has come. */
function isRetired(bytes: Buffer, now: number): boolean {
  const text = textOf(bytes);
  return /expire|superseded/.test(text) && whyRetired(lifetimeOf(split(text)), now + DAY) !== undefined;
}

const retires = (before: Buffer, after: Buffer, now: number): boolean =>
  isRetired(after, now) && !isRetired(before, now);

/** The rule under which a change would be held, if it were one too many. */
export function lossIn(before: Buffer, after: Buffer | null, now: number): LossRule | undefined {
  if (!after) return "mass-deletion";
  return retires(before, after, now) ? "mass-expiry" : isCut(before, after) ? "wipe" : undefined;
}

function areTooMany(removed: number, total: () => number): boolean {
  if (removed < 3 || removed > MOST_REMOVED) return removed >= 3;
  const entries = total();
  return removed >= entries || (removed > 5 && removed * 4 > entries);
}

function gainedIn(changes: Change[], read: HoldEvidence["read"]): Set<string> {
  const gained = new Set<string>();
  for (const { before, after } of changes) {
    const had = before && after ? runsIn(read(before)) : undefined;
    for (const run of after ? runsIn(read(after)) : []) if (!had?.has(run)) gained.add(run);
  }
  return gained;
}

type Taking = Taken & { after: Version };

/** The changes that shorten, retire or delete text of the team's. A renamed note is judged by what its new name holds. */
function takingsIn(changes: Change[], renames: Map<string, string>, evidence: HoldEvidence): Taking[] {
  const { read, now, teamsVersion = ({ before }) => before } = evidence;
  const added = new Map(addedIn(changes).map(({ path, blob }) => [path, blob]));
  return changes.flatMap((change) => {
    const { path, before } = change;
    const after = change.after ?? added.get(renames.get(path) ?? "") ?? null;
    if (!before || before === after) return [];
    const takes = (was: Buffer, left: Buffer): boolean =>
      sizeOf(writtenIn(left)) < sizeOf(writtenIn(was)) || retires(was, left, now);
    const version = (!after || takes(read(before), read(after))) && teamsVersion(change);
    return version ? { path, version, after } : [];
  });
}

/** The changes that take too much. */
export function findHolds(changes: Change[], evidence: HoldEvidence): Verdict {
  const { read, now, total, earlier = [], standing } = evidence;
  const renames = findRenames(removedIn(changes), addedIn(changes), read);
  const verdict: Verdict = { holds: new Map(), taken: new Map(), renames };
  const takings = takingsIn(changes, renames, evidence);
  if (takings.length === 0) return verdict;

  const lossOf = ({ version, after }: Taking): LossRule | undefined =>
    after ? lossIn(read(version), read(after), now) : "mass-deletion";
  const destinations = (of: Taking[]): Change[] => evidence.destinations?.(new Set(of.map(({ path }) => path))) ?? [];
  let runs: Set<string> | undefined;
  const gained = (): Set<string> => (runs ??= gainedIn([...changes, ...destinations(takings)], read));

  const removals = new Map<string, Taking>();
  for (const taking of takings) {
    const { path, version, after } = taking;
    const loss = lossOf(taking);
    const versions = after
      ? [taking, ...earlier.filter((one) => one.path === path)].map((one) => read(one.version))
      : [];
    const cut = after ? versions.filter((was) => isCut(was, read(after), gained)) : [];
    const removed = loss === "wipe" ? cut.length > 0 : loss !== undefined;
    if (cut.some(isLong)) verdict.holds.set(path, "wipe");
    else if (removed) removals.set(path, taking);
    if (removed || isLong(read(version))) verdict.taken.set(path, { path, version, ...(removed && { removed }) });
  }
  if (removals.size === 0) return verdict;

  const changed = new Set(changes.map(({ path }) => path));
  const stillRemoved = earlier.filter((one) => one.removed && !changed.has(one.path) && lossOf(one));
  const all = new Map([...stillRemoved, ...removals.values()].map((one) => [one.path, one]));
  const isStanding = (path: string): boolean => standing?.has(path) === true;
  if (!areTooMany(all.size, total) && ![...removals.keys()].some(isStanding)) return verdict;
  // The two halves of a rename may come in different commits.
  const deleted = [...all.values()].flatMap(({ path, version, after }) => (after ? [] : { path, blob: version }));
  const paired = new Set(renames.values());
  const targets = addedIn([...changes, ...destinations([...all.values()])]).filter(({ path }) => !paired.has(path));
  for (const path of findRenames(deleted, targets, read).keys()) all.delete(path);
  const isOver = areTooMany(all.size, total);
  for (const [path, taking] of removals)
    if (all.has(path) && (isOver || isStanding(path))) verdict.holds.set(path, lossOf(taking) as LossRule);
  return verdict;
}

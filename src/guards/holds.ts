// How much may be taken from the team in a day without a person's yes. A note is *removed* when it is deleted, retired or
// emptied: a few may be. A long note may lose text down to a share of its largest size, unless that text moved.

import { textOf } from "../core/encoding.js";
import { DAY } from "../core/times.js";
import type { Hold, TakenVersion } from "../core/types.generated.js";
import { findFrontmatter } from "../markdown/frontmatter.js";
import { splitLines } from "../markdown/lines.js";
import { runsOf, wordsOf } from "../markdown/wording.js";
import { split } from "../model/fact/fields.js";
import { lifetimeOf, whyRetired } from "../model/lifetime.js";
import type { ObjectId, Version } from "../model/objects.js";
import { addedIn, findRenames, removedIn } from "../model/renames.js";
import type { Change } from "../model/tree-diff.js";

export type HoldRule = Hold["rule"];
export type LossRule = Extract<HoldRule, "mass-deletion" | "mass-expiry" | "mass-wipe" | "wipe">;

export const HOLD_REASONS: Record<HoldRule, string> = {
  "mass-deletion": "one of many deletions",
  "mass-expiry": "one of many notes expired or superseded",
  "mass-wipe": "one of many notes emptied or cut to a stub",
  wipe: "cut to under two fifths of its text",
  rollback: "it undoes newer changes, as an old copy or a backup would",
  "hidden-text": "it has invisible characters, which could hide instructions",
  "conflict-markers": "it has conflict markers",
};

const MOST_REMOVED = 10;
const LEAST_LEFT = 2 / 5;
/** Below both of these a note is a sentence or two, which is rewritten whole every day. */
const LONG_NOTE = { bytes: 500, lines: 20 };

export type Taken = Omit<TakenVersion, "time">;
type Taking = Taken & { after: Version };

/** What is known around some changes. Most of it is slow to find out, and is asked for only when it matters. */
export interface HoldEvidence {
  now: number;
  read(blob: ObjectId): Buffer;
  /** How many entries the team had before the day's deletions. */
  total(): number;
  /** The version of the team's that a change takes from; null if the team does not have the note. */
  teamsVersion?(change: Change): Version;
  /** What was taken earlier in the day, each with what its path holds now. */
  earlier?: Taking[];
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

/** The runs of words that other notes have newly got. Text that went there is not lost. */
type Gained = () => Set<string>;

/** Whether less than `least` is left, where `left` of the whole is in the note and some of the rest may have moved. */
function isLost(before: Buffer, after: Buffer, left: number, least: number, gained?: Gained): boolean {
  if (left >= least || !gained) return left < least;
  const kept = runsIn(after);
  const gone = [...runsIn(before)].filter((run) => !kept.has(run));
  const moved = gone.filter((run) => gained().has(run)).length / Math.max(gone.length, 1);
  return left + moved * (1 - left) < least;
}

export function isWipe(before: Buffer, after: Buffer, gained?: Gained): boolean {
  if (!isLong(before)) return false;
  const left = sizeOf(writtenIn(after)) / sizeOf(writtenIn(before));
  return isLost(before, after, left, hasManyBytes(before) ? LEAST_LEFT : LEAST_LEFT / 2, gained);
}

/** The same measure for a note of any length, below its header. One such cut is an ordinary edit, and many are not. */
function isEmptied(before: Buffer, after: Buffer, gained?: Gained): boolean {
  const bodySize = (bytes: Buffer): number => sizeOf(findFrontmatter(writtenIn(bytes)).body.trim());
  const size = bodySize(before);
  return size > 0 && isLost(before, after, bodySize(after) / size, LEAST_LEFT, gained);
}

/** An end that is set for later today is as good as one that has come. */
function isRetired(bytes: Buffer, now: number): boolean {
  const text = textOf(bytes);
  return /expire|superseded/.test(text) && whyRetired(lifetimeOf(split(text)), now + DAY) !== undefined;
}

const retires = (before: Buffer, after: Buffer, now: number): boolean =>
  isRetired(after, now) && !isRetired(before, now);

const takesText = (before: Buffer, after: Buffer, now: number): boolean =>
  sizeOf(writtenIn(after)) < sizeOf(writtenIn(before)) || retires(before, after, now);

/** The rule under which a change would be held, if it were one too many. */
export function lossIn(before: Buffer, after: Buffer | null, now: number, gained?: Gained): LossRule | undefined {
  if (!after) return "mass-deletion";
  if (retires(before, after, now)) return "mass-expiry";
  if (isWipe(before, after, gained)) return "wipe";
  return isEmptied(before, after, gained) ? "mass-wipe" : undefined;
}

function areTooMany(removed: number, { total }: HoldEvidence): boolean {
  if (removed > MOST_REMOVED) return true;
  if (removed < 3) return false;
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

/** The changes that shorten, retire or delete text of the team's. A renamed note is judged by what its new name holds. */
function takingsIn(changes: Change[], renames: Map<string, string>, evidence: HoldEvidence): Taking[] {
  const { read, now, earlier = [], teamsVersion = ({ before }) => before } = evidence;
  const added = new Map(addedIn(changes).map(({ path, blob }) => [path, blob]));
  const lastTaken = new Map(earlier.map(({ path, version }) => [path, version]));
  return changes.flatMap((change) => {
    const { path, before } = change;
    const after = change.after ?? added.get(renames.get(path) ?? "") ?? null;
    if (before === after) return [];
    const takenEarlier = lastTaken.get(path);
    // To delete a note and then write a stub under its name is to cut it.
    if (!before)
      return takenEarlier && after && isWipe(read(takenEarlier), read(after))
        ? { path, version: takenEarlier, after }
        : [];
    const version = (!after || takesText(read(before), read(after), now)) && (teamsVersion(change) ?? takenEarlier);
    return version ? { path, version, after } : [];
  });
}

/** The changes that take too much. */
export function findHolds(changes: Change[], evidence: HoldEvidence): Verdict {
  const { read, now, earlier = [], standing } = evidence;
  const renames = findRenames(removedIn(changes), addedIn(changes), read);
  const verdict: Verdict = { holds: new Map(), taken: new Map(), renames };
  const takings = takingsIn(changes, renames, evidence);
  if (takings.length === 0) return verdict;

  const destinations = (of: Taking[]): Change[] => evidence.destinations?.(new Set(of.map(({ path }) => path))) ?? [];
  let runs: Set<string> | undefined;
  const gained: Gained = () => (runs ??= gainedIn([...changes, ...destinations(takings)], read));
  const lossOf = ({ version, after }: Taking): LossRule | undefined =>
    after ? lossIn(read(version), read(after), now, gained) : "mass-deletion";

  const removals = new Map<string, Taking>();
  for (const taking of takings) {
    const { path, version, after } = taking;
    // Steps add up, so what is left is measured against each version that the note had today.
    const steps = [taking, ...earlier.filter((one) => one.path === path)].map((one) => ({ ...one, after }));
    const removal = steps.find(lossOf);
    if (after && steps.some((one) => isWipe(read(one.version), read(after), gained))) verdict.holds.set(path, "wipe");
    else if (removal) removals.set(path, removal);
    verdict.taken.set(path, removal ? { path, version: removal.version, removed: true } : { path, version });
  }
  if (removals.size === 0) return verdict;

  const changed = new Set(changes.map(({ path }) => path));
  const stillRemoved = earlier.filter((one) => one.removed && !changed.has(one.path) && lossOf(one));
  const all = new Map([...stillRemoved, ...removals.values()].map((one) => [one.path, one]));
  const isStanding = (path: string): boolean => (standing?.get(path) ?? "rollback") !== "rollback";
  if (!areTooMany(all.size, evidence) && ![...removals.keys()].some(isStanding)) return verdict;
  // The two halves of a rename may come in different commits.
  const deleted = [...all.values()].flatMap(({ path, version, after }) => (after ? [] : { path, blob: version }));
  const paired = new Set(renames.values());
  const targets = addedIn([...changes, ...destinations([...all.values()])]).filter(({ path }) => !paired.has(path));
  for (const path of findRenames(deleted, targets, read).keys()) all.delete(path);
  const isOver = areTooMany(all.size, evidence);
  for (const [path, taking] of removals)
    if (all.has(path) && (isOver || isStanding(path))) verdict.holds.set(path, lossOf(taking) as LossRule);
  return verdict;
}

import { Buckets } from "../../core/buckets.js";
import type { StatementPlace } from "../../core/types.generated.js";
import { type Flag, flagOf, flagsAt, hasFlags, putFlag, removeFlag } from "../../metadata/contradictions.js";
import { assertionOf } from "../../statements/assertion.js";
import { areFacts, isPattern } from "../../statements/patterns.js";
import { flagFor, type Statements } from "../../statements/standing.js";
import { givenDistance, hashOf, keysOfUnit, spaced, type Unit } from "../../statements/units.js";
import type { Zones } from "../../statements/zones.js";

/** What these paths say now and did not before. A statement that only moved between them is not news. */
export function newsIn(before: Statements, after: Statements, paths: string[]): { fresh: Unit[]; moved: Unit[] } {
  const missingFrom = (other: Statements, side: Statements): Unit[] =>
    paths.flatMap((path) => {
      const texts = new Set(other.active(path).map(({ text }) => spaced(text)));
      return side.active(path).filter(({ text }) => !texts.has(spaced(text)));
    });
  const gone = new Set(missingFrom(after, before).map(({ text }) => spaced(text)));
  const added = missingFrom(before, after);
  const hasMoved = ({ text }: Unit): boolean => gone.has(spaced(text));
  return { fresh: added.filter((unit) => !hasMoved(unit)), moved: added.filter(hasMoved) };
}

/** Drops the flags whose statement has left one of these paths. One whose statement moved follows it. */
export function tidyFlags(after: Statements, paths: string[], moved: Unit[]): void {
  const { tree } = after;
  if (!hasFlags(tree)) return;
  const homes = new Map(moved.map((unit) => [hashOf(unit), unit.path]));
  const follow = (place: StatementPlace): StatementPlace | undefined => {
    if (after.find(place).length > 0) return place;
    const path = homes.get(place.hash);
    return path === undefined ? undefined : { path, hash: place.hash };
  };
  for (const flag of paths.flatMap((path) => flagsAt(tree, path))) {
    const [a, b] = [follow(flag.a), follow(flag.b)];
    if (a === flag.a && b === flag.b) continue;
    removeFlag(tree, flag);
    if (a && b) putFlag(tree, { ...flag, ...flagOf(a, b, null) });
  }
}

/** Those of the pool that share a key with a statement, or whose own vectors are close to its. */
function among(pool: Unit[], zones: Zones): (unit: Unit) => Set<Unit> {
  const buckets = new Buckets<number, Unit>();
  for (const unit of pool) buckets.add(keysOfUnit(unit), unit);
  const embedded = pool.filter(({ fact }) => fact?.embedding);
  const limit = zones.conflict;
  return (unit) => {
    const isClose = (other: Unit): boolean => (givenDistance(unit, other, limit) ?? Infinity) <= limit;
    return new Set([...buckets.near(keysOfUnit(unit)), ...(unit.fact?.embedding ? embedded.filter(isClose) : [])]);
  };
}

/** Most statements of an entry can be in no contradiction, and need no search. */
export function comparable(statements: Statements, units: Unit[]): Unit[] {
  return units.filter((unit) => statements.covers(unit) && (unit.fact || assertionOf(unit)));
}

/** The pairs that are at odds, unless they belong to a series. A pair may come twice, once from each side. */
export function* findFlags(statements: Statements, units: Unit[], pool: Unit[], zones: Zones): Generator<Flag> {
  const candidates = among(pool, zones);
  for (const unit of units) {
    const rivals = [...candidates(unit)].filter(
      (other) => other.text !== unit.text && statements.clash(other, unit, zones) !== null,
    );
    const isSeries = rivals.length > 0 && isPattern(unit, rivals);
    for (const other of rivals) {
      const flag = flagFor(other, unit, givenDistance(other, unit));
      if (areFacts(other, unit)) yield flag;
      else if (!isSeries) yield { ...flag, met: true };
    }
  }
}

import { distanceBetween } from "../model/fact/embedding.js";
import { type Fact, parseFact } from "../model/fact/fact.js";
import { isFactPath } from "../model/fact/paths.js";
import { deriveId } from "../model/objects.js";
import type { Verdict } from "./compare.js";
import { contradicts, type Entries } from "./contradicts.js";
import { keysOf } from "./keys.js";
import { type Statement, splitStatements } from "./statements.js";
import { DEFAULT_ZONES, judge, type Zones } from "./zones.js";

/** One side of a contradiction: a whole fact, or a statement of another entry. */
export interface Unit extends Statement {
  fact?: Fact;
}

export function unitsOf(path: string, file: string): Unit[] {
  if (!isFactPath(path)) return splitStatements(path, file);
  const fact = parseFact(path, file);
  return fact.text === "" ? [] : [{ path, text: fact.text, line: fact.line, headings: [], fact }];
}

/** Stays the same when a statement is only wrapped anew. */
export function spaced(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, " ");
}

export function hashOf({ text }: { text: string }): string {
  return deriveId(spaced(text));
}

/** Only so many sentences of a long fact are compared with each of another's. */
const MOST_SENTENCES = 50;
const knownSentences = new WeakMap<Unit, Unit[]>();

/** Those of a fact. Any other unit is one already. */
export function sentencesOf(unit: Unit): Unit[] {
  if (!unit.fact || !/\n|[.!?]\s|。./.test(unit.text)) return [unit];
  const sentences = knownSentences.get(unit) ?? splitStatements(unit.path, unit.text).slice(0, MOST_SENTENCES);
  knownSentences.set(unit, sentences);
  return sentences;
}

export function keysOfUnit(unit: Unit): number[] {
  const texts = new Set([unit, ...sentencesOf(unit)].map(({ text }) => text));
  return [...new Set([...texts].flatMap((text) => keysOf(text)))];
}

/** Why any sentence of one surely contradicts one of the other, or null. */
function sureClash(a: Unit, b: Unit, entries: Entries): string | null {
  for (const ours of sentencesOf(a)) {
    for (const theirs of sentencesOf(b)) {
      const reason = contradicts(ours, theirs, entries);
      if (reason !== null) return reason;
    }
  }
  return null;
}

/** Between the vectors that their writers gave two facts. A model's say too little to merge or flag by. */
export function givenDistance(a: Unit, b: Unit, limit?: number): number | null {
  return distanceBetween({ given: a.fact?.embedding }, { given: b.fact?.embedding }, limit);
}

/** Two facts are judged by the zones if they have a distance, and otherwise by their words. */
export function verdictOnFacts(existing: Unit, incoming: Unit, zones: Zones): Verdict {
  const distance = givenDistance(existing, incoming);
  const verdict = judge({ existing: existing.text, incoming: incoming.text, distance }, zones);
  const isLong = [existing, incoming].some((unit) => sentencesOf(unit)[0] !== unit);
  const reason =
    distance === null && verdict.kind === "unrelated" && isLong ? sureClash(existing, incoming, () => []) : null;
  return reason === null ? verdict : { kind: "conflict", reason };
}

/** Why two statements contradict each other, or null. */
export function clashOf(a: Unit, b: Unit, entries: Entries, zones: Zones): string | null {
  if (!a.fact || !b.fact) return sureClash(a, b, entries);
  const verdict = verdictOnFacts(a, b, zones);
  return verdict.kind === "conflict" ? verdict.reason : null;
}

export function zonesOf(settings: { "facts.duplicate"?: number; "facts.conflict"?: number }): Zones {
  return {
    duplicate: settings["facts.duplicate"] ?? DEFAULT_ZONES.duplicate,
    conflict: settings["facts.conflict"] ?? DEFAULT_ZONES.conflict,
  };
}

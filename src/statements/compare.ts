import { type Claim, readClaim } from "./claim.js";
import { differ, findClash, shortened } from "./conflict.js";
import { addsNothing } from "./duplicate.js";
import { evidenceOf, type Weights, weigh } from "./evidence.js";
import { keysOf } from "./keys.js";
import { countShared } from "./rivals.js";
import { against, findSwaps, missingFrom } from "./swaps.js";
import { WEIGHTS } from "./weights.js";

export type Verdict = { kind: "duplicate" } | { kind: "conflict"; reason: string } | { kind: "unrelated" };

/** One to two. A fact was stored on purpose, so a missed replacement costs more than a false alarm. */
const LEAST_ODDS = Math.log(1 / 2);

/** Compares two facts by their words. A reason names the existing side first. */
export function compareTexts(existing: string, incoming: string, weights = WEIGHTS): Verdict {
  if (existing.trim() === incoming.trim()) return { kind: "duplicate" };
  const [stored, offered] = [readClaim(existing), readClaim(incoming)];
  // Conflict is decided first: it is symmetric, and being a duplicate is not.
  const reason =
    findClash(stored, offered)?.reason ??
    (shareKey(existing, incoming) ? likelyReplacement(shortened(stored), shortened(offered), weights) : null);
  if (reason !== null) return { kind: "conflict", reason };
  return { kind: addsNothing(stored, offered) ? "duplicate" : "unrelated" };
}

/** The weights were fitted on such pairs, and say nothing of others. */
export function shareKey(a: string, b: string): boolean {
  const keys = keysOf(a);
  return keysOf(b).some((key) => keys.includes(key));
}

function likelyReplacement(a: Claim, b: Claim, weights: Weights): string | null {
  const [ours, theirs] = [missingFrom(b.terms, a.terms), missingFrom(a.terms, b.terms)];
  if (ours.length === 0 || theirs.length === 0 || differ(a.condition, b.condition)) return null;
  if (a.form !== "label" && b.form !== "label" && countShared(a.body, b.body) === 0) return null;
  if (weigh(evidenceOf(a, b), weights) < LEAST_ODDS) return null;
  const [swap = { ours, theirs }] = findSwaps(a.terms, b.terms);
  return against(swap.ours, swap.theirs);
}

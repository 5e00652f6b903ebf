import { type Claim, type Term, wordingOf } from "./claim.js";
import { negated } from "./negation.js";
import { areRivals, areVariants, countShared } from "./rivals.js";
import { against, findSwaps, missingFrom, renumbered, type Swap } from "./swaps.js";
import { isValue } from "./tokens.js";
import { CHOOSING } from "./words.js";

/** Why two claims cannot both hold. */
export interface Clash {
  readonly rule: "negation" | "value" | "choice";
  readonly reason: string;
}

const MOST_TERMS = 100;

/** Tries the rules from the surest to the least sure. Each treats its two sides alike. */
export function findClash(ours: Claim, theirs: Claim): Clash | null {
  const [a, b] = [shortened(ours), shortened(theirs)];
  // A negation shows where the verb is, so it can move the end of the subject.
  if (a.topicKey !== b.topicKey) return wordingOf(a) === wordingOf(b) ? clash("negation", negated(a, b)) : null;
  if (differ(a.condition, b.condition)) return null;
  const swaps = findSwaps(a.body, b.body);
  const alike = mostlyAlike(a, b);
  return (
    clash("negation", alike ? negated(a, b) : null) ??
    clash("value", renumbered(a.body, b.body)) ??
    clash("value", alike ? changedValue(a, b, swaps) : null) ??
    clash("choice", changedChoice(a, b, swaps))
  );
}

/** The rules weigh every term against every other, so they read only the start of a very long text. */
export function shortened(claim: Claim): Claim {
  if (claim.terms.length <= MOST_TERMS) return claim;
  return { ...claim, terms: claim.terms.slice(0, MOST_TERMS), body: claim.body.slice(0, MOST_TERMS) };
}

function clash(rule: Clash["rule"], reason: string | null): Clash | null {
  return reason === null ? null : { rule, reason };
}

export function differ(ours: readonly Term[], theirs: readonly Term[]): boolean {
  return missingFrom(ours, theirs).length > 0 && missingFrom(theirs, ours).length > 0;
}

/** Values aside, the claim that differs less has at most one word of its own for every two shared terms. */
function mostlyAlike(a: Claim, b: Claim): boolean {
  const own = Math.min(ownWords(a, b).length, ownWords(b, a).length);
  // A shared subject is not enough: "is written in Go" does not answer "is hosted on AWS".
  if (own > 0 && a.form !== "label" && b.form !== "label" && countShared(a.body, b.body) === 0) return false;
  return own * 2 <= countShared(a.terms, b.terms);
}

function ownWords(claim: Claim, other: Claim): Term[] {
  return missingFrom(other.terms, claim.body).filter((term) => !isValue(term));
}

/** A number, name, path or command gave way to another: in the same place, or to a variant of it anywhere. */
function changedValue(a: Claim, b: Claim, swaps: readonly Swap[]): string | null {
  const ours = missingFrom(b.body, a.body).filter(isValue);
  const theirs = missingFrom(a.body, b.body).filter(isValue);
  const inSamePlace = (x: Term, y: Term) => swaps.some((swap) => swap.ours.includes(x) && swap.theirs.includes(y));
  const rivals = (x: Term, y: Term) => (inSamePlace(x, y) || areVariants(x, y)) && areRivals(a, x, b, y);
  const replaced = ours.filter((x) => theirs.some((y) => rivals(x, y)));
  const replacing = theirs.filter((y) => replaced.some((x) => rivals(x, y)));
  return replaced.length > 0 ? against(replaced, replacing) : null;
}

/** A plain word may be a synonym, so it counts only as the sole difference, in a place that takes one answer. */
function changedChoice(a: Claim, b: Claim, swaps: readonly Swap[]): string | null {
  const [x, ...moreOurs] = missingFrom(b.body, a.body);
  const [y, ...moreTheirs] = missingFrom(a.body, b.body);
  if (swaps.length === 0 || !x || !y || moreOurs.length + moreTheirs.length > 0) return null;
  return (isChosen(a, x) || isChosen(b, y)) && areRivals(a, x, b, y) ? against([x], [y]) : null;
}

function isChosen(claim: Claim, term: Term): boolean {
  if (claim.form === "role" || isValue(term) || term.key.includes("-")) return true;
  if (claim.form === "label" && claim.body.length === 1) return true;
  const lead = claim.tokens.findLast((token, at) => at < term.at && token.key !== "the");
  // "is tested" leaves room for "is documented".
  return lead !== undefined && CHOOSING.has(lead.key) && !/(?:ed|ing|ble|ent|ive|ous|ful)$/.test(term.key);
}

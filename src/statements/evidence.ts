import type { Claim, Term } from "./claim.js";
import { differ, findClash } from "./conflict.js";
import { areRivals, areVariants } from "./rivals.js";
import { findSwaps, missingFrom } from "./swaps.js";
import { isCodeToken, isValue, piecesOf } from "./tokens.js";

/** Word starts, so that "invalidation" answers "invalidated", and a path the words in it. */
function rootsOf(terms: readonly Term[]): Set<string> {
  return new Set(terms.flatMap(piecesOf).map((piece) => piece.slice(0, 5)));
}

const countMissing = (ours: Set<string>, theirs: Set<string>): number =>
  [...ours].filter((root) => !theirs.has(root)).length;

/** What speaks for or against one statement being a replacement of the other, each from 0 to 1. Both sides count alike. */
export function evidenceOf(a: Claim, b: Claim) {
  const [ours, theirs] = [missingFrom(b.terms, a.terms), missingFrom(a.terms, b.terms)];
  const [ourRoots, theirRoots] = [rootsOf(a.terms), rootsOf(b.terms)];
  const ownRoots = countMissing(ourRoots, theirRoots) + countMissing(theirRoots, ourRoots);
  const swaps = findSwaps(a.terms, b.terms);
  const swapped = (test: (x: Term, y: Term) => boolean): boolean =>
    swaps.some((swap) => swap.ours.some((x) => swap.theirs.some((y) => test(x, y) && areRivals(a, x, b, y))));
  const eachHas = (test: (term: Term) => boolean): boolean => ours.some(test) && theirs.some(test);
  const denies = ({ terms }: Claim): boolean => terms.some(({ denial }) => denial !== null);
  const otherTopic = differ(a.topic, b.topic);
  const sharedBody =
    a.body.length - missingFrom(b.body, a.body).length + b.body.length - missingFrom(a.body, b.body).length;
  const evidence = {
    ruleHolds: findClash(a, b) !== null,
    sharedRoots: 1 - ownRoots / (ourRoots.size + theirRoots.size || 1),
    sharedBody: sharedBody / (a.body.length + b.body.length || 1),
    onlyAdds: ours.length === 0 || theirs.length === 0,
    numbersDiffer: eachHas(({ kind }) => kind === "number"),
    codeDiffers: eachHas(isCodeToken),
    valuesDiffer: eachHas(isValue),
    codeVaries: ours.some((x) => theirs.some((y) => areVariants(x, y))),
    valueSwapped: swapped((x, y) => isValue(x) && isValue(y)),
    wordSwapped: swapped((x, y) => !isValue(x) && !isValue(y)),
    oneDenies: denies(a) !== denies(b),
    otherTopic,
    otherTopicAndBody: otherTopic && differ(a.body, b.body),
    onlyCodeDiffers: ours.every(isCodeToken) && theirs.every(isCodeToken),
    short: 2 / Math.max(2, Math.min(ourRoots.size, theirRoots.size)),
  };
  return evidence satisfies Record<string, number | boolean>;
}

export type Weights = Record<keyof ReturnType<typeof evidenceOf> | "bias", number>;

/** A logistic regression, before its squashing: above 0 a conflict is likelier than not. */
export function weigh(evidence: ReturnType<typeof evidenceOf>, weights: Weights): number {
  const names = Object.keys(evidence) as (keyof typeof evidence)[];
  return names.reduce((sum, name) => sum + weights[name] * Number(evidence[name]), weights.bias);
}

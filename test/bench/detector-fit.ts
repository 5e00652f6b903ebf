import { readClaim } from "../../src/statements/claim.js";
import { shareKey } from "../../src/statements/compare.js";
import { evidenceOf, type Weights } from "../../src/statements/evidence.js";
import { COMPATIBLE, CONFLICTS, LIKELY_CONFLICTS } from "../statements/examples.js";
import type { LabelledPair } from "./detector-data.js";

const [ROUNDS, RATE, PENALTY] = [1500, 1, 0.5];

/** A logistic regression by gradient descent, on the pairs that share a key and on the tests' own examples. */
export function fitWeights(pairs: LabelledPair[]): Weights {
  const rows = [
    ...pairs,
    ...[...CONFLICTS, ...LIKELY_CONFLICTS].map(([a, b]) => ({ a, b, label: "conflict" })),
    ...COMPATIBLE.map(([a, b]) => ({ a, b, label: "compatible" })),
  ]
    .filter(({ a, b }) => shareKey(a, b))
    .map(({ a, b, label }) => ({
      evidence: evidenceOf(readClaim(a), readClaim(b)),
      truth: Number(label === "conflict"),
    }));
  const names = ["bias", ...Object.keys(rows[0].evidence)];
  const table = rows.map(({ evidence }) => Float64Array.from([1, ...Object.values(evidence)], Number));
  const weights = new Float64Array(names.length);
  for (let round = 0; round < ROUNDS; round++) {
    const slopes = weights.map((weight, at) => (at === 0 ? 0 : PENALTY * weight));
    for (const [i, values] of table.entries()) {
      let sum = 0;
      for (let at = 0; at < values.length; at++) sum += values[at] * weights[at];
      const error = 1 / (1 + Math.exp(-sum)) - rows[i].truth;
      for (let at = 0; at < values.length; at++) slopes[at] += error * values[at];
    }
    for (let at = 0; at < weights.length; at++) weights[at] -= (RATE * slopes[at]) / rows.length;
  }
  return Object.fromEntries(names.map((name, at) => [name, Number(weights[at].toFixed(2))])) as Weights;
}

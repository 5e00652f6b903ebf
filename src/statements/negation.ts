import type { Claim, Term } from "./claim.js";
import { against, missingFrom } from "./swaps.js";

/** One statement asserts all that a clause of the other denies. */
export function negated(a: Claim, b: Claim): string | null {
  const sides = denialOf(a, b) ?? denialOf(b, a)?.reverse();
  return sides ? sides.join(" against ") : flippedSwitch(a, b);
}

function denialOf(denier: Claim, asserter: Claim): string[] | null {
  const asserted = asserter.terms.filter((term) => !isDenied(term));
  const granted = denier.terms.filter((term) => !isDenied(term));
  const deniedToo = asserter.terms.filter(isDenied);
  for (const clause of new Set(denier.terms.filter(isDenied).map((term) => term.clause))) {
    const denied = denier.terms.filter((term) => term.clause === clause && isDenied(term));
    const isIn = (terms: readonly Term[]) => missingFrom(terms, denied).length === 0;
    if (!isIn(asserted) || isIn(granted) || isIn(deniedToo)) continue;
    // "Retries on: 503" and "Never retries on: 404" deny the same word of different things.
    if (isIn(denier.topic) && missingFrom(asserter.body, denier.body).length > 0) continue;
    const first = denied[0] as Term;
    const counterpart = asserted.find((term) => term.key === first.key) as Term;
    const always = asserter.tokens[counterpart.at - 1]?.key === "always" ? "always " : "";
    return [first.inverted ? first.text : `${first.denial} ${first.text}`, always + counterpart.text];
  }
  return null;
}

const isDenied = (term: Term): boolean => term.denial !== null;

/** "on" and "no" are values at the end of a statement, and only there. */
function flippedSwitch(a: Claim, b: Claim): string | null {
  const [x, y] = [a, b].map((claim) => claim.tokens.findLast((token) => token.kind !== "mark"));
  if (!x || !y || !["off on", "no yes"].includes([x.key, y.key].sort().join(" "))) return null;
  const differences = missingFrom(a.body, b.body).length + missingFrom(b.body, a.body).length;
  return differences <= 1 ? against([x], [y]) : null;
}

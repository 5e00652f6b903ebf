import { type Claim, readClaim, type Term } from "./claim.js";
import { compareTexts, type Verdict } from "./compare.js";
import { findClash } from "./conflict.js";
import { against, missingFrom, renumbered } from "./swaps.js";
import { isValue } from "./tokens.js";

/** Cosine distances. Under `duplicate` is a duplicate; from there up to and including `conflict` is a conflict. */
export interface Zones {
  readonly duplicate: number;
  readonly conflict: number;
}

export const DEFAULT_ZONES: Zones = { duplicate: 0.15, conflict: 0.35 };

export interface Pair {
  readonly existing: string;
  readonly incoming: string;
  /** Null unless both sides came with comparable vectors. */
  readonly distance: number | null;
}

export function judge({ existing, incoming, distance }: Pair, zones: Zones = DEFAULT_ZONES): Verdict {
  if (distance === null) return compareTexts(existing, incoming);
  if (!(distance <= zones.conflict)) return { kind: "unrelated" };
  const reason = differingDetail(readClaim(existing), readClaim(incoming));
  if (reason !== null) return { kind: "conflict", reason };
  if (distance < zones.duplicate) return { kind: "duplicate" };
  return { kind: "conflict", reason: `close in meaning (distance ${distance.toFixed(2)}), but not the same` };
}

/** Embeddings barely move for a changed number, name or negation, so these are read from the text. */
function differingDetail(a: Claim, b: Claim): string | null {
  const clash = findClash(a, b);
  if (clash?.rule === "negation" || (clash && a.form === "role" && b.form === "role")) return clash.reason;

  const ours = missingFrom(b.terms, a.terms);
  const theirs = missingFrom(a.terms, b.terms);
  for (const isKind of [isNumber, isName]) {
    if (ours.some(isKind) && theirs.some(isKind)) return against(ours.filter(isKind), theirs.filter(isKind));
  }

  const [ourDenial, theirDenial] = [flippedIn(a, b), flippedIn(b, a)];
  if (ourDenial && !theirDenial && !isDenying(b)) return `${ourDenial} against no negation`;
  if (theirDenial && !ourDenial && !isDenying(a)) return `no negation against ${theirDenial}`;
  return renumbered(a.terms, b.terms);
}

const isNumber = (term: Term): boolean => term.kind === "number";
const isName = (term: Term): boolean => isValue(term) && !isNumber(term);
const isDenying = (claim: Claim): boolean => claim.terms.some((term) => term.denial !== null);

/** The negation in a claim's first clause, or on a term that the other has too; not one in an added remark. */
function flippedIn(claim: Claim, other: Claim): string | null {
  const own = new Set(missingFrom(other.terms, claim.terms));
  return claim.terms.find((term) => term.denial !== null && (term.clause === 0 || !own.has(term)))?.denial ?? null;
}

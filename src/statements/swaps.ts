import type { Term } from "./claim.js";
import type { Token } from "./tokens.js";

/** What each of two statements has in the same place, where the other has something else. */
export interface Swap {
  readonly ours: readonly Term[];
  readonly theirs: readonly Term[];
}

/** A run of terms that the other statement lacks, with the shared terms around it ("" at either end). */
interface Gap {
  readonly before: string;
  after: string;
  readonly terms: Term[];
}

/** Pairs up gaps by their neighbours. Unlike a diff, this has no ties to break, so it is symmetric. */
export function findSwaps(ours: readonly Term[], theirs: readonly Term[]): Swap[] {
  const theirGaps = gapsIn(theirs, ours);
  return gapsIn(ours, theirs).flatMap((gap) =>
    theirGaps
      .filter((other) => gap.before === other.before || (gap.after === other.after && gap.after !== ""))
      .map((other) => ({ ours: gap.terms, theirs: other.terms })),
  );
}

export function missingFrom(other: readonly Term[], terms: readonly Term[]): Term[] {
  const known = new Set(other.map((term) => term.key));
  return terms.filter((term) => !known.has(term.key));
}

/** The same words with other numbers. Read by position, since a number may occur twice or trade places. */
export function renumbered(ours: readonly Term[], theirs: readonly Term[]): string | null {
  if (ours.length !== theirs.length) return null;
  const before = ours.filter((term, at) => term.key !== theirs[at]?.key);
  const after = theirs.filter((term, at) => term.key !== ours[at]?.key);
  return before.length > 0 && [...before, ...after].every((term) => term.kind === "number")
    ? against(before, after)
    : null;
}

export function against(ours: readonly Token[], theirs: readonly Token[]): string {
  const list = (tokens: readonly Token[]) => [...new Set(tokens.map((token) => token.text))].join(", ");
  return `${list(ours)} against ${list(theirs)}`;
}

function gapsIn(terms: readonly Term[], other: readonly Term[]): Gap[] {
  const missing = new Set(missingFrom(other, terms));
  const gaps: Gap[] = [];
  let before = "";
  let open: Gap | undefined;
  for (const term of terms) {
    if (!missing.has(term)) {
      if (open) open.after = term.key;
      open = undefined;
      before = term.key;
    } else if (open) {
      open.terms.push(term);
    } else {
      open = { before, after: "", terms: [term] };
      gaps.push(open);
    }
  }
  return gaps;
}

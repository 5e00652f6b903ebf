import { type Claim, hasSubject, type Term } from "./claim.js";
import { missingFrom } from "./swaps.js";
import { piecesOf } from "./tokens.js";
import { ADDITIVE, FAMILY_OF, ITEM_OPENERS, singular } from "./words.js";

/** Whether `x` in claim `a` and `y` in claim `b` exclude each other, given that they stand in the same place. */
export function areRivals(a: Claim, x: Term, b: Claim, y: Term): boolean {
  if (x.kind === "number" || y.kind === "number") return x.kind === y.kind && countAlike(a, x, b, y);
  // Two bans are no more at odds than two supported formats.
  if (isBan(a, x) || isBan(b, y) || (isAdditive(a, x) && isAdditive(b, y))) return false;
  if (elaborates(x, y) || elaborates(y, x)) return false;
  const [ourFamily, theirFamily] = [FAMILY_OF.get(x.key), FAMILY_OF.get(y.key)];
  // A project uses many things, but what is "stored in" one place is not stored in another.
  if (ourFamily !== undefined && theirFamily !== undefined)
    return ourFamily === theirFamily || (a.tokens[x.at - 1]?.key === "in" && b.tokens[y.at - 1]?.key === "in");
  // "Use X" and "Use Y" need something in common to be about the same job.
  return hasSubject(a) || hasSubject(b) || countShared(a.terms, b.terms) > 1 || areVariants(x, y);
}

/** Two paths or commands that are at least half made of the same words. */
export function areVariants(x: Term, y: Term): boolean {
  if (x.kind !== "code" || y.kind !== "code") return false;
  const [ours, theirs] = [new Set(piecesOf(x)), new Set(piecesOf(y))];
  return [...ours].filter((piece) => theirs.has(piece)).length * 2 >= Math.min(ours.size, theirs.size);
}

export function countShared(ours: readonly Term[], theirs: readonly Term[]): number {
  const distinct = (terms: readonly Term[]) => new Set(terms.map((term) => term.key)).size;
  return distinct(ours) - distinct(missingFrom(theirs, ours));
}

/** The object of a verb such as "supports", but not the place in "add routes to `app.ts`". */
function isAdditive({ form, terms, body, tokens }: Claim, term: Term): boolean {
  if (form !== "sentence" && ITEM_OPENERS.has(terms[0]?.key ?? "")) return true;
  const verb = (form === "sentence" ? body : terms).findLast((other) => other.at < term.at && ADDITIVE.has(other.key));
  if (verb?.clause !== term.clause) return false;
  return !tokens.slice(verb.at, term.at).some((token) => /^(?:in|to|at|under|from)$/.test(token.key));
}

function isBan({ form, topic }: Claim, term: Term): boolean {
  return term.denial !== null || (form === "label" && topic.some((other) => other.denial !== null));
}

/** "7 skills" does not answer "28 files". */
function countAlike(a: Claim, x: Term, b: Claim, y: Term): boolean {
  const [ours, theirs] = [a.tokens[x.at + 1], b.tokens[y.at + 1]];
  if (ours?.kind !== "word" || theirs?.kind !== "word") return true;
  return b.terms.some((term) => term.key === ours.key) || a.terms.some((term) => term.key === theirs.key);
}

/** "`make && make test`" goes on from "`make`", and "AI-generated" from "AI". A new flag changes a command. */
function elaborates(longer: Term, shorter: Term): boolean {
  const rest = longer.key.startsWith(shorter.key) ? longer.key.slice(shorter.key.length) : "";
  if (shorter.kind === "code") return /^ ?[&|;]|^\(/.test(rest);
  if (shorter.kind === "word") return longer.kind === "word" && rest !== "";
  return piecesOf(longer).map(singular).includes(shorter.key);
}

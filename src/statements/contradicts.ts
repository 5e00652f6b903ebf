import { isFactPath } from "../model/fact/paths.js";
import { assertionOf } from "./assertion.js";
import { type Claim, hasSubject } from "./claim.js";
import { type Clash, findClash } from "./conflict.js";
import type { Statement } from "./statements.js";
import { missingFrom } from "./swaps.js";
import { isCodeToken, isValue } from "./tokens.js";
import { FAMILY_OF, MEASURES, VERBS } from "./words.js";

type Asserted = Statement & { claim: Claim };

/** The plain words that one of two sentences may have in addition. */
const MOST_REMARK = 3;
/** "Round 12", "Step 3: Deploy". */
const SERIAL = /^\W*\p{L}+ #?\d+\b(?!\.\d)/u;
/** "Open bugs: 3", "**Owner**: Ana Lima". */
const FIELD = /^[^:：`.]{1,40}[:：][*_\s]*\S+(?: \S+)?$/;

/**
 * Why two statements of entries surely contradict each other, or null. Stricter than `compareTexts`: a fact is written
 * to stand alone, but a bullet leans on its entry, its heading and its list for part of its subject.
 */
export function contradicts(a: Statement, b: Statement): string | null {
  const [ours, theirs] = [assertionOf(a), assertionOf(b)];
  const clash = ours && theirs && findClash(ours, theirs);
  if (!ours || !theirs || !clash || !differOnlyIn(clash, ours, theirs)) return null;
  return shareSubject({ ...a, claim: ours }, { ...b, claim: theirs }, clash) ? clash.reason : null;
}

/** Whether two statements with one topic are about one thing, given where they stand. */
function shareSubject(a: Asserted, b: Asserted, { rule }: Clash): boolean {
  const both = (test: (claim: Claim) => boolean): boolean => test(a.claim) && test(b.claim);
  const own = [...missingFrom(b.claim.terms, a.claim.terms), ...missingFrom(a.claim.terms, b.claim.terms)];
  // It picks a number or one of a known set of alternatives, and a list seldom holds two of those.
  const isSetting = rule === "negation" || own.every(({ kind, key }) => kind === "number" || FAMILY_OF.has(key));
  const areRules = isSetting || both(({ form }) => form === "sentence" || form === "role");
  const areFields = isField(a) && isField(b);

  if (a.path === b.path) return a.section === b.section && a.parent === b.parent && areRules && !areFields;
  if (placeOf(a) === placeOf(b) && a.headings.length === 1) return true;
  if (areFields || areLikeSections(a, b) || spellOnePath(a.claim, b.claim)) return false;
  // With nothing above it, a statement has nothing to lean on.
  if (areRules && (placeOf(a) === "" || placeOf(b) === "")) return true;
  if (!both(({ form }) => form === "phrase")) return both(namesItsSubject);
  return both(hasSubject) && (own.every(isCodeToken) || !own.some(isCodeToken));
}

/** Records of one kind have the same fields, and each says them of something else. A fact is no such record. */
const isField = ({ path, text }: Statement): boolean => FIELD.test(text) && !isFactPath(path);

const placeOf = ({ headings, parent }: Statement): string => [...headings, parent].join("\n").toLowerCase();

/** Any other difference may be what tells two subjects apart. */
function differOnlyIn({ rule }: Clash, a: Claim, b: Claim): boolean {
  const [ours, theirs] = [missingFrom(b.terms, a.terms), missingFrom(a.terms, b.terms)];
  const words = [ours, theirs].map((own) => own.filter((term) => !isValue(term) && !VERBS.has(term.key)).length);
  const [ourValues, theirValues] = [ours.filter(isValue), theirs.filter(isValue)];
  if (rule === "negation") {
    return isPlain(a) && isPlain(b) && Math.max(...words) <= 1 && ourValues.length + theirValues.length === 0;
  }
  if (rule === "choice") return true;
  const remark = a.form === "sentence" && b.form === "sentence" ? MOST_REMARK : 0;
  if (Math.min(...words) > 0 || Math.max(...words) > remark) return false;
  const onlyNumbers = [...ours, ...theirs].every(({ kind }) => kind === "number");
  return onlyNumbers || (ourValues.length === theirValues.length && ourValues.length <= 2);
}

/** A cross may only mark what has failed, and "with no X" or "but not X" describes one case of several. */
function isPlain({ tokens, form }: Claim): boolean {
  return !tokens.some(({ kind, key }, at) => {
    if (kind !== "negation") return key === "but";
    return (
      !/\p{L}/u.test(key) ||
      (form === "phrase" && at > 0 && (key === "no" || key === "without") && tokens[at + 1]?.key !== "longer")
    );
  });
}

/** `app.ts` and `src/app.ts`. */
function spellOnePath(a: Claim, b: Claim): boolean {
  const theirs = missingFrom(a.terms, b.terms);
  return missingFrom(b.terms, a.terms).some((x) =>
    theirs.some((y) => x.key.endsWith(`/${y.key}`) || y.key.endsWith(`/${x.key}`)),
  );
}

/** Sections of a series, or of one name under different titles. */
function areLikeSections({ headings: a }: Statement, { headings: b }: Statement): boolean {
  if ([a, b].every((headings) => headings.some((heading) => SERIAL.test(heading)))) return true;
  return a.length > 1 && b.length > 1 && a.at(-1) === b.at(-1) && a.join() !== b.join();
}

/** "Status: done" and "The timeout is 30 s" mean something else under each heading. */
function namesItsSubject({ form, topic, tokens }: Claim): boolean {
  if (topic.length > 1 || topic.some(isValue)) return true;
  return form !== "label" && tokens[0]?.key !== "the" && !MEASURES.has(topic[0]?.key ?? "");
}

import { Buckets } from "../core/buckets.js";
import { assertionOf } from "./assertion.js";
import { type Claim, hasSubject, type Term } from "./claim.js";
import { type Clash, findClash } from "./conflict.js";
import type { Statement } from "./statements.js";
import { missingFrom } from "./swaps.js";
import { isCodeToken, isValue } from "./tokens.js";
import { FAMILY_OF, MEASURES, VERBS } from "./words.js";

/** All that an entry says, by its path. */
export type Entries = (path: string) => readonly Statement[];

/** The plain words that one of two sentences may have in addition. */
const MOST_REMARK = 3;
/** "Round 12", "Step 3: Deploy". */
const SERIAL = /^\W*\p{L}+ #?\d+\b(?!\.\d)/u;
const FIELD = /^[^:：`.]{1,40}[:：]/;

/**
 * Why two statements of entries surely contradict each other, or null. Stricter than `compareTexts`: a fact is written
 * to stand alone, but a bullet leans on its entry, its heading and its list for part of its subject.
 */
export function contradicts(a: Statement, b: Statement, entries: Entries): string | null {
  const [ours, theirs] = [assertionOf(a), assertionOf(b)];
  const clash = ours && theirs && findClash(ours, theirs);
  if (!ours || !theirs || !clash || !differOnlyIn(clash, ours, theirs)) return null;
  const own = [...missingFrom(theirs.terms, ours.terms), ...missingFrom(ours.terms, theirs.terms)];
  const both = (test: (claim: Claim) => boolean): boolean => test(ours) && test(theirs);
  // It picks a number or one of a known set of alternatives, and a list seldom holds two of those.
  const isSetting = clash.rule === "negation" || own.every((term) => term.kind === "number" || FAMILY_OF.has(term.key));
  const isRule = ({ form, condition }: Claim): boolean =>
    isSetting || form === "sentence" || form === "role" || (form === "phrase" && condition.length > 0);

  const isSure = (): boolean => {
    if (a.path === b.path)
      return a.section === b.section && a.parent === b.parent && both(isRule) && !fillOneTemplate(a, b, entries);
    if (placeOf(a) === placeOf(b) && a.headings.length === 1) return true;
    if ([a, b].every((one) => one.headings.some((heading) => SERIAL.test(heading)))) return false;
    if (fillOneTemplate(a, b, entries) || spellOnePath(ours, theirs)) return false;
    // With nothing above it, a statement has nothing to lean on.
    if ((placeOf(a) === "" || placeOf(b) === "") && both(isRule)) return true;
    if (!both(({ form }) => form === "phrase"))
      return (
        both(namesItsSubject) ||
        (ours.form === "sentence" && theirs.form === "sentence" && own.some(({ key }) => FAMILY_OF.has(key)))
      );
    const isAlike = own.every(isCodeToken) || !own.some(isCodeToken);
    return both((claim) => (isRule(claim) && claim.terms.length > 1) || (hasSubject(claim) && isAlike));
  };
  return isSure() ? clash.reason : null;
}

const placeOf = (statement: Statement): string => [...statement.headings, statement.parent].join("\n").toLowerCase();

/** Any other difference may be what tells two subjects apart. */
function differOnlyIn({ rule }: Clash, a: Claim, b: Claim): boolean {
  const [ours, theirs] = [missingFrom(b.terms, a.terms), missingFrom(a.terms, b.terms)];
  const words = [ours, theirs].map((own) => own.filter((term) => !isValue(term) && !VERBS.has(term.key)).length);
  const [ourValues, theirValues] = [ours.filter(isValue), theirs.filter(isValue)];
  if (rule === "negation") {
    return isPlain(a) && isPlain(b) && Math.max(...words) <= 1 && ourValues.length + theirValues.length === 0;
  }
  if ((a.form === "phrase") !== (b.form === "phrase")) return false;
  if (rule === "choice") return true;
  const remark = a.form === "sentence" && b.form === "sentence" ? MOST_REMARK : 0;
  if (Math.min(...words) > 0 || Math.max(...words) > remark) return false;
  const numbers = (values: Term[]): number => values.filter(({ kind }) => kind === "number").length;
  const onlyNumbers = numbers([...ours, ...theirs]) === ours.length + theirs.length;
  return (
    onlyNumbers ||
    (ourValues.length === theirValues.length && ourValues.length <= 2 && numbers(ours) === numbers(theirs))
  );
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

/** Sections of one name under different titles. */
function areLikeSections({ headings: a }: Statement, { headings: b }: Statement): boolean {
  return a.length > 1 && b.length > 1 && a.at(-1) === b.at(-1) && a.join() !== b.join();
}

/** Records with the same sections or fields each say them of something else, which their titles or names give. */
function fillOneTemplate(a: Statement, b: Statement, entries: Entries): boolean {
  const isOneEntry = a.path === b.path;
  if (!isOneEntry && areLikeSections(a, b)) return true;
  const own = [fieldOf(a), fieldOf(b)];
  if (own.includes(undefined)) return false;
  const [ours, theirs] = [fieldsIn(entries(a.path)), fieldsIn(entries(b.path))];
  if (isOneEntry) return ours.repeated.get(a.section ?? 0).some((field) => !own.includes(field));
  return ours.first.some((field) => !own.includes(field) && theirs.all.has(field));
}

const fieldOf = ({ text }: Statement): string | undefined => FIELD.exec(text)?.[0];

interface Fields {
  all: Set<string>;
  /** A template shows in these, however long the entry is. */
  first: string[];
  /** By section, those that stand in it more than once. */
  repeated: Buckets<number, string>;
}

const knownFields = new WeakMap<readonly Statement[], Fields>();

function fieldsIn(entry: readonly Statement[]): Fields {
  const known = knownFields.get(entry);
  if (known) return known;
  const [all, repeated, times] = [new Set<string>(), new Buckets<number, string>(), new Map<string, number>()];
  for (const statement of entry) {
    const [field, section] = [fieldOf(statement), statement.section ?? 0];
    if (field === undefined) continue;
    const key = `${section} ${field}`;
    all.add(field);
    times.set(key, (times.get(key) ?? 0) + 1);
    if (times.get(key) === 2) repeated.add([section], field);
  }
  const fields = { all, first: [...all].slice(0, 100), repeated };
  knownFields.set(entry, fields);
  return fields;
}

/** "Status: done" and "The timeout is 30 s" mean something else under each heading. */
function namesItsSubject({ form, topic, tokens }: Claim): boolean {
  if (topic.length > 1 || topic.some(isValue)) return true;
  return form !== "label" && tokens[0]?.key !== "the" && !MEASURES.has(topic[0]?.key ?? "");
}

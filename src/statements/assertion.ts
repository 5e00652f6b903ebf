import { type Claim, readClaim } from "./claim.js";
import type { Statement } from "./statements.js";
import { endsClause, isTerm } from "./tokens.js";
import { AUXILIARIES, PAST, POINTING } from "./words.js";

const DATE =
  /(?<!\d)(?:19|20)\d\d(?:[-/.年]\d\d?(?!\d)|[01]\d[0-3]\d(?!\d))|\b\d\d?[/.]\d\d?[/.]20\d\d\b|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? (?:\d\d?,? )?20\d\d\b/;
/** The heading of a release in a change log. */
const VERSION = /^\W*(?:\p{L}+ )?v?\d+\.\d+\.\d/u;
const EXAMPLE = /\b(?:examples?|samples?|e\.g\.)(?![\w.-])/i;
const LINK = /\]\(|\[\[/;
const PLACEHOLDER = /\{[^{}]*\}|<[\w -]+>/;
/** Longer ones are prose that argues, and the rules read only so far. */
const MOST_LENGTH = 600;

const withoutCode = (text: string): string => text.replace(/`[^`]*`/g, "``");

/** A record of how things stood at some time. */
export function isDated({ path, text, parent = "", headings }: Statement): boolean {
  // A date that ends a statement may be its value: "The freeze starts on 2031-05-01".
  const stamped = text.replace(/(?<=\b(?:is|on|until|by) )[\d/.-]+$/, "");
  return (
    [path, stamped, parent, ...headings].some((part) => DATE.test(part)) || headings.some((part) => VERSION.test(part))
  );
}

function isExample({ text, parent = "", headings }: Statement): boolean {
  return [withoutCode(text), parent, ...headings].some((part) => EXAMPLE.test(part));
}

/** Its first clause is about the past, or about something that it does not name. */
function leansOnStory({ tokens, topic, form }: Claim): boolean {
  const end = tokens.findIndex(
    (token, at) => endsClause(token) && (form !== "label" || at > (topic.at(-1)?.at ?? 0) + 1),
  );
  const clause = end < 0 ? tokens : tokens.slice(0, end);
  const opening = clause.slice(0, Math.max(0, clause.findIndex(isTerm)));
  const participle = clause.findIndex(({ kind, text }) => kind === "word" && /[^e]ed$/.test(text));
  const hasAuxiliary = clause.some(({ key }) => AUXILIARIES.has(key));
  return (
    opening.some(({ key }) => POINTING.has(key)) ||
    clause.some(({ key }) => PAST.has(key)) ||
    (form === "phrase" && participle >= 0 && participle < 2 && !hasAuxiliary)
  );
}

const read = new WeakMap<Statement, Claim | null>();

/** What a statement of an entry says of the present. Null for index lines, steps, logs, examples and stories. */
export function assertionOf(statement: Statement): Claim | null {
  let claim = read.get(statement);
  if (claim !== undefined) return claim;
  const prose = withoutCode(statement.text);
  const isOther =
    statement.isStep ||
    prose.length > MOST_LENGTH ||
    LINK.test(prose) ||
    PLACEHOLDER.test(prose) ||
    /^\W*["“]/.test(prose);
  claim = isOther || isDated(statement) || isExample(statement) ? null : readClaim(statement.text);
  if (claim && (claim.topic.length === 0 || leansOnStory(claim))) claim = null;
  read.set(statement, claim);
  return claim;
}

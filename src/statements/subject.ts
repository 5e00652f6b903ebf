import { endsClause, isCodeToken, isTerm, isValue, type Token } from "./tokens.js";
import { AUXILIARIES, CONDITIONS, FAMILY_OF, OWNING, VERBS } from "./words.js";

/**
 * - `label`: "Timeout: 30 s", "`src/` - the sources"
 * - `sentence`: "The timeout is 30 s"
 * - `role`: "Ana owns billing", "Ana is the release manager"; the subject comes last
 * - `phrase`: "Store logs in S3", and anything else
 */
export type Form = "label" | "sentence" | "role" | "phrase";

/** The tokens from `start` up to `end` say what a statement is about. */
export interface Subject {
  readonly form: Form;
  readonly start: number;
  readonly end: number;
}

const LONGEST_SUBJECT = 6;
const SEPARATORS = new Set([":", "：", "-", "--", "—", "–", "→", "->", "="]);
const INSIDE_SUBJECT = new Set("the a an our my we i you of for in on to all each every always now this".split(" "));
const INVOKING = new Set("run running call calling invoke execute using with".split(" "));
/** Labels that say how to take a statement, and nothing of what it is about. */
const ASIDES = new Set("note important warning tip remember critical update decision fact rule".split(" "));

export function findSubject(tokens: readonly Token[]): Subject {
  const separator = labelEnd(tokens);
  if (separator > 0) return { form: "label", start: 0, end: beforeRemark(tokens, separator) };
  const from = afterOpeningCondition(tokens);
  const verb = findVerb(tokens, from);
  if (verb < 0) return { form: "phrase", start: 0, end: phraseEnd(tokens, from) };
  if (!namesRole(tokens, verb)) return { form: "sentence", start: 0, end: verb };
  const end = tokens.findIndex((token, at) => at > verb && endsClause(token));
  return { form: "role", start: verb, end: end < 0 ? tokens.length : end };
}

export function withoutAside(tokens: Token[]): Token[] {
  return ASIDES.has(tokens[0]?.key ?? "") && tokens[1]?.key === ":" ? tokens.slice(2) : tokens;
}

export function isVerb(token: Token): boolean {
  if (token.kind === "word") return VERBS.has(token.key) || token.text === "defaults";
  return token.kind !== "code" && AUXILIARIES.has(token.key);
}

/** In "Parser (`src/parse.ts`): ...", the path is something said of the parser; "Port (staging)" is one label. */
function beforeRemark(tokens: readonly Token[], end: number): number {
  const open = tokens.findIndex((token) => token.key === "(");
  if (open < 1 || open >= end || tokens[0]?.key === "[") return end;
  const remark = tokens.slice(open, end).filter(isTerm);
  return remark.length > 2 || remark.some((token) => isCodeToken(token) || token.kind === "number") ? open : end;
}

function labelEnd(tokens: readonly Token[]): number {
  // A leading link is labelled by its text.
  if (tokens[0]?.key === "[") return tokens.findIndex((token) => token.key === "]");
  let terms = 0;
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    if (token.key === "(") depth++;
    else if (token.key === ")") depth--;
    else if (depth > 0) continue;
    else if (token.kind === "mark" && SEPARATORS.has(token.key)) {
      // "The timeout is 30 s - see below" is a sentence with a remark.
      const verb = findVerb(tokens, 0);
      const isClause =
        token.key !== ":" && terms > 2 && (verb >= 0 ? verb < at : tokens.slice(1, at).some(isCodeToken));
      return terms > 0 && !isClause && tokens.slice(at).some((next) => next.kind !== "mark") ? at : -1;
    } else if (token.key === "." || token.key === ";" || (isTerm(token) && ++terms > LONGEST_SUBJECT)) break;
  }
  return -1;
}

/** "In staging, the timeout is 30 s": the search for a verb starts after the comma. */
function afterOpeningCondition(tokens: readonly Token[]): number {
  const first = tokens[0]?.key ?? "";
  if (!CONDITIONS.has(first) && first !== "in" && first !== "on") return 0;
  return tokens.findIndex((token) => token.key === ",") + 1;
}

function findVerb(tokens: readonly Token[], from: number): number {
  let terms = 0;
  for (let at = from; terms <= LONGEST_SUBJECT; at++) {
    const token = tokens[at];
    if (token === undefined || endsClause(token)) break;
    if (terms === 0 && isChoice(token)) break;
    if (terms > 0 && isVerb(token)) return at;
    if (token.kind === "glue" && terms > 0 && !INSIDE_SUBJECT.has(token.key)) break;
    if (isTerm(token)) terms++;
  }
  return -1;
}

const isChoice = (token: Token): boolean => token.key === "use" || token.key === "prefer";

function namesRole(tokens: readonly Token[], verb: number): boolean {
  const word = tokens[verb]?.text ?? "";
  if (OWNING.has(word)) return true;
  // "The owner is the platform team" already has its role in front.
  return word === "is" && tokens[0]?.kind !== "glue" && /^(?:the|our)$/.test(tokens[verb + 1]?.key ?? "");
}

/** A phrase is about its opening words, up to the first value or preposition. */
function phraseEnd(tokens: readonly Token[], from: number): number {
  let terms = 0;
  for (let at = from; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    if (terms === 0 && isChoice(token)) return at + 1;
    if (terms > 0) {
      // The name in "Customer Acme asked for it" is still part of the subject.
      const isApposed = token.kind === "name" && !FAMILY_OF.has(token.key) && tokens[at + 1]?.kind === "word";
      const continues = token.kind === "word" || token.key === "the" || isApposed || isObject(tokens, at);
      if (!continues || terms === 3) return at;
    }
    if (isTerm(token)) terms++;
  }
  return tokens.length;
}

/** In "Set `TIMEOUT` to 30" the first value is the thing that is set. */
function isObject(tokens: readonly Token[], at: number): boolean {
  const [verb, token, next] = [tokens[at - 1], tokens[at] as Token, tokens[at + 1]];
  return isValue(token) && token.kind !== "number" && next?.key === "to" && !INVOKING.has(verb?.key ?? "");
}

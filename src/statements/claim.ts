import { type Form, findSubject, isVerb, withoutAside } from "./subject.js";
import { endsClause, isTerm, type Token, tokenize } from "./tokens.js";
import { ARTICLES, CONDITIONS, ENVIRONMENTS, MEASURES, SURELY_ENGLISH } from "./words.js";

export interface Term extends Token {
  /** Its position among the claim's tokens. */
  readonly at: number;
  /** Which clause holds it, from 0. */
  readonly clause: number;
  /** The word that denies it, if any: "never", "not", "disabled". */
  readonly denial: string | null;
}

/** A statement, split into what it is about and what it says of that. */
export interface Claim {
  readonly tokens: readonly Token[];
  readonly form: Form;
  readonly terms: readonly Term[];
  /** The subject, the condition under which the statement holds, and any number that picks one of a series. */
  readonly topic: readonly Term[];
  /** Equal for two claims about the same thing. */
  readonly topicKey: string;
  readonly body: readonly Term[];
  /** When it holds. Part of the topic, except under a label, which names the topic by itself. */
  readonly condition: readonly Term[];
}

export function readClaim(text: string): Claim {
  const tokens = withoutAside(tokenize(text.replace(/^\s*(?:[-*+]|\d+[.)])\s+/, "")));
  const { form, start, end } = findSubject(tokens);
  const terms = termsIn(tokens);
  const span = findCondition(tokens, form === "role" ? tokens.length : end);
  const condition = terms.filter((term) => term.at >= span.start && term.at < span.end);
  const topic: Term[] = [];
  const body: Term[] = [];
  for (const term of terms) {
    const inSubject = term.at >= start && term.at < end;
    const inCondition = form !== "label" && condition.includes(term);
    // "The API port is 80" and "The API runs on port 81" are both about the API.
    const isSaid = isAmount(tokens, term, form) || (term.key === "port" && topic.length > 0);
    (!isSaid && (inSubject || inCondition || isSerialNumber(tokens, term)) ? topic : body).push(term);
  }
  const topicKey = [...new Set(topic.map((term) => term.key))].sort().join(" ");
  return { tokens, form, terms, topic, topicKey, body, condition };
}

/** Equal for a statement and its plain negation. */
export function wordingOf({ terms }: Claim): string {
  return terms.map(({ key }) => key).join(" ");
}

export function isEnglish(tokens: readonly Token[]): boolean {
  return tokens.some(({ kind, text }) => kind !== "code" && SURELY_ENGLISH.has(text.toLowerCase()));
}

/** False for "Use X", whose topic is only its verb. */
export function hasSubject({ form, topic, tokens }: Claim): boolean {
  if (form !== "phrase" || topic.length > 1) return true;
  // In "Deploy with X" the verb itself is the job.
  return topic[0] !== undefined && /^(?:with|via|using|to|on)$/.test(tokens[topic[0].at + 1]?.key ?? "");
}

/** A negation denies the rest of its clause. */
function termsIn(tokens: readonly Token[]): Term[] {
  const terms: Term[] = [];
  let clause = 0;
  let denial: string | null = null;
  let prefers = false;
  for (const [at, token] of tokens.entries()) {
    const { text, key, kind, inverted } = token;
    prefers ||= key === "prefer";
    if (endsClause(token) || key === "but") {
      clause++;
      denial = null;
    } else if (kind === "negation" || key === "instead" || key === "rather" || (prefers && key === "over")) {
      denial = text;
    } else if (isTerm(token)) {
      if (inverted) denial = denial === null ? text : null;
      terms.push({ text, key, kind, inverted, at, clause, denial });
    }
  }
  return terms;
}

/** "for uploads", "before pushing", "in staging": the first such phrase after the subject, outside any remark. */
function findCondition(tokens: readonly Token[], from: number): { start: number; end: number } {
  for (let at = from; at < tokens.length; at++) {
    if (at > from && endsClause(tokens[at] as Token)) break;
    if (!opensCondition(tokens, at)) continue;
    let start = at + 1;
    while (tokens[start]?.kind === "glue") start++;
    // "for 30 days" and "after 3 failures" are what the statement says, not when it holds.
    if (tokens[start]?.kind === "number") continue;
    let end = start;
    while (end < start + 3 && tokens[end] !== undefined && isTerm(tokens[end] as Token)) end++;
    return { start, end };
  }
  return { start: 0, end: 0 };
}

function opensCondition(tokens: readonly Token[], at: number): boolean {
  const [previous, token, next] = [tokens[at - 1], tokens[at], tokens[at + 1]];
  if (token?.kind !== "glue" || next === undefined) return false;
  if (CONDITIONS.has(token.key)) return true;
  // "Run `make` to build" has a purpose; "Logs go to disk" has none.
  if (token.key === "to") return previous?.kind === "code" && next.kind === "word";
  const isPlace = (token.key === "in" || token.key === "on") && ENVIRONMENTS.has(next.text.toLowerCase());
  return isPlace && previous !== undefined && !isVerb(previous);
}

/** The numbers in "2 approvals are needed" and "Node 20 is required" are not part of the subject. */
function isAmount(tokens: readonly Token[], { kind, at }: Term, form: Form): boolean {
  if (kind !== "number" || form === "label") return false;
  const [previous, next] = [tokens[at - 1], tokens[at + 1]];
  const counts = next?.kind === "word" && !isVerb(next) && !(previous !== undefined && isTerm(previous));
  return counts || tokens[at + 2]?.key === "required";
}

/** The 12 in "restart service 12 at noon", but not in "port 12", "Node 12" or "keep 12 backups". */
function isSerialNumber(tokens: readonly Token[], { kind, key, at }: Term): boolean {
  if (kind !== "number") return false;
  if (key.startsWith("#")) return true;
  // Where verbs cannot be told from nouns, only the number right after the opening word is taken to name something.
  if (at > 1 && !isEnglish(tokens) && !tokens.some(({ key: word }) => /^(?:at|for|to|of)$/.test(word))) return false;
  const [before, noun, next] = [tokens[at - 2], tokens[at - 1], tokens[at + 1]];
  if (noun?.kind !== "word" || !/^\d+$/.test(key) || isVerb(noun) || MEASURES.has(noun.key)) return false;
  const counts = next !== undefined && isTerm(next) && !isVerb(next);
  const isSingular = noun.key === noun.text.toLowerCase() && !noun.key.endsWith("ed");
  return !counts && isSingular && !(before !== undefined && ARTICLES.has(before.key));
}

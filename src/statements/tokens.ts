import { UNSPACED } from "../core/split-words.js";
import { isUnit, quantityKey } from "./quantities.js";
import { FAMILY_OF, GLUE, NEGATIONS, NUMBER_WORDS, OPPOSITES, SPELLINGS, singular } from "./words.js";

type Kind = "word" | "number" | "name" | "code" | "glue" | "negation" | "mark";

export interface Token {
  /** As written, for explanations. */
  readonly text: string;
  /** Equal for two spellings of one thing. */
  readonly key: string;
  readonly kind: Kind;
  /** The opposite of its key, as "disabled" is of "enabled". */
  readonly inverted: boolean;
}

export const isCodeToken = ({ kind }: Token): boolean => kind === "code";

export const isValue = ({ kind }: Token): boolean => kind === "number" || kind === "name" || kind === "code";

/** A term carries meaning: a value or a plain word. */
export const isTerm = (token: Token): boolean => token.kind === "word" || isValue(token);

// A code span; a word, number or path with its inner punctuation; an arrow or dash; any other visible character.
const TOKEN =
  /`{1,3}([^`]+)`{1,3}|([-~.$@#/]{0,3}[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}_]|[-./\\:@'=?&~]{1,3}(?=[\p{L}\p{N}_])|(?<=\d),(?=\d{3}))*[+#%/]{0,2})|(->|--|\S)/gu;
const CODE_OR_UNSPACED = new RegExp(`\`[^\`]+\`|(?=\\p{L})[${UNSPACED}]\\p{M}*`, "gu");
const DECORATION = /^(?:[*`"“”'✅✓]|\ufe0f)$/;
const CLOSES_CLAUSE = /^(?:[.,;:!?()|—–→，。；：（）-]|--|->)$/;

export const endsClause = (token: Token): boolean => token.kind === "mark" && CLOSES_CLAUSE.test(token.key);

/** Scripts without spaces are read character by character, which sets their numbers and names apart. */
function spacedOut(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  const apart = (found: string): string => (found.startsWith("`") ? found : ` ${found} `);
  return text.normalize("NFC").replaceAll("’", "'").replace(CODE_OR_UNSPACED, apart);
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (const [, code, word, mark = ""] of spacedOut(text).matchAll(TOKEN)) {
    const previous = tokens.at(-1);
    if (code !== undefined) {
      tokens.push(codeToken(code.trim()));
    } else if (word === undefined) {
      if (!DECORATION.test(mark)) tokens.push(token(mark, mark, NEGATIONS.has(mark) ? "negation" : "mark"));
    } else if (previous?.kind === "number" && /\d$/.test(previous.key) && isUnit(word.toLowerCase())) {
      tokens[tokens.length - 1] = token(
        `${previous.text} ${word}`,
        quantityKey(previous.key + word.toLowerCase()),
        "number",
      );
    } else {
      tokens.push(wordToken(word, previous === undefined || (previous.kind === "mark" && previous.key !== ",")));
    }
  }
  return tokens;
}

function token(text: string, key: string, kind: Kind, inverted = false): Token {
  return { text, key, kind, inverted };
}

function codeToken(text: string): Token {
  // Backticks around one word must not make it differ from the bare word.
  const bare = /^\S+$/.test(text) ? wordToken(text, false) : undefined;
  if (bare?.kind === "number") return bare;
  return token(text, bare && !bare.inverted ? bare.key : text.toLowerCase().replace(/\s+/g, " "), "code");
}

function wordToken(text: string, startsClause: boolean): Token {
  const lower = text.toLowerCase();
  if (NEGATIONS.has(lower)) return token(text, lower, "negation");
  if (GLUE.has(lower) && (startsClause || text !== "A")) return token(text, lower, "glue");
  if (NUMBER_WORDS.includes(lower)) return token(text, String(NUMBER_WORDS.indexOf(lower)), "number");
  if (/^[-~$#v]?\p{Nd}/u.test(lower)) return token(text, quantityKey(lower), "number");
  const spelling = SPELLINGS.get(lower);
  if (spelling === undefined && /^[-$@]|[/\\_=@.:]/.test(text)) return token(text, lower, "code");

  const key = spelling ?? singular(lower);
  const opposite = OPPOSITES.get(key);
  if (opposite !== undefined) return token(text, opposite, "word", true);
  const capital = startsClause ? text.slice(1) !== lower.slice(1) : text !== lower;
  return token(text, key, capital || FAMILY_OF.has(key) || /\d/.test(text) ? "name" : "word");
}

/** The words inside a path, a command or a compound name. */
export function piecesOf(term: Token): string[] {
  return term.key.match(/[\p{L}\p{N}]+/gu) ?? [];
}

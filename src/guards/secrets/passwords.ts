// People choose passwords of plain words too. What is assigned to a password's name is one, unless it stands for something else.
import { PASSWORD_WORD } from "./names.js";
import { isReference, isThrowaway } from "./randomness.js";
import type { Rule } from "./rules.js";

/** `=`, `:` and their like, also with a type, a `value` field below the name, or a looser joint: "is", a table's bar, a tag, a call. */
const JOINT =
  /[ \t\u00a0]{0,8}(?:=>|[:?]?=(?!=)|: ?[a-z]{3,8} ?=(?= ?["'])|[:：](?![:/])|(?:,|\r?\n)\s{0,24}"?(?:value|default)"? ?[:=]|" value=|[|>(,]| is(?: now)?:?(?= )|(?= ))/;
const QUALIFIER = /(?: (?:for|of|on)(?: [\w.'-]{1,24}){1,4}| \([^()\n]{1,32}\))?/;
const QUOTED = /\\?["'`“]([A-Za-z\dÀ-ɏ][^\n"'`”\\]{3,200})\\?["'`”]/;
/** After a bare `=`, a value may start with a symbol or in any script. Elsewhere that is a comment, a tag or a phrase. */
const BARE = /((?:[A-Za-z\dÀ-ɏ]|(?<==)[#_!@\u0370-\u1fff\u3040-\ud7ff])(?:(?![;&,][\w-]{1,32}=)[^\s"'`<>|\\]){3,200})/;
const ASSIGNMENT = new RegExp(
  `(${PASSWORD_WORD})(?:[_.-]?(?:\\d{1,2}|prod|production|staging|stage|live))?(?![\\w-])` +
    `(${QUALIFIER.source}[\\]"'\`*\\\\]{0,4}${JOINT.source}[ \\t\\u00a0*]{0,24})(?:${QUOTED.source}|${BARE.source})`,
  "gi",
);

/** A type, a state or a place to look, where a schema or a form has it in a password's stead. */
const DESCRIBES =
  /^(?:str(?:ing)?|text|char|varchar|bytes|bool(?:ean)?|number|object|true|false|yes|null|none|nil|undefined|empty|blank|unset|same|unknown|optional|mandatory|value|input|prompt|stdin|random|wrong|invalid|short|weak|todo|tbd|n\/a|bcrypt|scrypt|argon2\w*|pbkdf2|(?:sha|md)-?\d+|vault|keychain|bitwarden|keepass\w*|lastpass)$/i;
/** As in "Password: rotated". */
const STATE = /^[a-z]{3,9}ed$/i;
/** One such word makes a value a phrase about the password, or the name of a variable that holds it. */
const ABOUT =
  /\b(?:your|here|pass(?:w(?:or)?d|phrase)?s?|pwd|secrets?|token|hash(?:ed)?|env|example|placeholder|redacted|change ?me|x{3,})\b/i;
/** These do so in a phrase, or at the start as in `from-vault`. Within one word they are a passphrase's: `WinterIsComing`. */
const SMALL_WORD = /\b(?:the|an?|is|are|be|must|in|from|to|of|see|ask|not?)\b/i;
/** No word of a sentence is as long as this. */
const LONGER_THAN_A_WORD = 16;

const wordsIn = (text: string): string => text.replace(/([a-z])(?=[A-Z])/g, "$1 ").replace(/[\W\d_]+/g, " ");

/**
 * Whether a value that stands where a password does is one. `isCertain`: the syntax leaves no doubt that it is a value,
 * so even a common word counts.
 */
export function isLiteralPassword(name: string, value: string, isCertain: boolean): boolean {
  const words = wordsIn(value).trim();
  const phrase = /\s/.test(value) ? words : words.replace(/^(?:the|an?)\b| .*/gi, "");
  if (isReference(value) || DESCRIBES.test(value) || ABOUT.test(words) || SMALL_WORD.test(phrase)) return false;
  // As in MINIO_ROOT_PASSWORD=minioadmin.
  const products =
    wordsIn(name)
      .toLowerCase()
      .match(/\w{3,}/g) ?? [];
  if (isThrowaway(value) || products.some((product) => isThrowaway(value.toLowerCase(), product))) return false;
  return isCertain || value.length >= LONGER_THAN_A_WORD || /^[A-Za-z]{4}\S*\d|^\d{6,}$/.test(value);
}

function confirmAssignment(match: RegExpExecArray): string | undefined {
  const { 0: text, 1: word = "", 2: joint = "", 3: quoted, 4: bare = "", index, input } = match;
  const name = (/[\w.-]*$/.exec(input.slice(Math.max(0, index - 48), index))?.[0] ?? "") + word;
  const after = input.slice(index + text.length, index + text.length + 4);
  const isVariable = /^[A-Z][A-Z\d_]*$|^--/.test(name);
  // A test can pass, and a compiler has passes.
  if (/^(?:pass|pw)$/i.test(word) && !(/_(?:pass|pw)$/i.test(name) && (isVariable || quoted))) return undefined;
  const isAssigned = /[:=：]/.test(joint);
  // A bare space or comma also joins the members of a list, and the words of a sentence.
  if (!isAssigned && !/[|>(]| is/.test(joint) && !(isVariable && (quoted || name.startsWith("--")))) return undefined;

  const value = quoted ?? bare.replace(/(?:[.,;:)\]}]|\*\*){1,6}$/, "");
  if (value.length < 4 || after.startsWith("…") || bare.includes("...")) return undefined;
  const isSetting = joint === "=" && (isVariable || !/[,)]$/.test(bare));
  const endsLine = value === bare && /^(?:\s*$|[ \t]*[\r\n])/.test(after);
  if (!isSetting && STATE.test(value)) return undefined;
  if (quoted === undefined) {
    const isCode = /[([=]|^[A-Za-z_]\w*\.[A-Za-z_]/.test(value) || joint.includes("(");
    const mayBeVariable = /^_?[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+$|^[A-Za-z]+[,;)]$/.test(bare);
    // The environment, a connection string and YAML have no variables.
    const isData = (isSetting && (isVariable || bare.endsWith(";"))) || (/:[ \t*]+$/.test(joint) && endsLine);
    const endsPhrase = value !== bare || /^(?:\s*$|[\r\n"'`<]|\s*[|#(—–]| - |\s+[\r\n])/.test(after);
    if (isCode || (mayBeVariable && !isData)) return undefined;
    if (!isSetting && !endsPhrase && !name.startsWith("--")) return undefined;
  }
  // The user's name again guards nothing.
  const users = input.slice(Math.max(0, index - 200), index).matchAll(/user(?:name)?\W{1,6}([\w-]+)/gi);
  if ([...users].some(([, user]) => isThrowaway(value, user))) return undefined;
  const isOption = name.startsWith("--") && (endsLine || /^(?:`| -)/.test(after));
  const isElement = joint === ">" && after.startsWith("</");
  const isCertain = isAssigned || isOption || isElement || (quoted !== undefined && !joint.includes("|"));
  return isLiteralPassword(name, value, isCertain) ? value : undefined;
}

export const ASSIGNED_PASSWORD: Rule = { name: "named-credential", pattern: ASSIGNMENT, confirm: confirmAssignment };

/** Options that take nothing but a password: mysql's `-p` with no space after it, sshpass's, and curl's login. */
export const OPTION_PASSWORD: Rule = {
  name: "command-password",
  pattern: new RegExp(
    String.raw`\b(?:(?:mysql|mariadb)[^\n|;\`]{0,200}? -p|sshpass -p ?|curl[^\n|;\`]{0,200}? -u ?["']?([\w.@-]{1,64}):)["']?${BARE.source}`,
    "g",
  ),
  confirm: ([, user = "", value = ""]) =>
    !isThrowaway(value, user) && isLiteralPassword("", value, true) ? value : undefined,
};

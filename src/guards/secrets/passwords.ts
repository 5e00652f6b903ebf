// People choose passwords of plain words too. What is assigned to a password's name is one, unless it stands for something else.
import { PASSWORD_WORD } from "./names.js";
import { isReference, isThrowaway } from "./randomness.js";
import type { Rule } from "./rules.js";

/** `=`, `:` and their like, a `value` field below the name, or a looser joint: "is", a table's bar, a tag, a call. */
const JOINT =
  /[ \t\u00a0]{0,8}(?:=>|[:?]?=(?!=)|[:：](?![:/])|(?:,|\r?\n)\s{0,24}"?(?:value|default)"? ?[:=]|" value=|[|>(,]| is(?: now)?:?(?= )|(?= ))/;
const QUALIFIER = /(?: (?:for|of|on)(?: [\w.'-]{1,24}){1,4}| \([^()\n]{1,32}\))?/;
const QUOTED = /\\?["'`“]([A-Za-z\d][^\n"'`”\\]{3,200})\\?["'`”]/;
const BARE = /([A-Za-z\d](?:(?![;&,][\w-]{1,32}=)[^\s"'`<>|\\]){3,200})/;
const ASSIGNMENT = new RegExp(
  `(${PASSWORD_WORD})(?:[_.-]?(?:\\d{1,2}|prod|production|staging|stage|live))?(?![\\w-])` +
    `(${QUALIFIER.source}[\\]"'\`*\\\\]{0,4}${JOINT.source}[ \\t\\u00a0*]{0,24})(?:${QUOTED.source}|${BARE.source})`,
  "gi",
);

/** A type, a state or a place to look, where a schema or a form has it in a password's stead. */
const DESCRIBES =
  /^(?:str(?:ing)?|text|char|varchar|bytes|bool(?:ean)?|number|object|true|false|yes|null|none|nil|undefined|empty|blank|unset|same|unknown|optional|mandatory|value|input|prompt|stdin|random|wrong|invalid|short|weak|todo|tbd|n\/a|bcrypt|scrypt|argon2\w*|pbkdf2|(?:sha|md)-?\d+|vault|keychain|bitwarden|keepass\w*|lastpass|[a-z]{3,9}ed)$/i;
/** One such word makes a value a phrase about the password, or the name of a variable that holds it. */
const ABOUT =
  /\b(?:your|the|an?|is|are|be|must|in|from|to|of|see|ask|here|not?|pass(?:w(?:or)?d|phrase)?s?|pwd|secrets?|token|hash(?:ed)?|env|example|placeholder|redacted|change ?me|x{3,})\b/i;
/** No word of a sentence is as long as this. */
const LONGER_THAN_A_WORD = 16;

const wordsIn = (text: string): string => text.replace(/([a-z])(?=[A-Z])/g, "$1 ").replace(/[\W\d_]+/g, " ");

/**
 * Whether a value that stands where a password does is one. `isCertain`: the syntax leaves no doubt that it is a value,
 * so even a common word counts.
 */
export function isLiteralPassword(name: string, value: string, isCertain: boolean): boolean {
  if (isReference(value) || DESCRIBES.test(value) || ABOUT.test(wordsIn(value))) return false;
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
  if (quoted === undefined) {
    const isCode = /[([=]|^[A-Za-z_]\w*\.[A-Za-z_]/.test(value) || joint.includes("(");
    const mayBeVariable = /^[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+$|^[A-Za-z]+[,;)]$/.test(bare);
    const endsPhrase = value !== bare || /^(?:\s*$|[\r\n"'`<]|\s*[|#(—–]| - |\s+[\r\n])/.test(after);
    if (isCode || (!(isVariable && isSetting) && mayBeVariable)) return undefined;
    if (!isSetting && !endsPhrase && !name.startsWith("--")) return undefined;
  }
  // The user's name again guards nothing.
  const users = input.slice(Math.max(0, index - 200), index).matchAll(/user(?:name)?\W{1,6}([\w-]+)/gi);
  if ([...users].some(([, user]) => isThrowaway(value, user))) return undefined;
  const isCertain = isAssigned || (quoted !== undefined && !joint.includes("|"));
  return isLiteralPassword(name, value, isCertain) ? value : undefined;
}

export const ASSIGNED_PASSWORD: Rule = { name: "named-credential", pattern: ASSIGNMENT, confirm: confirmAssignment };

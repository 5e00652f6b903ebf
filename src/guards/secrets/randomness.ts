// Tells a credential from the other things that stand after `password =`: names, paths, digests and examples.
import { isPlaceholderPassword, withoutFiller } from "./placeholders.js";

/**
 * The first of two neighbours that words and identifiers seldom have: a letter and a digit, a capital that starts no
 * syllable, an awkward pair of letters, or a symbol.
 */
const ODD_PAIR =
  /[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![hlr]?[aeiouy][a-z]))|[A-Z](?=[A-Z][a-z])|[!#$%&*+?@^~]|.(?=[!#$%&*+?@^~])/g;
const ODD_LETTERS = /([bcdfghjkpqtvwxz])(?!\1|(?<=c)k)(?=[bcdfgjkmnpqvwxz])|q(?=[^u])|[^e](?=x)|[^aeinou](?=[jqz])/gi;
const MIN_ODD_PAIRS = 4;
/** Two pairs in three are odd in base 62, nearly half in hexadecimal or in small letters, and few in an identifier. */
const MIN_ODD_SHARE = 0.3;
/** A part this long proves itself, whatever readable prefix it has. */
const MIN_PART = 16;

function isOdd(text: string): boolean {
  const rest = withoutFiller(text);
  const odd = new Set([...rest.matchAll(ODD_PAIR), ...rest.matchAll(ODD_LETTERS)].map(({ index }) => index));
  return odd.size >= Math.max(MIN_ODD_PAIRS, rest.length * MIN_ODD_SHARE);
}

/** Hexadecimal or a UUID: the shape of many keys, but also of every commit, checksum and id. */
export function isHex(value: string): boolean {
  return /^(?:0x)?[\da-f]{8}[\da-f-]*$/i.test(value);
}

/** Where a credential is kept, a digest or ciphertext of one, a public key, or one that was shortened. */
const NO_CREDENTIAL = new RegExp(
  [
    /^(?:\w+:\/\/|arn:|[~.]{1,2}\/|\/[a-z]{3,}\/[a-z.]|[a-z]{3,}\/[a-z-]{3,}\/|[A-Z]:\\)/,
    /\.(?:pem|key|crt|p12|pfx|jks|json|ya?ml|txt|env|md|[jt]s|py|go|sh)(?::[\d-]+)?$/,
    /^(?:(?:sha|SHA|md|MD)-?\d+[:=-]|\$(?:\d[a-z]?|y|apr1|argon2\w+|scrypt|pbkdf2[\w-]*)\$|pbkdf2|SCRAM-|ENC[[(]|\{\w+\})/,
    /^(?:pk_(?:live|test)_|age1|0x[\da-fA-F]{40}$)/,
    /\$[A-Z_]{2}[A-Z\d_]*$|\$\{\{?[\w.]+[}:]|^\$[({]|\{\{|\.\.\.|\*\*\*|EXAMPLE/,
    /^[a-z_]{3,}(?:(?:\.|::|->)[A-Za-z_]\w+)*[([]|^[a-z]{2,}(?:\.[A-Za-z_]\w+)+$/,
    // Names of standards, as in `OAuth2/PKCE+RS256`.
    /^(?:(?:[A-Z]{2,6}|[A-Za-z]{0,2}[A-Z][a-z]{3,})\d{0,4}(?:[/+](?!$)|$)){2,6}$/,
    // The rule for JWTs has judged it.
    /^eyJ[\w-]+\./,
    /^\**\d{4}-\d\d-\d\d(?:T[\d:.+-]+Z?)?\**$/,
    /^(?:123e4567-e89b|550e8400-e29b)/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

export const isReference = (value: string): boolean => NO_CREDENTIAL.test(value);

/** A class of characters or a repeat, after no more than names or a provider's prefix: `[^;]+`, `\S{8,}`, `ghp_[A-Za-z0-9]{36}`. */
const SEARCH_PATTERN =
  /^(?:\w{0,12}[(?:|)=\\^]){0,8}[\w-]{0,12}(?:\[\^[^\]]{1,40}\]|\[[^\]]{0,40}(?:[aA]-[zZfF]|0-9|\\[dwsS]|\[:[a-z]+:)[^\]]{0,40}\]|\\{1,2}[dwsS][*+{])|^[(?:]{0,3}\.(?:[*+](?![A-Za-z\d]{6})|\{\d)/;

/** Whether a text starts with a pattern that searches for credentials. */
export const isSearchPattern = (text: string): boolean => SEARCH_PATTERN.test(text);

const LOOK_ALIKES: Record<string, string> = { "@": "a", $: "s", "0": "o", "3": "e" };

/** A password that guards nothing: the user's name again, a mask behind a prefix, or a stand-in however it is spelled. */
export function isThrowaway(password: string, user = ""): boolean {
  const own = user && !isOdd(user) ? password.replaceAll(user, "") : password;
  if (/x{4}|X{4}|0{6}/.test(own) && !isOdd(own)) return true;
  const stem = own.replace(/(?:123\d*|1)?[!.]*$/, "");
  return [own, stem, stem.replace(/[@$03]/g, (sign) => LOOK_ALIKES[sign] ?? sign)].some((text) =>
    isPlaceholderPassword(text, user),
  );
}

/** The short text that a value is the base64 of, as in a Basic header, Docker's config and a Kubernetes secret. */
function decoded(value: string): string | undefined {
  if (value.length % 4 !== 0 || !/^[A-Za-z\d+/]+={0,2}$/.test(value)) return undefined;
  const text = Buffer.from(value, "base64").toString("latin1");
  return /^[\w.@-]+(?::[!-~]+)?\n?$/.test(text) ? text.trim() : undefined;
}

export function looksRandom(value: string): boolean {
  if (NO_CREDENTIAL.test(value)) return false;
  if (isHex(value)) return new Set(withoutFiller(value)).size > 6 && /[a-f]/i.test(value) && value.length >= MIN_PART;
  const plain = decoded(value);
  if (plain?.includes(":")) {
    const [user, ...password] = plain.split(":");
    return !isThrowaway(password.join(":"), user) || looksRandom(user ?? "");
  }
  if (plain && plain.length > 6) return looksLikePassword(plain);
  if (isThrowaway(value) && value.length < 2 * MIN_PART && !/[{[(]/.test(value)) return false;
  const parts = value
    .split(/[_.:=/%]/)
    .flatMap((part) => (isHex(part) ? part : part.split("-")))
    .filter((part) => part.length >= MIN_PART);
  return isOdd(value) || parts.some((part) => (isHex(part) ? looksRandom(part) : isOdd(part)));
}

/** People also make passwords up, to the rule of a letter, a digit and a symbol. */
export function looksLikePassword(value: string): boolean {
  const isMadeUp = [/[A-Za-z]/, /\d/, /[!#$%&*?@^]/].every((kind) => kind.test(value));
  return (
    looksRandom(value) ||
    ((isMadeUp || (isHex(value) && isOdd(value))) && !NO_CREDENTIAL.test(value) && !isThrowaway(value))
  );
}

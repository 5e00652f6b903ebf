// Finds a text that is known only by its length and a salted hash, however a file spells it.
import { hash } from "node:crypto";
import { unescape as percentDecoded } from "node:querystring";
import type { TextDigest } from "../core/types.generated.js";

export const PLACEHOLDER = "[redacted]";

/** One character as a link escapes it, or as its UTF-8 bytes look in a file that is read as Latin-1. */
const ESCAPED = /%20|%[c-f][\da-f](?:%[89ab][\da-f])+|%[C-F][\dA-F](?:%[89AB][\dA-F])+|[\xc2-\xf4][\x80-\xbf]+/gu;
/** What a match takes whole or not at all, so that "Jose" is not found in "José". */
const UNIT = new RegExp(String.raw`(?:\s|%20)+|(?:${ESCAPED.source}|[^])\p{M}*`, "gu");
/** Hashing at every position would be slow, so a rolling sum lets through only one position in 4,096. */
const SIEVE_SHIFT = 20;

function unescaped(spelt: string): string {
  const text = spelt.startsWith("%") ? percentDecoded(spelt) : Buffer.from(spelt, "latin1").toString();
  return text.includes("\ufffd") ? spelt : text;
}

/** The same for every letter case, Unicode form and run of white space. With `joined`, a dash or underscore is a space. */
function fold(text: string, joined = false): string {
  const spaced = text
    .replace(ESCAPED, unescaped)
    .replace(/\s{2,}|[^\S ]/g, " ")
    .toLowerCase();
  const plain = joined ? spaced.replace(/[-_]/g, " ") : spaced;
  if (!/[^\0-\x7f]/.test(plain)) return plain;
  return plain.toUpperCase().toLowerCase().normalize("NFD").replaceAll("ς", "σ").replaceAll("i\u0307", "i");
}

/** Calls `visit` with the start and the sieve's value of each stretch of `length`. */
function slide(text: string, length: number, salt: string, visit: (start: number, sieve: number) => void): void {
  const base = Number.parseInt(hash("sha256", salt).slice(0, 8), 16) | 1;
  let [power, sum] = [base, 0];
  for (let i = 0; i < length; i++) power = Math.imul(power, base);
  for (let end = 0; end < text.length; end++) {
    sum = Math.imul(sum + text.charCodeAt(end), base);
    if (end >= length) sum = (sum - Math.imul(text.charCodeAt(end - length), power)) | 0;
    if (end >= length - 1) visit(end - length + 1, sum >>> SIEVE_SHIFT);
  }
}

export function digestOf(text: string, salt: string): TextDigest {
  const typed = fold(text).trim();
  // A file about Jane Doe is named jane-doe.md.
  const joined = typed.includes(" ");
  const folded = fold(text.replace(/^(?:\s|%20)+|(?:\s|%20)+$/g, ""), joined);
  const digest = {
    length: folded.length,
    salt,
    hash: hash("sha256", salt + folded),
    sieve: 0,
    ...(joined && { joined }),
  };
  slide(folded, folded.length, salt, (_, sieve) => {
    digest.sieve = sieve;
  });
  return digest;
}

function startsIn(folded: string, { length, salt, hash: wanted, sieve }: TextDigest): number[] {
  const starts: number[] = [];
  slide(folded, length, salt, (start, value) => {
    if (value === sieve && hash("sha256", salt + folded.slice(start, start + length)) === wanted) starts.push(start);
  });
  return starts;
}

/** Where the text stands, from the first on. A placeholder is never part of it, so to replace twice changes nothing. */
export function findText(text: string, digest: TextDigest): [start: number, end: number][] {
  if (startsIn(fold(text, digest.joined), digest).length === 0) return [];
  /** By a position in the folded text at which a unit starts: the same in `text`. */
  const origins = new Map<number, number>();
  const folds = new Map<string, string>();
  let folded = "";
  for (const { 0: unit, index } of text.matchAll(UNIT)) {
    origins.set(folded.length, index);
    if (!folds.has(unit)) folds.set(unit, fold(unit, digest.joined));
    folded += folds.get(unit);
  }
  origins.set(folded.length, text.length);
  const found: [number, number][] = [];
  const reach = PLACEHOLDER.length - 1;
  for (const at of startsIn(folded, digest)) {
    const [start, end] = [origins.get(at), origins.get(at + digest.length)];
    if (start === undefined || end === undefined || start < (found.at(-1)?.[1] ?? 0)) continue;
    if (!text.slice(Math.max(start - reach, 0), end + reach).includes(PLACEHOLDER)) found.push([start, end]);
  }
  return found;
}

export function replaceText(text: string, digest: TextDigest): string {
  let [result, from] = ["", 0];
  for (const [start, end] of findText(text, digest))
    [result, from] = [result + text.slice(from, start) + PLACEHOLDER, end];
  return result + text.slice(from);
}

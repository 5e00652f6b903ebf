import { splitWords } from "../core/split-words.js";

const FILLERS = new Set(
  splitWords(`a an and are as at be by can do does for how i in is it of on or our should that the to we
    what when where which who why with`),
);
const HAN = /\p{sc=Han}/gu;
const CAMEL_CASE = /[a-z][A-Z]/;
/** The end of a name such as C++ or F#, but not that of a link to a heading. */
const SYMBOL = /\+\+(?<=[A-Za-z]..)(?![A-Za-z+])|#(?<=[A-Za-z].)(?![\w#])/g;
/** A Korean syllable counts as its two or three letters. */
const SHORTEST_PREFIX = 4;
const LONGEST_ENDING = 3;

/** Enough for "deploys", "deployed" and "deploying" to meet. */
export function stem(word: string): string {
  if (word.length <= 3 || !"sged".includes(word[word.length - 1] as string)) return word;
  return word.replace(/ie[sd]$/, "y").replace(/(?<=..([bgmnprt]))\1(?:ing|ed)$|(?<=...)(?:ings?|ed|es|e|(?<!s)s)$/, "");
}

/**
 * Words, and the parts by which they may be asked for: those of a name such as `maxRetries`, and the characters of a
 * Chinese word, since where such a word ends depends on its neighbours.
 */
export function searchWords(raw: string): string[] {
  const text = raw.replace(SYMBOL, (sign) => (sign === "#" ? "sharp " : "plusplus "));
  const names = CAMEL_CASE.test(text) ? (text.match(/[A-Za-z]+/g) ?? []).filter((word) => CAMEL_CASE.test(word)) : [];
  const words = splitWords(`${text} ${names.join(" ").replace(/(?<=[a-z])(?=[A-Z])/g, " ")}`);
  if (text.search(HAN) < 0) return words;
  return words.concat(words.flatMap((word) => (word.length > 1 && word.match(HAN)) || []));
}

/** The distinct terms of a text, in order. */
export function termsOf(text: string): string[] {
  return [...new Set(searchWords(text).map(stem))];
}

/** The same without words such as "the", unless it has no others. */
export function queryTerms(query: string): string[] {
  const words = searchWords(query);
  const telling = words.filter((word) => !FILLERS.has(word));
  return [...new Set((telling.length > 0 ? telling : words).map(stem))];
}

/** What all the forms of a term begin with. A number has no other forms. */
export function familyOf(term: string): string {
  return /^\d/.test(term) ? term : term.slice(0, SHORTEST_PREFIX);
}

/**
 * Whether two terms may mean the same, as "auth" and "authentication" do: one begins with the other. Outside English,
 * where `stem` knows no endings, both may have a short one.
 */
export function areForms(a: string, b: string): boolean {
  if (familyOf(a) !== familyOf(b)) return false;
  if (a.startsWith(b) || b.startsWith(a)) return true;
  return /[^ -~]/.test(a) && a.startsWith(b.slice(0, Math.max(a.length, b.length) - LONGEST_ENDING));
}

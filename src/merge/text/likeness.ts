import { UNSPACED } from "../../core/split-words.js";
import { withoutMarker } from "../../markdown/blocks.js";

// Scripts without spaces are compared a character at a time. A segmenter would let the Node version decide a merge.
const LETTERS = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_]){1,200}`;
const WORD = new RegExp(String.raw`https?://[^\s)>]+|[${UNSPACED}]|${LETTERS}(?:[.'’/-]${LETTERS}){0,20}`, "gu");

const CALENDAR =
  /^(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|[ap]m|utc|[年月日])$/i;

export const setOf = (words: string) => new Set(words.split(/\s+/));

const FILLER = setOf(`a an the is are was were be been to of in on at by for from with as and or it its this that these
  those we you i our your has have had do does will`);

const COUNTS = setOf("one two three four five six seven eight nine ten eleven twelve twenty thirty hundred thousand");

/** Words that turn a statement round, or narrow when it holds. */
const NEGATING = setOf(`not no never none nor neither nothing nobody cannot dont without avoid avoids stop stopped
  unless except only instead rarely seldom hardly false off disable disables disabled forbid forbids forbidden
  prohibited banned disallow disallowed deny denied deprecated obsolete unsupported unsafe
  nicht nie niemals kein keine keinen ne pas jamais nunca não non niet не нет 不 没 勿 禁 未 非 无`);

/** Lower case, without the list or heading marker. A version, date, path or address is one word. */
export const plainWords = (text: string): string[] => withoutMarker(text).toLowerCase().match(WORD) ?? [];

export const withoutFiller = (words: string[]): string[] => words.filter((word) => !FILLER.has(word));

export const isNumeric = (word: string): boolean => /^v?\d/.test(word);

/** A number, or part of a date or time. */
export const isQuantity = (word: string): boolean => isNumeric(word) || COUNTS.has(word) || CALENDAR.test(word);

export const negates = (word: string): boolean => NEGATING.has(word) || /n['’]t$/.test(word);

export const negationsIn = (text: string): string[] => [
  ...plainWords(text).filter(negates),
  ...(text.match(/~~|[❌🚫⛔]/gu) ?? []),
];

/** Statements that overlap this much may be rival versions of one. */
export const LOOK_ALIKE = 0.6;

/** Dice's coefficient: 1 for the same words, 0 for none in common. */
export function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  if (a.size > b.size) return overlap(b, a);
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared === 0 ? 0 : (2 * shared) / (a.size + b.size);
}

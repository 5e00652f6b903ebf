import { UNSPACED } from "../../core/split-words.js";
import { BULLET } from "../../markdown/blocks.js";
import { diff, isInsert } from "./diff.js";
import { LOOK_ALIKE, negationsIn, overlap, plainWords, withoutFiller } from "./likeness.js";
import { sameText, textsOf } from "./lines.js";
import { type Edit, type Region, regionsOf } from "./regions.js";
import { mergeSeries } from "./series.js";
import { mapVersions, otherSide, pick, SIDES, type Side, type Versions } from "./types.js";

interface Token {
  text: string;
  /** The space above or left of it, with the ">" that continues a quotation. */
  before: string;
}

// Punctuation inside a word stays in it, so that a version, a date or a path is never merged from two halves.
const LETTER = String.raw`(?![${UNSPACED}])[\p{L}\p{M}\p{N}_]`;
const TOKEN = new RegExp(
  String.raw`([^\S\n]*(?:\n[\s>]*)?)((?:${LETTER}|(?<=${LETTER})[^\s\p{L}\p{N}|()\[\]，。、]{1,3}(?=${LETTER})){1,500}|\S|$)`,
  "gu",
);

/** The last token is empty, and holds the trailing space. */
function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (const [, before = "", word = ""] of text.matchAll(TOKEN)) {
    tokens.push({ before, text: word });
    if (word === "") break;
  }
  return tokens;
}

const textOf = (tokens: Token[]) => tokens.map(({ before, text }) => before + text).join("");

/** Whether the token ends a sentence. In doubt it does not, which can only make a conflict. */
function endsSentence(tokens: Token[], i: number): boolean {
  const [word, stop, next] = [tokens[i - 1], tokens[i], tokens[i + 1]];
  if (/^[。！？]$/.test(stop?.text ?? "")) return true;
  if (!/^[.!?।؟]$/.test(stop?.text ?? "") || stop?.before !== "" || !next?.before) return false;
  return (
    !/^[\p{Ll}\p{N}-]/u.test(next.text) && !/^(?:\p{Lu}\p{Ll}{0,3}|\p{Ll}(?:\.\p{L})?|vs)$/u.test(word?.text ?? "")
  );
}

/** For each token, the number of its sentence. */
function sentencesOf(tokens: Token[]): number[] {
  let [sentence, inCode] = [0, false];
  return tokens.map(({ text }, i) => {
    if (!inCode && endsSentence(tokens, i - 1)) sentence++;
    if (text === "`") inCode = !inCode;
    return sentence;
  });
}

/** Whether a whole sentence that neither side touched stands between two edits. The next may say "it" of this one. */
function areApart(sentences: number[], earlier: Edit, later: Edit): boolean {
  const last = sentences[isInsert(earlier) ? earlier.end : earlier.end - 1] ?? 0;
  const first = sentences[isInsert(later) ? later.start - 1 : later.start] ?? 0;
  return first - last > 1;
}

const changed = (region: Region<Token>, side: Side) => !sameText(region.base, region[side]);

/** Whether the sides put much the same words at different points. */
function echo(regions: Region<Token>[]): boolean {
  const addedBy = (side: Side) => {
    const own = regions.filter((region) => changed(region, side) && !changed(region, otherSide(side)));
    return new Set(withoutFiller(own.flatMap((region) => plainWords(textOf(region[side])))));
  };
  const [ours, theirs] = [addedBy("ours"), addedBy("theirs")];
  return Math.min(ours.size, theirs.size) > 2 && overlap(ours, theirs) >= LOOK_ALIKE;
}

/** Whether `side` made each of the other's changes and denied nothing, so that its text stands for both. */
function goesFurther(regions: Region<Token>[], side: Side): boolean {
  return regions.every((region) => {
    const [own, other] = [region[side], region[otherSide(side)]];
    if (changed(region, otherSide(side))) return sameText(own, other);
    return negationsIn(textOf(own)).join() === negationsIn(textOf(other)).join();
  });
}

/** The space before a token that `author` supplies. */
function spaceBefore(aligned: Versions<Token | undefined>, author: Side): string {
  const own = aligned[author]?.before ?? "";
  const { base, ours, theirs } = aligned;
  if (!base || !ours || !theirs || own === "") return own;
  return pick({ base: base.before, ours: ours.before, theirs: theirs.before }) ?? own;
}

/** Whether the texts differ in nothing but spaces and line breaks. */
export function sameWords(a: string, b: string): boolean {
  const flat = (text: string) =>
    text
      .replace(/\n[\s>]*/g, " ")
      .replace(/\s+/g, " ")
      .trim();
  return flat(a) === flat(b);
}

/** Merges edits that are sentences apart, however each side wrapped the text. */
function mergeSentences(texts: Versions<string>): string | undefined {
  const tokens = mapVersions(texts, tokenize);
  if (pick(mapVersions(tokens, ([first]) => first?.before)) === undefined) return undefined;
  const sentences = sentencesOf(tokens.base);
  const hunks = mapVersions(tokens, (own) => diff(textsOf(tokens.base), textsOf(own)));
  const regionsIf = (interfere: (earlier: Edit, later: Edit) => boolean) =>
    regionsOf(tokens, (side) => hunks[side], interfere);
  const smallest = regionsIf((earlier, later) => earlier.end === later.start);
  const further = SIDES.filter((side) => hunks[otherSide(side)].length > 0 && goesFurther(smallest, side));
  if (further.length === 1) return texts[further[0] as Side];

  // A tick is for all of a task's words.
  const isTask = /^\[[ xX]\] /.test(texts.base);
  const regions = regionsIf((earlier, later) => isTask || !areApart(sentences, earlier, later));
  const contested = (region: Region<Token>) =>
    SIDES.every((side) => changed(region, side)) && !sameText(region.ours, region.theirs);
  if (regions.some(contested) || echo(regions)) return undefined;

  let merged = "";
  let author: Side = "ours";
  for (const region of regions) {
    author = SIDES.find((side) => changed(region, side)) ?? author;
    for (const [i, { before, text }] of region[author].entries()) {
      // Past its first token, a rewording of another length lines up with nothing.
      const isAligned = i === 0 || region.base.length === region[author].length;
      const aligned = mapVersions(region, (run) => run[i]);
      merged += (isAligned ? spaceBefore(aligned, author) : before) + text;
    }
  }
  return merged;
}

const ITEM_MARK = new RegExp(String.raw`^[\s>]*${BULLET} +`);

/** Merges two rewrites of one passage. `undefined` when the result might say what neither side said. */
export function mergeWords(texts: Versions<string>): string | undefined {
  // A new number or style of bullet says nothing about the item.
  const bullet = pick(mapVersions(texts, (text) => ITEM_MARK.exec(text)?.[0] ?? ""));
  const words = mapVersions(texts, (text) => text.replace(ITEM_MARK, ""));
  const merged = mergeSeries(words) ?? mergeSentences(words);
  return bullet === undefined || merged === undefined ? undefined : bullet + merged;
}

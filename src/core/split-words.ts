/** For a character class: the scripts that are written without spaces. */
export const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;

const ASCII = /^[\t-~]*$/;
/** Dashes, arrows and emoji only divide words, so a text with no other signs takes the quick way. */
const OTHER_SCRIPT = /[^\t-~\p{P}\p{S}\p{Z}\p{Variation_Selector}]/u;
// The segmenter takes time in the square of a text's length, so it gets one bounded run of letters at a time.
const RUN = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]{0,199}/gu;

let segmenter: Intl.Segmenter | undefined;

/** The words in a run of letters. A dictionary finds them, so another Node may find others. */
export function segmented(run: string): string[] {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

/** The words of a text in any script, in lower case and without accents. All punctuation divides words. */
export function splitWords(text: string): string[] {
  if (ASCII.test(text) || !OTHER_SCRIPT.test(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return (text.normalize("NFKC").toLowerCase().match(RUN) ?? []).flatMap((run) =>
    ASCII.test(run) ? run : segmented(run).map((word) => word.normalize("NFD").replace(/[\u0300-\u036f]/g, "")),
  );
}

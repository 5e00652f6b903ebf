// Whether a text was made from another by editing, moving, splitting or pasting. It is meant for accidents: someone who
// says the same in other words gets past it.
import { Buckets } from "../core/buckets.js";
import {
  countRuns,
  hasUnspaced,
  readPassages,
  runsOf,
  tellingPassages,
  type Wording,
  wordsOf,
} from "../markdown/wording.js";

/** A passage of fewer words has too few runs to survive the change of one word, so its words are compared too. */
const SHORT = 14;
/** A part of a passage is known by itself from so many runs on. Fewer are a turn of phrase. */
const FEWEST_RUNS_IN_PART = 6;
/** A whole sentence is known from so many runs on, if it is there word for word. */
const FEWEST_RUNS_IN_SENTENCE = 2;
/** So much of a part must be the same. */
const MOST = 3 / 4;

const FEW_SEARCHES = 8;

interface Original<Source> extends Wording {
  source: Source;
  runs: Set<string>;
}

/** Texts that are no secret. They are read only once a text resembles an original. */
export type PublicTexts = () => Iterable<string>;

function commonWords(a: string[], b: string[]): number {
  const left = [...a];
  return b.filter((word) => left.includes(word) && left.splice(left.indexOf(word), 1)).length;
}

/** From 0 to 1, where both are short and one may be the other with a word or two changed. Otherwise 0. */
function likeness(a: string[], b: string[]): number {
  const longest = Math.max(a.length, b.length);
  if (longest > SHORT) return 0;
  const common = commonWords(a, b);
  return common === longest || (common >= 2 && common * 3 >= longest * 2) ? common / longest : 0;
}

/** Two passages that are alike differ in a third of their words at most, so the rarest few words find them all. */
function mayBeLike<T>(words: string[], byWord: Buckets<string, T>): Iterable<T> {
  if (words.length > SHORT) return [];
  const rarest = words.toSorted((a, b) => byWord.get(a).length - byWord.get(b).length);
  return byWord.near(rarest.slice(0, words.length / 3 + 1));
}

/** What of the originals, and of passages like them, some public texts have. */
class PublicPart {
  readonly runs = new Set<string>();
  private short: Buckets<string, string[]> | undefined;

  constructor(
    private readonly texts: PublicTexts,
    isWanted: (run: string) => boolean,
  ) {
    for (const text of texts()) for (const run of runsOf(wordsOf(text))) if (isWanted(run)) this.runs.add(run);
  }

  hasOneAsLike(words: string[], least: number): boolean {
    if (!this.short) {
      this.short = new Buckets();
      for (const text of this.texts())
        for (const one of readPassages(text))
          if (one.words.length <= SHORT) this.short.add(new Set(one.words), one.words);
    }
    return [...mayBeLike(words, this.short)].some((other) => likeness(words, other) >= least);
  }
}

/** Texts whose descendants are to be found. */
export class Originals<Source> {
  private unfiled: (Wording & { source: Source })[] = [];
  private searches = 0;
  private readonly known = new Set<string>();
  private readonly byRun = new Buckets<string, Original<Source>>();
  private readonly byWord = new Buckets<string, Original<Source>>();
  private publicParts = new WeakMap<PublicTexts, PublicPart>();

  /** A passage that stands in several texts belongs to the first that was added. */
  add(passages: Wording[], source: Source): void {
    for (const passage of passages) this.unfiled.push({ ...passage, source });
  }

  private file(picks: (words: string[]) => boolean = () => true): void {
    this.unfiled = this.unfiled.filter((passage) => {
      const { words } = passage;
      if (!picks(words)) return true;
      const key = words.join(" ");
      if (this.known.has(key)) return false;
      this.known.add(key);
      const original = { ...passage, runs: new Set(runsOf(words)) };
      this.byRun.add(original.runs, original);
      if (words.length <= SHORT) this.byWord.add(new Set(words), original);
      this.publicParts = new WeakMap();
      return false;
    });
  }

  /** Filing all runs costs more than a few searches do, so the first few file only what they could match. */
  private fileNear(text: string[]): void {
    const has = new Set(++this.searches > FEW_SEARCHES ? [] : text);
    const isNear = (words: string[]): boolean =>
      hasUnspaced(words) ||
      words.some(
        (word, i) =>
          has.has(word) && (words.length <= SHORT || (has.has(words[i + 1] ?? "") && has.has(words[i + 2] ?? ""))),
      );
    this.file(this.searches > FEW_SEARCHES ? undefined : isNear);
  }

  /** The original that a text descends from, leaving out what `publicTexts` have. Put the quickest of those first. */
  find(text: string, ...publicTexts: PublicTexts[]): Source | undefined {
    if (this.known.size + this.unfiled.length === 0) return undefined;
    const words = wordsOf(text);
    this.fileNear(words);
    const runs = new Set(runsOf(words));
    const passages = readPassages(text);
    const parts: PublicPart[] = [];
    let original = this.match(runs, passages, parts);
    for (const texts of publicTexts) {
      if (!original) break;
      // The public texts are read once, for the runs of all originals.
      this.file();
      const part = this.publicParts.get(texts) ?? new PublicPart(texts, (run) => this.byRun.get(run).length > 0);
      this.publicParts.set(texts, part);
      parts.push(part);
      original = this.match(runs, passages, parts);
    }
    return original?.source;
  }

  /** Whether at least half of a text, by its words, is passages that come from the originals. */
  makeUp(text: string): boolean {
    this.file();
    const isFound = ({ words }: Wording): boolean => {
      const runs = runsOf(words);
      const found = runs.filter((run) => this.byRun.get(run).length > 0).length;
      const isLike = (original: Wording): boolean => likeness(words, original.words) > 0;
      return (found > 0 && found * 2 >= runs.length) || [...mayBeLike(words, this.byWord)].some(isLike);
    };
    const passages = tellingPassages(text);
    const lead = passages.reduce((sum, passage) => sum + passage.words.length * (isFound(passage) ? 1 : -1), 0);
    return passages.length > 0 && lead >= 0;
  }

  private match(runs: Set<string>, passages: Wording[], parts: PublicPart[]): Original<Source> | undefined {
    const isSecret = (run: string): boolean => !parts.some((part) => part.runs.has(run));
    const hitsOf = (some: Iterable<string>): Map<Original<Source>, number> => {
      const hits = new Map<Original<Source>, number>();
      for (const run of some)
        if (isSecret(run))
          for (const one of this.byRun.near([run])) hits.set(one, (hits.get(one) ?? 0) + countRuns([run]));
      return hits;
    };
    const holds = (part: Iterable<string>, fraction: number, fewest: number): boolean => {
      const secret = [...part].filter(isSecret);
      return countRuns(secret.filter((run) => runs.has(run))) >= Math.max(countRuns(secret) * fraction, fewest);
    };
    const isWholeIn = (all: Set<string>, sentence: string[]): boolean =>
      sentence.every((run) => all.has(run)) &&
      countRuns(sentence.filter(isSecret)) >= Math.max(countRuns(sentence) / 2, FEWEST_RUNS_IN_SENTENCE);
    for (const original of hitsOf(runs).keys()) {
      const size = countRuns(original.runs);
      // The text has half of an original,
      if (holds(original.runs, 1 / 2, Math.min(size, size > 4 ? 3 : 2))) return original;
      // or one of its sentences.
      for (const part of original.sentences.map(runsOf))
        if (holds(part, MOST, FEWEST_RUNS_IN_PART) || isWholeIn(runs, part)) return original;
    }
    for (const { words, sentences, isLabel } of passages) {
      // Or a passage of the text is a piece of an original,
      const own = new Set(runsOf(words));
      for (const [original, hits] of hitsOf(own))
        if (hits >= Math.max(countRuns(own) * MOST, FEWEST_RUNS_IN_PART)) return original;
      // or one of its sentences is.
      for (const part of isLabel ? [] : sentences.map(runsOf))
        for (const original of this.byRun.get(part[0] ?? "")) if (isWholeIn(original.runs, part)) return original;
      // Or a short passage is more like an original than like anything public.
      for (const original of mayBeLike(words, this.byWord)) {
        const like = likeness(words, original.words);
        if (like > 0 && !parts.some((part) => part.hasOneAsLike(words, like))) return original;
      }
    }
    return undefined;
  }
}

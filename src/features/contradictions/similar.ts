import type { Corpus } from "../../search/corpus.js";
import type { Passage } from "../../search/passages.js";
import { queryTerms, termsOf } from "../../search/terms.js";
import { isDated } from "../../statements/assertion.js";
import { isUnit } from "../../statements/quantities.js";
import { sentencesOf, type Unit } from "../../statements/units.js";

/** The memory in which to look. */
export interface Searched {
  query<T>(ask: (corpus: Corpus) => T): T;
  passagesAt(path: string): Passage[];
  /** The statements in force at a path. */
  unitsAt(path: string): readonly Unit[];
}

export const MOST_SIMILAR = 3;
const LEAST_LIKENESS = 0.57;
const SAME_START = 0.1;
/** Order is compared this far into a text. */
const MOST_ALIGNED = 60;
const PASSAGES_READ = 12;
/** A write is shown ten guesses at most, so its statements share the reading of other entries. */
const READ_IN_ALL = 36;
/** Weighing a word reads the index, so a pair with a smaller share of its words in common is not weighed. */
const LEAST_OVERLAP = 0.25;
/** A line of one or two words is like every other that has one of them. */
const LEAST_SHARED = 2;

/** The position of the first of an entry's statements that starts on this line or later. */
function firstFrom(units: readonly Unit[], line: number): number {
  let [low, high] = [0, units.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((units[middle] as Unit).line < line) low = middle + 1;
    else high = middle;
  }
  return low;
}

function unitsIn({ passagesAt, unitsAt }: Searched, path: string, passage: number): readonly Unit[] {
  const units = unitsAt(path);
  if (units.length === 0 || units[0]?.fact) return units;
  const [own, next] = passagesAt(path).slice(passage, passage + 2);
  return units.slice(firstFrom(units, own?.line ?? 0), firstFrom(units, next?.line ?? Infinity));
}

/** The longest run of terms that both have in the same order, gaps allowed, as a share of their lengths. */
function alignment(ours: string[], theirs: string[]): number {
  const lengths = new Array<number>(theirs.length + 1).fill(0);
  for (const term of ours) {
    let diagonal = 0;
    for (let at = 1; at <= theirs.length; at++) {
      const above = lengths[at] as number;
      lengths[at] = term === theirs[at - 1] ? diagonal + 1 : Math.max(above, lengths[at - 1] as number);
      diagonal = above;
    }
  }
  return (lengths.at(-1) as number) / Math.sqrt(ours.length * theirs.length);
}

/** Half TF-IDF cosine and half word order: a replacement tends to keep the shape of its line, and a mere mention not. */
function likeness(corpus: Corpus, ours: string[], theirs: string[]): number {
  const sum = (terms: string[]): number => terms.reduce((total, term) => total + corpus.weightOf(term) ** 2, 0);
  const known = new Set(theirs);
  const shared = ours.filter((term) => known.has(term));
  if (shared.length < Math.max(LEAST_SHARED, LEAST_OVERLAP * Math.sqrt(ours.length * theirs.length))) return 0;
  const cosine = sum(shared) / Math.sqrt(sum(ours) * sum(theirs));
  const order = alignment(ours.slice(0, MOST_ALIGNED), theirs.slice(0, MOST_ALIGNED));
  return (cosine + order) / 2 + (ours[0] === theirs[0] ? SAME_START : 0);
}

/** A changed amount is the commonest replacement, so all amounts count as one word. */
function withoutAmounts(text: string): string {
  return text.replace(/\d[\d.,:]*(?: ?([a-z]+))?/gi, (_, word = "") => ` 0 ${isUnit(word.toLowerCase()) ? "" : word}`);
}

const knownReadings = new WeakMap<Unit, string[][]>();

/** The terms of the whole text, and of each sentence of a long fact. */
function readingsOf(unit: Unit): string[][] {
  const readings =
    knownReadings.get(unit) ??
    [...new Set([unit, ...sentencesOf(unit)])].map(({ text }) => termsOf(withoutAmounts(text)));
  knownReadings.set(unit, readings);
  return readings;
}

/** For each statement, the few others that it most likely replaces or repeats. `admits` narrows the others. */
export function similarTo(units: Unit[], searched: Searched, admits: (other: Unit, unit: Unit) => boolean): Unit[][] {
  const written = new Set(units.map(({ path }) => path));
  const likenessOf = (ours: string[], theirs: string[]): number =>
    searched.query((corpus) => likeness(corpus, ours, theirs));
  return units.map((unit) => {
    let reads = Math.max(MOST_SIMILAR, READ_IN_ALL / units.length);
    const found = searched
      .query((corpus) => corpus.bestPassages(queryTerms(unit.text), PASSAGES_READ))
      .filter(({ path }) => written.has(path) || reads-- > 0);
    const inside = found.flatMap(({ path, passage }) => unitsIn(searched, path, passage));
    const others = [...new Set(inside)].filter((other) => admits(other, unit));
    // A line that already stands in several places belongs to a template.
    if (others.filter(({ text }) => text === unit.text).length > 1) return [];
    const scoreOf = (other: Unit): number =>
      Math.max(...readingsOf(other).flatMap((theirs) => readingsOf(unit).map((ours) => likenessOf(ours, theirs))));
    const isLogged = !unit.fact && isDated(unit);
    return (
      others
        .map((other) => ({ other, score: scoreOf(other) }))
        // One record of a log does not replace another.
        .filter(({ other, score }) => score >= LEAST_LIKENESS && !(isLogged && isDated(other)))
        // Those that differ only in amounts stay in the order of the search, which does tell them apart.
        .sort((a, b) => b.score - a.score)
        .slice(0, MOST_SIMILAR)
        .map(({ other }) => other)
    );
  });
}

import type { CardField } from "./card.js";
import { IS_SUMMARY } from "./segment.js";
import type { Part } from "./tally.js";

/** The shares of a passage's score that come from itself, from its whole note, and from what the note is called. */
const SHARES = { passage: 0.35, note: 0.4, title: 0.25 };

export interface Weights {
  /** What a passage, or a note, of average length scores if it has each term once. */
  ideal: { passages: number; notes: number };
  /** The weight of a word that only one has. */
  rarest: { passages: number; notes: number };
}

/** One query's BM25 in one part, by row and by note. */
interface Scores {
  part: Part;
  rows: Float64Array;
  notes: Float64Array;
  weights: Weights;
}

/** How well one note matches a query. Most notes may match and few are shown, so it works out only its rank at once. */
export class Match {
  /** Of its best passage, from 0 to 1. A fact that has each word once gets about 0.9. */
  readonly relevance: number;
  /** How many passages match at all. */
  readonly matching: number;

  constructor(
    private readonly scores: Scores,
    private readonly index: number,
  ) {
    const { firstRows } = scores.part.segment;
    const title = firstRows[index] as number;
    const end = firstRows[index + 1] as number;
    const size = end - title - 1;
    let best = 0;
    let matching = 0;
    for (let row = title + 1; row < end; row++) {
      if (scores.rows[row] === 0) continue;
      matching++;
      best = Math.max(best, this.scoreAt(row));
    }
    this.relevance = this.relevanceOf(best);
    this.matching = scores.rows[title] === 0 ? matching : size;
  }

  get path(): string {
    const { segment, prefix = "" } = this.scores.part;
    return prefix + segment.pathAt(this.index);
  }

  get version(): string {
    return this.scores.part.segment.versionAt(this.index);
  }

  /** BM25 that is not divided by the query's weight, counted in words that only one note has. Small talk scores low. */
  get strength(): number {
    const { part, rows, notes, weights } = this.scores;
    if (part.segment.isFact[this.index] === 0) return (notes[this.index] as number) / weights.rarest.notes;
    return (rows[(part.segment.firstRows[this.index] as number) + 1] as number) / weights.rarest.passages;
  }

  /** The relevance of each passage. */
  byPassage(): number[] {
    const { firstRows } = this.scores.part.segment;
    const [title = 0, end = 0] = firstRows.subarray(this.index);
    return Array.from({ length: end - title - 1 }, (_, at) => this.relevanceOf(this.scoreAt(title + 1 + at)));
  }

  /** From the card of a stored note of the project's own memory. For any other, undefined. */
  field(name: CardField): unknown {
    const { segment, prefix } = this.scores.part;
    return prefix ? undefined : segment.column(name)[this.index];
  }

  /** A summary keeps half of its score. */
  private scoreAt(row: number): number {
    const { part, rows } = this.scores;
    return (rows[row] as number) / ((part.segment.rows[row] as number) & IS_SUMMARY ? 2 : 1);
  }

  private relevanceOf(score: number): number {
    const { part, rows, notes, weights } = this.scores;
    const title = rows[part.segment.firstRows[this.index] as number] as number;
    if (score === 0 && title === 0) return 0;
    const isFact = part.segment.isFact[this.index] === 1;
    const whole = notes[this.index] as number;
    const ofNote = isFact ? 0 : (SHARES.note * whole + SHARES.title * title) / (weights.ideal.notes || 1);
    return Math.tanh(1.5 * (((isFact ? 1 : SHARES.passage) / (weights.ideal.passages || 1)) * score + ofNote));
  }
}

type Measure = (match: Match) => number;

/**
 * The `most` with the highest scores, in no order, and all that still tie with the last after `tieBreak`. A negative
 * score is none.
 */
export function highest(matches: Match[], most: number, scoreOf: Measure, tieBreak?: Measure): Match[] {
  const scores = matches.map(scoreOf);
  const least = Math.max(new Float64Array(scores).sort().at(-most) ?? 0, 0);
  const above = matches.filter((_, i) => (scores[i] as number) > least);
  const tied = matches.filter((_, i) => scores[i] === least);
  return above.concat(tieBreak ? highest(tied, most - above.length, tieBreak) : tied);
}

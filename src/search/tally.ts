// The loops over postings. Each is a small function of its own: V8 compiles what runs hot, and for a large function
// that costs a short command more than the search does.
import { LONGEST_ROW, type Segment } from "./segment.js";

/** A segment, with a 1 for each of its notes that counts. */
export interface Part {
  segment: Segment;
  live: Uint8Array;
  /** What the paths of its memory start with in an answer. */
  prefix?: string;
}

/** One term's BM25 in one kind of text: `weight * times / (times + base + perTerm * length)`. */
export interface Curve {
  weight: number;
  base: number;
  perTerm: number;
}

/** Sums over a query's terms. Of the forms of one term, only the best in each text counts. */
export class Tally {
  readonly sums: Float64Array;
  private readonly gains: Float64Array;
  private readonly terms: Uint8Array;

  constructor(size: number) {
    [this.sums, this.gains, this.terms] = [new Float64Array(size), new Float64Array(size), new Uint8Array(size)];
  }

  /** Readies the first slots for another query. */
  clear(size: number): this {
    this.sums.fill(0, 0, size);
    this.terms.fill(0, 0, size);
    return this;
  }

  /** `term` counts from 1. */
  add(slot: number, term: number, { weight, base, perTerm }: Curve, times: number, length: number): void {
    const gain = (weight * times) / (times + base + perTerm * length);
    const before = this.terms[slot] === term ? (this.gains[slot] as number) : 0;
    if (gain <= before) return;
    (this.sums[slot] as number) += gain - before;
    this.gains[slot] = gain;
    this.terms[slot] = term;
  }
}

/** In how many passages, and in how many notes that are not facts, a term stands. */
export function countPostings({ segment, live }: Part, list: Uint32Array): { passages: number; notes: number } {
  const { rows, firstRows, isFact } = segment;
  let passages = 0;
  let notes = 0;
  let last = -1;
  for (let at = 0; at < list.length; at++) {
    const row = (list[at] as number) >>> 8;
    const note = (rows[row] as number) >>> 16;
    if (live[note] === 0) continue;
    if (row !== firstRows[note]) passages++;
    if (note !== last && isFact[note] === 0) notes++;
    last = note;
  }
  return { passages, notes };
}

export function addRows(
  { segment, live }: Part,
  list: Uint32Array,
  tally: Tally,
  term: number,
  passage: Curve,
  title: Curve,
): void {
  const { rows, firstRows } = segment;
  for (let at = 0; at < list.length; at++) {
    const posting = list[at] as number;
    const row = rows[posting >>> 8] as number;
    const curve = posting >>> 8 === firstRows[row >>> 16] ? title : passage;
    if (live[row >>> 16] === 1) tally.add(posting >>> 8, term, curve, posting & 0xff, row & LONGEST_ROW);
  }
}

export function addNotes({ segment, live }: Part, list: Uint32Array, tally: Tally, term: number, curve: Curve): void {
  const { rows, firstRows, lengths } = segment;
  for (let at = 0; at < list.length; ) {
    const note = (rows[(list[at] as number) >>> 8] as number) >>> 16;
    const end = firstRows[note + 1] as number;
    let times = 0;
    for (; at < list.length && (list[at] as number) >>> 8 < end; at++) times += (list[at] as number) & 0xff;
    if (live[note] === 1) tally.add(note, term, curve, times, lengths[note] as number);
  }
}

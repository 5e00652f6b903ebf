// BM25 over segments, in flat arrays. Search libraries make an object for each match, and take several times a whole
// `tmem status` to load a stored index.
import { IS_SUMMARY, LONGEST_ROW, type Segment, WORDS_PER_NOTE } from "./segment.js";
import { areForms } from "./terms.js";

/** A segment, with a 1 for each of its notes that counts. */
export interface Part {
  segment: Segment;
  live: Uint8Array;
}

/** How well one note matches a query. */
export interface Match {
  path: string;
  version: string;
  /** Of its best passage, from 0 to 1. A fact that has each word once gets about 0.9. */
  relevance: number;
  /** The place of that one among the note's passages. */
  passage: number;
  /** How many passages match at all. */
  matching: number;
  /** The relevance of each. */
  byPassage(): number[];
  /** BM25 that is not divided by the query's weight, counted in words that only one note has. Small talk scores low. */
  strength: number;
}

export interface PassageMatch {
  path: string;
  /** Its place among its note's passages. */
  passage: number;
  score: number;
}

const K1 = 1.5;
/** What another form of a word counts for, against the word itself. */
const OTHER_FORM = 0.4;
/** The shares of a passage's score that come from itself, from its whole note, and from what the note is called. */
const SHARES = { passage: 0.35, note: 0.4, title: 0.25 };
const MOST_TERMS = 200;

/** One term's postings, by part, and how rare it is among passages and among notes. */
interface Term {
  lists: (Uint32Array | undefined)[];
  inPassages: number;
  inNotes: number;
}

/** Sums over a query's terms. Of the forms of one term, only the best in each text counts. */
class Tally {
  readonly sums: Float64Array;
  private readonly gains: Float64Array;
  private readonly terms: Uint8Array;

  constructor(size: number) {
    [this.sums, this.gains, this.terms] = [new Float64Array(size), new Float64Array(size), new Uint8Array(size)];
  }

  /** `term` counts from 1. */
  add(slot: number, term: number, gain: number): void {
    const before = this.terms[slot] === term ? (this.gains[slot] as number) : 0;
    if (gain <= before) return;
    (this.sums[slot] as number) += gain - before;
    this.gains[slot] = gain;
    this.terms[slot] = term;
  }
}

/** The texts of one kind. */
class Field {
  count = 0;
  length = 0;

  rarity(found: number): number {
    return Math.log(1 + (this.count - found + 0.5) / (Math.max(found, 1) + 0.5));
  }

  /** For the damping `base + perTerm * length`. `penalty` is BM25's b. */
  damping(penalty: number): { base: number; perTerm: number } {
    return { base: K1 * (1 - penalty), perTerm: (K1 * penalty * this.count) / (this.length || 1) };
  }
}

/** The notes that one reader may search. A fact is one passage, with no note or title around it. */
export class Corpus {
  factCount = 0;
  private readonly passages = new Field();
  private readonly notes = new Field();
  private readonly titles = new Field();
  private readonly known = new Map<string, Term>();
  private readonly knownForms = new Map<string, string[]>();

  constructor(private readonly parts: Part[]) {
    const { passages, notes, titles } = this;
    for (const { segment, live } of parts) {
      for (let note = 0; note < live.length; note++) {
        const first = segment.firstRow(note);
        const size = segment.firstRow(note + 1) - first - 1;
        if (live[note] === 0 || size === 0) continue;
        const length = segment.notes[note * WORDS_PER_NOTE + 1] as number;
        passages.count += size;
        passages.length += length;
        this.factCount += segment.notes[note * WORDS_PER_NOTE + 2] as number;
        if (segment.notes[note * WORDS_PER_NOTE + 2] === 1) continue;
        titles.count = ++notes.count;
        titles.length += (segment.rows[first] as number) & LONGEST_ROW;
        notes.length += length + ((segment.rows[first] as number) & LONGEST_ROW);
      }
    }
  }

  /** Every note that has any of the terms, or with `all` every note, in no order. */
  match(query: string[], all = false): Match[] {
    const { tallies, ideal } = this.score(query, 0.75);
    ideal.passages ||= 1;
    ideal.notes ||= 1;
    const unit = { passage: this.passages.rarity(1), note: this.notes.rarity(1) };
    const matches: Match[] = [];
    for (const [i, { segment, live }] of this.parts.entries()) {
      const { rows, notes } = tallies[i] as (typeof tallies)[number];
      for (let note = 0; note < live.length; note++) {
        const whole = notes.sums[note] as number;
        if (whole === 0 && !(all && live[note] === 1)) continue;
        const [first, end] = [segment.firstRow(note), segment.firstRow(note + 1)];
        const title = rows.sums[first] as number;
        const isFact = segment.notes[note * WORDS_PER_NOTE + 2] === 1;
        const ofNote = isFact ? 0 : (SHARES.note * whole + SHARES.title * title) / ideal.notes;
        const weight = (isFact ? 1 : SHARES.passage) / ideal.passages;
        const own = (row: number): number =>
          (rows.sums[row] as number) * ((segment.rows[row] as number) & IS_SUMMARY ? weight / 2 : weight);
        const relevanceAt = (row: number): number =>
          own(row) > 0 || title > 0 ? Math.tanh(1.5 * (own(row) + ofNote)) : 0;
        let [best, matching] = [first + 1, 0];
        for (let row = first + 1; row < end; row++) {
          if (rows.sums[row] === 0) continue;
          matching++;
          if (own(row) > own(best)) best = row;
        }
        if (best === end) continue;
        matches.push({
          path: segment.pathAt(note),
          version: segment.versionAt(note),
          relevance: relevanceAt(best),
          passage: best - first - 1,
          matching: title > 0 ? end - first - 1 : matching,
          byPassage: () => Array.from({ length: end - first - 1 }, (_, at) => relevanceAt(first + 1 + at)),
          strength: isFact ? (rows.sums[best] as number) / unit.passage : whole / unit.note,
        });
      }
    }
    return matches;
  }

  /** The passages that have most of the terms, whatever their notes are about, best first. */
  bestPassages(query: string[], most: number, admits: (path: string) => boolean = () => true): PassageMatch[] {
    // Length counts for little, since a long list may hold the one line that is like the query.
    const { tallies } = this.score(query, 0.3, 0.1);
    const best: PassageMatch[] = [];
    let least = Number.MIN_VALUE;
    for (const [i, { segment }] of this.parts.entries()) {
      const { sums } = (tallies[i] as (typeof tallies)[number]).rows;
      for (let row = 0; row < sums.length; row++) {
        const score = sums[row] as number;
        if (score < least) continue;
        const note = (segment.rows[row] as number) >>> 16;
        const [path, passage] = [segment.pathAt(note), row - segment.firstRow(note) - 1];
        const rank = best.findLastIndex((one) => one.score > score || (one.score === score && one.path <= path)) + 1;
        if (passage < 0 || rank === most || !admits(path)) continue;
        best.splice(rank, 0, { path, passage, score });
        if (best.length > most) best.pop();
        if (best.length === most) least = (best.at(-1) as PassageMatch).score;
      }
    }
    return best;
  }

  /** Inverse document frequency among passages, smoothed so that it also serves a memory of a few lines. */
  weightOf(term: string): number {
    if (!this.known.has(term)) this.load(term, (other) => other === term);
    return 1 + (this.known.get(term) as Term).inPassages;
  }

  private score(query: string[], penalty: number, saturation = 1) {
    const tallies = this.parts.map(({ segment, live }) => ({
      rows: new Tally(segment.rows.length),
      notes: new Tally(live.length),
    }));
    const ideal = { passages: 0, notes: 0 };
    const [ofPassage, ofNote, ofTitle] = [
      this.passages.damping(penalty),
      this.notes.damping(0.9),
      this.titles.damping(0.75),
    ];
    for (const [index, word] of query.slice(0, MOST_TERMS).entries()) {
      const forms = this.formsOf(word);
      const term = this.known.get(word) as Term;
      ideal.passages += term.inPassages;
      ideal.notes += term.inNotes;
      for (const form of forms) {
        const { lists, inPassages, inNotes } = this.known.get(form) as Term;
        const factor = (K1 + 1) * (form === word ? 1 : OTHER_FORM);
        const passageWeight = factor * Math.min(inPassages, term.inPassages);
        const noteWeight = factor * Math.min(inNotes, term.inNotes);
        for (const [i, list] of lists.entries()) {
          if (!list) continue;
          const { segment, live } = this.parts[i] as Part;
          const { rows, notes } = tallies[i] as (typeof tallies)[number];
          let inNote = 0;
          for (let at = 0; at < list.length; at++) {
            const row: number = (list[at] as number) >>> 8;
            const times = (list[at] as number) & 0xff;
            const note = (segment.rows[row] as number) >>> 16;
            if (live[note] === 0) continue;
            const first = segment.notes[note * WORDS_PER_NOTE] as number;
            const { base, perTerm } = row === first ? ofTitle : ofPassage;
            const damping = saturation * (base + perTerm * ((segment.rows[row] as number) & LONGEST_ROW));
            rows.add(row, index + 1, ((row === first ? noteWeight : passageWeight) * times) / (times + damping));
            inNote += times;
            if (at + 1 < list.length && (segment.rows[(list[at + 1] as number) >>> 8] as number) >>> 16 === note)
              continue;
            const length =
              (segment.notes[note * WORDS_PER_NOTE + 1] as number) + ((segment.rows[first] as number) & LONGEST_ROW);
            // Among facts alone there is no note to be rare in, and the tally only says that the fact matches.
            const weight = segment.notes[note * WORDS_PER_NOTE + 2] === 1 ? 1 : noteWeight;
            notes.add(note, index + 1, (weight * inNote) / (inNote + ofNote.base + ofNote.perTerm * length));
            inNote = 0;
          }
        }
      }
    }
    return { tallies, ideal };
  }

  /** The term itself, then the others that may mean the same, in an order that owes nothing to the segments. */
  private formsOf(term: string): string[] {
    let forms = this.knownForms.get(term);
    if (!forms) {
      const found = this.load(term, (other) => areForms(term, other));
      forms = [term, ...found.filter((other) => other !== term).sort()];
      this.knownForms.set(term, forms);
    }
    return forms;
  }

  private load(term: string, picks: (other: string) => boolean): string[] {
    const found = new Map<string, Term["lists"]>([[term, []]]);
    for (const [i, { segment }] of this.parts.entries()) {
      for (const [other, list] of segment.postings(term, picks)) {
        if (!found.has(other)) found.set(other, []);
        (found.get(other) as Term["lists"])[i] = list;
      }
    }
    for (const [other, lists] of found) if (!this.known.has(other)) this.known.set(other, this.count(lists));
    return [...found.keys()];
  }

  private count(lists: Term["lists"]): Term {
    let [passages, notes] = [0, 0];
    for (const [i, list] of lists.entries()) {
      const { segment, live } = this.parts[i] as Part;
      let last = -1;
      for (let at = 0; list && at < list.length; at++) {
        const row: number = (list[at] as number) >>> 8;
        const note = (segment.rows[row] as number) >>> 16;
        if (live[note] === 0) continue;
        if (row !== segment.notes[note * WORDS_PER_NOTE]) passages++;
        if (note !== last && segment.notes[note * WORDS_PER_NOTE + 2] === 0) notes++;
        last = note;
      }
    }
    return {
      lists,
      inPassages: this.passages.rarity(passages),
      inNotes: this.notes.rarity(Math.min(notes, this.notes.count)),
    };
  }
}

// BM25 over segments, in flat arrays. Search libraries make an object for each match, and take several times a whole
// `tmem status` to load a stored index.
import { LONGEST_ROW } from "./segment.js";
import { addNotes, addRows, bestRow, type Curve, countPostings, type Part, scoreAt, Tally } from "./tally.js";
import { areForms } from "./terms.js";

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
  lists: Map<number, Uint32Array>;
  inPassages: number;
  inNotes: number;
}

interface Scores {
  /** By part. */
  tallies: { rows: Tally; notes: Tally }[];
  /** What a passage, or a note, of average length scores if it has each term once. */
  ideal: { passages: number; notes: number };
}

/** The texts of one kind. */
class Field {
  count = 0;
  length = 0;

  rarity(found: number): number {
    return Math.log(1 + (this.count - found + 0.5) / (Math.max(found, 1) + 0.5));
  }

  /** `penalty` is BM25's b. */
  curve(weight: number, penalty: number, k1 = K1): Curve {
    return {
      weight: weight * (k1 + 1),
      base: k1 * (1 - penalty),
      perTerm: (k1 * penalty * this.count) / (this.length || 1),
    };
  }
}

/** The notes that one reader may search. A fact is one passage, with no note or title around it. */
export class Corpus {
  /** In the project's own memory. */
  factCount = 0;
  private readonly passages = new Field();
  private readonly notes = new Field();
  private readonly titles = new Field();
  private readonly known = new Map<string, Term>();
  private readonly knownForms = new Map<string, string[]>();

  constructor(private readonly parts: Part[]) {
    const { passages, notes, titles } = this;
    for (const { segment, live, prefix } of parts) {
      for (let note = 0; note < live.length; note++) {
        const first = segment.firstRows[note] as number;
        const size = (segment.firstRows[note + 1] as number) - first - 1;
        if (live[note] === 0 || size === 0) continue;
        const title = (segment.rows[first] as number) & LONGEST_ROW;
        passages.count += size;
        passages.length += (segment.lengths[note] as number) - title;
        if (!prefix) this.factCount += segment.isFact[note] as number;
        if (segment.isFact[note] === 1) continue;
        titles.count = ++notes.count;
        titles.length += title;
        notes.length += segment.lengths[note] as number;
      }
    }
  }

  /** Every note that has any of the terms, or with `all` every note, in no order. */
  match(query: string[], all = false): Match[] {
    const { tallies, ideal } = this.score(query, (weight) => this.passages.curve(weight, 0.75));
    return this.parts.flatMap((part, i) => {
      const { segment, live } = part;
      const tally = tallies[i] as Scores["tallies"][number];
      const found: Match[] = [];
      for (let note = 0; note < live.length; note++) {
        const hasPassages = (segment.firstRows[note + 1] as number) - (segment.firstRows[note] as number) > 1;
        if (hasPassages && (all ? live[note] === 1 : tally.notes.sums[note] !== 0))
          found.push(this.matchOf(part, note, tally, ideal));
      }
      return found;
    });
  }

  /** The passages that have most of the terms, whatever their notes are about, best first. */
  bestPassages(query: string[], most: number, admits: (path: string) => boolean = () => true): PassageMatch[] {
    // Length counts for little, since a long list may hold the one line that is like the query.
    const { tallies } = this.score(query, (weight) => this.passages.curve(weight, 0.3, 0.15));
    const best: PassageMatch[] = [];
    let least = Number.MIN_VALUE;
    for (const [i, { segment, prefix = "" }] of this.parts.entries()) {
      const { sums } = (tallies[i] as Scores["tallies"][number]).rows;
      for (let row = 0; row < sums.length; row++) {
        const score = sums[row] as number;
        if (score < least) continue;
        const note = (segment.rows[row] as number) >>> 16;
        const [path, passage] = [prefix + segment.pathAt(note), row - (segment.firstRows[note] as number) - 1];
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

  private matchOf(
    { segment, prefix = "" }: Part,
    note: number,
    tally: Scores["tallies"][number],
    ideal: Scores["ideal"],
  ): Match {
    const { sums } = tally.rows;
    const first = segment.firstRows[note] as number;
    const size = (segment.firstRows[note + 1] as number) - first - 1;
    const title = sums[first] as number;
    const whole = tally.notes.sums[note] as number;
    const isFact = segment.isFact[note] === 1;
    const ofNote = isFact ? 0 : (SHARES.note * whole + SHARES.title * title) / (ideal.notes || 1);
    const weight = (isFact ? 1 : SHARES.passage) / (ideal.passages || 1);
    const relevanceAt = (row: number): number =>
      sums[row] === 0 && title === 0 ? 0 : Math.tanh(1.5 * (weight * scoreAt(segment.rows, sums, row) + ofNote));
    const best = bestRow(segment.rows, sums, first + 1, first + 1 + size);
    return {
      path: prefix + segment.pathAt(note),
      version: segment.versionAt(note),
      relevance: relevanceAt(best.row),
      passage: best.row - first - 1,
      matching: title > 0 ? size : best.matching,
      byPassage: () => Array.from({ length: size }, (_, at) => relevanceAt(first + 1 + at)),
      strength: isFact ? (sums[best.row] as number) / this.passages.rarity(1) : whole / this.notes.rarity(1),
    };
  }

  private score(query: string[], ofPassage: (weight: number) => Curve): Scores {
    const tallies = this.parts.map(({ segment, live }) => ({
      rows: new Tally(segment.rows.length),
      notes: new Tally(live.length),
    }));
    const ideal = { passages: 0, notes: 0 };
    for (const [index, word] of query.slice(0, MOST_TERMS).entries()) {
      const forms = this.formsOf(word);
      const term = this.known.get(word) as Term;
      ideal.passages += term.inPassages;
      ideal.notes += term.inNotes;
      for (const form of forms) {
        const { lists, inPassages, inNotes } = this.known.get(form) as Term;
        const share = form === word ? 1 : OTHER_FORM;
        const passage = ofPassage(share * Math.min(inPassages, term.inPassages));
        // Never 0, as a note's tally also says that it matches. Among facts alone there is no note to be rare in.
        const weight = Math.max(share * Math.min(inNotes, term.inNotes), Number.EPSILON);
        const [title, note] = [this.titles.curve(weight, 0.75), this.notes.curve(weight, 0.9)];
        lists.forEach((list, i) => {
          const [part, tally] = [this.parts[i] as Part, tallies[i] as Scores["tallies"][number]];
          addRows(part, list, tally.rows, index + 1, passage, title);
          addNotes(part, list, tally.notes, index + 1, note);
        });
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
    const found = new Map<string, Term["lists"]>([[term, new Map()]]);
    for (const [i, { segment }] of this.parts.entries()) {
      for (const [other, list] of segment.postings(term, picks)) {
        found.set(other, (found.get(other) ?? new Map()).set(i, list));
      }
    }
    for (const [other, lists] of found) if (!this.known.has(other)) this.known.set(other, this.count(lists));
    return [...found.keys()];
  }

  private count(lists: Term["lists"]): Term {
    const counts = Array.from(lists, ([i, list]) => countPostings(this.parts[i] as Part, list));
    const sum = (key: "passages" | "notes"): number => counts.reduce((total, count) => total + count[key], 0);
    const inNotes = this.notes.rarity(Math.min(sum("notes"), this.notes.count));
    return { lists, inPassages: this.passages.rarity(sum("passages")), inNotes };
  }
}

// BM25 over segments, in flat arrays. Search libraries make an object for each match, and take several times a whole
// `tmem status` to load a stored index.
import { Match, type Weights } from "./match.js";
import { LONGEST_ROW } from "./segment.js";
import { addNotes, addRows, type Curve, countPostings, type Part, Tally } from "./tally.js";
import { areForms } from "./terms.js";

export interface PassageMatch {
  path: string;
  /** Its place among its note's passages. */
  passage: number;
  score: number;
}

const K1 = 1.5;
/** What another form of a word counts for, against the word itself. */
const OTHER_FORM = 0.4;
const MOST_TERMS = 200;
/** The weight of a word that 99 of 100 passages have, as those of a template do. */
const LEAST_TELLING = 0.01;

/** One term's postings, by part, and how rare it is among passages and among notes. */
interface Term {
  lists: Map<Part, Uint32Array>;
  inPassages: number;
  inNotes: number;
}

/** One form of one of a query's terms. */
interface Form {
  lists: Term["lists"];
  /** Which of the terms, from 1. */
  number: number;
  curves: { passage: Curve; title: Curve; note: Curve };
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
  /** One part at a time uses it, for its rows and then for its notes. */
  private readonly tally: Tally;

  constructor(private readonly parts: Part[]) {
    this.tally = new Tally(Math.max(0, ...parts.map(({ segment }) => segment.rows.length)));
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
    const { forms, ideal } = this.weigh(query, (weight) => this.passages.curve(weight, 0.75));
    const weights: Weights = { ideal, rarest: { passages: this.passages.rarity(1), notes: this.notes.rarity(1) } };
    const found: Match[] = [];
    for (const part of this.parts) {
      const { segment, live } = part;
      const rows = this.scoreRows(part, forms).slice(0, segment.rows.length);
      const notes = this.scoreNotes(part, forms).slice(0, live.length);
      const scores = { part, rows, notes, weights };
      for (let note = 0; note < live.length; note++) {
        const hasPassages = (segment.firstRows[note + 1] as number) - (segment.firstRows[note] as number) > 1;
        if (hasPassages && (all ? live[note] === 1 : notes[note] !== 0)) found.push(new Match(scores, note));
      }
    }
    return found;
  }

  /** The passages that have most of the terms, whatever their notes are about, best first. */
  bestPassages(query: string[], most: number, admits: (path: string) => boolean = () => true): PassageMatch[] {
    // Length counts for little, since a long list may hold the one line that is like the query.
    const { forms } = this.weigh(query, (weight) => this.passages.curve(weight, 0.3, 0.15));
    // The longest postings are those that tell no passages apart, so they are read only if the rest find too few.
    const telling = forms.filter(({ curves }) => curves.passage.weight > LEAST_TELLING);
    const best = this.bestRows(telling, most, admits);
    return best.length < most && telling.length < forms.length ? this.bestRows(forms, most, admits) : best;
  }

  /** Inverse document frequency among passages, smoothed so that it also serves a memory of a few lines. */
  weightOf(term: string): number {
    if (!this.known.has(term)) this.load(term, (other) => other === term);
    return 1 + (this.known.get(term) as Term).inPassages;
  }

  private bestRows(forms: Form[], most: number, admits: (path: string) => boolean): PassageMatch[] {
    const best: PassageMatch[] = [];
    let least = Number.MIN_VALUE;
    const offer = ({ segment, prefix = "" }: Part, row: number, score: number): void => {
      const note = (segment.rows[row] as number) >>> 16;
      const [path, passage] = [prefix + segment.pathAt(note), row - (segment.firstRows[note] as number) - 1];
      const rank = best.findLastIndex((one) => one.score > score || (one.score === score && one.path <= path)) + 1;
      if (passage < 0 || rank === most || !admits(path)) return;
      best.splice(rank, 0, { path, passage, score });
      if (best.length > most) best.pop();
      if (best.length === most) least = (best.at(-1) as PassageMatch).score;
    };
    for (const part of this.parts) {
      const [sums, end] = [this.scoreRows(part, forms), part.segment.rows.length];
      // A closure in this loop would cost an allocation for every row.
      for (let row = 0; row < end; row++) if ((sums[row] as number) >= least) offer(part, row, sums[row] as number);
    }
    return best;
  }

  private weigh(query: string[], ofPassage: (weight: number) => Curve): { forms: Form[]; ideal: Weights["ideal"] } {
    const forms: Form[] = [];
    const ideal = { passages: 0, notes: 0 };
    for (const [index, word] of query.slice(0, MOST_TERMS).entries()) {
      const spellings = this.formsOf(word);
      const term = this.known.get(word) as Term;
      ideal.passages += term.inPassages;
      ideal.notes += term.inNotes;
      for (const spelling of spellings) {
        const { lists, inPassages, inNotes } = this.known.get(spelling) as Term;
        const share = spelling === word ? 1 : OTHER_FORM;
        const passage = ofPassage(share * Math.min(inPassages, term.inPassages));
        // Never 0, as a note's tally also says that it matches. Among facts alone there is no note to be rare in.
        const weight = Math.max(share * Math.min(inNotes, term.inNotes), Number.EPSILON);
        const [title, note] = [this.titles.curve(weight, 0.75), this.notes.curve(weight, 0.9)];
        forms.push({ lists, number: index + 1, curves: { passage, title, note } });
      }
    }
    return { forms, ideal };
  }

  /** The sums last until the tally is used again. */
  private scoreRows(part: Part, forms: Form[]): Float64Array {
    const tally = this.tally.clear(part.segment.rows.length);
    for (const { lists, number, curves } of forms) {
      const list = lists.get(part);
      if (list) addRows(part, list, tally, number, curves.passage, curves.title);
    }
    return tally.sums;
  }

  private scoreNotes(part: Part, forms: Form[]): Float64Array {
    const tally = this.tally.clear(part.live.length);
    for (const { lists, number, curves } of forms) {
      const list = lists.get(part);
      if (list) addNotes(part, list, tally, number, curves.note);
    }
    return tally.sums;
  }

  /** The term itself, then the others that may mean the same, in an order that owes nothing to the segments. */
  private formsOf(term: string): string[] {
    const found = this.load(term, (other) => areForms(term, other));
    return [term, ...found.filter((other) => other !== term).sort()];
  }

  private load(term: string, picks: (other: string) => boolean): string[] {
    const found = new Map<string, Term["lists"]>([[term, new Map()]]);
    for (const part of this.parts) {
      for (const [other, list] of part.segment.postings(term, picks)) {
        found.set(other, (found.get(other) ?? new Map()).set(part, list));
      }
    }
    for (const [other, lists] of found) if (!this.known.has(other)) this.known.set(other, this.count(lists));
    return [...found.keys()];
  }

  private count(lists: Term["lists"]): Term {
    const counts = Array.from(lists, ([part, list]) => countPostings(part, list));
    const sum = (key: "passages" | "notes"): number => counts.reduce((total, count) => total + count[key], 0);
    const inNotes = this.notes.rarity(Math.min(sum("notes"), this.notes.count));
    return { lists, inPassages: this.passages.rarity(sum("passages")), inNotes };
  }
}

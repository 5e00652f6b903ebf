// Which facts a new one repeats, contradicts or comes near.
import { Buckets } from "../../core/buckets.js";
import { areComparable, distanceBetween, type Embedded } from "../../model/fact/embedding.js";
import type { Fact } from "../../model/fact/fact.js";
import { isFactPath } from "../../model/fact/paths.js";
import { queryTerms } from "../../search/terms.js";
import type { Verdict } from "../../statements/compare.js";
import { keysOfUnit, type Unit, verdictOnFacts } from "../../statements/units.js";
import type { Zones } from "../../statements/zones.js";
import type { Note } from "../../view/note.js";
import type { MemoryView } from "../../view/view.js";
import { allFacts } from "./read.js";
import type { FactService } from "./service.js";

export interface ComparedFact extends Unit, Embedded {
  fact: Fact;
  /** It stays on this machine. */
  isLocal: boolean;
}

export interface Match {
  other: ComparedFact;
  distance: number | null;
  /** "near" is a pair that only a model finds alike. */
  verdict: Exclude<Verdict, { kind: "unrelated" }> | { kind: "near" };
}

const MOST_BY_WORDS = 30;

/** The text is a key too, so that a repeat is found however full the other buckets are. */
function keysOf(fact: ComparedFact): (number | string)[] {
  return [fact.text, ...keysOfUnit(fact)];
}

/** The facts that are in force, and those of a batch as it is being stored. */
export class FactPool {
  private readonly byKey = new Buckets<number | string, ComparedFact>();
  private readonly fresh: ComparedFact[] = [];
  private readonly stored = new Map<Note, ComparedFact>();
  private active: Note[] | undefined;

  constructor(
    private readonly service: FactService,
    private readonly view: MemoryView,
    private readonly zones: Zones,
  ) {}

  add(fact: ComparedFact): void {
    this.fresh.push(fact);
    this.byKey.add(keysOf(fact), fact);
  }

  matches(incoming: ComparedFact): Match[] {
    const { zones } = this;
    const keys = keysOf(incoming);
    const alike = this.withItsWords(incoming.text).filter((other) => keysOf(other).some((key) => keys.includes(key)));
    const byWords = new Set([...alike, ...this.byKey.near(keys)]);
    return [...new Set([...byWords, ...this.closeTo(incoming)])].flatMap((other): Match | [] => {
      const distance = distanceBetween(other, incoming);
      const isGiven = areComparable(other.given, incoming.given);
      // Words judge only what they would have found alone, so that a model changes no verdict.
      const verdict = isGiven || byWords.has(other) ? verdictOnFacts(other, incoming, zones) : null;
      if (verdict && verdict.kind !== "unrelated") return { other, distance, verdict };
      return !isGiven && (distance ?? Infinity) <= zones.conflict ? { other, distance, verdict: { kind: "near" } } : [];
    });
  }

  private get all(): Note[] {
    this.active ??= allFacts(this.view).filter((note) => !this.view.isRetired(note));
    return this.active;
  }

  private withItsWords(text: string): ComparedFact[] {
    const { view } = this;
    const terms = queryTerms(text);
    if (terms.length === 0) return this.all.filter((note) => note.fact?.text === text).map(this.compared);
    const isActive = (path: string): boolean => {
      const note = isFactPath(path) && view.note(path);
      return note ? !view.isRetired(note) : false;
    };
    const found = view.query((corpus) => corpus.bestPassages(terms, MOST_BY_WORDS, isActive));
    return found.map(({ path }) => this.compared(view.note(path) as Note));
  }

  private closeTo(incoming: ComparedFact): ComparedFact[] {
    if (!incoming.given && !incoming.computed) return [];
    const limit = this.zones.conflict;
    const isClose = (other: Embedded): boolean => (distanceBetween(other, incoming, limit) ?? Infinity) <= limit;
    const stored = this.all.filter((note) => isClose(this.service.vectorsOf(note)));
    return [...stored.map(this.compared), ...this.fresh.filter(isClose)];
  }

  private readonly compared = (note: Note): ComparedFact => {
    const { path, state } = note;
    const fact = note.fact as Fact;
    const known = this.stored.get(note) ?? {
      ...{ path, text: fact.text, line: fact.line, headings: [], fact, isLocal: state === "at-home" },
      ...this.service.vectorsOf(note),
    };
    this.stored.set(note, known);
    return known;
  };
}

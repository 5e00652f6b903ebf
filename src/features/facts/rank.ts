import type { RecallRequest } from "../../core/types.generated.js";
import { distanceBetween, type Embedded } from "../../model/fact/embedding.js";
import { highest, type Match } from "../../search/match.js";
import type { Note } from "../../view/note.js";
import { type MemoryView, ownFirst } from "../../view/view.js";

export interface Ranked {
  note: Note;
  /** Its place in `note.passages`. */
  passage: number;
  relevance: number;
  /** How many passages of its note match better. */
  place: number;
}

export interface Vectors {
  ofQuery: Embedded;
  of(note: Note, passage: number): Embedded;
}

/** How much of the way to full relevance a passage is brought by a boosted tag, and by fitting the task. */
const BOOSTS = { tag: 0.75, task: 0.3 };
const HALF_LIFE = 30 * 86_400_000;

export function hasAny(tags: string[], wanted: string[]): boolean {
  return wanted.some((tag) => tags.includes(tag));
}

/** Each note's best passage comes before any second one. */
function bestFirst(a: Ranked, b: Ranked): number {
  if (a.note === b.note) return a.place - b.place || b.relevance - a.relevance || a.passage - b.passage;
  return (
    a.place - b.place ||
    b.relevance - a.relevance ||
    ownFirst(a.note, b.note) ||
    b.note.time - a.note.time ||
    (a.note.path < b.note.path ? -1 : 1)
  );
}

/** Among equals, as in `bestFirst`: the project's own, and of those the newest. Thousands of facts may tie. */
function precedenceOf(view: MemoryView, match: Match): number {
  const createdAt = match.field("createdAt");
  if (typeof createdAt === "number") return Math.max(createdAt, 0);
  const note = view.noteOf(match);
  return note.path === note.entry ? Math.max(note.time, 0) : 0;
}

/** From 0 to 1: how far a passage shares words with the task. A fact whose source the task names fits fully. */
function fitTo(task: string, view: MemoryView): (note: Note, passage: number) => number {
  const byPath = new Map(view.matches(task, { retired: true }).map((match) => [match.path, match.byPassage()]));
  const lower = task.toLowerCase();
  return (note, passage) => {
    const { source } = note.card;
    return source && lower.includes(source.toLowerCase()) ? 1 : (byPath.get(note.path)?.[passage] ?? 0);
  };
}

/** The best passages, and how many matched at all. */
export function rank(
  view: MemoryView,
  request: RecallRequest,
  vectors: Vectors,
): { best: Ranked[]; candidates: number } {
  const { query = "", tags = [], boost_tags = [], max_results = 10, recency_weight = 0, min_relevance = 0 } = request;
  const hasVector = Boolean(vectors.ofQuery.given ?? vectors.ofQuery.computed);
  const isOpen = query.trim() === "" && !hasVector;
  const fitOf = request.task_context ? fitTo(request.task_context, view) : undefined;

  /** Negative for a passage that is no result. */
  const relevanceOf = (note: Note, passage: number, match: number): number => {
    const distance = hasVector ? distanceBetween(vectors.ofQuery, vectors.of(note, passage)) : null;
    const similarity = Math.max(1 - (distance ?? 1), 0);
    // Either kind of evidence is enough, so what has no vector is not at a loss.
    let relevance = isOpen ? 0.5 : match + similarity - match * similarity;
    if (relevance === 0 || (tags.length > 0 && !hasAny(note.card.tags, tags))) return -1;
    if (boost_tags.length > 0 && hasAny(note.card.tags, boost_tags)) relevance += (1 - relevance) * BOOSTS.tag;
    if (fitOf) relevance += (1 - relevance) * BOOSTS.task * fitOf(note, passage);
    if (recency_weight > 0)
      relevance += recency_weight * (0.5 ** (Math.max(view.now - note.time, 0) / HALF_LIFE) - relevance);
    return relevance < min_relevance ? -1 : relevance;
  };

  const rankedPassages = (match: Match): Ranked[] => {
    const note = view.noteOf(match);
    return match
      .byPassage()
      .map((byWords, passage) => ({ note, passage, relevance: relevanceOf(note, passage, byWords), place: 0 }))
      .filter(({ relevance }) => relevance >= 0);
  };
  // Unless something else sets a note's passages apart, the one that the words pick is the best.
  const isByWords = !isOpen && !hasVector && !fitOf && min_relevance === 0;
  const needsNote = tags.length > 0 || boost_tags.length > 0 || recency_weight > 0;
  let candidates = 0;
  /** Of a note's best passage. */
  const bestOf = (match: Match): number => {
    if (isByWords) {
      const relevance = needsNote ? relevanceOf(view.noteOf(match), 0, match.relevance) : match.relevance;
      if (relevance >= 0) candidates += match.matching;
      return relevance;
    }
    const passages = rankedPassages(match);
    candidates += passages.length;
    return passages.reduce((best, other) => Math.max(best, other.relevance), -1);
  };
  const matches = view.matches(query, { retired: request.include_expired, all: isOpen || hasVector });
  const contenders = highest(matches, max_results, bestOf, (match) => precedenceOf(view, match));
  // With enough notes, no second passage can be among the results.
  const shortlist = contenders.flatMap((match) =>
    rankedPassages(match)
      .sort(bestFirst)
      .slice(0, contenders.length < max_results ? max_results : 1)
      .map((one, place) => ({ ...one, place })),
  );
  return { best: shortlist.sort(bestFirst).slice(0, max_results), candidates };
}

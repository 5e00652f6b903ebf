import type { RecallRequest } from "../../core/types.generated.js";
import { distanceBetween, type Embedded } from "../../model/fact/embedding.js";
import type { Note } from "../../view/note.js";
import { type Hit, type MemoryView, ownFirst } from "../../view/view.js";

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

/** From 0 to 1: how far a passage shares words with the task. A fact whose source the task names fits fully. */
function fitTo(task: string, view: MemoryView): (note: Note, passage: number) => number {
  const byNote = new Map(view.matches(task, { retired: true }).map(({ note, byPassage }) => [note, byPassage()]));
  const lower = task.toLowerCase();
  return (note, passage) => {
    const { source } = note.card;
    return source && lower.includes(source.toLowerCase()) ? 1 : (byNote.get(note)?.[passage] ?? 0);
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

  let candidates = 0;
  const hits = view.matches(query, { retired: request.include_expired, all: isOpen || hasVector });
  const rankedPassages = ({ note, byPassage }: Hit): Ranked[] =>
    byPassage()
      .map((match, passage) => ({ note, passage, relevance: relevanceOf(note, passage, match), place: 0 }))
      .filter(({ relevance }) => relevance >= 0);
  // Unless something else sets a note's passages apart, the one that the words pick is the best.
  const isByWords = !isOpen && !hasVector && !fitOf && min_relevance === 0;
  const bests = hits.map((hit): number => {
    const relevance = isByWords ? relevanceOf(hit.note, hit.passage, hit.relevance) : -1;
    const others = isByWords ? [] : rankedPassages(hit);
    candidates += relevance < 0 ? others.length : hit.matching;
    return others.reduce((best, other) => Math.max(best, other.relevance), relevance);
  });
  const least = Math.max(Float64Array.from(bests).sort().at(-max_results) ?? 0, 0);
  // With enough notes, no second passage can be among the results.
  const shortlist = hits
    .filter((_, i) => (bests[i] as number) >= least)
    .flatMap((hit) =>
      rankedPassages(hit)
        .sort(bestFirst)
        .slice(0, least > 0 ? 1 : max_results)
        .map((one, place) => ({ ...one, place })),
    );
  return { best: shortlist.sort(bestFirst).slice(0, max_results), candidates };
}

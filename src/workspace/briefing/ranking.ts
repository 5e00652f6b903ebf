// The order in which a briefing names notes.
import { ownChanges } from "../../git/ledger/history.js";
import { isIndex } from "../../markdown/index-lines.js";
import { linkedPaths } from "../../markdown/links.js";
import { queryTerms, termsOf } from "../../search/terms.js";
import type { Hit, MemoryView } from "../../view/view.js";

const RECENT_COMMITS = 20;
/** A commit that changed more entries than this is an import, and says nothing of what the team is working on. */
const LARGEST_RECENT = 20;
/** A pasted log adds nothing to what a prompt is about. */
const LONGEST_PROMPT = 2000;
const MOST_MATCHES = 300;
/** In words that only one note has. Small talk and other projects' tasks stay below it. */
const STRONG = 3.7;
const MOST_STRONG = 3;
/** A prompt of more words than this must match more strongly, since its chance matches add up too. */
const USUAL_TERMS = 12;
/** With fewer words, a prompt is as often a greeting as a task. */
const FEWEST_TERMS = 5;

export interface Prompt {
  terms: string[];
  /** Best first. */
  hits: Hit[];
}

export function search(view: MemoryView, text: string): Prompt {
  const query = text.slice(0, LONGEST_PROMPT);
  const terms = queryTerms(query);
  return { terms, hits: terms.length > 0 ? view.search(query, { most: MOST_MATCHES }) : [] };
}

/** A short prompt is a task if it names what some note is about. */
export function isTask({ terms, hits }: Prompt): boolean {
  if (terms.length >= FEWEST_TERMS) return hits.length > 0;
  const telling = terms.filter((term) => !/^[a-z]{1,3}$/.test(term));
  const countIn = (text: string): number => termsOf(text).filter((term) => telling.includes(term)).length;
  const isAbout = ({ note }: Hit): boolean =>
    countIn(note.path) > 0 || countIn(note.card.summary) >= Math.max(1, Math.min(2, telling.length));
  return hits.slice(0, FEWEST_TERMS).some(isAbout);
}

/** The few notes that are worth interrupting a session for. */
export function strongMatches({ terms, hits }: Prompt): string[] {
  const least = STRONG * Math.sqrt(Math.max(1, terms.length / USUAL_TERMS));
  const best = hits.filter(({ note }) => !isIndex(note.path)).slice(0, MOST_STRONG);
  return best.filter(({ match }) => match.strength >= least).map(({ note }) => note.path);
}

/** Best first. A match in a line of an index counts for the note that the line is about. */
export function matchingPaths({ hits }: Prompt): string[] {
  const scored = hits.flatMap(({ note, match }): [string, number][] => {
    const { relevance } = match;
    if (!isIndex(note.path)) return [[note.path, relevance]];
    const best = [...match.byPassage().entries()].sort((a, b) => b[1] - a[1]).slice(0, 5);
    const linked = best.flatMap(([at, score]) => {
      const paths = score > 0 ? linkedPaths(note.path, note.passages[at]?.text ?? "") : [];
      return paths.map((path): [string, number] => [path, score / paths.length]);
    });
    return [...linked, [note.path, relevance / 2]];
  });
  return [...new Set(scored.sort((a, b) => b[1] - a[1]).map(([path]) => path))];
}

/** What the last few commits changed, newest first. */
function recentPaths({ session: { objects }, head }: MemoryView): string[] {
  const ids = new Set([head]);
  for (const id of ids) if (ids.size < RECENT_COMMITS) for (const parent of objects.commit(id).parents) ids.add(parent);
  const commits = [...ids].map((id) => objects.commit(id)).sort((a, b) => b.time - a.time);
  return commits.flatMap((commit) => {
    const changes = ownChanges(objects, commit);
    return changes.length > LARGEST_RECENT ? [] : changes.map(({ path }) => path);
  });
}

/** The folders take turns, from the top down, so that the first in the alphabet does not get the whole budget. */
function folderByFolder(paths: string[]): string[] {
  const seen = new Map<string, { turn: number; step: number }>();
  const turns = paths.map((path) => {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const own = seen.get(folder) ?? { turn: 0, step: folder.split("/").length ** 2 };
    seen.set(folder, own);
    own.turn += own.step;
    return { path, turn: own.turn };
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ path }) => path);
}

/** Every note, for a reader whose task is not known. */
export function usualOrder(view: MemoryView): string[] {
  const listed = (view.note("MEMORY.md")?.card.listed ?? []).map(([path]) => path);
  const order = new Set(["MEMORY.md", ...recentPaths(view), ...listed, ...folderByFolder([...view.notes.keys()])]);
  return [...order].filter((path) => view.notes.has(path));
}

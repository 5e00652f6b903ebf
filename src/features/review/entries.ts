import type { EntryList, SearchResult } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { escapeAll, escapeHidden } from "../../guards/hidden-text.js";
import { searchWords } from "../../search/terms.js";
import { type MemoryView, withView } from "../../view/view.js";
import { documentsIn } from "../entries/read.js";

export function listEntries(context: WorkspaceContext): Promise<EntryList> {
  return withView(context, { withOthers: true }, (view) => {
    view.buildIndex();
    const entries = documentsIn(view).map((entry) => {
      const names = view.note(entry.path)?.card.names ?? [];
      return { ...entry, ...(names.length > 0 && { names: escapeAll(names) }) };
    });
    return { entries };
  });
}

/** The index finds a word by this much of its start. */
const SHORTEST_START = 4;
const EXCERPT = { before: 30, length: 140 };

function excerptOf(text: string, words: string[]): { line?: number; excerpt?: string } {
  const lines = text.split("\n");
  const hits = lines.map((line) => words.filter((word) => line.toLowerCase().includes(word)));
  const most = hits.reduce((best, { length }) => Math.max(best, length), 0);
  const index = hits.findIndex(({ length }) => length === most);
  const [line = "", word] = [lines[index], hits[index]?.[0]];
  if (word === undefined) return {};
  const from = Math.max(0, line.toLowerCase().indexOf(word) - EXCERPT.before);
  return { line: index + 1, excerpt: (from > 0 ? "…" : "") + line.slice(from, from + EXCERPT.length).trim() };
}

/** The notes that have every word in some form, in recall's order. The word that is still being typed may be a start. */
function havingAll(view: MemoryView, query: string): string[] {
  const words = [...new Set(searchWords(query))];
  const last = words.length > 1 && (words.at(-1) as string).length < SHORTEST_START ? words.pop() : undefined;
  const having = words.map((word) => new Set(view.matches(word, { retired: true }).map(({ path }) => path)));
  return view
    .search(words.join(" "), { retired: true })
    .filter(
      ({ note }) => having.every((paths) => paths.has(note.path)) && (!last || note.text.toLowerCase().includes(last)),
    )
    .map(({ note }) => note.path);
}

/** Entries by their names first, and then by their texts. One that may not be read is still found by its name. */
export function searchEntries(context: WorkspaceContext, query: string, limit: number): Promise<SearchResult> {
  const typed = query.toLowerCase().split(/\s+/).filter(Boolean);
  return withView(context, { withOthers: true }, (view) => {
    const named = documentsIn(view)
      .filter(
        ({ path, conflicts }) =>
          !(view.hosted && conflicts) && typed.every((word) => path.toLowerCase().includes(word)),
      )
      .map(({ path }) => path);
    const paths = [...new Set([...named, ...havingAll(view, query)])];
    const matches = paths.slice(0, limit).map((path) => {
      const note = view.note(path);
      return { path, ...(note && excerptOf(escapeHidden(note.text), typed)) };
    });
    return { total: paths.length, matches };
  });
}

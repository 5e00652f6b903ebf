import type * as types from "../../core/types.generated.js";
import { isFactPath } from "../../model/fact/paths.js";
import { isMarkdown } from "../../model/tree-diff.js";
import type { Note } from "../../view/note.js";
import { type MemoryView, withView } from "../../view/view.js";
import { hasAny } from "./rank.js";
import { checked } from "./requests.js";
import type { FactService } from "./service.js";

/** Retired ones too. */
export function allFacts(view: MemoryView): Note[] {
  const notes = view.paths().flatMap((path) => (isFactPath(path) && view.note(path)) || []);
  return notes.filter(({ card }) => card.factId !== null);
}

/** The other notes, retired ones too. */
function otherNotes(view: MemoryView): Note[] {
  return view.paths().flatMap((path) => (isMarkdown(path) && !isFactPath(path) && view.note(path)) || []);
}

/** As in a recall, a note that is no fact is its own source. */
const sourceOf = ({ path, card }: Note): string => (isFactPath(path) ? (card.source ?? "") : path);

function listed(view: MemoryView, note: Note): types.ListedFact {
  const { path, card } = note;
  const fact = isFactPath(path) ? note.fact : undefined;
  const { expiresAt, supersededBy, reason } = card.lifetime ?? {};
  return {
    ...{
      id: fact?.id ?? path,
      text: fact?.text ?? (card.summary || (note.passages[0]?.text.split("\n")[0] ?? "")),
      source: sourceOf(note),
      tags: card.tags,
    },
    ...{ access_count: fact?.count ?? 0, path, expired: view.isRetired(note) },
    ...(fact?.metadata && { metadata: fact.metadata }),
    ...(fact?.sensitivity && { sensitivity: fact.sensitivity }),
    ...(fact?.sessionId && { session_id: fact.sessionId }),
    ...(fact?.createdAt && { created_at: fact.createdAt }),
    ...(expiresAt && { expires_at: expiresAt }),
    ...(supersededBy && { superseded_by: supersededBy }),
    ...(reason && { expired_reason: reason }),
    ...(fact?.also.length && { also: fact.also }),
    ...view.disputesOf(note),
  };
}

export function list(service: FactService, request: types.FactListRequest): Promise<types.FactList> {
  const { tags = [], source, include_expired } = checked("FactListRequest", request);
  return withView(service.context, {}, (view) => {
    const notes = [...allFacts(view), ...otherNotes(view)]
      .filter(
        (note) => (include_expired || !view.isRetired(note)) && (tags.length === 0 || hasAny(note.card.tags, tags)),
      )
      .filter((note) => source === undefined || sourceOf(note) === source)
      .sort((a, b) => a.time - b.time || (a.path < b.path ? -1 : 1));
    const warnings = notes.flatMap((note) => note.warnings);
    return { memories: notes.map((note) => listed(view, note)), ...(warnings.length > 0 && { warnings }) };
  });
}

export type StatsDialect = (stats: types.FactStats, facts: { time: number; isRetired: boolean }[]) => types.FactStats;

export function stats(service: FactService, dialect?: StatsDialect): Promise<types.FactStats> {
  return withView(service.context, {}, (view) => {
    const [facts, notes] = [allFacts(view), otherNotes(view)];
    const sources = new Map<string, number>();
    for (const fact of facts) sources.set(sourceOf(fact), (sources.get(sourceOf(fact)) ?? 0) + 1);
    const all = [...facts, ...notes];
    const expired = all.filter((note) => view.isRetired(note)).length;
    const counts = {
      total_memories: all.length,
      active_count: all.length - expired,
      expired_count: expired,
      note_count: notes.length,
      by_source: Object.fromEntries(sources),
    };
    return (
      dialect?.(
        counts,
        facts.map((fact) => ({ time: fact.time, isRetired: view.isRetired(fact) })),
      ) ?? counts
    );
  });
}

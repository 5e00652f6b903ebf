import type * as types from "../../core/types.generated.js";
import type { Fact } from "../../model/fact/fact.js";
import { isFactPath } from "../../model/fact/paths.js";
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

export function list(service: FactService, request: types.FactListRequest): Promise<types.FactList> {
  const { tags = [], source, include_expired } = checked("FactListRequest", request);
  return withView(service.context, {}, (view) => {
    const notes = allFacts(view)
      .filter(
        (note) => (include_expired || !view.isRetired(note)) && (tags.length === 0 || hasAny(note.card.tags, tags)),
      )
      .filter(({ card }) => source === undefined || (card.source ?? "") === source)
      .sort((a, b) => a.time - b.time || (a.path < b.path ? -1 : 1));
    const memories = notes.map((note): types.ListedFact => {
      const [{ path }, fact] = [note, note.fact as Fact];
      const { id, text } = fact;
      return {
        ...{ id, text, source: fact.source, tags: fact.tags, access_count: fact.count, path },
        expired: view.isRetired(note),
        ...(fact.metadata && { metadata: fact.metadata }),
        ...(fact.sensitivity && { sensitivity: fact.sensitivity }),
        ...(fact.sessionId && { session_id: fact.sessionId }),
        ...(fact.createdAt && { created_at: fact.createdAt }),
        ...(fact.expiresAt && { expires_at: fact.expiresAt }),
        ...(fact.supersededBy && { superseded_by: fact.supersededBy }),
        ...(fact.also.length > 0 && { also: fact.also }),
        ...view.disputesOf(note),
      };
    });
    const warnings = notes.flatMap((note) => note.warnings);
    return { memories, ...(warnings.length > 0 && { warnings }) };
  });
}

export function stats(
  service: FactService,
  dialect?: (stats: types.FactStats, facts: Note[]) => types.FactStats,
): Promise<types.FactStats> {
  return withView(service.context, {}, (view) => {
    const facts = allFacts(view);
    const sources = new Map<string, number>();
    for (const { card } of facts) sources.set(card.source ?? "", (sources.get(card.source ?? "") ?? 0) + 1);
    const expired = facts.filter((note) => view.isRetired(note)).length;
    const counts = {
      total_memories: facts.length,
      active_count: facts.length - expired,
      expired_count: expired,
      by_source: Object.fromEntries(sources),
    };
    return dialect?.(counts, facts) ?? counts;
  });
}

import { TmemError } from "../../core/errors.js";
import { estimateTokens } from "../../core/tokens.js";
import type { Recalled, RecallRequest, RecallResult, StaleReference, Warning } from "../../core/types.generated.js";
import { maskSecrets } from "../../guards/guards.js";
import { escapeAll } from "../../guards/hidden-text.js";
import { type Embedding, embeddingOf } from "../../model/fact/embedding.js";
import type { Passage } from "../../search/passages.js";
import type { Note } from "../../view/note.js";
import { type MemoryView, withView } from "../../view/view.js";
import { cautionsOn } from "../rot/cautions.js";
import { staleReferences } from "../rot/stale-references.js";
import { rank } from "./rank.js";
import { checked } from "./requests.js";
import type { FactService } from "./service.js";

const MOST_STALE = 3;

interface Hit {
  note: Note;
  memory: Recalled;
}

/** Adds to a reply. It does so before the reply is measured against the budget. */
export type RecallDialect = (result: RecallResult, times: number[]) => RecallResult;

async function embedQuery(
  service: FactService,
  view: MemoryView,
  query: string,
): Promise<{ computed?: Embedding; warnings: Warning[] }> {
  // A query that holds a secret is still searched for, but goes to no model.
  const isEmbedded = query.trim() !== "" && maskSecrets(query) === query;
  try {
    const [computed] = await service.embed(isEmbedded ? [query] : [], () => view.notes.values(), { keep: false });
    return { computed, warnings: [] };
  } catch (error) {
    if (!(error instanceof TmemError) || error.code !== "embedding-failed") throw error;
    return { warnings: [{ code: error.code, message: `${error.message} These results are by words alone.` }] };
  }
}

/** Those nearest to the passage, so that a note with many does not use up the budget. */
function marksOf(stale: StaleReference[] = [], line: number): Recalled["stale_references"] {
  const nearest = stale.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line)).slice(0, MOST_STALE);
  return nearest.map(({ path, movedTo }) => ({ path, ...(movedTo && { moved_to: movedTo }) }));
}

/** Skips what does not fit. A hit costs what it adds to an empty reply, which is no less than it adds to a fuller one. */
function withinBudget(hits: Hit[], budget: number, replyOf: (hits: Hit[]) => RecallResult): Hit[] {
  const sizeOf = (some: Hit[]): number => estimateTokens(JSON.stringify(escapeAll(replyOf(some))));
  const empty = sizeOf([]);
  let left = budget - empty;
  return hits.filter((hit) => {
    // One more for the comma and for rounding.
    const cost = sizeOf([hit]) - empty + 1;
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}

export async function recall(service: FactService, raw: RecallRequest, dialect?: RecallDialect): Promise<RecallResult> {
  const request = checked("RecallRequest", raw);
  const { query = "", query_embedding, embedding_model, max_tokens } = request;
  return withView(service.context, { withOthers: true }, async (view) => {
    view.requireAvailable();
    const { computed, warnings: general } = await embedQuery(service, view, query);
    const ofQuery = { computed, given: query_embedding && embeddingOf(query_embedding, embedding_model) };
    const { best, candidates } = rank(view, request, {
      ofQuery,
      of: (note, passage) => service.vectorsOf(note, passage),
    });
    const paths = best.flatMap(({ note }) => (note.path === note.entry ? note.path : []));
    const stale = await staleReferences(view.session, paths, (path) => view.note(path)?.text ?? "");
    const cautions = await cautionsOn(view, [...new Set(best.map(({ note }) => note))]);
    const hits = best.map(({ note, passage, relevance }): Hit => {
      const { path, fact, state } = note;
      const { text, line } = note.passages[passage] as Passage;
      const memory: Recalled = {
        ...{ id: note.idAt(line), text, source: fact ? fact.source : path, tags: note.card.tags },
        ...{ relevance: Number(relevance.toPrecision(4)), access_count: fact?.count ?? 0, path, line },
        ...(fact?.metadata && { metadata: fact.metadata }),
        ...(fact?.sensitivity && { sensitivity: fact.sensitivity }),
        ...(view.isRetired(note) && { expired: true }),
        ...(state !== "in-step" && { state }),
        ...view.disputesOf(note, text),
        ...(cautions.has(path) && { cautions: cautions.get(path) }),
        ...(stale.has(path) && { stale_references: marksOf(stale.get(path), line) }),
      };
      return { note, memory };
    });

    const replyOf = (some: Hit[]): RecallResult => {
      const [notes, memories] = [some.map(({ note }) => note), some.map(({ memory }) => memory)];
      const warnings = [...general, ...[...new Set(notes)].flatMap((note) => note.warnings)];
      const token_count = memories.reduce((sum, { text }) => sum + estimateTokens(text), 0);
      const stats = { candidates, returned: some.length, token_count };
      const result = { memories, stats, ...(warnings.length > 0 && { warnings }) };
      return (
        dialect?.(
          result,
          notes.map(({ time }) => time),
        ) ?? result
      );
    };
    return replyOf(max_tokens ? withinBudget(hits, max_tokens, replyOf) : hits);
  });
}

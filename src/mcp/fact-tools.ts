import { badUsage } from "../core/errors.js";
import { type Request, reworded, schemaOf } from "../core/request.js";
import * as requests from "../core/requests.generated.js";
import { estimateTokens } from "../core/tokens.js";
import type { NewFact, StoreRequest } from "../core/types.generated.js";
import { page } from "./pages.js";
import { type Tool, tool } from "./tool.js";

/** Keeps a reply under the size at which clients start to warn. */
const DEFAULT_TOKENS = 8000;

const VECTOR = "Only if you have a real one";
const WHY = "Why; teammates are told";
const MODEL = "The model that made the vector";
const FACT = reworded(requests.StoreRequest.properties.entries.items as Request<NewFact>, {
  text: "One statement that stands alone",
  source: "Where you learnt it",
  tags: "Labels to filter by",
  metadata: { additionalProperties: undefined },
  expires_at: "When it stops being true, such as 2027-03-01T09:30:00Z",
  embedding: VECTOR,
  embedding_model: MODEL,
  sensitivity: null,
});

export const FACT_TOOLS: Tool[] = [
  tool({
    name: "remember",
    description:
      "Store facts for the team: `entries`, or one as `text`. A duplicate is merged. If the reply has `conflicts`, both sides are kept: supersede the one that is out of date, or ask a person. `related` lists what yours may replace or repeat: judge each, and follow its `hint`.",
    effect: "writes",
    request: {
      required: [],
      properties: { entries: { type: "array", items: schemaOf(FACT) }, ...FACT.properties },
    } as Request<Partial<Pick<StoreRequest, "entries"> & NewFact>>,
    reply: "memory-store",
    run({ entries, ...one }, view) {
      if (entries && Object.keys(one).length > 0)
        throw badUsage("Give either entries or one fact's fields.", "Move the fields into each of the entries.");
      return view.facts.store({ entries: entries ?? [one as NewFact] });
    },
  }),
  tool({
    name: "recall",
    description:
      "Search the team's facts and all other entries. A result with `disputed` is contradicted or in conflict: see list_conflicts before you rely on it.",
    effect: "reads",
    request: reworded(requests.RecallRequest, {
      query: "Words to look for",
      query_embedding: VECTOR,
      embedding_model: MODEL,
      tags: "Only what has one of these",
      boost_tags: "Rank what has one of these higher",
      max_results: "Default 10",
      max_tokens: `Default ${DEFAULT_TOKENS}`,
      recency_weight: "How much newer results are preferred",
      min_relevance: "Leave out weaker matches",
      task_context: null,
    }),
    reply: "memory-recall",
    async run(request, view, { room = Number.POSITIVE_INFINITY }) {
      const { memories, stats, ...rest } = await view.facts.recall({ max_tokens: DEFAULT_TOKENS, ...request });
      const { items } = page(memories, { room });
      const token_count = items.reduce((sum, { text }) => sum + estimateTokens(text), 0);
      return { memories: items, stats: { ...stats, returned: items.length, token_count }, ...rest };
    },
  }),
  tool({
    name: "supersede",
    description: "Retire a fact or a note in favour of a newer one. That ends a contradiction between them.",
    effect: "destroys",
    request: reworded(requests.SupersedeRequest, {
      old_id: "The id or path of what is out of date",
      new_id: "The id or path of what replaces it",
      reason: WHY,
    }),
    reply: "memory-supersede",
    run: (request, view) => view.facts.supersede(request),
  }),
  tool({
    name: "expire",
    description: "Retire facts or notes that are no longer true. Their files stay.",
    effect: "destroys",
    request: reworded(requests.ExpireRequest, { ids: "Their ids or paths", reason: WHY }),
    reply: "memory-expire",
    run: (request, view) => view.facts.expire(request),
  }),
];

import type { Request } from "../../core/request.js";
import * as requests from "../../core/requests.generated.js";
import { fromDistill, recallForDistill, statsForDistill } from "../distill.js";
import { type Route, route } from "../route.js";

function post<Body>(name: string, body: Request<Body>, summary: string): Omit<Route<Body>, "run"> {
  return { method: "post", path: `/v1/memory/${name}`, summary, body, reply: `memory-${name}`, normalize: fromDistill };
}

const forget = route({
  ...post("forget", requests.ForgetRequest, "Delete facts"),
  async run({ view, body }) {
    const result = await view.facts.forget(body);
    return { ...result, forgotten: result.removed };
  },
});

export const MEMORY_ROUTES: Route[] = [
  route({
    ...post("store", requests.StoreRequest, "Store facts, merging duplicates and flagging contradictions"),
    async run({ view, body }) {
      const result = await view.facts.store(body);
      return { ...result, deduplicated: result.merged };
    },
  }),
  route({
    ...post("recall", requests.RecallRequest, "Search the facts and every other entry"),
    run: ({ view, body }) => view.facts.recallAs(body, recallForDistill),
  }),
  route({
    ...post("supersede", requests.SupersedeRequest, "Retire a fact or a note in favour of another"),
    run: ({ view, body }) => view.facts.supersede(body),
  }),
  route({
    ...post("expire", requests.ExpireRequest, "Retire facts or notes, keeping their files"),
    run: ({ view, body }) => view.facts.expire(body),
  }),
  forget,
  { ...forget, method: "delete" },
  route({
    ...post("list", requests.FactListRequest, "List the facts and all other notes"),
    run: ({ view, body }) => view.facts.list(body),
  }),
  route({
    method: "get",
    path: "/v1/memory/stats",
    summary: "Count the facts and the other notes",
    reply: "memory-stats",
    run: ({ view }) => view.facts.statsAs(statsForDistill),
  }),
];

import { createHash } from "node:crypto";
import * as requests from "../../core/requests.generated.js";
import { preconditionOf, tag, unlessKnown } from "../etags.js";
import { type Route, route } from "../route.js";

export const ENTRY_ROUTES: Route[] = [
  route({
    method: "get",
    path: "/v1/entries",
    summary: "List the entries",
    headers: ["If-None-Match"],
    reply: "http-entries",
    async run({ review, http }) {
      const list = await review.entries();
      return unlessKnown(http, createHash("sha256").update(JSON.stringify(list)).digest("hex"), list);
    },
  }),
  route({
    method: "get",
    path: "/v1/entries/{path}",
    summary: "Read an entry as it is on disk",
    headers: ["If-None-Match"],
    reply: "document",
    async run({ review, param, http }) {
      const document = await review.editing.read(param);
      return unlessKnown(http, document.hash, document);
    },
  }),
  route({
    method: "put",
    path: "/v1/entries/{path}",
    summary: "Write an entry; with base, as a person's save",
    headers: ["If-Match", "If-None-Match"],
    body: requests.PutRequest,
    reply: "http-entry",
    async run({ review, param, body, http }) {
      const entry = await review.editing.put(param, body, preconditionOf(http));
      tag(http, entry.hash);
      return entry;
    },
  }),
  route({
    method: "delete",
    path: "/v1/entries/{path}",
    summary: "Delete an entry",
    headers: ["If-Match"],
    reply: "http-entry",
    run: ({ review, param, http }) => review.editing.delete(param, preconditionOf(http)),
  }),
  route({
    method: "post",
    path: "/v1/rebase",
    summary: "Merge what changed on disk into an unsaved edit, and write nothing",
    body: requests.RebaseRequest,
    reply: "http-rebase",
    run: ({ review, body }) => review.editing.rebase(body.path, body),
  }),
  route({
    method: "get",
    path: "/v1/name",
    summary: "Check that an entry could be given a name",
    query: requests.NameRequest,
    reply: "http-name",
    run: ({ review, query }) => review.checkName(query),
  }),
  route({
    method: "get",
    path: "/v1/links",
    summary: "List the entries that link to one",
    query: requests.ChangeRequest,
    reply: "http-links",
    run: ({ review, query }) => review.backlinks(query.path),
  }),
  route({
    method: "post",
    path: "/v1/move",
    summary: "Rename or delete an entry, and update the links to it",
    body: requests.MoveRequest,
    reply: "http-entry",
    run: ({ review, body }) => review.move(body),
  }),
  route({
    method: "get",
    path: "/v1/home",
    summary: "Say what of an entry stays on this machine, and why",
    query: requests.ChangeRequest,
    reply: "http-home",
    run: ({ review, query }) => review.atHome(query.path),
  }),
  route({
    method: "post",
    path: "/v1/share",
    summary: "Commit notes that are being kept on this machine",
    body: requests.ShareRequest,
    reply: "report",
    run({ workspace, review, body: { paths, ...options } }) {
      review.refuseAgent("share a note that is kept home", "tmem share");
      return workspace.share(paths, options);
    },
  }),
  route({
    method: "get",
    path: "/v1/search",
    summary: "Find the entries whose path or text holds every word",
    query: requests.SearchRequest,
    reply: "http-search",
    run: ({ review, query }) => review.search(query.q, query.limit ?? 50),
  }),
  route({
    method: "get",
    path: "/v1/changes",
    summary: "Wait, for up to 25 seconds, until something changes",
    query: requests.ChangesRequest,
    reply: "http-changes",
    run: async ({ changes, query, http }) => ({ mark: await changes.after(query.after, http.req.raw.signal) }),
  }),
];

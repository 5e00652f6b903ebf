import type { Context } from "hono";
import type { Request } from "../core/request.js";
import type { AgentView, Workspace } from "../index.js";
import type { Review } from "../workspace/door-helpers.js";
import type { Changes } from "./changes.js";
import type { InTurn } from "./exchanges.js";

/** What lives as long as the server. */
export interface Services {
  workspace: Workspace;
  /** The caller may be an agent, so text comes through this. */
  view: AgentView;
  review: Review;
  changes: Changes;
  inTurn: InTurn;
}

export interface Call<Body, Query> extends Services {
  body: Body;
  query: Query;
  /** The part of the path in braces. */
  param: string;
  http: Context;
}

export interface Route<Body = unknown, Query = unknown> {
  method: "get" | "put" | "post" | "delete";
  /** As OpenAPI writes it. `{path}` may hold slashes. */
  path: string;
  summary: string;
  body?: Request<Body>;
  /** Rewrites the body before it is checked. */
  normalize?(body: unknown): unknown;
  query?: Request<Query>;
  /** The name of a file in schemas/. */
  reply: string;
  headers?: ("If-Match" | "If-None-Match")[];
  run(call: Call<Body, Query>): Promise<object>;
}

export function route<Body = never, Query = never>(spec: Route<Body, Query>): Route {
  return spec;
}

import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { unicodeTextOf } from "../core/encoding.js";
import { badUsage, TmemError } from "../core/errors.js";
import { schemaOf } from "../core/request.js";
import { escapeAll } from "../workspace/door-helpers.js";
import { bearer, type Keys, sameOriginOnly } from "./access.js";
import { openApiOf } from "./openapi.js";
import { runWhereItBelongs } from "./other-memory.js";
import { mountPage } from "./page.js";
import { problemReply } from "./problems.js";
import type { Route, Services } from "./route.js";
import { ENTRY_ROUTES } from "./routes/entries.js";
import { MEMORY_ROUTES } from "./routes/memory.js";
import { PROPOSAL_ROUTES } from "./routes/proposals.js";
import { TEAM_ROUTES } from "./routes/team.js";
import { parseBody, parseQuery } from "./schemas.js";

export const ROUTES: Route[] = [...MEMORY_ROUTES, ...ENTRY_ROUTES, ...TEAM_ROUTES, ...PROPOSAL_ROUTES];

const MOST_BODY_MIB = 16;

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

function patternOf({ path }: Route): string {
  return path.replace(/\{(\w+)\}/, (_, name) => (name === "path" ? ":param{.+}" : ":param"));
}

function mount(app: Hono, route: Route, services: Services): void {
  const [query, body] = [route.query && schemaOf(route.query), route.body && schemaOf(route.body)];
  app.on(route.method, patternOf(route), async (http) => {
    const reply = await runWhereItBelongs(route, {
      ...services,
      http,
      param: http.req.param("param") ?? "",
      query: query && parseQuery(query, http.req.query()),
      body:
        body &&
        parseBody(body, unicodeTextOf(new Uint8Array(await http.req.arrayBuffer()), "The body"), route.normalize),
    });
    return reply instanceof Response ? reply : http.json(escapeAll(reply));
  });
}

export function createApp(services: Services, keys: Keys): Hono {
  const app = new Hono();
  app.use(async (http, next) => {
    for (const [name, value] of Object.entries(HEADERS)) http.header(name, value);
    await next();
  }, sameOriginOnly);
  app.use(
    "/v1/*",
    bearer(keys.isToken),
    bodyLimit({
      maxSize: MOST_BODY_MIB << 20,
      onError() {
        throw new TmemError("too-large", `The body is over ${MOST_BODY_MIB} MiB.`, { hint: "Send less at a time." });
      },
    }),
  );

  app.on("get", ["/openapi.json", "/v1/openapi.json"], (http) => http.json(openApiOf(ROUTES)));
  app.post("/ticket", bearer(keys.redeem), (http) => http.json({ token: keys.token }));
  mountPage(app);
  for (const route of ROUTES) mount(app, route, services);
  for (const route of ROUTES) {
    const allowed = ROUTES.flatMap(({ path, method }) => (path === route.path ? method.toUpperCase() : [])).join(", ");
    app.all(patternOf(route), (http) => {
      http.header("Allow", allowed);
      return problemReply(http, badUsage("This route does not take that method.", `Use ${allowed}.`), { status: 405 });
    });
  }

  app.notFound((http) =>
    problemReply(
      http,
      new TmemError("not-found", "There is no such route.", { hint: "GET /openapi.json lists them." }),
    ),
  );
  app.onError((error, http) => problemReply(http, error));
  return app;
}

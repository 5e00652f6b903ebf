// A request about `@org/<path>` is the same request to that memory's own workspace.
import { acrossMemories } from "../workspace/door-helpers.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Call, Route, Services } from "./route.js";

type Fields = Record<string, unknown> | undefined;

/** The fields of a query or a body that name entries. */
const PATH_FIELDS = ["path", "from", "to", "paths", "links"];

const servicesOf = new WeakMap<Workspace, Promise<Pick<Services, "workspace" | "view" | "review">>>();

export async function runWhereItBelongs(route: Route, call: Call<unknown, unknown>): Promise<object> {
  const hasPath = route.path.includes("{path}");
  const fields = [call.query, call.body] as Fields[];
  const valuesIn = (one: Fields): unknown[] => PATH_FIELDS.flatMap((key) => one?.[key] ?? []);
  // A restore's `from` is a commit.
  const isPath = (value: unknown): value is string => typeof value === "string" && /[./]/.test(value);
  const paths = [...(hasPath ? [call.param] : []), ...fields.flatMap(valuesIn).filter(isPath)];
  const places = paths.map((path) => call.workspace.otherAt(path));
  const other = places.find(Boolean);
  if (!other) return route.run(call);
  if (places.some((place) => place?.workspace !== other.workspace)) throw acrossMemories();

  const { workspace } = other;
  const make = async () => ({ workspace, view: workspace.agentView(), review: await workspace.review() });
  if (!servicesOf.has(workspace)) servicesOf.set(workspace, make());
  const inside = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(inside) : isPath(value) ? call.workspace.otherAt(value)?.path : value;
  const [query, body] = fields.map(
    (one) =>
      one && {
        ...one,
        ...Object.fromEntries(PATH_FIELDS.filter((key) => key in one).map((key) => [key, inside(one[key])])),
      },
  );
  const param = hasPath ? (inside(call.param) as string) : call.param;
  const services = await servicesOf.get(workspace);
  return other.within(() => route.run({ ...call, ...services, query, body, param }));
}

import { signal } from "@preact/signals";
import { queryOf } from "./api.js";

export const VIEWS = ["inbox", "changes", "ledger", "entries"] as const;
export type View = (typeof VIEWS)[number];

interface Route {
  view: View;
  /** An inbox item's key, or an entry's or a folder's path. */
  item: string;
  query: Record<string, string>;
  /** What the page noted at this step of the browser's history, such as how far it was scrolled. */
  memory: Map<string, unknown>;
}

const memories = new Map<number, Route["memory"]>();

function memoryOfStep(): Route["memory"] {
  if (!history.state) history.replaceState(Math.random(), "");
  const memory = memories.get(history.state) ?? new Map();
  memories.set(history.state, memory);
  return memory;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function current(): Route {
  const [, name, item = "", query] = /^#\/(\w+)(?:\/([^?]*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  const view = VIEWS.find((known) => known === name) ?? "inbox";
  return { view, item: decoded(item), query: Object.fromEntries(new URLSearchParams(query)), memory: memoryOfStep() };
}

export const route = signal(current());
history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  route.value = current();
});

// The browser makes no step of a link to the heading that the address already names, so Back could not return from it.
addEventListener("click", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!isPlain || (event.target as Element).closest("a")?.href !== location.href) return;
  event.preventDefault();
  if (route.value.query.at) go(location.hash);
});

export function href(view: View, item = "", query: Record<string, string | undefined> = {}): string {
  return `#/${view}${item && `/${encodeURIComponent(item).replaceAll("%2F", "/")}`}${queryOf(query)}`;
}

export function go(target: string, { replace = false } = {}): void {
  if (replace) history.replaceState(history.state, "", target);
  else history.pushState(null, "", target);
  route.value = current();
}

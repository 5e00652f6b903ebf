// Unsaved text stays in the browser: it has passed no guard, so it must not reach the folder or the store.
import { signal } from "@preact/signals";
import { overview } from "./live.js";

type Kind = "entry" | "conflict";

const generation = signal(0);
addEventListener("storage", () => generation.value++);

function prefixOf(kind: Kind): string {
  return `tmem:${overview.peek()?.workspace}:${kind}:`;
}

export function readDraft<T>(kind: Kind, name: string): T | null {
  try {
    return JSON.parse(localStorage.getItem(prefixOf(kind) + name) ?? "null");
  } catch {
    return null;
  }
}

/** Null removes it. False when the browser has no room. */
export function writeDraft(kind: Kind, name: string, draft: object | null): boolean {
  const key = prefixOf(kind) + name;
  try {
    const existed = key in localStorage;
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
    if (existed !== Boolean(draft)) generation.value++;
    return true;
  } catch {
    return false;
  }
}

/** A component that calls this is drawn again when a draft comes or goes. */
export function draftNames(kind: Kind): string[] {
  void generation.value;
  const prefix = prefixOf(kind);
  return Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
}

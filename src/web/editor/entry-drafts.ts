// An entry's unsaved text. Each editor has a draft of its own, and a draft is open in one editor at a time.
import type { LinkedNote } from "../../markdown/link-graph.js";
import { Rename } from "../../markdown/relink.js";
import { draftNames, readDraft, writeDraft } from "../state/drafts.js";

/** An edit, and the version of the file that it is an edit of. */
export interface Draft {
  text: string;
  base: { hash: string | null; content: string };
}

export interface FoundDraft {
  name?: string;
  /** Another tab is editing this entry, and has unsaved changes. */
  isOpenElsewhere: boolean;
}

/** A tab that has just been reloaded, or has left its editor, needs a moment to let go. */
const RELEASE_MS = 400;
/** No version has this hash, so the server takes the base's text from the request. */
const UNSTORED = "0".repeat(40);

// No path has a line end.
export const draftName = (path: string, id: string): string => `${path}\n${id}`;
const pathOf = (name: string): string => name.split("\n")[0] ?? "";
const idOf = (name: string): string => name.split("\n")[1] ?? "";

export function draftedPaths(): string[] {
  return [...new Set(draftNames("entry").map(pathOf))];
}

/** The id of a new draft, which is open until `closed` or the tab ends. Only a secure origin, as localhost is, has locks. */
export function openDraft(closed: AbortSignal): string {
  const id = `${Date.now()} ${Math.random()}`;
  sessionStorage.setItem(`tmem:draft:${id}`, "");
  const untilClosed = new Promise((release) => closed.addEventListener("abort", release));
  void navigator.locks?.request(id, () => untilClosed);
  return id;
}

async function isOpen(name: string): Promise<boolean> {
  const signal = AbortSignal.timeout(RELEASE_MS);
  return (await navigator.locks?.request(idOf(name), { signal }, () => false).catch(() => true)) ?? false;
}

/** The draft to carry on with: this tab's, or else the newest. Two copies of one draft would collide with each other. */
export async function findDraft(path: string): Promise<FoundDraft> {
  const names = draftNames("entry")
    .filter((name) => pathOf(name) === path)
    .sort();
  const open = await Promise.all(names.map(isOpen));
  const free = names.filter((_, index) => !open[index]);
  const own = free.findLast((name) => `tmem:draft:${idOf(name)}` in sessionStorage);
  return { name: own ?? free.at(-1), isOpenElsewhere: open.includes(true) };
}

/** `notes` may be from before the rename or after it. */
export function renameAmong(notes: LinkedNote[], from: string, to: string): Rename {
  return new Rename(
    notes.map((note) => (note.path === to ? { ...note, path: from } : note)),
    from,
    to,
  );
}

/** The draft with its links mended as the file's were, so that the rename does not collide with it. */
export function relinked({ text, base }: Draft, path: string, rename: Rename): Draft {
  const content = rename.apply(path, base.content);
  return { text: rename.apply(path, text), base: content === base.content ? base : { hash: UNSTORED, content } };
}

/** Takes the drafts along with a rename: those of the entry itself, and those that link to it. */
export function followRename(notes: LinkedNote[], from: string, to: string): void {
  const rename = renameAmong(notes, from, to);
  for (const name of draftNames("entry")) {
    const [path, draft] = [pathOf(name), readDraft<Draft>("entry", name)];
    const moved = path === from ? draftName(to, idOf(name)) : name;
    if (draft && writeDraft("entry", moved, relinked(draft, path, rename)) && moved !== name)
      writeDraft("entry", name, null);
  }
}

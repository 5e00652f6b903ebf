// The parts that briefings are made of.
import { overruledIn } from "../../features/conflicts/overruled.js";
import { declinedHere } from "../../features/proposals/contents.js";
import type { Commit } from "../../model/commit.js";
import { whyRetired } from "../../model/lifetime.js";
import type { Note } from "../../view/note.js";
import type { MemoryView } from "../../view/view.js";
import { oneLine, type Section } from "./layout.js";
import { line, type NoteLines } from "./note-lines.js";

const ALWAYS_SHARE = 0.4;
/** Less than this holds no text worth having, and the note gets a line. */
const SHORTEST_QUOTE = 300;

/** A section whose lines are known. */
export function listOf(heading: string, share: number, lines: [string, string][], command?: string): Section {
  const byKey = new Map(lines);
  const more = command === undefined ? undefined : (n: number): string => `- ${n} more: ${command}`;
  return { heading, share, keys: [...byKey.keys()], linesFor: (key) => [byKey.get(key) ?? ""], more };
}

function disputeOf(view: MemoryView, note: Note): string {
  const pairs = view
    .contradictionsOf(note)
    .map(({ line, other }) => `line ${line} contradicts ${other.path}:${other.line}`);
  return [...(note.conflicts.length > 0 ? [`unresolved conflict ${note.conflicts.join(", ")}`] : []), ...pairs].join(
    "; ",
  );
}

/** What not to rely on, among `paths`. `commits` are those that the reader has not heard of. */
export async function warnings(view: MemoryView, paths: string[], commits: Commit[]): Promise<Section[]> {
  const { session } = view;
  const found = [...new Set(paths)].flatMap((path) => view.get(path) ?? []);
  const disputed = found.flatMap((one): [string, string][] => {
    const dispute = "card" in one && !view.isRetired(one) && disputeOf(view, one);
    return dispute ? [[one.path, line(one.path, dispute)]] : [];
  });
  const withheld = found.flatMap((one): [string, string][] =>
    "reason" in one ? [[one.path, line(session.guards.shown(one.path), one.reason)]] : [],
  );
  const declined = declinedHere(session).map(({ path, by, reason }): [string, string] => [
    path,
    line(path, [by, reason].filter(Boolean).join(", ")),
  ]);
  const overruled = (await overruledIn(session, commits)).map(({ message }): [string, string] => [
    message,
    `- ${oneLine(message)}`,
  ]);
  return [
    listOf("Disputed, so check with a person before you rely on them:", 0.25, disputed, "tmem conflicts"),
    listOf("Withheld, so do not read them:", 0.1, withheld, "tmem status"),
    listOf("Changes from here that a reviewer declined, so do not rely on them:", 0.15, declined, "tmem status"),
    listOf("Tell the user:", 0.1, overruled, "tmem log --op resolve"),
  ];
}

/** The text of those of the notes that always apply. The short ones come whole, and the long ones share what is left. */
export function alwaysSection(view: MemoryView, lines: NoteLines, paths: Iterable<string>, bytes: number): Section {
  const notes = [...paths]
    .flatMap((path) => view.note(path) ?? [])
    .filter((note) => note.card.always && !view.isRetired(note) && !view.disputesOf(note).disputed)
    .sort((a, b) => a.text.length - b.text.length);
  const keys = notes.map(({ path }) => path);
  const linesFor = (path: string, used: number): string[] => {
    const at = keys.indexOf(path);
    const room = (bytes * ALWAYS_SHARE - 150) * (1 - used);
    return lines.quoted(notes[at] as Note, Math.min(room, Math.max(room / (keys.length - at), SHORTEST_QUOTE)));
  };
  return { heading: "Notes that always apply:", share: ALWAYS_SHARE, keys, linesFor };
}

export function newsSection(view: MemoryView, lines: NoteLines, changed: string[], share: number): Section {
  const lineFor = (path: string): string => {
    const note = view.note(path);
    if (!note) return line(view.session.guards.shown(path), "removed");
    const why = note.card.lifetime && whyRetired(note.card.lifetime, view.now);
    return why ? line(path, `withdrawn (${why})`) : lines.changed(note);
  };
  const more = (n: number): string => `- ${n} more: tmem log`;
  return {
    heading: "Changed since the last briefing:",
    share,
    keys: changed,
    linesFor: (path) => [lineFor(path)],
    more,
  };
}

/** Past `fullShare` of the room, a line is little more than a path. */
export function notesSection(heading: string, lines: NoteLines, paths: string[], fullShare = 1): Section {
  const linesFor = (path: string, used: number): string[] => [used < fullShare ? lines.full(path) : lines.short(path)];
  return { heading, share: 1, keys: paths, linesFor };
}

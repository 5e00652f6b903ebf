// A briefing that someone asks for, or that a session starts with.
import { badUsage } from "../../core/errors.js";
import type { Baseline, Briefing } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { isIndex } from "../../markdown/index-lines.js";
import { type MemoryView, withView } from "../../view/view.js";
import type { ContextOptions } from "../context.js";
import { readSession, sessionKey, updateSession } from "../sessions/records.js";
import { BYTES_PER_TOKEN, type Layout, layOut, leftOutLine, type Section, sizeOf, textOf } from "./layout.js";
import { baselineOf, changedSince, commitsSince } from "./news.js";
import { loadedWith, NoteLines } from "./note-lines.js";
import { openingLines, syncLines, unavailableLine } from "./opening.js";
import { byPlace, placeOf } from "./place.js";
import { matchingPaths, search, usualOrder } from "./ranking.js";
import { alwaysSection, newsSection, notesSection, warnings } from "./sections.js";

export interface BriefingOptions extends ContextOptions {
  /** At four bytes a token. Defaults to 2,000. */
  maxTokens?: number;
  /** The task at hand. The notes that bear on it come first. */
  query?: string;
  /** Entries that the client loads by itself. They, and the notes that their loaded part links to, are named only as news. */
  omit?: string[];
  /** Says that a pull is still under way. */
  pulling?: boolean;
}

export interface Outline {
  opening: string[];
  bytes: number;
  /** What the news is counted from. */
  since: Baseline | undefined;
  /** The notes to name first, best first. */
  matches: string[];
  omit: string[];
  /** The list of notes is all the others too, only the matches, every note if that fits, or none. */
  list: "all" | "matches" | "whole" | "none";
}

export interface Composed extends Layout {
  shown: number;
  leftOut: number;
  /** The lines on what not to rely on, told or counted. */
  warned: string[];
}

/** Kept free for the JSON around the text, which is how an MCP client passes it on. */
const ENVELOPE = 64;
/** No line with a summary is shorter. */
const SHORTEST_LINE = 10;
/** The part of a task's list that has whole lines. */
export const FULL_SHARE = 0.6;

/** Marks take room, and finding them takes time, so they are found for the notes that fit without them. */
export async function markedLayout(
  lines: NoteLines,
  sections: Section[],
  bytes: number,
  mayBeStale?: Set<string>,
): Promise<Layout> {
  const { named } = layOut(sections, bytes);
  await Promise.all([lines.mark(named), lines.markStale([...named].filter((path) => mayBeStale?.has(path) ?? true))]);
  return layOut(
    sections.map((one) => ({ ...one, keys: one.more ? one.keys : one.keys.filter((key) => named.has(key)) })),
    bytes,
  );
}

export const linesIn = (sections: Section[]): string[] =>
  sections.flatMap(({ keys, linesFor }) => keys.flatMap((key) => linesFor(key, 0)));

/** The disputes, the notes that always apply, the news, and a line for each other note that fits. */
export async function compose(
  view: MemoryView,
  { opening, bytes, since, matches, omit, list }: Outline,
): Promise<Composed> {
  const [lines, loaded, paths] = [new NoteLines(view), loadedWith(view, omit), view.paths()];
  const ranked = byPlace(await placeOf(view), matches, usualOrder(view)).filter((path) => view.notes.has(path));
  const isPutOff = list === "whole" || list === "none";
  // Beside all of its notes, a folder's index has nothing to add.
  const isFoldersIndex = (path: string): boolean =>
    isIndex(path) && path.includes("/") && (view.note(path)?.card.listed.length ?? 0) > 0;
  const wanted = ranked.filter((path) => !loaded.has(path) && !(isPutOff && isFoldersIndex(path)));
  const room = bytes - sizeOf([...opening, leftOutLine(wanted.length, isPutOff)]);
  if (room < 0) {
    const tooSmall = [`${count(wanted.length, "note")} left out: the budget is too small.`];
    return {
      lines: sizeOf(tooSmall) < bytes + ENVELOPE ? tooSmall : [],
      named: new Set(),
      shown: 0,
      leftOut: wanted.length,
      warned: [],
    };
  }

  const changed = new Set(changedSince(view, since, paths));
  const news = [...new Set([...ranked.filter((path) => changed.has(path)), ...changed])];
  const stale = await lines.markStale(ranked.filter((path) => loaded.has(path)));
  const warned = await warnings(view, [...ranked, ...view.withheld.keys()], commitsSince(view, since));
  const before = [
    ...warned,
    alwaysSection(
      view,
      lines,
      ranked.filter((path) => !omit.includes(path)),
      room,
    ),
    newsSection(view, lines, news, 0.25),
    {
      ...notesSection("Possibly out of date:", lines, stale, 0),
      share: 0.15,
      more: (n: number) => `- ${n} more: tmem check --scan`,
    },
  ];
  const matching = new Set(matches);
  const listed = list === "matches" ? wanted.filter((path) => matching.has(path)) : wanted;
  const withNotes = (fullShare: number): Section[] => [...before, notesSection("Notes:", lines, listed, fullShare)];
  const isWhole = ({ named }: Layout): boolean => listed.every((path) => named.has(path));
  const mayFit = list !== "none" && listed.length * SHORTEST_LINE < room && isWhole(layOut(withNotes(1), room));
  let layout = mayFit ? await markedLayout(lines, withNotes(1), room) : undefined;
  if (!layout || !isWhole(layout))
    layout = await markedLayout(lines, isPutOff ? before : withNotes(matches.length > 0 ? FULL_SHARE : 1), room);

  const { named } = layout;
  const shown = wanted.filter((path) => named.has(path)).length;
  const leftOut = wanted.length - shown + view.unreadCount;
  const closing = leftOut > 0 ? [leftOutLine(leftOut, isPutOff)] : [];
  return { lines: [...opening, ...layout.lines, ...closing], named, shown, leftOut, warned: linesIn(warned) };
}

/** `heard` is what this reader last heard. A new one goes on from the last briefing that its agent asked for. */
export async function briefing(
  context: WorkspaceContext,
  options: BriefingOptions,
  heard: { since?: Baseline | undefined },
): Promise<Briefing> {
  const { maxTokens = 2000, query = "", omit = [], expectScope, hosted } = options;
  if (!Number.isInteger(maxTokens) || maxTokens < 1)
    throw badUsage(
      "The budget must be a whole number of tokens, from 1.",
      "For example: tmem context --max-tokens 2000",
    );
  return withView(context, { expectScope, hosted: hosted || undefined, withOthers: true }, async (view) => {
    const bytes = maxTokens * BYTES_PER_TOKEN - ENVELOPE;
    if (!view.isAvailable) {
      const lines = [unavailableLine(view)];
      return { available: false, text: textOf(sizeOf(lines) <= bytes ? lines : []), shown: 0, leftOut: 0 };
    }
    const key = sessionKey("asked", context.agent ?? "");
    const { lines, shown, leftOut } = await compose(view, {
      opening: [...openingLines(view), ...syncLines(view, options.pulling)],
      since: heard.since ?? readSession(context, key)?.heard,
      matches: matchingPaths(search(view, query)),
      ...{ bytes, omit, list: "all" },
    });
    heard.since = baselineOf(view);
    updateSession(context, key, { heard: heard.since });
    return { available: true, text: textOf(lines), shown, leftOut };
  });
}

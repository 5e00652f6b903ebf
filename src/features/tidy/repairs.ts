// The repairs that are certain. They are planned on the view, so a dry run is the same plan.
import { dirname, join, relative, sep } from "node:path";
import { Buckets } from "../../core/buckets.js";
import type { TidyRepair } from "../../core/types.generated.js";
import { sharedLines } from "../../engine/shared-lines.js";
import { indexLinesIn, isIndex, withoutLines } from "../../markdown/index-lines.js";
import { splitLines } from "../../markdown/lines.js";
import { destinationOf, folderOf, type Link, pathFrom } from "../../markdown/link-graph.js";
import { findLinks, type PlacedLink } from "../../markdown/links.js";
import { relink } from "../../markdown/relink.js";
import type { Note } from "../../view/note.js";
import { type DeadLink, deadLinks } from "../rot/dead-links.js";
import { replacePath } from "../rot/named-paths.js";
import { isEntrance } from "../rot/orphans.js";
import type { StaleMention } from "../rot/stale-references.js";
import type { Survey } from "../rot/survey.js";
import { type Fate, LinkFates } from "./link-fates.js";

export type JudgedLink = DeadLink & { fate: Fate };

export interface NotePlan {
  note: Note;
  text: string;
  repairs: TidyRepair[];
  /** The lines that are taken out, from 0. */
  dropped: number[];
  /** What is still wrong afterwards. */
  deadLinks: JudgedLink[];
  stale: StaleMention[];
}

/** In any other state a person has yet to decide about the file, or the disk does not hold what a reader gets. */
const REPAIRABLE = ["in-step", "edited", "at-home"];

const isAt = (a: PlacedLink, b: PlacedLink): boolean => a.line === b.line && a.column === b.column;

type Moved = PlacedLink & { shown: string; to: string };

/** tmem follows a bare file name to the top of the memory, but an editor or a git host does not. */
function movedToTop({ graph, notes }: Survey, { path, text }: Note): Moved[] {
  return findLinks(text).flatMap((link) => {
    const to = link.isWiki ? undefined : destinationOf(link.target);
    if (to === undefined || to.includes("/") || !notes.has(to) || isEntrance(to)) return [];
    const isOnlyAtTop = graph.namesakes(to).length === 1 && folderOf(path) !== "";
    return isOnlyAtTop ? { ...link, shown: pathFrom(path, to), to } : [];
  });
}

/** A line's number is the same before and after each step, as only the last takes lines out. */
function followMovedNotes(survey: Survey, plan: NotePlan): void {
  const { path } = plan.note;
  const moved: Moved[] = plan.deadLinks.flatMap((link) =>
    link.fate.state === "moved" ? { ...link, to: link.fate.to } : [],
  );
  moved.push(...movedToTop(survey, plan.note));
  if (moved.length === 0) return;
  plan.text = relink(path, plan.text, survey.graph, (link) => moved.find((one) => isAt(one, link))?.to);
  plan.deadLinks = plan.deadLinks.filter(({ fate }) => fate.state !== "moved");
  for (const { line, shown, to } of moved)
    plan.repairs.push({ code: "moved-note", path, line: line + 1, from: shown, to });
}

function followMovedCode({ view, code }: Survey, plan: NotePlan, mainBranch: Set<string> | null): void {
  const { path } = plan.note;
  const lines = splitLines(plan.text);
  plan.stale = plan.stale.filter(({ path: from, written, line, movedTo: to, isCertain }) => {
    if (!code || to === undefined || !isCertain || (mainBranch && (mainBranch.has(from) || !mainBranch.has(to))))
      return true;
    const spelt = written.startsWith("../")
      ? relative(dirname(view.session.folder.file(path)), join(code.top, to)).replaceAll(sep, "/")
      : written.endsWith(from) && written.slice(0, -from.length) + to;
    const replaced = spelt && replacePath(lines[line - 1] ?? "", written, spelt);
    if (!replaced) return true;
    lines[line - 1] = replaced;
    plan.repairs.push({ code: "moved-code", path, line, from, to });
    return false;
  });
  plan.text = lines.join("");
}

function dropIndexLines({ view, graph }: Survey, plan: NotePlan): void {
  const { path } = plan.note;
  const endedNoteOf = (link: Link): Pick<TidyRepair, "code" | "from"> | undefined => {
    const dead = plan.deadLinks.find(({ target, isWiki }) => target === link.target && isWiki === link.isWiki);
    if (dead) return dead.fate.state === "gone" ? { code: "gone-note", from: dead.shown } : undefined;
    const note = view.note(graph.resolve(path, link) ?? "");
    return note && !note.isPersonal && view.isRetired(note) ? { code: "retired-note", from: note.path } : undefined;
  };
  const [lines, shared] = [splitLines(plan.note.text), sharedLines(view.session, path)];
  // A line that stays home is in no commit, so nothing could bring it back.
  const listings = indexLinesIn(plan.text, (link) => endedNoteOf(link) !== undefined).filter(({ lines: span }) =>
    span.every((at) => shared.has(lines[at]?.trim() ?? "")),
  );
  const dropped = new Set(listings.flatMap((listing) => listing.lines));
  const ended = listings.flatMap(({ link }) => {
    const why = endedNoteOf(link);
    return why ? { ...why, path, line: link.line + 1 } : [];
  });
  plan.text = withoutLines(plan.text, dropped);
  plan.repairs = [...plan.repairs.filter(({ line }) => !dropped.has(line - 1)), ...ended];
  plan.deadLinks = plan.deadLinks.filter(({ line }) => !dropped.has(line));
  plan.stale = plan.stale.filter(({ line }) => !dropped.has(line - 1));
  plan.dropped = [...dropped];
}

/** With what is still wrong placed by its line in the repaired text. */
export function renumbered(plan: NotePlan): NotePlan {
  const above = (at: number): number => plan.dropped.filter((other) => other < at).length;
  return {
    ...plan,
    deadLinks: plan.deadLinks.map((link) => ({ ...link, line: link.line - above(link.line) })),
    stale: plan.stale.map((mention) => ({ ...mention, line: mention.line - above(mention.line - 1) })),
  };
}

/** One for each note. */
export async function planRepairs(survey: Survey): Promise<NotePlan[]> {
  const dead = new Buckets<string, JudgedLink>();
  let fates: LinkFates | undefined;
  for (const link of deadLinks(survey)) {
    fates ??= new LinkFates(survey);
    dead.add([link.path], { ...link, fate: fates.of(link) });
  }
  const mainBranch = survey.code && survey.stale.size > 0 ? await survey.code.pathsOnMainBranch() : null;
  return Array.from(survey.notes, ([path, note]) => {
    const [deadLinks, stale] = [[...dead.get(path)], survey.stale.get(path) ?? []];
    const plan: NotePlan = { note, text: note.text, repairs: [], dropped: [], deadLinks, stale };
    if (!REPAIRABLE.includes(note.state) || note.conflicts.length > 0) return plan;
    followMovedNotes(survey, plan);
    if (stale.length > 0) followMovedCode(survey, plan, mainBranch);
    if (isIndex(path)) dropIndexLines(survey, plan);
    plan.repairs.sort((a, b) => a.line - b.line);
    return plan;
  });
}

import { storedTime } from "../../core/times.js";
import { splitLines, withoutBom } from "../../markdown/lines.js";
import { destinationOf, type Link, leavesMemory, pathFrom } from "../../markdown/link-graph.js";
import { findLinks, type PlacedLink } from "../../markdown/links.js";
import type { Survey } from "./survey.js";

export interface DeadLink extends PlacedLink {
  /** The note that has it. */
  path: string;
  /** The path that it spells, or its name in double brackets. */
  shown: string;
  lineText: string;
}

/** A target without an ending, as in `[title](url)`, is more often a placeholder than a file. */
const FILE = /^[^{}<>*$]*\.\w+$/;
/** Logseq's `tags:: [[x]]`, or a key of a header. */
const PROPERTY = /^\s*(?:- )?[\w-]+::\s|^(?:[\w-]+:|\s*-)\s+\[?["']\[\[/;

/** Double brackets also make a tag, a day of a journal or a test of the shell's, and none of those needs a note. */
function needsNoNote({ target, column }: PlacedLink, line: string): boolean {
  const isDay = !Number.isNaN(storedTime(target.replaceAll("_", "-")));
  return isDay || line[column - 3] === "#" || PROPERTY.test(line) || /^\s.*\s$|^:\w+:$/.test(target);
}

/** Whether a link that the graph cannot follow leads to a file all the same: an image, code, or a note that is kept off this disk. */
function leadsToFile({ view, code, stale }: Survey, path: string, file: string): boolean {
  const { session } = view;
  const fromTop = pathFrom("", file);
  const isHere = [pathFrom(path, file), fromTop].some(
    (one) => !leavesMemory(one) && (session.folder.has(session.spell(one)) || session.tip().version(one) !== null),
  );
  // Code that has gone is reported as a stale reference.
  return isHere || Boolean(code?.has(fromTop) || stale.get(path)?.some((mention) => mention.path === fromTop));
}

/** The links that were meant to lead somewhere in the memory, and do not. */
export function deadLinks(survey: Survey): DeadLink[] {
  const { view, notes, graph } = survey;
  // Where no wiki link works, double brackets mean something else. In Logseq a page needs no file until it has text.
  const expectsWikiNotes =
    !view.session.folder.has("logseq/config.edn") &&
    [...notes].some(([path, { card }]) => card.links.some((link) => link.isWiki && graph.resolve(path, link)));
  const isDead = (path: string, link: Link): boolean => {
    if (graph.resolve(path, link) !== undefined) return false;
    const file = link.isWiki ? link.target.trim() : (destinationOf(link.target) ?? "");
    if (leavesMemory(pathFrom(path, file))) return false;
    if (link.isWiki) return expectsWikiNotes && ![file, `${file}.md`].some((one) => leadsToFile(survey, path, one));
    return FILE.test(file) && !file.startsWith("/") && !leadsToFile(survey, path, file);
  };
  return [...notes].flatMap(([path, note]) => {
    if (!note.card.links.some((link) => isDead(path, link))) return [];
    const lines = splitLines(withoutBom(note.text));
    return findLinks(note.text).flatMap((link) => {
      const lineText = lines[link.line] ?? "";
      if (!isDead(path, link) || (link.isWiki && needsNoNote(link, lineText))) return [];
      const shown = link.isWiki ? `[[${link.target.trim()}]]` : pathFrom(path, destinationOf(link.target) ?? "");
      return { ...link, path, shown, lineText };
    });
  });
}

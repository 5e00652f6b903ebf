import { isIndex } from "../../markdown/index-lines.js";
import { folderOf } from "../../markdown/link-graph.js";
import { isFactPath } from "../../model/fact/paths.js";
import type { Note } from "../../view/note.js";
import { namedPaths } from "./named-paths.js";
import type { Survey } from "./survey.js";

const READ_BY_NAME = /(?:^|\/)(?:readme|agents|claude|gemini|skill)\.md$/i;

/** Agents or people open it by its name, which every folder may use. */
export function isEntrance(path: string): boolean {
  return isIndex(path) || READ_BY_NAME.test(path);
}

/** A reader gets it without following a link. */
export function needsNoLink({ path, card }: Note): boolean {
  return isEntrance(path) || isFactPath(path) || card.always || card.paths !== null;
}

/** The other notes that a note links to or names. A link to a folder leads to all that is in it. */
export function notesReachedFrom({ notes, graph }: Survey, { path, text, card }: Note): Set<string> {
  const named = namedPaths(text).flatMap(({ path: target }) => (/\.\w+$/.test(target) ? { target, isWiki: true } : []));
  const targets = new Set([...card.links, ...named].flatMap((link) => graph.resolve(path, link) ?? []));
  for (const folder of [...targets].filter((target) => target.endsWith("/")))
    for (const other of notes.keys()) if (other.startsWith(folder)) targets.add(other);
  targets.delete(path);
  return targets;
}

/** The nearest of these indexes in or above a note's folder. They are keyed by their folders. */
export function indexOver(path: string, indexes: Map<string, string>): string | undefined {
  const folder = folderOf(path);
  return indexes.get(folder) ?? (folder === "" ? undefined : indexOver(folder.slice(0, -1), indexes));
}

/** The notes that no chain of links or names leads to, each with the index that should. */
export function orphans(survey: Survey): { path: string; index: string }[] {
  const { notes } = survey;
  // An index that leads nowhere is a note like any other.
  const listing = [...notes.values()].filter(
    (note) => isIndex(note.path) && (note.card.links.length > 0 || notesReachedFrom(survey, note).size > 0),
  );
  if (listing.length === 0) return [];
  const indexes = new Map(listing.map(({ path }) => [folderOf(path), path]));
  const reached = new Set([...notes.values()].filter(needsNoLink).map(({ path }) => path));
  for (const path of reached) {
    const note = notes.get(path);
    for (const target of note ? notesReachedFrom(survey, note) : []) reached.add(target);
  }
  return [...notes.keys()].flatMap((path) => {
    const index = !reached.has(path) && indexOver(path, indexes);
    return index ? { path, index } : [];
  });
}

import { posix } from "node:path";
import { destinationOf, folderOf, LinkGraph, leavesMemory, pathFrom } from "../../markdown/link-graph.js";
import { findLinks, linksOf } from "../../markdown/links.js";
import { isIndex } from "../../markdown/mentions.js";
import { split } from "../../model/fact/fields.js";
import { isFactPath } from "../../model/fact/paths.js";
import { namesOf } from "../../model/names.js";
import { mentionsIn } from "./mentions.js";

/** From each note's path to its text. */
export type Notes = Map<string, string>;

/** Agents or people open these without being led to them. */
const ENTRANCE = /(?:^|\/)(?:readme|agents|claude|gemini|skill)\.md$/i;

export function graphOf(notes: Notes): LinkGraph {
  return new LinkGraph(Array.from(notes, ([path, text]) => ({ path, names: namesOf(split(text)) })));
}

export function deadLinks(notes: Notes, graph: LinkGraph, exists: (target: string, note: string) => boolean) {
  // Where no such link works, double brackets mean something else.
  const usesWiki = [...notes].some(([path, text]) =>
    linksOf(text).some((link) => link.isWiki && graph.resolve(path, link)),
  );
  return [...notes].flatMap(([path, text]) => {
    const dead = new Map<string, number>();
    for (const link of findLinks(text).filter((one) => !graph.resolve(path, one))) {
      const file = link.isWiki ? link.target.trim() : (destinationOf(link.target) ?? "");
      const spelt = pathFrom(path, file);
      // A target without an ending, as in `[title](url)`, is more often a placeholder than a file.
      const isMeant = link.isWiki ? usesWiki : /^[^{}<>*$]*\.\w+$/.test(spelt) && !file.startsWith("/");
      if (!isMeant || leavesMemory(spelt) || [spelt, `${spelt}.md`].some((one) => exists(one, path))) continue;
      const target = link.isWiki ? `[[${file}]]` : spelt;
      if (!dead.has(target)) dead.set(target, link.line + 1);
    }
    return Array.from(dead, ([target, line]) => ({ path, target, line }));
  });
}

/** The notes that no link, wiki link or mention of their name leads to, each with the index that should. */
export function orphans(notes: Notes, graph: LinkGraph): { path: string; index: string }[] {
  const indexes = new Map<string, string>();
  const reached = new Set([...notes.keys()].filter((path) => isIndex(path) || ENTRANCE.test(path)));
  for (const path of reached) {
    const text = notes.get(path) ?? "";
    const links = linksOf(text);
    const named = mentionsIn(text).map(({ path: target }) => ({ target, isWiki: true }));
    const targets = new Set([...links, ...named].flatMap((link) => graph.resolve(path, link) ?? []));
    // One that leads nowhere is a note like any other, whatever its name.
    if (isIndex(path) && (links.length > 0 || [...targets].some((other) => other !== path)))
      indexes.set(posix.dirname(path), path);
    for (const target of targets) {
      if (!target.endsWith("/")) reached.add(target);
      else for (const other of notes.keys()) if (folderOf(other).startsWith(target)) reached.add(other);
    }
  }

  const indexOver = (path: string): string | undefined =>
    path === "." ? undefined : (indexes.get(posix.dirname(path)) ?? indexOver(posix.dirname(path)));
  return [...notes.keys()].flatMap((path) => {
    const index = !reached.has(path) && !isFactPath(path) && indexOver(path);
    return index ? { path, index } : [];
  });
}

// An imported note is in a new place, and its links must lead where they did.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { destinationOf, folderOf, type Link, LinkGraph, leavesMemory, pathFrom } from "../../markdown/link-graph.js";
import { relink } from "../../markdown/relink.js";
import type { Source } from "./source.js";

/** `notes` are the source's files that are notes. Returns what gives such a file's text as the memory should have it. */
export function linkRewriter(
  { dir, inRepository, name }: Source,
  notes: string[],
): (file: string, text: string) => string {
  const inFolder = new LinkGraph(notes.map((path) => ({ path })));
  const inCode = new LinkGraph(notes.map((path) => ({ path: `${inRepository}/${path}` })));
  const after = new LinkGraph(notes.map((path) => ({ path: `${name}/${path}` })));

  const noteFor = (file: string, link: Link): string | undefined => {
    const found = inFolder.resolve(file, link);
    if (found !== undefined || inRepository === null) return found;
    return inCode.resolve(`${inRepository}/${file}`, link)?.slice(inRepository.length + 1) || undefined;
  };

  const goalOf = (file: string, link: Link): string | undefined => {
    const [path, note] = [`${name}/${file}`, noteFor(file, link)];
    const written = link.isWiki ? undefined : destinationOf(link.target);
    // A file beside the note comes first, as in any editor, even if it is no note.
    const isBeside =
      written !== undefined && !written.startsWith("/") && existsSync(join(dir, folderOf(file), written));
    const isOtherFile =
      isBeside &&
      inFolder.resolve(file, link, { fromTop: false }) === undefined &&
      inCode.resolve(`${inRepository}/${file}`, link, { fromTop: false }) === undefined;
    if (note !== undefined && !isOtherFile)
      return after.resolve(path, link) === `${name}/${note}` ? undefined : `${name}/${note}`;
    if (written === undefined || inRepository === null || !(isBeside || written.startsWith("../"))) return undefined;
    // The code is somewhere else on every machine, so a link to it is written from its top, as agents write them.
    const inTheCode = pathFrom(`${inRepository}/${file}`, written);
    return leavesMemory(inTheCode) || inTheCode === "" ? undefined : posix.join(folderOf(path), inTheCode);
  };

  return (file, text) => relink(`${name}/${file}`, text, after, (link) => goalOf(file, link));
}

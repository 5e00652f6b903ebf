// A link that makes one of a client's folders lead into the workspace.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { statIfPresent } from "../core/files.js";
import { filesIn } from "./adopt.js";
import { isSameFolder } from "./clients/auto-memory.js";

/** "own": a real folder with files in it. "elsewhere": someone's own link, or no folder at all. */
type LinkState = "linked" | "missing" | "own" | "elsewhere";

/** What is where a link to `target` should be. A link that leads nowhere is one from before a move, or another machine's. */
export function stateOfLink(link: string, target: string): LinkState {
  const stat = statIfPresent(fs, link);
  if (!stat) return "missing";
  if (stat.isDirectory()) return filesIn(link).length > 0 ? "own" : "missing";
  if (!stat.isSymbolicLink()) return "elsewhere";
  if (!fs.existsSync(link)) return "missing";
  return isSameFolder(link, target) ? "linked" : "elsewhere";
}

/** For a place whose state is "missing". It removes only empty folders, so a note that is written meanwhile stops it. */
export function makeLink(link: string, target: string): void {
  const clear = (path: string): void => {
    for (const name of fs.readdirSync(path)) clear(join(path, name));
    fs.rmdirSync(path);
  };
  const stat = statIfPresent(fs, link);
  if (stat?.isSymbolicLink()) fs.unlinkSync(link);
  else if (stat) clear(link);
  for (const dir of [target, dirname(link)]) fs.mkdirSync(dir, { recursive: true });
  // A junction needs no privilege on Windows, and the word means nothing elsewhere.
  fs.symlinkSync(target, link, "junction");
}

// The folder that `setup --import` copies.

import * as fs from "node:fs";
import { basename, join, resolve } from "node:path";
import { badUsage } from "../../core/errors.js";
import { readIgnoreRules } from "../../workspace/door-helpers.js";
import { filesIn } from "../adopt.js";
import { ask, listFiles, pathBelow, type Repository } from "../repository.js";

export interface Source {
  dir: string;
  /** From the top of the repository. Null for a folder outside it. */
  inRepository: string | null;
  /** The folder that the copies go into. */
  name: string;
  files: string[];
  /** Files that removing the folder would take away, and that are kept from the team on purpose. */
  ignored: string[];
  /** By the team's repository. Any other may be one person's own. */
  isTracked: boolean;
}

/** What clients read wherever they find it. */
const INSTRUCTIONS = /(?:^|\/)(?:(?:agents|claude|gemini|skill)\.md|[^/]+\.(?:mdc|instructions\.md))$/i;
/** Where a project tells a client to load other files. */
const CONFIGS = ["**/CLAUDE.md", "**/GEMINI.md", "**/AGENTS.md", ".cursor/rules/**"];
const SETTINGS = [
  "opencode.json*",
  ".gemini/settings.json",
  ".vscode/settings.json",
  ".claude/settings*.json",
  ".codex/config.toml",
];

export function readSource({ top }: Repository, typed: string, workspace: string): Source {
  if (!fs.statSync(typed, { throwIfNoEntry: false })?.isDirectory())
    throw badUsage(`${resolve(typed)} is not a folder.`, "Name the folder of notes, as in --import memory-bank");
  const dir = fs.realpathSync(typed);
  if ([top, workspace].some((inner) => pathBelow(dir, inner) !== null) || pathBelow(workspace, dir) !== null)
    throw badUsage(`${dir} holds the whole repository, or overlaps the workspace.`, "Name just the folder of notes.");
  // What git does not track beside what it does was kept from the team on purpose.
  const tracked = listFiles(dir).filter((path) => fs.lstatSync(join(dir, path), { throwIfNoEntry: false }));
  // So was what it ignores, unless that is the whole folder.
  const listed = tracked.length > 0 ? tracked : listFiles(dir, "--others", "--exclude-standard");
  const isIgnored = readIgnoreRules(fs, join(dir, ".tmemignore"));
  const files = (listed.length > 0 ? listed : filesIn(dir)).filter((path) => !isIgnored?.(path));
  if (files.length === 0) throw badUsage(`${dir} has no files to import.`, "Name the folder of notes.");
  const taken = new Set(files);
  return {
    dir,
    inRepository: pathBelow(top, dir),
    name: basename(dir).replace(/^\.+(?=.)/, ""),
    files,
    ignored: (tracked.length > 0 ? tracked : filesIn(dir)).filter((path) => !taken.has(path)),
    isTracked: tracked.length > 0 && pathBelow(top, dir) !== null,
  };
}

/** Whether an agent's client, or another tool, may read the folder by itself. A folder whose name has a dot is some tool's. */
export function isLoadedByClient({ top }: Repository, { dir, inRepository, files }: Source): boolean {
  if (/(?:^|\/)\./.test(inRepository ?? dir) || files.some((path) => INSTRUCTIONS.test(path))) return true;
  if (inRepository === null) return false;
  const names = (texts: string[], where: string[]): boolean =>
    ask(
      top,
      "grep",
      "--untracked",
      "-qF",
      ...texts.flatMap((text) => ["-e", text]),
      "--",
      ...where.map((one) => `:(glob)${one}`),
    ) !== null;
  const isLinkedTo = (row: string): boolean => {
    const link = join(top, row.slice(row.indexOf("\t") + 1));
    return row.startsWith("120000") && fs.existsSync(link) && pathBelow(dir, fs.realpathSync(link)) !== null;
  };
  return (
    names([`@${inRepository}/`, `@./${inRepository}/`], CONFIGS) ||
    names([inRepository], SETTINGS) ||
    listFiles(top, "--stage").some(isLinkedTo)
  );
}

import { realpathSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { ifPossible } from "../../core/errors.js";
import { readIfPresent } from "../../core/files.js";
import { findProgram } from "../../core/programs.js";
import { isMarkdown } from "../../model/tree-diff.js";
import type { WorkspaceContext } from "../context.js";
import { askEnclosing, findUpward, trackedFiles } from "./repository.js";

/** The line that makes the repository around the workspace ignore it; undefined if there is none, or they are one folder. */
export function excludePattern({ fs, dir, onRealDisk }: WorkspaceContext): string | undefined {
  const top = onRealDisk && findUpward(fs, realpathSync(dir), ".git");
  const inside = top && relative(top, realpathSync(dir)).split(sep).join("/");
  return inside ? `/${inside.replace(/[\\*?[]/g, "\\$&").replace(/[\r\n]/g, "?")}/` : undefined;
}

/**
 * Lists the folder in the repository's `info/exclude`, so that `git clean` and `git stash -u` leave it, and `git add -A`
 * publishes no personal note. A folder whose notes git tracks is left alone: new ones would silently not be added.
 */
export async function excludeFromEnclosing(context: WorkspaceContext): Promise<void> {
  const { fs, dir, env } = context;
  const pattern = excludePattern(context);
  if (!pattern || !findProgram("git", env) || (await trackedFiles(context, "."))?.some(isMarkdown)) return;
  const answer = await askEnclosing(context, ["rev-parse", "--git-path", "info/exclude"]);
  const file = resolve(realpathSync(dir), answer.toString().replace(/\r?\n$/, ""));
  // A sandbox may keep the repository read-only.
  ifPossible(() => {
    const text = readIfPresent(fs, file)?.toString() ?? "";
    if (text.split(/\r?\n/).includes(pattern)) return;
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, `${/[^\n]$/.test(text) ? "\n" : ""}# tmem's memory\n${pattern}\n`, { flag: "a" });
  });
}

// `setup --import`: a copy, so that switching the code's branches never looks like an edit to the memory.

import * as fs from "node:fs";
import { join } from "node:path";
import { withText } from "../../core/encoding.js";
import { readIfPresent, writeAtomically } from "../../core/files.js";
import type { NotImported } from "../../core/types.generated.js";
import type { ImportedNote } from "../../workspace/door-helpers.js";
import type { Workspace } from "../../workspace/workspace.js";
import { linkRewriter } from "./links.js";
import type { Source } from "./source.js";

export interface Import {
  source: Source;
  /** What the workspace now has, as the source has it. */
  notes: ImportedNote[];
  leftOut: NotImported[];
}

export interface ImportResult {
  imported: string[];
  notImported: NotImported[];
}

/** What git tracks is the team's already. But the memory may have other readers, so a note's own word still keeps it home. */
async function commitNotes(workspace: Workspace, { isTracked }: Source, paths: Set<string>): Promise<void> {
  const { keptLocal = [] } = await workspace.status();
  const reasons = isTracked ? ["earlier", "feedback", "copied", "link"] : ["earlier"];
  const waiting = keptLocal.filter(
    ({ path, reason = "", lines }) => paths.has(path) && (lines ? isTracked : reasons.includes(reason)),
  );
  await (await workspace.imports()).share(waiting.map(({ path }) => path));
}

/** Copies and commits what the team has never had. A teammate's second import so undoes no edit and no deletion. */
export async function importNotes(workspace: Workspace, source: Source): Promise<Import> {
  const { dir, name, files } = source;
  const { commits } = await workspace.log({ path: name });
  const known = new Set(
    commits.flatMap(({ entries }) => entries.filter(({ change }) => change).map(({ path }) => path)),
  );
  const coverage = workspace.coverage();
  const isNote = (file: string): boolean =>
    coverage.covers(`${name}/${file}`) && fs.lstatSync(join(dir, file)).isFile();
  const relinked = linkRewriter(source, files.filter(isNote));

  const notes: ImportedNote[] = [];
  const leftOut = source.ignored.map((file): NotImported => ({ file, reason: "ignored" }));
  for (const file of files) {
    const [path, from] = [`${name}/${file}`, join(dir, file)];
    if (!isNote(file)) {
      // An empty file, such as .gitkeep, holds nothing to lose.
      if (fs.lstatSync(from).size > 0) leftOut.push({ file, reason: "not-a-note" });
      continue;
    }
    const [to, bytes] = [join(workspace.dir, path), withText(fs.readFileSync(from), (text) => relinked(file, text))];
    if (!fs.existsSync(to) && !known.has(path)) writeAtomically(fs, to, bytes);
    if (readIfPresent(fs, to)?.equals(bytes)) notes.push({ path, bytes, source: from });
    else leftOut.push({ file, reason: "differs" });
  }
  await commitNotes(workspace, source, new Set(notes.map(({ path }) => path)));
  await (await workspace.imports()).keepAges(notes);
  return { source, notes, leftOut };
}

/** After the sync: what the remote really has, and why it lacks the rest. */
export async function resultOf(workspace: Workspace, { source, notes, leftOut }: Import): Promise<ImportResult> {
  const arrived = await (await workspace.imports()).arrived(notes);
  const { keptLocal = [], entries } = await workspace.status();
  const atHome = new Map(keptLocal.map(({ path, lines }) => [path, lines ? "lines-at-home" : "at-home"] as const));
  const rejected = new Set(entries.flatMap(({ path, state }) => (state.startsWith("rejected") ? path : [])));
  const waiting = notes.flatMap(({ path }): NotImported[] => {
    const reason = rejected.has(path) ? "rejected" : (atHome.get(path) ?? "unsent");
    return arrived.has(path) ? [] : [{ file: path.slice(source.name.length + 1), reason }];
  });
  return { imported: [...arrived].sort(), notImported: [...waiting, ...leftOut] };
}

// Whose side a resolution dropped. Without a word of it, that author would see only that a note was received.
import { pathWord, short } from "../../core/words.js";
import { findWriters } from "../../engine/credits.js";
import type { EngineHooks } from "../../engine/hooks.js";
import type { Reader } from "../../engine/reader.js";
import { attributionOf } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { trimmedLines } from "../../markdown/lines.js";
import { isConflict, readRecords } from "../../metadata/conflicts.js";
import type { Commit } from "../../model/commit.js";
import type { Version } from "../../model/objects.js";

export interface Overruled {
  path: string;
  message: string;
}

/** Whether a text that someone wrote to end a conflict lacks what one side had done. */
function drops(reader: Reader, base: Version, side: Version, result: Version): boolean {
  if (!side || !result) return side !== result;
  const linesOf = (version: Version): string[] => trimmedLines(reader.textWithinLimit(version));
  const known = new Set([...linesOf(base), ...linesOf(result), ""]);
  return linesOf(side).some((line) => !known.has(line));
}

/** The conflicts that these commits ended against this workspace's author. */
export async function overruledIn(reader: Reader, commits: Commit[]): Promise<Overruled[]> {
  const { objects, context, guards } = reader;
  const isMine = (commit: Commit | null | undefined): boolean =>
    commit?.author.email.toLowerCase() === context.author.email.toLowerCase();
  const found: Overruled[] = [];
  for (const commit of commits) {
    const [{ notes, agent }, [parent]] = [parseMessage(commit.message), commit.parents];
    for (const { conflict, choice = "" } of notes.filter(({ state }) => state === "resolved")) {
      if (!parent || !["ours", "theirs", "text"].includes(choice) || (isMine(commit) && !agent)) continue;
      const before = objects.treeOf(parent);
      const record = readRecords(before).find(({ id }) => id === conflict);
      if (!record || !isConflict(record)) continue;
      const { path, base, ours } = record;
      const [theirs, result] = [before.version(path), objects.treeOf(commit.id).version(path)];
      const writers = await findWriters(reader, record, theirs, parent);
      const hasLost = [ours, theirs].map((side, i) =>
        choice === "text" ? drops(reader, base, side, result) : choice === ["theirs", "ours"][i],
      );
      if (!writers.some((writer, i) => hasLost[i] && isMine(writer))) continue;
      const [{ author, agent: via }, shown] = [attributionOf(commit), guards.shown(path)];
      const who = via ? `${author.name} via ${via}` : author.name;
      const message = `${who} resolved the conflict in ${shown}, and your side lost. To see both: tmem log -p ${pathWord(shown)} (commit ${short(commit.id)})`;
      found.push({ path: shown, message });
    }
  }
  return found;
}

export const OVERRULED_HOOKS: EngineHooks = {
  async afterMerge(session, { incoming }) {
    for (const { path, message } of await overruledIn(session, incoming))
      session.report.warn("overruled", message, path);
  },
};

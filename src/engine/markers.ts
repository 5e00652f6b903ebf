import { versionsOf } from "../git/ledger/history.js";
import { parseMessage } from "../git/ledger/trailers.js";
import { type MarkedHunk, markedHunks } from "../guards/markers.js";
import type { Commit } from "../model/commit.js";
import type { ObjectId } from "../model/objects.js";
import { isMeta } from "../model/tree-diff.js";
import { renamesIn } from "./disputes.js";
import type { Reader } from "./reader.js";

function hunksAt(reader: Reader, commit: ObjectId, path: string): MarkedHunk[] {
  return markedHunks(reader.textWithinLimit(reader.objects.treeOf(commit).version(path)));
}

/** The one of `hunks` that first appeared in a merge that git made. Its lines may have been edited since. */
function broughtByMerge(reader: Reader, hunks: MarkedHunk[], tip: ObjectId, path: string): MarkedHunk | undefined {
  let [suspects, oldest]: [MarkedHunk[], Commit | undefined] = [hunks, undefined];
  for (const { commit } of versionsOf(reader.objects, tip, path)) {
    const then = hunksAt(reader, commit.id, path);
    suspects = suspects.filter(({ labels }) => then.some((hunk) => hunk.labels === labels));
    if (suspects.length === 0) break;
    oldest = commit;
    if (commit.parents.length < 2 || parseMessage(commit.message).op !== "external") continue;
    const before = commit.parents.map((parent) => hunksAt(reader, parent, path));
    const found = suspects.find(({ labels }) => {
      const alike = (all: MarkedHunk[]): MarkedHunk[] => all.filter((hunk) => hunk.labels === labels);
      // An example may have the labels of a real conflict, and two examples may meet in a merge.
      const most = Math.max(...before.map((side) => alike(side).length));
      const isNew = alike(then).some(({ text }) => !before.flat().some((hunk) => hunk.text === text));
      return isNew && alike(then).length > most && alike(hunks).length > most;
    });
    if (found) return found;
  }
  const [parent] = oldest?.parents ?? [];
  // A first commit may be of thousands of entries, and can have renamed none.
  if (!parent || [...reader.objects.treeOf(parent).list("").keys()].every(isMeta)) return undefined;
  const [from] = (oldest && [...renamesIn(reader, oldest)].find(([, to]) => to === path)) ?? [];
  return from ? broughtByMerge(reader, hunks, parent, from) : undefined;
}

/** The line of the first conflict that git left in an entry's text. In a code fence, history tells it from an example. */
export function findMarkers(reader: Reader, path: string, text: string): number | null {
  const hunks = markedHunks(text);
  if (hunks.length === 0) return null;
  return (hunks.find(({ isFenced }) => !isFenced) ?? broughtByMerge(reader, hunks, reader.head, path))?.line ?? null;
}

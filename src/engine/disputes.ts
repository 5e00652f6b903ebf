import { TmemError } from "../core/errors.js";
import type { Settings } from "../core/types.generated.js";
import { count } from "../core/words.js";
import { ownChanges, versionsOf } from "../git/ledger/history.js";
import { type ConflictRecord, isConflict, type OpenRecord, RECORDS, sidePath } from "../metadata/conflicts.js";
import type { Commit } from "../model/commit.js";
import { addedIn, findRenames, type NamedBlob, removedIn } from "../model/renames.js";
import type { Change } from "../model/tree-diff.js";
import type { Reader } from "./reader.js";

/** For changes that anyone may have pushed: a file over the size limit is not read. */
export function renamesAmong(
  { objects, guards }: Reader,
  changes: Change[],
  removed = removedIn(changes),
): Map<string, string> {
  if (removed.length === 0) return new Map();
  const isSmall = ({ blob }: NamedBlob): boolean => !guards.checkSize(objects.sizeOf(blob));
  return findRenames(removed.filter(isSmall), addedIn(changes).filter(isSmall), (blob) => objects.blob(blob));
}

/** Where the texts went that a commit removed: by default, all of them. */
export function renamesIn(reader: Reader, commit: Commit, removed?: NamedBlob[]): Map<string, string> {
  return renamesAmong(reader, ownChanges(reader.objects, commit), removed);
}

/** The commits in which a conflict's sides may have moved, oldest first. */
function commitsSince({ objects, head, store }: Reader, { id, path }: ConflictRecord): Commit[] {
  const place = `${RECORDS}/${id}`;
  for (const { commit } of versionsOf(objects, head, place)) {
    if (commit.parents.some((parent) => objects.treeOf(parent).item(place))) continue;
    // A conflict with a deletion may be about a rename that came before it.
    const [removal] = objects.treeOf(commit.id).item(path) ? [] : versionsOf(objects, commit.id, path);
    return store.graph.compare([head], (removal?.commit ?? commit).parents).left.reverse();
  }
  return [];
}

/** The names that a conflict's sides have now. A name that was left, and given to another entry, is not among them. */
function namesOf(reader: Reader, record: ConflictRecord): string[] {
  const { objects } = reader;
  const ours = sidePath(record.id, "ours");
  const names = new Set([record.path, ours]);
  for (const commit of commitsSince(reader, record)) {
    const [tree, ...parents] = [commit.id, ...commit.parents].map((id) => objects.treeOf(id));
    const removed = [...names].flatMap((path) => {
      const blob = !tree?.version(path) && parents.every((parent) => parent.version(path)) && parents[0]?.version(path);
      return blob ? [{ path, blob }] : [];
    });
    const arrived = new Set(removed.length > 0 ? renamesIn(reader, commit, removed).values() : []);
    // Two people may each rename it, so a name counts until a new entry takes it.
    const isTaken = (path: string): boolean => !!tree?.version(path) && !parents.some((parent) => parent.version(path));
    for (const path of names) if (path !== record.path && path !== ours && isTaken(path)) names.delete(path);
    for (const path of arrived) names.add(path);
  }
  const tip = reader.tip();
  return [...names].filter((path) => path === record.path || (path !== ours && tip.version(path)));
}

/**
 * The records, and each once more under any name that one of its sides has been renamed to. A record stays at its
 * path, but the text is disputed wherever it goes.
 */
export function withRenames(reader: Reader, records: OpenRecord[]): OpenRecord[] {
  return records.flatMap((record): OpenRecord[] =>
    isConflict(record) ? namesOf(reader, record).map((path) => ({ ...record, path })) : [record],
  );
}

/** The records that keep a hosted agent from all of the memory, or from the entry at `path`. */
export function blockingRecords(settings: Settings, records: OpenRecord[], path?: string): OpenRecord[] {
  return settings["hosted.block"] === "affected" ? records.filter((record) => record.path === path) : records;
}

export function unavailable(blocking: { id: string }[]): TmemError {
  const cause = count(new Set(blocking.map(({ id }) => id)).size, "unresolved conflict");
  return new TmemError("unavailable", `Memory is unavailable: ${cause}.`, {
    hint: "Carry on without it. A person must run tmem resolve, and then this workspace must sync.",
  });
}

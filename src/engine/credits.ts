// Who wrote the disputed lines of a conflict. Finding out walks history, so each answer is kept while the conflict is open.
import { ifPossible } from "../core/errors.js";
import { readIfPresent, writeAtomically } from "../core/files.js";
import { cacheFile } from "../git/caches.js";
import { lastChangeTo } from "../git/ledger/history.js";
import { maskSecrets } from "../guards/guards.js";
import { trimmedLines } from "../markdown/lines.js";
import { mapVersions, otherSide, type Side } from "../merge/text/types.js";
import { type ConflictRecord, isConflict, type OpenRecord, RECORDS, sidePath } from "../metadata/conflicts.js";
import type { Commit } from "../model/commit.js";
import type { ObjectId, Version } from "../model/objects.js";
import type { Reader } from "./reader.js";

export interface Credit {
  name: string;
  commit: Commit | null;
}

export type Credits = (record: ConflictRecord) => Record<Side, Credit>;

/** Where the owner's side stood at its path: a parent of the commit that moved it into the record. */
function startOfOurs(
  { objects, head }: Pick<Reader, "objects" | "head">,
  { id, path, ours }: ConflictRecord,
): [ObjectId | undefined, Commit | null] {
  const noted = lastChangeTo(objects, head, sidePath(id, ours ? "ours" : "base"));
  return [noted?.parents.find((parent) => objects.treeOf(parent).version(path) === ours), noted];
}

/** The oldest commit of the line of history, back from `start`, in which the entry's version passes. */
function firstWith({ objects }: Reader, start: ObjectId, path: string, passes: (version: Version) => boolean): Commit {
  const verdicts = new Map<Version, boolean>();
  const hasIt = (id: ObjectId): boolean => {
    const version = objects.treeOf(id).version(path);
    if (!verdicts.has(version)) verdicts.set(version, passes(version));
    return verdicts.get(version) === true;
  };
  let commit = objects.commit(start);
  for (let id = commit.parents.find(hasIt); id; id = commit.parents.find(hasIt)) commit = objects.commit(id);
  return commit;
}

/** The commits that brought our side and theirs, for a conflict that is open at `head`. */
export async function findWriters(
  reader: Reader,
  record: ConflictRecord,
  theirs: Version,
  head = reader.head,
): Promise<(Commit | null)[]> {
  const { objects, settings } = reader;
  const { mergeText } = await import("../merge/text/index.js");
  const read = (version: Version): string => reader.textWithinLimit(version);
  const versions = { base: record.base, ours: record.ours, theirs };
  const texts = mapVersions(versions, read);
  const { chunks } = mergeText(texts, { stampKeys: settings["merge.stampKeys"] });
  const hunks = chunks.filter((chunk) => chunk.kind === "disputed");

  const old = new Set(trimmedLines(texts.base));
  const inHunks = (version: Side | "base"): string[] =>
    hunks.flatMap((hunk) => trimmedLines(hunk[version])).filter(Boolean);
  const addedBy = (side: Side): string | undefined => inHunks(side).find((line) => !old.has(line));

  const writerOf = (side: Side, start: ObjectId): Commit => {
    const kept = new Set(trimmedLines(texts[side]));
    const [added, removed] = [addedBy(side), inHunks("base").find((line) => !kept.has(line))];
    return firstWith(reader, start, record.path, (version) => {
      if (version === versions[side]) return true;
      if (version === null || versions[side] === null) return false;
      const lines = new Set<string | undefined>(trimmedLines(read(version)));
      // The other side's rewrite lacks a removed line too. With no line to go by, the whole version is in dispute.
      return added ? lines.has(added) : !!removed && !lines.has(removed) && !lines.has(addedBy(otherSide(side)));
    });
  };
  const [start, noted] = startOfOurs({ objects, head }, record);
  return [start ? writerOf("ours", start) : noted, writerOf("theirs", head)];
}

/** Credits each side of these records' conflicts to the commit that brought its first disputed line. */
export async function creditsOf(reader: Reader, records: OpenRecord[]): Promise<Credits> {
  const { objects, context, store } = reader;
  const [conflicts, tip, file] = [records.filter(isConflict), reader.tip(), cacheFile(store.dir, "credits")];
  const saved =
    conflicts.length > 0
      ? (ifPossible(() => readIfPresent(context.fs, file))
          ?.toString()
          .split("\n") ?? [])
      : [];
  // A row is a conflict's id, its two versions, and a commit for each.
  const rows = new Map(saved.map((row) => [row.split(" ", 1)[0], row.split(" ").slice(1)]));
  let isStale = false;
  for (const record of conflicts) {
    const theirs = tip.version(record.path);
    const [versions, ...commits] = rows.get(record.id) ?? [];
    const isSound = commits.length === 2 && commits.every((id) => /^[0-9a-f]{40}$/.test(id) && objects.has(id));
    if (isSound && versions === `${record.ours}-${theirs}`) continue;
    const writers = await findWriters(reader, record, theirs);
    rows.set(record.id, [`${record.ours}-${theirs}`, ...writers.map((commit) => commit?.id ?? "")]);
    isStale = true;
  }
  if (isStale) {
    const open = [...tip.list(RECORDS).keys()].flatMap((id) =>
      rows.has(id) ? [id, ...(rows.get(id) ?? [])].join(" ") : [],
    );
    ifPossible(() => writeAtomically(context.fs, file, open.join("\n")));
  }
  return (record) => {
    const [ours = null, theirs = null] = (rows.get(record.id) ?? [])
      .slice(1)
      .map((id) => (id ? objects.commit(id) : null));
    return {
      ours: { name: maskSecrets(ours?.author.name ?? record.author), commit: ours },
      theirs: { name: maskSecrets(theirs?.author.name ?? ""), commit: theirs },
    };
  };
}

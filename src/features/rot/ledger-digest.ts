// When each text was written, and which code its writer had. Finding out walks history, so only new commits are read.
import { join } from "node:path";
import { readCache, writeCache } from "../../core/files.js";
import type { LedgerDigest } from "../../core/types.generated.js";
import * as valid from "../../core/validators.generated.js";
import type { Reader } from "../../engine/reader.js";
import { ownChanges } from "../../git/ledger/history.js";
import type { Commit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import { codeSeenBy } from "./other-branch.js";

const keyOf = (version: ObjectId): string => version.slice(0, 12);

/** In seconds. By its text and not its path, so that a note keeps its age when it is moved. */
export function writtenAt({ written }: LedgerDigest, version: ObjectId): number | undefined {
  // One search of a string is quicker than parsing ten thousand rows to use fifty.
  const at = written.indexOf(`${keyOf(version)} `);
  return at < 0 ? undefined : Number.parseInt(written.slice(at + 13, at + 30), 10);
}

/** The digest to go on from, and the commits that it lacks, oldest first. */
function backlog(
  { objects, store }: Reader,
  head: ObjectId,
  saved: LedgerDigest | null,
): [LedgerDigest | null, Commit[]] {
  const { left, right } = store.graph.compare(saved && objects.has(saved.head) ? [saved.head] : [], [head]);
  if (!saved || (objects.has(saved.head) && left.length === 0)) return [saved, right.reverse()];
  return [null, store.graph.compare([], [head]).right.reverse()];
}

/** Undefined if it cannot be had by `until`. */
export function ledgerDigest(
  reader: Reader,
  head: ObjectId,
  until = Number.POSITIVE_INFINITY,
): LedgerDigest | undefined {
  const { fs, storeDir } = reader.context;
  const file = join(storeDir, "cache", "ledger-digest.json");
  const saved = readCache(fs, file, valid.LedgerDigest);
  if (saved?.head === head) return saved;
  if (Date.now() >= until) return undefined;

  const [last, commits] = backlog(reader, head, saved);
  const rows = last?.written ? last.written.split("\n") : [];
  const [written, code] = [new Map(rows.map((row) => [row.slice(0, 12), row])), { ...last?.code }];
  for (const commit of commits) {
    if (Date.now() >= until) return undefined;
    const { time } = commit;
    const texts = ownChanges(reader.objects, commit).flatMap(({ after }) => after ?? []);
    for (const key of texts.map(keyOf)) if (!written.has(key)) written.set(key, `${key} ${time}`);
    for (const { path, branch } of codeSeenBy(reader, commit, texts)) code[path] = { branch, time };
  }
  const digest = { head, written: [...written.values()].join("\n"), code };
  writeCache(fs, file, digest);
  return digest;
}

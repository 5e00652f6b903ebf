// Most paths that a note quotes and the code lacks were never there: they are examples, plans or another project's. So
// a path is stale only if the code repository had it when the line was written.
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import { Buckets } from "../../core/buckets.js";
import { textOf } from "../../core/encoding.js";
import { ifPossible } from "../../core/errors.js";
import { readCache, statIfPresent, writeCache } from "../../core/files.js";
import type { StaleReference } from "../../core/types.generated.js";
import * as valid from "../../core/validators.generated.js";
import type { Session } from "../../engine/session.js";
import { blameLines } from "../../git/ledger/blame.js";
import { splitLines, withoutEnd } from "../../markdown/lines.js";
import { readLineAges } from "../../metadata/line-ages.js";
import { deriveId } from "../../model/objects.js";
import { CodeHistory, type FileEvent } from "./code-history.js";
import { type NamedPath, namedPaths } from "./named-paths.js";

/** A path that the work tree lacks. Its `path` is from the top of the code. */
type Missing = NamedPath & { written: string };

export interface StaleMention extends StaleReference {
  written: string;
  /** Every file that was looked at went to `movedTo`, and not only most of a folder's. */
  isCertain: boolean;
}

/** A note, and the paths in it that the work tree lacks. */
interface Suspect {
  path: string;
  missing: Missing[];
  key: string;
}

/** How far back a removal is looked for, unless the search is to be thorough. */
const RECENT_COMMITS = 500;
const SAMPLED_FILES = 7;

const fromTop = (code: CodeHistory, file: string): string => relative(code.top, file).replaceAll(sep, "/");
const isOutside = (path: string): boolean => /^(?:\.\.(?:\/|$)|$|\w:)/.test(path);

/** A file, and each folder that it is in. */
function withFolders(path: string): string[] {
  return path.split("/").map((_, i, parts) => parts.slice(0, i + 1).join("/"));
}

function missingIn({ folder }: Session, code: CodeHistory, note: string, text: string): Missing[] {
  const here = dirname(folder.file(note));
  return namedPaths(text).flatMap((mention) => {
    const path = fromTop(code, resolve(mention.path.startsWith("../") ? here : code.top, mention.path));
    const isInMemory = (dir: string) => ifPossible(() => statIfPresent(folder.fs, join(dir, mention.path)));
    return isOutside(path) || code.has(path) || [here, folder.file("")].some(isInMemory)
      ? []
      : { ...mention, path, written: mention.path };
  });
}

/**
 * The earliest time by which each line is known to have been written, in seconds. The ledger alone would date a memory
 * that is older than its workspace to the day when it was first committed.
 */
async function writtenTimes(session: Session, code: CodeHistory, note: string): Promise<(line: string) => number> {
  const { folder, store, head, objects, guards } = session;
  const [file, blob] = [folder.file(note), session.tip().version(note)];
  const commits = blob ? blameLines(store, head, note, blob, guards.policy.entryBytes) : [];
  const lines = blob ? splitLines(textOf(objects.blob(blob))).map(withoutEnd) : [];
  const inLedger = new Map(lines.map((line, i) => [line, commits[i]?.time]));
  const inCode = isOutside(fromTop(code, file)) ? undefined : await code.lineTimes(fromTop(code, file));
  const modified = Math.floor((statIfPresent(folder.fs, file)?.mtimeMs ?? Infinity) / 1000);
  const imported = readLineAges(session.tip());
  return (line) => Math.min(modified, imported(line), inLedger.get(line) ?? Infinity, inCode?.get(line) ?? Infinity);
}

/** The removals of the files that were at a path at `time`, unless something is there again. */
function removalsAfter(time: number, events: readonly FileEvent[]): FileEvent[] {
  const then = new Map(events.filter((event) => event.time <= time).map((event) => [event.path, event]));
  const now = [...new Map(events.map((event) => [event.path, event])).values()];
  return now.every(({ isRemoval }) => isRemoval) ? now.filter(({ path }) => then.get(path)?.isRemoval === false) : [];
}

/** A folder has moved to where most of its files did, keeping their places inside it. */
async function newPathOf(
  code: CodeHistory,
  path: string,
  removals: FileEvent[],
): Promise<Pick<StaleMention, "movedTo" | "isCertain">> {
  const places: string[] = [];
  const step = Math.ceil(removals.length / SAMPLED_FILES);
  for (const removal of removals.filter((_, i) => i % step === 0)) {
    const [moved, inside] = [await code.movedTo(removal), removal.path.slice(path.length)];
    places.push(moved?.endsWith(inside) ? moved.slice(0, moved.length - inside.length) : "");
  }
  const movedTo = places.find((place) => place && 2 * places.filter((other) => other === place).length > places.length);
  return { movedTo, isCertain: places.every((place) => place === movedTo) };
}

async function judge(session: Session, code: CodeHistory, suspects: Suspect[], thorough: boolean) {
  const recent = thorough ? null : new Set((await code.removedLately(RECENT_COMMITS)).flatMap(withFolders));
  const asked = new Set(suspects.flatMap(({ missing }) => missing.map(({ path }) => path)));
  for (const path of recent ? asked : []) if (!recent?.has(path)) asked.delete(path);
  const events = new Buckets<string, FileEvent>();
  for (const event of asked.size > 0 ? await code.events([...asked]) : []) events.add(withFolders(event.path), event);

  let names: Set<string> | undefined;
  const found = new Map<string, StaleMention[]>();
  for (const { path: note, missing, key } of suspects) {
    const stale: StaleMention[] = [];
    let writtenAt: ((line: string) => number) | undefined;
    for (const { path, written, line, lineText } of missing) {
      if (!asked.has(path) || events.get(path).length === 0) continue;
      writtenAt ??= await writtenTimes(session, code, note);
      const removals = removalsAfter(writtenAt(lineText), events.get(path));
      if (removals.length === 0) continue;
      // A name without a folder is still right after its file has moved.
      if (path === posix.basename(path)) {
        names ??= await code.fileNames();
        if (names.has(path)) continue;
      }
      stale.push({ path, written, line, ...(await newPathOf(code, path, removals)) });
    }
    found.set(key, stale);
  }
  return found;
}

export function describeStale({ path, movedTo }: StaleReference): string {
  return `${path} is ${movedTo ? `now ${movedTo}` : "gone"}`;
}

/** One for each path. */
export function firstOfEach(mentions: StaleMention[]): StaleReference[] {
  const firsts = mentions.filter(({ path }, i) => mentions.findIndex((other) => other.path === path) === i);
  return firsts.map(({ path, line, movedTo }) => ({ path, line, movedTo }));
}

function suspectsAmong(session: Session, code: CodeHistory, paths: Iterable<string>, read: (path: string) => string) {
  return [...new Set(paths)].flatMap((path): Suspect[] => {
    const missing = missingIn(session, code, path, read(path));
    return missing.length > 0 ? [{ path, missing, key: deriveId(path, JSON.stringify(missing)) }] : [];
  });
}

const cacheFile = ({ context }: Session): string => join(context.storeDir, "cache", "stale-references.json");

/** By note: every mention of code that has moved or gone, however long ago. What it finds, quick readers then know too. */
export async function staleMentions(
  session: Session,
  code: CodeHistory,
  paths: Iterable<string>,
  read: (path: string) => string,
): Promise<Map<string, StaleMention[]>> {
  const suspects = suspectsAmong(session, code, paths, read);
  const head = suspects.length > 0 && (await code.head());
  if (!head) return new Map();
  const found = await judge(session, code, suspects, true);
  const notes = Object.fromEntries(Array.from(found, ([key, mentions]) => [key, firstOfEach(mentions)]));
  writeCache(session.context.fs, cacheFile(session), { head, notes });
  return new Map(suspects.flatMap(({ path, key }) => (found.get(key)?.length ? [[path, found.get(key) ?? []]] : [])));
}

/** By note: the code that it names, and that has moved or gone lately. Git runs only if a path is missing. */
export async function staleReferences(
  session: Session,
  paths: Iterable<string>,
  read: (path: string) => string,
): Promise<Map<string, StaleReference[]>> {
  const code = CodeHistory.of(session);
  const suspects = code ? suspectsAmong(session, code, paths, read) : [];
  const head = suspects.length > 0 && (await code?.head());
  if (!code || !head) return new Map();

  const cache = readCache(session.context.fs, cacheFile(session), valid.StaleReferenceCache);
  const known = cache?.head === head ? cache.notes : {};
  const unknown = suspects.filter(({ key }) => !known[key]);
  if (unknown.length > 0) {
    for (const [key, stale] of await judge(session, code, unknown, false)) known[key] = firstOfEach(stale);
    writeCache(session.context.fs, cacheFile(session), { head, notes: known });
  }
  return new Map(suspects.flatMap(({ path, key }) => (known[key]?.length ? [[path, known[key]]] : [])));
}

import { posix } from "node:path";
import { badUsage, TmemError } from "../../core/errors.js";
import { blockingRecords, unavailable, withRenames } from "../../engine/disputes.js";
import type { Reader } from "../../engine/reader.js";
import type { Session } from "../../engine/session.js";
import { withSlashes } from "../../folder/spelling.js";
import type { EntryPath } from "../../guards/paths.js";
import { type OpenRecord, readRecords } from "../../metadata/conflicts.js";

/** A path from an agent or a browser, which is about to be opened. */
export function entryPath(session: Session, raw: string): EntryPath {
  return checkedPath(session, session.spell(checkedPath(session, raw)));
}

/** The new name for an entry. It may be the old one in another Unicode form. */
export function newPath(session: Session, raw: string, from: string | undefined): EntryPath {
  const path = entryPath(session, raw);
  return path === from ? checkedPath(session, raw) : path;
}

function checkedPath(session: Session, raw: string): EntryPath {
  const path = withSlashes(raw).replace(/^(\.\/)+/, "");
  const rejection = session.guards.checkName(path);
  if (rejection)
    throw session.guards.refusal(
      "That path",
      rejection,
      "Give a path inside the memory folder, such as notes/deploy.md.",
    );
  if (session.folder.covers(path)) return path as EntryPath;
  throw badUsage(
    `${path} is not an entry of this workspace.`,
    posix.extname(path) ? "Entries are Markdown files that .tmemignore does not list." : `Did you mean ${path}.md?`,
  );
}

/** The bytes now on disk; null when there is no such file. */
export function readDisk(session: Session, path: EntryPath): Buffer | null {
  const { guards } = session;
  const reading = session.folder.read(path, guards.policy.entryBytes);
  if (typeof reading !== "string") return reading;
  if (reading === "too-large")
    throw guards.refusal(path, { state: "rejected-too-large", rule: "entry-size" }, "A person must split the file.");
  if (reading === "unreadable")
    throw new TmemError("unreadable", `${path} cannot be read.`, {
      hint: "Another program may have it open. If it stays so, a person must fix its permissions.",
    });
  throw new TmemError("unsafe-path", `${path} is not a regular file of this workspace (${reading}).`, {
    hint: "Use another path.",
  });
}

export function notFound(path: string): TmemError {
  return new TmemError("not-found", `There is no entry ${path}.`, { hint: "List the entries to see which there are." });
}

export function diskDivergence(path: string, detail = "changed on disk"): TmemError {
  return new TmemError("disk-divergence", `${path} ${detail}, so your edit was not applied.`, {
    hint: "Read it again, then make your edit on what it says now.",
  });
}

/**
 * The hosted gate. Throws when memory is unavailable, as a whole or at `path`. Otherwise returns the open records: a
 * hosted caller must leave their entries out, and any other should mark them.
 */
export function requireUndisputed(reader: Reader, path?: string): OpenRecord[] {
  const records = withRenames(reader, readRecords(reader.tip()));
  const blocking = reader.hosted ? blockingRecords(reader.settings, records, path) : [];
  if (blocking.length > 0) throw unavailable(blocking);
  return records;
}

export function stillHeld(path: string, undone: "renamed" | "retired"): TmemError {
  return new TmemError("held", `A change to ${path} is held, so it was not ${undone}.`, {
    hint: "A person must decide about that first: tmem holds",
  });
}

/** The same gate, for a caller that gives out text: the entries that it must leave out. */
export function withheldPaths(reader: Reader, path?: string): Set<string> {
  return new Set(reader.hosted ? requireUndisputed(reader, path).map((record) => record.path) : []);
}

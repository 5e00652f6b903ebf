import type { EntryReport, Report } from "../core/types.generated.js";
import { byPath, pathWord } from "../core/words.js";
import { HOLD_REASONS, type HoldRule } from "../guards/holds.js";
import { readAlike } from "../merge/text/encodings.js";
import { type ConflictRecord, isConflict, type OpenRecord, readRecords } from "../metadata/conflicts.js";
import { readManifest } from "../metadata/manifest.js";
import { type Version, versionOf } from "../model/objects.js";
import { diffFiles } from "../model/tree-diff.js";
import { warnOfPackingFailure } from "./auto-gc.js";
import { type Credits, creditsOf } from "./credits.js";
import { incomingCause } from "./holds/incoming.js";
import { hidingMessage } from "./privacy/wording.js";
import type { Reader } from "./reader.js";
import type { Session } from "./session.js";

function rejectionReason(reader: Reader, record: Exclude<OpenRecord, { kind: "both-changed" }>): string {
  return reader.guards.reasonFor({ ...record, state: record.kind });
}

/** Names the encodings of a conflict's sides, when they are why no one text can hold both. */
export function encodingClash(reader: Reader, { base, ours, path }: ConflictRecord): string | undefined {
  const bytes = (version: Version): Buffer => (version ? reader.objects.blob(version) : Buffer.alloc(0));
  return readAlike({ base: bytes(base), ours: bytes(ours), theirs: bytes(reader.tip().version(path)) }).clash;
}

/** One line on an open record, with the command that ends it. */
export function describeRecord(reader: Reader, record: OpenRecord): string {
  return isConflict(record)
    ? `${record.path} has an open conflict with a version by ${record.author}. To end it: tmem resolve ${pathWord(record.path)}`
    : `An incoming version of ${record.path} was rejected: ${rejectionReason(reader, record)}. To drop it: tmem resolve ${record.id} --ours`;
}

function recordEntry(session: Session, record: OpenRecord, credits: Credits, isOurs: boolean): EntryReport {
  const { id: conflict, path, kind: state } = record;
  const current = session.tip().version(path);
  if (isConflict(record)) {
    const author = credits(record).theirs.name;
    const clash = encodingClash(session, record);
    const message = `The versions of ${path} differ in encoding: ${clash}. Save both as UTF-8, or choose one.`;
    if (clash) session.report.warn("encoding", message, path);
    const owner = isOurs ? {} : { owner: credits(record).ours.name };
    return { path, state, conflict, base: record.base, local: record.ours, remote: current, author, ...owner };
  }
  const { rule, line } = record;
  return {
    path,
    state,
    conflict,
    base: current,
    local: current,
    remote: null,
    rule,
    line,
    reason: rejectionReason(session, record),
  };
}

export function incomingHolds(session: Session): (EntryReport & { rule: HoldRule; reason: string })[] {
  const tip = session.tip();
  return session.state.held.map((path) => {
    const [local, remote] = [session.folderTree.version(path), tip.version(path)];
    const { rule = "wipe", line } = incomingCause(session, { path, before: local, after: remote }) ?? {};
    return { path, state: "held", base: local, local, remote, rule, line, reason: `incoming, ${HOLD_REASONS[rule]}` };
  });
}

/** Adds the committed changes that the remote does not have yet. */
export function reportUnshared(session: Session): void {
  const tip = session.tip();
  const rejected = new Set(readRecords(tip).flatMap((record) => (isConflict(record) ? [] : record.path)));
  for (const { path, before, after } of diffFiles(session.objects.treeOf(session.base), tip)) {
    if (rejected.has(path) || session.report.entries.get(path)?.state === "remote-only") continue;
    session.report.add({ path, state: "local-only", base: before, local: after, remote: before });
  }
}

/** A note at home takes the place of the team's of that name, which nobody on this machine can then read. */
export function warnOfHiddenNotes(session: Session): void {
  const { files, report, folderTree } = session;
  const tip = session.tip();
  for (const [path, { personal, raw }] of files.atHome) {
    const teams = personal && tip.version(path);
    if (!teams) continue;
    if (teams !== folderTree.version(path) && teams !== versionOf(raw)) {
      report.warn("hides-shared", hidingMessage(path, session.context.agent !== null), path);
    } else if (report.warnings.has(`kept-home ${path}`) && session.keptNotes.isAtHome(path)) {
      const message = `${path} is personal here, so edits to it go neither way. The team keeps the version that it has.`;
      report.warn("personal-was-shared", message, path);
    }
  }
}

export function shownWarnings({ report, guards }: Session): Report["warnings"] {
  const warnings: Report["warnings"] = [];
  for (const { code, message, path } of report.warnings.values()) {
    const shown = path && guards.shown(path);
    warnings.push(path && shown ? { code, message: message.split(path).join(shown), path: shown } : { code, message });
  }
  return warnings;
}

/** With `everyRecord`, other people's conflicts and rejections are entries too, and not just warnings. */
export async function buildReport(session: Session, everyRecord = false): Promise<Report> {
  const { files, report, saved, fetched, guards } = session;
  const problems = [...files.problems, ...incomingHolds(session).filter(({ path }) => !files.problemAt(path))];
  let attention = problems.length > 0;
  const records = readRecords(session.tip());
  const isOurs = (record: OpenRecord): boolean => report.opened.has(record.id) || session.owns(record);
  const credits = await creditsOf(session, everyRecord ? records : records.filter(isOurs));
  for (const record of records) {
    attention ||= isOurs(record);
    if (isOurs(record) || everyRecord) problems.push(recordEntry(session, record, credits, isOurs(record)));
    else
      report.warn(
        isConflict(record) ? "open-conflict" : "open-rejection",
        describeRecord(session, record),
        record.path,
      );
  }

  warnOfPackingFailure(session);
  warnOfHiddenNotes(session);

  const troubled = new Set(problems.map(({ path }) => path));
  for (const path of files.paths) {
    const [entry, isBehind] = [report.entries.get(path), files.causeAt(path)?.state === "behind"];
    // What is not written, as to a personal note's path, is not received.
    if (entry?.state === "remote-only" && (isBehind || files.homeAt(path)?.personal)) troubled.add(path);
    else if (entry?.state === "clean-apply" && isBehind) report.entries.set(path, { ...entry, state: "local-only" });
  }
  const entries: EntryReport[] = [];
  for (const entry of [...problems, ...[...report.entries.values()].filter(({ path }) => !troubled.has(path))]) {
    entries.push({ ...entry, path: guards.shown(entry.path) });
  }

  const keptLocal: NonNullable<Report["keptLocal"]> = [];
  for (const [path, local] of files.atHome) {
    keptLocal.push({
      path: guards.shown(path),
      ...(local.personal && local.reason !== "marked" && { reason: local.reason }),
      ...(local.personal && local.from && { from: guards.shown(local.from) }),
      ...(!local.personal && { lines: local.kept.flatMap(({ text, line }) => (text.trim() ? line : [])) }),
    });
  }

  const { scope: name, scopeId: id } = readManifest(session.objects.treeOf(saved.head));
  const { left, right } = session.settings.remote
    ? session.store.graph.compare([saved.head], fetched ? [fetched] : [])
    : { left: [], right: [] };
  const result: Report = {
    head: saved.head,
    remote: fetched,
    scope: { name, id },
    attention,
    ahead: left.length,
    behind: right.length,
    warnings: shownWarnings(session),
    entries: entries.sort(byPath),
    ...(keptLocal.length > 0 && { keptLocal: keptLocal.sort(byPath) }),
    ...(report.pushed && { pushed: true }),
    ...(typeof report.pushed === "object" && { proposal: report.pushed }),
  };
  for (const hooks of session.hooks) await hooks.onReport?.(session, result, everyRecord);
  return result;
}

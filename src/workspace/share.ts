import { textOf } from "../core/encoding.js";
import { badUsage, TmemError } from "../core/errors.js";
import type { HomeCause, Report, Warning } from "../core/types.generated.js";
import { count, pathWord } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { findLocalEdits } from "../engine/local-edits.js";
import { HomeHistory } from "../engine/privacy/history.js";
import { homeLinesOf } from "../engine/privacy/index-lines.js";
import { isUnreviewed } from "../engine/privacy/kept-notes.js";
import { type LocalText, Privacy } from "../engine/privacy/privacy.js";
import { explain, keptWarning } from "../engine/privacy/wording.js";
import { withReader } from "../engine/reader.js";
import { buildReport } from "../engine/report.js";
import { normalizePath, noSuchEntry } from "../engine/revisions.js";
import { type Session, withSession } from "../engine/session.js";
import { commitFolder, saveAndUpdate } from "../engine/update-folder.js";
import { LARGEST_ENTRY } from "../folder/replace.js";
import { isSharedInPart } from "../markdown/index-lines.js";
import { splitLines } from "../markdown/lines.js";
import { versionOf } from "../model/objects.js";
import { isWithin } from "../model/tree-diff.js";

export interface ShareOptions {
  /** Of a MEMORY.md that is named, only these lines, counted from 1. */
  lines?: number[];
  /** Refuses unless the file that is named is this version: a yes is for the text that was read. */
  hash?: string;
}

/**
 * Makes the session share a note that is named, or the notes in a folder that nobody has said are private. What such a
 * note repeats of a personal one goes only if it is named alone.
 */
function choose(
  session: Session,
  privacy: Privacy,
  path: string,
  { lines, hash, isAlone }: ShareOptions & { isAlone: boolean },
): void {
  const { files, report, keptNotes, folderTree } = session;
  const named = files.homeAt(path);
  if (named && hash !== undefined && hash !== versionOf(named.raw)) {
    throw new TmemError("precondition-failed", `${path} has just changed, so nothing was shared.`, {
      hint: "Read it again first.",
    });
  }
  if (named?.personal && named.reason === "marked") {
    throw badUsage(
      `${path} is marked personal, so nothing was shared.`,
      "Take type: user or share: false out of its header, and run this again.",
    );
  }
  const inside = files.atHome.filter(([file]) => isWithin(file, path));
  const takesLine = (line: number, cause: HomeCause): boolean => {
    if (!named) return isUnreviewed(cause);
    return lines?.includes(line) ?? (isAlone || isUnreviewed(cause) || cause.reason === "pending");
  };
  const takes = (file: string, local: LocalText): boolean => {
    if (!local.personal || (named && isAlone)) return true;
    if (!isUnreviewed(local)) return named !== undefined;
    return !privacy.tellsOfPersonal(file, local.raw, folderTree.version(file));
  };
  for (const [file, local] of inside)
    if (takes(file, local)) keptNotes.sharing.set(file, local.personal ? () => true : takesLine);
  if (inside.length > 0) return;
  if (path && !session.folder.has(path)) throw noSuchEntry(session, path);
  report.warn("nothing-to-share", path ? `${path} is not being kept home.` : "No note is being kept home.");
}

/** Says what of the targets has stayed, since nobody named it or it lists a note that stays. */
function warnOfRest({ files, report, keptNotes }: Session, targets: string[]): void {
  const left = files.atHome.filter(([file]) => targets.some((path) => isWithin(file, path)));
  const notes = left.flatMap(([file, local]) => (local.personal && local.reason !== "marked" ? file : []));
  if (notes[0]) {
    const message = `${count(notes.length, "note")} that may be personal ${notes.length === 1 ? "stays" : "stay"} home. To share one, name it: tmem share ${pathWord(notes[0])}`;
    report.warn("not-shared", message);
  }
  for (const [file, local] of left) {
    const first = local.personal || !targets.includes(file) ? undefined : local.kept.find(({ cause }) => cause);
    if (first?.cause && keptNotes.sharing.has(file))
      report.warn("not-shared", `Line ${first.line} of ${file} stays home: it ${explain(first.cause)}.`, file);
  }
}

/** Records the lines that an index had at home and that have now gone to the team. */
function releaseLines(session: Session, path: string, { raw, kept }: LocalText & { personal: false }): void {
  const now = session.files.homeAt(path);
  if (now?.personal) return;
  const staying = new Set(now?.kept.map(({ text }) => text));
  const lines = homeLinesOf(
    session,
    kept.filter(({ text }) => !staying.has(text)),
  );
  const [cause] = Object.values(lines);
  if (cause) session.keptNotes.release(path, { ...cause, lines }, raw);
}

/**
 * Commits notes that were being kept home, with their index lines. A folder stands for the unmarked notes in it.
 * `isAlone`: a person has named just this one.
 */
export function share(
  context: WorkspaceContext,
  given: string[] | "all",
  options: ShareOptions = {},
  isAlone = given !== "all" && given.length === 1,
): Promise<Report> {
  return withSession(context, {}, async (session) => {
    const { keptNotes, files, report } = session;
    await findLocalEdits(session);
    const targets = given === "all" ? [""] : given.map((target) => normalizePath(session, target));
    const privacy = new Privacy(session);
    for (const target of targets) choose(session, privacy, target, { ...options, isAlone });
    const before = files.atHome;
    for (const [path, local] of before) {
      if (!local.personal || !keptNotes.sharing.has(path)) continue;
      // Lines of an index may stay for their notes, so not all of its text is released.
      if (isSharedInPart(path)) keptNotes.forget(path);
      else keptNotes.release(path, { reason: local.reason }, local.raw);
    }
    for (const [key, { code }] of report.warnings)
      if (["link-pending", "kept-home"].includes(code)) report.warnings.delete(key);
    await commitFolder(session, { isImport: true });
    for (const [path, local] of before) if (!local.personal) releaseLines(session, path, local);
    warnOfRest(session, targets);
    await saveAndUpdate(session);
    return buildReport(session);
  });
}

/** Keeps files that no commit holds yet on this machine until they are shared. Of an index, its present lines are kept. */
export function keepHome(context: WorkspaceContext, targets: string[]): Promise<void> {
  return withSession(context, {}, async (session) => {
    const { folder, folderTree, keptNotes } = session;
    const earlier: HomeCause = { reason: "earlier" };
    for (const path of targets.map((target) => normalizePath(session, target))) {
      const raw = folderTree.version(path) || !folder.covers(path) ? null : folder.read(path, LARGEST_ENTRY);
      if (raw === null) continue;
      const bytes = Buffer.isBuffer(raw) ? raw : Buffer.alloc(0);
      const texts = splitLines(textOf(bytes));
      const lines = texts.flatMap((text, i) => (text.trim() ? [[i + 1, earlier]] : []));
      // A note that is empty counts as new.
      if (isSharedInPart(path)) keptNotes.rememberLines(path, Object.fromEntries(lines), bytes);
      else if ((lines.length > 0 || bytes !== raw) && !keptNotes.isAtHome(path)) {
        const reason = keptNotes.reasonFor(path, textOf(bytes), null);
        keptNotes.remember(path, reason ? { reason } : earlier, bytes);
      }
    }
    await findLocalEdits(session);
    await session.save();
  });
}

/** What has been written since then and stays home, for the end of an agent's turn. It takes no lock. */
export function keptSince(context: WorkspaceContext, time: number, { toAgent = false } = {}): Promise<Warning[]> {
  return withReader(context, ({ store, guards }) => {
    const history = new HomeHistory(store);
    const atHome = store.readState()?.atHome ?? {};
    const latest = new Map(history.versions.map((version) => [version.path, version]));
    return [...latest.values()].flatMap((version) => {
      const { path, blob, isShared, lines } = version;
      const isKept = lines || (Object.hasOwn(atHome, path) && !atHome[path]?.isGone);
      if (version.time < time || !blob || isShared || !isKept) return [];
      const older = history.of(path).filter((one) => one.time < time);
      const kept = lines ? history.newLines(version, history.read(version) ?? Buffer.alloc(0), older) : version;
      return kept && guards.shown(path) === path ? keptWarning(kept, toAgent) : [];
    });
  });
}

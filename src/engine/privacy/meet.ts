// What a scan of the folder does when it meets a file of which some or all stays home.
import { textOf } from "../../core/encoding.js";
import type { Reading } from "../../folder/folder.js";
import { LARGEST_ENTRY } from "../../folder/replace.js";
import { isSharedInPart } from "../../markdown/index-lines.js";
import { versionOf } from "../../model/objects.js";
import type { Session } from "../session.js";
import { followMoves } from "./home-text.js";
import { type HomeLine, homeLinesOf } from "./index-lines.js";
import type { LocalText } from "./privacy.js";

type Readings = Iterable<[string, Reading]>;

const MOST_BYTES_FOR_MARKER = 64 << 10;

/** The team's limit is not for a note that stays home, and a rejection would put its name on the ledger. */
function readIfAtHome({ folder, folderTree, keptNotes }: Session, path: string): Buffer | undefined {
  const head = folder.readStart(path, MOST_BYTES_FOR_MARKER);
  const isAtHome = head && keptNotes.reasonFor(path, textOf(head), folderTree.version(path));
  const reading = isAtHome && folder.read(path, LARGEST_ENTRY);
  return Buffer.isBuffer(reading) ? reading : undefined;
}

/** A sync says it once for each link. A status, and the index's own writer, are told each time. */
function mentionPending({ state, report, keptNotes, dryRun }: Session, path: string, kept: HomeLine[]): void {
  const pending = kept.flatMap(({ line, cause }) =>
    cause?.reason === "pending" ? { line, link: cause.from ?? "" } : [],
  );
  const told = dryRun || keptNotes.writing.has(path) ? [] : (state.pendingLinks?.[path] ?? []);
  const fresh = pending.find(({ link }) => !told.includes(link));
  const message = `Line ${fresh?.line} of ${path} links to an entry that does not exist, so it is not shared yet. Write the entry, or remove the link.`;
  if (fresh) report.warn("link-pending", message, path);
  if (pending.length > 0) state.pendingLinks = { ...state.pendingLinks, [path]: pending.map(({ link }) => link) };
  else delete state.pendingLinks?.[path];
}

/** Reports what of a file stays on this machine, and puts that into the home history. */
export function noteLocal(session: Session, path: string, local: LocalText | null, isWholeScan: boolean): void {
  const { keptNotes, files } = session;
  if (local) files.setHome(path, local);
  if (local?.personal) {
    const { raw, reason, from, formerPath } = local;
    if (formerPath) keptNotes.carry(formerPath, path);
    keptNotes.remember(path, { reason, ...(from && { from }) }, raw, isWholeScan);
    return;
  }
  if (keptNotes.get(path)) keptNotes.forget(path);
  if (local) keptNotes.rememberLines(path, homeLinesOf(session, local.kept), local.raw, isWholeScan);
  if (isSharedInPart(path)) mentionPending(session, path, local?.kept ?? []);
}

/**
 * Sees to the notes at home first, since any other file may have text from one. Yields the rest, and last the indexes,
 * whose lines go by what becomes of their notes. Files beyond `mostHeld` bytes are read again when their turn comes.
 */
export function* othersAfterHome(
  session: Session,
  readings: Readings,
  isWholeScan: boolean,
  mostHeld: number,
): Readings {
  const { keptNotes, folderTree, folder, guards } = session;
  const others: [string, Reading | undefined][] = [];
  let held = 0;
  for (const [path, found] of readings) {
    const raw = found === "too-large" ? (readIfAtHome(session, path) ?? found) : found;
    if (!Buffer.isBuffer(raw)) {
      others.push([path, raw]);
      continue;
    }
    const last = folderTree.version(path);
    // Only a caller's readings can be unchanged.
    if (!isWholeScan && !keptNotes.get(path) && versionOf(raw) === last) continue;
    const reason = keptNotes.reasonFor(path, textOf(raw), last);
    held += reason ? 0 : raw.length;
    if (reason) noteLocal(session, path, { raw, personal: true, reason }, isWholeScan);
    else others.push([path, isWholeScan && held > mostHeld ? undefined : raw]);
  }
  keptNotes.hasMetAll ||= isWholeScan;
  if (isWholeScan)
    followMoves(
      session,
      others.flatMap(([path, reading]) => (reading === null ? [] : path)),
      true,
    );
  for (const [path, reading] of others.sort(([a], [b]) => Number(isSharedInPart(a)) - Number(isSharedInPart(b))))
    yield [path, reading === undefined ? folder.read(path, guards.policy.entryBytes) : reading];
}

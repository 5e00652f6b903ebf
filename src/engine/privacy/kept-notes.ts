import { textOf } from "../../core/encoding.js";
import { FORMAT } from "../../core/json.js";
import type { HomeCause, HomeReason, HomeVersion, KeptNote } from "../../core/types.generated.js";
import { versionsOf } from "../../git/ledger/history.js";
import { hasLocalName, privateLines, readMarker } from "../../guards/personal.js";
import { isSharedInPart } from "../../markdown/index-lines.js";
import { splitLines } from "../../markdown/lines.js";
import { hashObject, type Version } from "../../model/objects.js";
import { findRenames, type NamedBlob } from "../../model/renames.js";
import { filesOf } from "../../model/tree-diff.js";
import type { Session } from "../session.js";
import { HomeHistory, type Kept } from "./history.js";
import { migrateKeptNotes } from "./migrate.js";
import { keptWarning } from "./wording.js";

/** Such a note goes by itself once its cause has, and its text is not home text. */
export function onlyWaits({ reason }: HomeCause): boolean {
  return reason === "copied" || reason === "link";
}

/** Nobody said that such a note is private, so it may be shared in bulk, and linked to. */
export function isUnreviewed({ reason }: HomeCause): boolean {
  return reason === "earlier" || reason === "feedback";
}

function privateText(text: string): string[] {
  const numbers = privateLines(text);
  return numbers.size === 0 ? [] : splitLines(text).flatMap((line, i) => (numbers.has(i) && line.trim()) || []);
}

/** Which files stay on this machine, and why. One that is at home stays there until a person shares or deletes it. */
export class KeptNotes {
  readonly history: HomeHistory;
  /** What a person is sharing in this very session. Of an index, the lines that the function picks. */
  readonly sharing = new Map<string, (line: number, cause: HomeCause) => boolean>();
  /** What the session's own writer is writing. It is told each time. */
  readonly writing = new Set<string>();
  /** The indexes that have gained a line at home in this session. */
  readonly withNewLines = new Set<string>();
  /** False while the folder may hold a note at home that has not been met. */
  hasMetAll = false;
  /** The same for the files in `.tmemignore`, which no scan meets. */
  hasMetIgnored = false;
  private missing: NamedBlob[] | undefined;

  constructor(private readonly session: Session) {
    this.history = new HomeHistory(session.store);
    migrateKeptNotes(session, this.history);
  }

  /** Those that stayed home when last seen, even if they are gone now. */
  get paths(): string[] {
    return Object.keys(this.session.state.atHome ?? {});
  }

  /** What is known of a note, which may be gone. */
  lastSeen(path: string): KeptNote | undefined {
    const { atHome = {} } = this.session.state;
    return Object.hasOwn(atHome, path) ? atHome[path] : undefined;
  }

  get(path: string): KeptNote | undefined {
    const note = this.lastSeen(path);
    return note?.isGone ? undefined : note;
  }

  isAtHome(path: string): boolean {
    const note = this.get(path);
    return note !== undefined && !onlyWaits(note);
  }

  /** Why a file is at home, by what it says and has been. `last` is the version that the team has from this file. */
  reasonFor(path: string, text: string, last: Version): HomeReason | null {
    const { objects, settings, base } = this.session;
    const marker = readMarker(text);
    if (marker === "personal") return "marked";
    if (this.sharing.has(path)) return null;
    // What a person has shared, words and all, is not kept for those words again.
    const before = (): string => {
      const version = last ?? (hasLocalName(path) || this.get(path) ? null : this.movedFrom(path, text));
      return this.wasReleased(path, text) ? text : version ? textOf(objects.blob(version)) : "";
    };
    const isNewMarker = marker !== null && readMarker(before()) !== marker;
    if (isNewMarker && marker !== "feedback") return marker;
    const tagged = isSharedInPart(path) ? [] : privateText(text);
    const sharedTags = new Set(tagged.length > 0 ? privateText(before()) : []);
    if (tagged.some((line) => !sharedTags.has(line))) return "private";
    if (hasLocalName(path) && before().trim() === "") return "private";
    const was = this.isAtHome(path) ? this.get(path) : undefined;
    if (was) return isUnreviewed(was) ? was.reason : "unmarked";
    if (!isNewMarker || settings["share.feedback"]) return null;
    const teams = objects.treeOf(base).read(path);
    return teams && textOf(teams).trim() ? null : "feedback";
  }

  /** Adds the file's text to the home history, and tells its writer. */
  remember(path: string, cause: HomeCause, raw: Buffer, isWholeScan = false): void {
    const [old, version] = [this.get(path), hashObject("blob", raw)];
    const isChanged = old?.version !== version || onlyWaits(old) !== onlyWaits(cause);
    // Without a remote every commit is unpushed, and those are too many to search after each edit.
    const isNew = old?.isNew || !this.isAtHome(path) || (isChanged && this.session.base !== null);
    this.set(path, { ...cause, version, ...(isNew && !onlyWaits(cause) && { isNew }) });
    if (isChanged) this.record({ path, ...cause }, raw, isWholeScan);
    if (isChanged || this.writing.has(path)) this.tell({ path, ...cause });
  }

  /** The same for an index, once it has a line at home that its last version there lacks. */
  rememberLines(path: string, lines: NonNullable<HomeVersion["lines"]>, raw: Buffer, isWholeScan = false): void {
    const last = this.history.of(path).findLast((version) => version.lines && !version.isShared);
    const fresh = this.history.newLines({ path, lines }, raw, last ? [last] : []);
    if (!fresh) return;
    this.withNewLines.add(path);
    this.record({ ...fresh, lines }, raw, isWholeScan);
    this.tell(fresh);
  }

  /** The notes at home whose text is new. One stays new until a scan of the whole folder, which alone sees a move. */
  takeNew(isWholeScan: boolean): string[] {
    const { state, files } = this.session;
    const notes = Object.entries(state.atHome ?? {}).filter(
      ([path, { isNew }]) => isNew && (isWholeScan || files.homeAt(path)),
    );
    for (const [, note] of isWholeScan ? notes : []) delete note.isNew;
    return notes.map(([path]) => path);
  }

  /** A note at home has another name now, and takes its history along. */
  carry(from: string, to: string): void {
    const note = this.lastSeen(from);
    if (!note || onlyWaits(note) || from === to || this.isAtHome(to)) return;
    const { isGone, ...moved } = note;
    this.set(to, { ...moved, isNew: true, ...(isGone && { version: undefined }) });
    this.set(from, { reason: note.reason, isGone: true, isNew: note.isNew });
    // The team's version of the old name, if it has one, is written here again.
    if (!isGone) this.session.folderTree.put(from, null);
    this.history.rename(from, to);
  }

  /** The file is no longer there. Its text stays home text. */
  noteGone(path: string, isWholeScan = false): void {
    const note = this.get(path);
    if (!note) return;
    const isSuccessor = (other: string): boolean =>
      other !== path && this.get(other)?.isNew === true && this.get(other)?.version === note.version;
    const successor = this.paths.find(isSuccessor);
    if (successor) this.history.rename(path, successor);
    else this.record({ path, reason: note.reason }, null, isWholeScan);
    this.forget(path);
    if (!onlyWaits(note)) this.set(path, { reason: note.reason, isGone: true, isNew: note.isNew });
  }

  /** A name that a note at home has had. Lines that name it stay home. */
  noteOldName(path: string): void {
    if (!this.lastSeen(path)) this.set(path, { reason: "unmarked", isGone: true });
  }

  /** The file is the team's. */
  forget(path: string): void {
    if (this.lastSeen(path)) delete this.session.state.atHome?.[path];
    this.session.report.withdraw("kept-home", path);
  }

  /** A person shares this text. What earlier versions had besides it stays home. */
  release(path: string, cause: HomeCause & Pick<HomeVersion, "lines">, raw: Buffer): void {
    this.record({ path, ...cause, isShared: true }, raw, true);
    this.forget(path);
  }

  /** Takes a note out of the home history, but for the text that its file has now. Returns how many versions went. */
  erase(path: string): number {
    const [versions, isThere] = [this.history.of(path), this.session.files.homeAt(path)];
    const current = isThere ? versions.findLast(({ isShared }) => !isShared) : undefined;
    if (versions.length > 0) this.history.erase((version) => version.path === path && version !== current);
    if (!this.get(path)) this.forget(path);
    // Nothing would be left to know its text by, and what waits for that would go.
    for (const other of this.paths) {
      const [note, raw] = [this.get(other), this.session.files.homeAt(other)?.raw];
      if (raw && note?.reason === "copied" && note.from === path) this.remember(other, { reason: "unmarked" }, raw);
    }
    return versions.filter((version) => version !== current && version.blob).length;
  }

  /** Before the state is saved, which names the history's texts. An older tmem would share them, so it is shut out. */
  save(): void {
    const { state } = this.session;
    const isKept = (path: string): boolean => this.get(path) !== undefined || isSharedInPart(path);
    if (this.history.save(isKept) || state.atHome) state.format = FORMAT;
  }

  /** A guard may have stopped the commit, and the person must be able to see to that. */
  wasReleased(path: string, text: string): boolean {
    const latest = this.get(path) ? undefined : this.history.of(path).at(-1);
    const bytes = latest?.isShared && !latest.lines && this.history.read(latest);
    return Buffer.isBuffer(bytes) && textOf(bytes) === text;
  }

  /** The team's note that a new file is a copy of, was moved from, or brings back. Its marker is no news. */
  private movedFrom(path: string, text: string): Version {
    const { objects, folder, folderTree, base } = this.session;
    const bytes = Buffer.from(text);
    const blob = hashObject("blob", bytes);
    const teams = (): NamedBlob[] => Array.from(filesOf(folderTree), ([path, blob]) => ({ path, blob }));
    if (objects.has(blob) && teams().some((one) => one.blob === blob && !this.get(one.path))) return blob;
    for (const { item } of base && objects.has(blob) ? versionsOf(objects, base, path) : [])
      if (item?.id === blob) return blob;
    this.missing ??= teams().filter((one) => !this.get(one.path) && folder.covers(one.path) && !folder.has(one.path));
    const [from] = findRenames(this.missing, [{ path, blob }], (id) => (id === blob ? bytes : objects.blob(id))).keys();
    return this.missing.find((one) => one.path === from)?.blob ?? null;
  }

  private set(path: string, note: KeptNote): void {
    this.session.state.atHome ??= {};
    this.session.state.atHome[path] = note;
  }

  private record(
    version: Omit<HomeVersion, "id" | "blob" | "size" | "time">,
    raw: Buffer | null,
    isOwn: boolean,
  ): void {
    const { context } = this.session;
    const agent = (isOwn || this.writing.has(version.path)) && context.agent;
    this.history.add({ ...version, time: context.now(), ...(agent && { agent }) }, raw);
  }

  private tell(kept: Kept): void {
    const { code, message } = keptWarning(kept, this.session.context.agent !== null);
    this.session.report.warn(code, message, kept.path);
  }
}

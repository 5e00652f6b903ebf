import { join } from "node:path";
import { textOf } from "../../core/encoding.js";
import type { HomeCause, HomeReason, HomeVersion } from "../../core/types.generated.js";
import { ownChanges } from "../../git/ledger/history.js";
import { Originals, type PublicTexts } from "../../guards/descent.js";
import { withTaggedApart } from "../../guards/personal.js";
import { isSharedInPart } from "../../markdown/index-lines.js";
import { splitLines } from "../../markdown/lines.js";
import { readPassages, tellingPassages, type Wording, wordsOf } from "../../markdown/wording.js";
import { hashObject, type Version, versionOf } from "../../model/objects.js";
import { type Change, diffFiles, filesOf } from "../../model/tree-diff.js";
import { editedFiles } from "../edited-files.js";
import { projectsOf } from "../other-memories.js";
import type { Session } from "../session.js";
import { meetIgnoredAtHome } from "./ignored-notes.js";
import { isUnreviewed, onlyWaits } from "./kept-notes.js";

/** Of a longer text only so much is compared. */
const MOST_BYTES_READ = 2 << 20;

/** A line that is in an index only as a copy of a note's text is not itself home text. */
function isHomeLine(index: string, { reason, from }: HomeCause): boolean {
  return reason !== "copied" || from === index;
}

/** Finds the notes at home that an editor has moved. What was written in them on the way is home text too. */
export function followMoves(session: Session, paths: string[], isWholeScan = false): void {
  const { folder, folderTree, keptNotes, guards } = session;
  const isInPlace = (path: string): boolean => keptNotes.get(path) !== undefined && folder.has(path);
  const isNew = (path: string): boolean =>
    !folderTree.version(path) && !isSharedInPart(path) && !keptNotes.isAtHome(path) && !keptNotes.sharing.has(path);
  const fresh = paths.filter(isNew);
  const homes = new Set(
    keptNotes.history.versions.flatMap(({ path, lines, isShared }) => (lines || isShared ? [] : path)),
  );
  if (fresh.length === 0 || [...homes].every(isInPlace)) return;
  const homeText = new HomeText(session);
  // All are judged before any is moved, since a note may have gone into several.
  const moves = fresh.flatMap((path) => {
    const raw = folder.read(path, guards.policy.entryBytes);
    if (!Buffer.isBuffer(raw)) return [];
    const text = textOf(raw);
    const move = homeText.asMove(text, homeText.sourceOf(text));
    return move ? { path, raw, ...move } : [];
  });
  for (const { path, raw, reason, formerPath } of moves) {
    keptNotes.carry(formerPath, path);
    keptNotes.remember(path, { reason }, raw, isWholeScan);
  }
}

/** A writer that looks at its own file alone may have copied from a note that an editor has only just saved. */
function meetNotesAtHome(session: Session): void {
  const { folderTree, keptNotes, report } = session;
  if (keptNotes.hasMetAll) return;
  keptNotes.hasMetAll = true;
  const told = new Set(report.warnings.keys());
  const tip = session.tip();
  const others: string[] = [];
  for (const [path, raw] of editedFiles(session)) {
    // On joining, the folder tree does not yet have the files that are the team's.
    if (!Buffer.isBuffer(raw) || versionOf(raw) === tip.version(path)) continue;
    const reason = keptNotes.reasonFor(path, textOf(raw), folderTree.version(path));
    if (reason) keptNotes.remember(path, { reason }, raw);
    else others.push(path);
  }
  followMoves(session, others);
  for (const key of report.warnings.keys()) if (!told.has(key)) report.warnings.delete(key);
}

/** All text that has been at home and has not been shared, for one look at the folder. It is read when first asked. */
export class HomeText {
  private readonly originals = new Originals<HomeVersion>();
  private readonly added = new Set<string>();
  private projects: HomeText[] | undefined;
  private ofPersonal: HomeText | undefined;
  private seen: readonly HomeVersion[] | undefined;
  private readonly indexes = new Map<string, { exact: Map<string, HomeCause>; originals?: Originals<HomeCause> }>();

  /** `edits` are the changes that the head is about to have. */
  constructor(
    private readonly session: Session,
    private readonly edits: (Change & { bytes?: Buffer | null })[] = [],
    private readonly picks: (version: HomeVersion) => boolean = () => true,
  ) {}

  /** The same for only the notes that say or said that they are private. */
  get personal(): HomeText {
    this.ofPersonal ??= new HomeText(this.session, this.edits, (version) => !version.lines && !isUnreviewed(version));
    return this.ofPersonal;
  }

  /** The version at home that a text descends from. `last` is the version of the same file that the team has. */
  sourceOf(text: string, last: Version = null): HomeVersion | undefined {
    const known = [this.blobText(last), this.released, this.teams];
    const source = this.load().find(text, ...known) ?? this.sourceInProjects(text, known);
    return source && !this.wasTeams(text) ? source : undefined;
  }

  /** Whether the remote has had just this text, in a note that has never been at home. */
  private wasTeams(text: string): boolean {
    const { objects, store, base, keptNotes } = this.session;
    const blob = hashObject("blob", Buffer.from(text));
    const isSame = ({ path, after }: Change): boolean =>
      after === blob && !keptNotes.lastSeen(path) && keptNotes.history.of(path).length === 0;
    for (const commit of base && objects.has(blob) ? store.graph.walk(base) : [])
      if (ownChanges(objects, commit).some(isSame)) return true;
    return false;
  }

  /** In a memory that projects read beside their own, what is at home in any of those is home text too. */
  private sourceInProjects(text: string, known: PublicTexts[]): HomeVersion | undefined {
    this.projects ??= projectsOf(this.session).map((session) => new HomeText(session, undefined, this.picks));
    for (const project of this.projects) {
      try {
        const source = project.load().find(text, ...known, project.released, project.teams);
        if (source) return { ...source, path: join(project.session.context.dir, source.path) };
      } finally {
        project.session.objects.release();
      }
    }
    return undefined;
  }

  /** Why a new file is at home, if it is the note that it has text from, moved or brought back, and no mere quote. */
  asMove(text: string, source: HomeVersion | undefined): { reason: HomeReason; formerPath: string } | null {
    if (!source || source.lines) return null;
    const { keptNotes, folder } = this.session;
    // Where the one went as the other came, it was moved, however much it was edited on the way.
    const isMoved = keptNotes.isAtHome(source.path) ? folder.read(source.path, 0) === null : this.load().makeUp(text);
    const was = keptNotes.lastSeen(source.path) ?? source;
    return isMoved ? { reason: isUnreviewed(was) ? was.reason : "unmarked", formerPath: source.path } : null;
  }

  /** Of lines that together have home text, those that are pieces of it, however short. Each with the path it is from. */
  piecesAmong(lines: string[], last: Version): Map<string, string> {
    const source = lines.length > 1 ? this.sourceOf(lines.join(""), last) : undefined;
    if (!source) return new Map();
    const spelt = (text: string): string => ` ${wordsOf(text).join(" ")} `;
    const original = (this.projects?.find((project) => project.added.has(source.id)) ?? this).textOf(source);
    const [whole, ownLines] = [spelt(original), new Set(splitLines(original).map(spelt))];
    const isPiece = (line: string): boolean => {
      const { length } = wordsOf(line);
      return length > 2 ? whole.includes(spelt(line)) : length > 0 && ownLines.has(spelt(line));
    };
    const rest = lines.filter((line) => !isPiece(line));
    const pieces = rest.length < lines.length ? this.piecesAmong(rest, last) : new Map<string, string>();
    for (const line of lines.filter(isPiece)) pieces.set(line, source.path);
    return pieces;
  }

  /** Why these very words stayed home when this index last had them, here or where it was moved from. */
  causeOfLine(index: string, line: string): HomeCause | undefined {
    return this.linesOf(index).exact.get(line.trim());
  }

  /** The cause of the line of this index that a passage was made from. Here even a heading counts. */
  editedLine(index: string, passage: string, last: Version): HomeCause | undefined {
    const lines = this.linesOf(index);
    if (!lines.originals) {
      lines.originals = new Originals();
      for (const [text, cause] of lines.exact)
        if (isHomeLine(index, cause)) lines.originals.add(readPassages(text), cause);
    }
    return lines.originals.find(passage, this.blobText(last), this.released);
  }

  private linesOf(index: string): { exact: Map<string, HomeCause>; originals?: Originals<HomeCause> } {
    const { folder, folderTree, keptNotes } = this.session;
    const { history } = keptNotes;
    const known = this.indexes.get(index);
    if (known) return known;
    const exact = new Map<string, HomeCause>();
    // A new index may be one that is gone, moved.
    const isNew = !folderTree.version(index);
    const gone = history.versions.filter(({ path, lines }) => isNew && lines && path !== index && !folder.has(path));
    for (const version of [...gone, ...history.of(index)])
      for (const [text, cause] of history.linesOf(version))
        version.isShared ? exact.delete(text) : exact.set(text, cause);
    this.indexes.set(index, { exact });
    return this.linesOf(index);
  }

  private load(): Originals<HomeVersion> {
    meetNotesAtHome(this.session);
    meetIgnoredAtHome(this.session);
    const { history } = this.session.keptNotes;
    if (history.versions === this.seen) return this.originals;
    this.seen = history.versions;
    const released = new Set(history.versions.flatMap(({ isShared, lines, blob }) => (isShared && !lines ? blob : [])));
    for (const version of history.versions.toReversed()) {
      const isHomeText = !version.isShared && !released.has(version.blob) && (version.lines || !onlyWaits(version));
      if (!isHomeText || this.added.has(version.id) || !this.picks(version)) continue;
      this.added.add(version.id);
      const text = this.textOf(version, (cause) => isHomeLine(version.path, cause));
      const passagesOf = (one: string): Wording[] => readPassages(one).filter(({ isLabel }) => !isLabel);
      this.originals.add(version.lines ? passagesOf(text) : tellingPassages(text), version);
      this.originals.add(passagesOf(withTaggedApart(text)), version);
    }
    return this.originals;
  }

  private textOf(version: HomeVersion, picks: (cause: HomeCause) => boolean = () => true): string {
    const { history } = this.session.keptNotes;
    if (version.lines)
      return history
        .linesOf(version)
        .flatMap(([text, cause]) => (picks(cause) ? `${text}\n\n` : []))
        .join("");
    return textOf(history.read(version) ?? Buffer.alloc(0)).slice(0, MOST_BYTES_READ);
  }

  private blobText(version: Version): PublicTexts {
    return () => (version ? [textOf(this.session.objects.blob(version))] : []);
  }

  private readonly released: PublicTexts = () =>
    this.session.keptNotes.history.versions.flatMap((version) => (version.isShared ? this.textOf(version) : []));

  private readonly teams: PublicTexts = () => this.readTeams();

  /** What the remote has, and the head too, but for what is there from a note that has since come home. */
  private *readTeams(): Generator<string> {
    const { objects, base, keptNotes } = this.session;
    const remote = objects.treeOf(base);
    const edited = new Set(this.edits.map(({ path }) => path));
    const unpushed = diffFiles(remote, this.session.tip()).flatMap(({ path, after }) =>
      after && !keptNotes.isAtHome(path) && !edited.has(path) ? after : [],
    );
    for (const blob of [...filesOf(remote).values(), ...unpushed])
      if (objects.sizeOf(blob) <= MOST_BYTES_READ) yield textOf(objects.blob(blob));
    for (const { after, bytes } of this.edits) if (after) yield textOf(bytes ?? objects.blob(after));
  }
}

import { posix } from "node:path";
import { Buckets } from "../../core/buckets.js";
import { textOf } from "../../core/encoding.js";
import type { HomeCause } from "../../core/types.generated.js";
import { LARGEST_ENTRY } from "../../folder/replace.js";
import { checkPath } from "../../guards/paths.js";
import { isPersonal } from "../../guards/personal.js";
import { fieldsOf, findFrontmatter } from "../../markdown/frontmatter.js";
import { type Mention, nameKey, spelledPath } from "../../markdown/mentions.js";
import { type Version, versionOf } from "../../model/objects.js";
import { isMarkdown } from "../../model/tree-diff.js";
import type { Session } from "../session.js";
import { isUnreviewed, onlyWaits } from "./kept-notes.js";

/**
 * "personal": it says or said that it is private. "home": it stays for another reason. "released": it is being shared.
 * "unseen": it is there but not synced, as a symlink or an ignored file is.
 */
type Target = "personal" | "home" | "released" | "missing" | "unseen" | "shared";

/** Why a file stays home, if it does. */
type Judge = (path: string, raw: Buffer, last: Version) => HomeCause | null;

const kindFor = (cause: HomeCause): Target => (isUnreviewed(cause) || onlyWaits(cause) ? "home" : "personal");

/** Every note by its file's name, or by the names in its header: of those that may be at home, or with "title" of all. */
type Naming = "file" | "header" | "title";

/** Finds the note at home that a line names, for one look at the folder. */
export class NamedNotes {
  private readonly targets = new Map<string, Target>();
  private readonly byName: Partial<Record<Naming, Buckets<string, string>>> = {};
  private listing: string[] | undefined;

  /** True for a look at past commits, in which no line waits for its note. */
  readonly isPast: boolean;

  constructor(
    private readonly session: Session,
    private readonly judge: Judge,
    withdrawn?: Set<string>,
  ) {
    this.isPast = withdrawn !== undefined;
    for (const path of withdrawn ?? []) {
      const note = session.keptNotes.lastSeen(path);
      this.targets.set(path, note ? kindFor(note) : "personal");
    }
  }

  /** The note of these kinds that a mention names. A shared entry's exact path means that entry, and no namesake. */
  noteNamed(from: string, mention: Mention, kinds: Target[]): string | undefined {
    const path = spelledPath(from, mention, this.session.folder.dir);
    const isWanted = (note: string): boolean => kinds.includes(this.lastKindOf(note));
    if (mention.style !== "word" && isWanted(path)) return path;
    if (mention.style !== "word" && this.kindOf(path) === "shared") return undefined;
    const find = (by: Naming): string | undefined => this.index(by).get(nameKey(path)).find(isWanted);
    const namesake = find("file") ?? (mention.style === "wiki" ? find("header") : undefined);
    if (namesake !== undefined)
      return namesake !== path && ["shared", "released"].includes(this.kindOf(path)) ? undefined : namesake;
    // No listing has an ignored file, so plain text names one only by its path.
    return mention.style === "word" && kinds.includes("unseen") && this.kindOf(path) === "unseen" ? path : undefined;
  }

  /** The path that a mention spells, if no entry has its name or title. */
  missingNote(from: string, mention: Mention): string | undefined {
    const path = spelledPath(from, mention, this.session.folder.dir);
    const key = nameKey(path);
    const isKnown = (by: Naming): boolean =>
      this.index(by)
        .get(key)
        .some((note) => this.kindOf(note) !== "missing");
    return this.kindOf(path) !== "missing" || isKnown("file") || isKnown("title") ? undefined : path;
  }

  /** Whether a shared note of that file name is in a folder below the index which has no index of its own. */
  hasMoved(index: string, link: string): boolean {
    const top = posix.dirname(index);
    const isListedHere = (folder: string): boolean =>
      folder === top ||
      (folder !== "." &&
        !this.session.folder.has(`${folder}/${posix.basename(index)}`) &&
        isListedHere(posix.dirname(folder)));
    return this.index("file")
      .get(nameKey(link))
      .some(
        (note) =>
          posix.basename(note) === posix.basename(link) &&
          isListedHere(posix.dirname(note)) &&
          this.kindOf(note) === "shared",
      );
  }

  kindOf(path: string): Target {
    const kind = this.targets.get(path) ?? this.lookAt(path);
    this.targets.set(path, kind);
    return kind;
  }

  /** A note may be gone, and a line still tells of it. */
  private lastKindOf(path: string): Target {
    const kind = this.kindOf(path);
    const note = kind === "missing" || kind === "unseen" ? this.session.keptNotes.lastSeen(path) : undefined;
    return note ? kindFor(note) : kind;
  }

  private lookAt(path: string): Target {
    const { folder, folderTree, keptNotes } = this.session;
    if (!(isMarkdown(path) || folder.covers(path)) || typeof checkPath(path) !== "string") return "missing";
    const reading = folder.read(path, LARGEST_ENTRY);
    const last = folderTree.version(path);
    if (Buffer.isBuffer(reading) && folder.covers(path)) {
      const known = keptNotes.get(path);
      const cause = known || versionOf(reading) !== last ? this.judge(path, reading, last) : null;
      if (cause) return kindFor(cause);
      return keptNotes.sharing.has(path) ? "released" : known?.reason === "link" ? "home" : "shared";
    }
    if ((last ?? this.session.tip().version(path)) !== null) return "shared";
    if (Buffer.isBuffer(reading) && isPersonal(textOf(reading))) return "personal";
    return reading === null ? "missing" : "unseen";
  }

  private index(by: Naming): Buckets<string, string> {
    const { folder, folderTree, keptNotes } = this.session;
    let index = this.byName[by];
    if (index) return index;
    index = new Buckets();
    // An ignored note is in no listing, but an index may have named it.
    const listed = (): string[] =>
      keptNotes.history.versions.flatMap(({ lines = {} }) => Object.values(lines).flatMap(({ from }) => from ?? []));
    this.listing ??= [...new Set([...folder.list().paths, ...keptNotes.paths, ...listed(), ...this.targets.keys()])];
    for (const path of this.listing) {
      if (by === "file") index.add([nameKey(path)], path);
      else if (by === "title" || keptNotes.get(path) || !folderTree.version(path))
        index.add(this.headerNames(path).map(nameKey), path);
    }
    this.byName[by] = index;
    return index;
  }

  private headerNames(path: string): string[] {
    const reading = this.session.folder.read(path, LARGEST_ENTRY);
    const fields = Buffer.isBuffer(reading) ? fieldsOf(findFrontmatter(textOf(reading)).yaml) : [];
    return fields
      .filter(({ key = "" }) => /^(?:name|title|alias(?:es)?)$/i.test(key))
      .flatMap(({ text }) => text.slice(text.indexOf(":") + 1).split(/["',[\]\n]/));
  }
}

import { textOf } from "../core/encoding.js";
import type { Rejection } from "../core/rejections.js";
import type { FileState, Warning } from "../core/types.generated.js";
import type { Barrier } from "../folder/folder.js";
import { readingWarnings } from "../guards/misreading.js";
import type { Fact } from "../model/fact/fact.js";
import { isUnreadTime, unreadWarnings } from "../model/fact/unread-fields.js";
import type { ObjectId } from "../model/objects.js";
import { CARD_FIELDS, type Card, type CardField, cardOf } from "../search/card.js";
import { ParsedNote } from "../search/parsed-note.js";
import type { Passage } from "../search/passages.js";

/** An entry that no reader is given. */
export interface Withheld {
  path: string;
  state: FileState;
  reason: string;
  cause: { rejection: Rejection } | { barrier: Barrier } | { markersOn: number } | { conflict: string };
}

/** Where a note gets what it is asked for. */
export interface NoteSource {
  readonly prefix: string;
  blob(version: ObjectId): Buffer;
  /** Undefined if the index does not have it. */
  indexed(note: Note, field: CardField): unknown;
  modified(path: string): number;
}

/** An entry as every reader gets it. Its text is read only when it is asked for. */
export class Note {
  /** As a reader names it, which for a note of another memory starts with `@<name>/`. */
  readonly path: string;
  readonly card: Card = cardOf(this);
  private knownParse: ParsedNote | undefined;
  private knownTime: number | undefined;

  constructor(
    /** Its path in its own memory. */
    readonly entry: string,
    readonly version: ObjectId,
    readonly state: FileState,
    /** Ids of the open conflicts that dispute it. */
    readonly conflicts: readonly string[],
    private readonly source: NoteSource,
    private readonly own?: { bytes?: Buffer; isPersonal?: boolean },
  ) {
    this.path = source.prefix + entry;
  }

  /** All of it stays on this machine. An index with some lines at home is "at-home" too, but is not personal. */
  get isPersonal(): boolean {
    return this.own?.isPersonal === true;
  }

  get bytes(): Buffer {
    return this.own?.bytes ?? this.source.blob(this.version);
  }

  get parsed(): ParsedNote {
    this.knownParse ??= new ParsedNote(this.entry, textOf(this.bytes));
    return this.knownParse;
  }

  get text(): string {
    return this.parsed.text;
  }

  get fact(): Fact | undefined {
    return this.parsed.fact;
  }

  get passages(): Passage[] {
    return this.parsed.searchable.passages;
  }

  /** When a fact was made, or else when the file last changed on this disk, in milliseconds since 1970. */
  get time(): number {
    this.knownTime ??= this.card.createdAt ?? this.source.modified(this.entry);
    return this.knownTime;
  }

  /** For a reply that quotes it. */
  get warnings(): Warning[] {
    const unread = isUnreadTime(this.card.lifetime?.expiresAt) ? unreadWarnings(this.path, this.text) : [];
    return [...readingWarnings(this.path, this.bytes), ...unread];
  }

  /** What `expire` and `supersede` take. A fact of another memory goes by its path, which says where it is. */
  idAt(line: number): string {
    if (!this.fact) return `${this.path}:${line}`;
    return this.path === this.entry ? this.fact.id : this.path;
  }

  field(name: CardField): unknown {
    const stored = this.source.indexed(this, name);
    return stored === undefined ? CARD_FIELDS[name](this.parsed) : stored;
  }
}

import { join } from "node:path";
import type { WorkspaceContext } from "../engine/context.js";
import type { Session } from "../engine/session.js";
import type { ObjectId } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import type { CardField } from "../search/card.js";
import type { ParsedNote } from "../search/parsed-note.js";
import type { UnusableSegment } from "../search/segment.js";
import { SegmentBuilder } from "../search/segment-builder.js";
import { inMemory, type Needs, type Source, StoredIndex } from "../search/stored-index.js";
import type { Part } from "../search/tally.js";

/** A text that is in no commit. It is searched in memory, and never stored. */
export interface Unstored {
  entry: string;
  version: ObjectId;
  parsed: ParsedNote;
}

/** What a program keeps from one view to the next. */
const kept = new WeakMap<WorkspaceContext, { index: StoredIndex; unstored?: { key: string; parts: Part[] } }>();

/** The stored index of a committed tree, with other texts laid over it. */
export class NoteSearch {
  /** The notes that there was no time to read. */
  unread = new Set<string>();
  private readonly source: Source;
  private readonly memory: NonNullable<ReturnType<typeof kept.get>>;

  constructor(
    session: Session,
    committed: Tree,
    private readonly needs: Needs,
    private readonly unstored: () => Unstored[] = () => [],
  ) {
    const { context, objects, folder } = session;
    this.source = {
      objects,
      tree: committed.write(),
      covers: (path) => folder.covers(path),
      rules: folder.rules,
    };
    this.memory = kept.get(context) ?? { index: new StoredIndex(context.fs, join(context.storeDir, "cache", "index")) };
    kept.set(context, this.memory);
  }

  field(path: string, version: ObjectId, name: CardField): unknown {
    return this.memory.index.field(this.source, path, version, name);
  }

  recover(error: UnusableSegment): void {
    this.memory.index.recover(error);
  }

  /** Indexes what is missing first. */
  parts(): Part[] {
    const unread: string[] = [];
    // These first: they are few, and the newest.
    const own = this.unstoredParts(unread);
    const { parts, unindexed } = this.memory.index.update(this.source, this.needs);
    this.unread = new Set([...unread, ...unindexed]);
    return [...parts, ...own];
  }

  private unstoredParts(unread: string[]): Part[] {
    const notes = this.unstored();
    const key = notes.map(({ entry, version }) => version + entry).join("\0");
    if (this.memory.unstored?.key === key) return this.memory.unstored.parts;
    const builders: SegmentBuilder[] = [];
    for (const note of notes) {
      if (Date.now() >= (this.needs.until ?? Number.POSITIVE_INFINITY)) unread.push(note.entry);
      else {
        if (builders.at(-1)?.isFull !== false) builders.push(new SegmentBuilder(false));
        builders.at(-1)?.add(note.parsed, note.version);
      }
    }
    const parts = builders
      .map((builder) => inMemory(builder.encode()))
      .map((segment) => ({ segment, live: new Uint8Array(segment.names.length).fill(1) }));
    if (unread.length === 0) this.memory.unstored = { key, parts };
    return parts;
  }
}

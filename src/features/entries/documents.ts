import { explained, TmemError } from "../../core/errors.js";
import type { Document, DocumentList, WriteResult } from "../../core/types.generated.js";
import { short } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { mergeWithDisk, sameBytes, type Text } from "../../engine/merge-with-disk.js";
import { acrossMemories, locate, within, withPrefix } from "../../engine/other-memories.js";
import { shownWarnings } from "../../engine/report.js";
import { type Session, withSession } from "../../engine/session.js";
import { looksAlike } from "../../folder/spelling.js";
import type { EntryPath } from "../../guards/paths.js";
import { matchEncoding } from "../../merge/match-encoding.js";
import { type ObjectId, versionOf } from "../../model/objects.js";
import { withView } from "../../view/view.js";
import { diskDivergence, entryPath, newPath, notFound, readDisk, requireUndisputed } from "./access.js";
import { Bases } from "./bases.js";
import { previousVersion, versionAt } from "./earlier.js";
import { applyEdit, type Edit, replaceOnce } from "./edits.js";
import { documentsIn, readDocument, shownFor } from "./read.js";
import { UndoHistory } from "./undo-history.js";
import { type FileChange, type StoreOptions, storeChanges, takeDisk } from "./write.js";

/** What a client has seen and written in one memory. */
interface Knowledge {
  bases: Bases;
  undoable: UndoHistory;
}

/** The entry that a change is about, under the lock of its memory. */
interface Target extends Knowledge {
  session: Session;
  path: EntryPath;
  disk: Text;
}

/** A write that was made, and what its writer is then to be taken to know. */
interface Written {
  path: EntryPath;
  commit: ObjectId | null;
  base: Text | undefined;
}

function readRequired(path: string): TmemError {
  return new TmemError("read-required", `${path} exists, and you have not read it.`, {
    hint: "Read it first, then try again.",
  });
}

/** Where the two changes collide, the disk wins. */
async function reconcile(session: Session, path: string, base: Text, wanted: Text, disk: Text): Promise<Text> {
  const merged = await mergeWithDisk(session, { base, wanted, disk });
  if (merged !== undefined) return merged;
  throw diskDivergence(path, !disk ? "was deleted on disk" : `changed on disk${wanted ? " in the same place" : ""}`);
}

async function store(
  { session, undoable }: Target,
  change: FileChange,
  options: StoreOptions,
): Promise<ObjectId | null> {
  const commit = await storeChanges(session, [change], options);
  undoable.push(session, change);
  return commit;
}

/** For changes that never reconcile: the client must know exactly what it is replacing. */
function requireKnown({ bases, path, disk }: Target): void {
  const base = bases.get(path);
  if (base === undefined && disk) throw readRequired(path);
  if (!sameBytes(base ?? null, disk)) throw diskDivergence(path);
}

async function applyToDisk(target: Target, edit: Edit): Promise<Written> {
  const { bases, path, disk } = target;
  const base = bases.get(path);
  if (!disk) throw base ? diskDivergence(path, "was deleted on disk") : notFound(path);
  // What the client believes the entry to say now is its own text with the edit, where the edit fits that.
  const believed = base ? attempt(() => applyEdit(base, edit)) : undefined;
  const redo = (current: Text): Buffer => {
    const edited = current && attempt(() => applyEdit(current, edit));
    if (edited) return edited;
    throw diskDivergence(path, current ? "changed on disk in the same place" : "was deleted on disk");
  };
  const to = believed ? redo(disk) : applyEdit(disk, edit);
  const commit = await store(target, { path, from: disk, to, redo }, { op: "commit" });
  return { path, base: believed ?? base ?? undefined, commit };
}

/**
 * One client's reads and writes. The disk is the truth: a write is compared with what this client last saw, an outside
 * edit is committed first and kept, and where the two collide the write fails with `disk-divergence`. A path such as
 * `@org/vpn.md` is in that other memory.
 */
export class Documents {
  private readonly knowledge = new Map<WorkspaceContext, Knowledge>();

  /** @internal */
  constructor(protected readonly context: WorkspaceContext) {}

  /** With `peek` the text does not become this client's base, as when only part of it is passed on. */
  read(path: string, { peek = false }: { peek?: boolean | ((document: Document) => boolean) } = {}): Promise<Document> {
    return this.at(path, async (context, inside, { bases }, name) => {
      let seen: Buffer | undefined;
      const document = await readDocument(context, inside, (entry, bytes) => {
        if (bytes) seen = bytes;
        else bases.set(entry, null);
      });
      const isPeek = typeof peek === "function" ? peek(name ? withPrefix(name, document) : document) : peek;
      if (!isPeek) bases.set(document.path, seen);
      return document;
    });
  }

  list({ prefix = "" }: { prefix?: string } = {}): Promise<DocumentList> {
    return explained(() =>
      withView(this.context, { withOthers: true }, (view) => ({ documents: documentsIn(view, prefix) })),
    );
  }

  /** `base` is the hash of the text that `content` was made from, if not the last that this client read or sent. */
  write(target: string, content: string, { base: hash }: { base?: string } = {}): Promise<WriteResult> {
    return this.change(target, async (entry) => {
      const { session, bases, path, disk } = entry;
      const base = hash === undefined ? bases.get(path) : bases.lookUp(session, hash, disk);
      if (hash !== undefined && base === undefined) throw diskDivergence(path, "is not the version that base names");
      if (base === undefined && disk) throw readRequired(path);
      const wanted = matchEncoding(content, shownFor(session, path, base ?? null, disk));
      const redo = (current: Text): Promise<Text> => reconcile(session, path, base ?? null, wanted, current);
      const change = { path, from: disk, to: await redo(disk), redo };
      return { path, base: wanted, commit: await store(entry, change, { op: "commit", mayBeStale: true }) };
    });
  }

  /** `find` must stand in the entry exactly once. */
  edit(path: string, find: string, replace: string): Promise<WriteResult> {
    return this.change(path, (entry) => applyToDisk(entry, replaceOnce(find, replace)));
  }

  /** Sets top-level keys; null removes one. */
  async editFrontmatter(path: string, patch: Record<string, unknown>): Promise<WriteResult> {
    const { patchFrontmatter } = await import("../../markdown/patch-frontmatter.js");
    return this.change(path, (entry) => applyToDisk(entry, (text) => patchFrontmatter(text, patch)));
  }

  async rename(from: string, to: string): Promise<WriteResult> {
    const [origin, target] = await explained(async () => [from, to].map((path) => locate(this.context, path)));
    if (origin?.memory.name !== target?.memory.name) throw acrossMemories();
    return this.change(from, async ({ session, bases, path: source, disk }) => {
      const path = newPath(session, target?.path ?? to, source);
      if (!disk) throw bases.get(source) ? diskDivergence(source, "was deleted on disk") : notFound(source);
      if (looksAlike(path, source) ? readDisk(session, path) : await takeDisk(session, path)) {
        throw new TmemError("already-exists", `${path} already exists.`, {
          hint: "Choose another name, or delete that entry first.",
        });
      }
      const { renameEntry } = await import("./rename.js");
      const { commit } = await renameEntry(session, source, path, disk);
      const base = bases.get(source);
      bases.set(source, null);
      return { path, commit, base };
    });
  }

  delete(target: string): Promise<WriteResult> {
    return this.change(target, async (entry) => {
      const { path, disk } = entry;
      requireKnown(entry);
      if (!disk) throw notFound(path);
      return { path, base: null, commit: await store(entry, { path, from: disk, to: null }, { op: "commit" }) };
    });
  }

  /** Takes back this client's last write to the entry, and again the one before; without any, the entry's last change. */
  undo(target: string): Promise<WriteResult> {
    return this.change(target, async (entry) => {
      const { session, undoable, path, disk } = entry;
      requireKnown(entry);
      const last = undoable.last(session, path);
      const to = last ? await reconcile(session, path, last.to, last.from, disk) : previousVersion(session, path, disk);
      const options = { op: "undo", message: `Undo a change to ${path}` };
      const commit = await storeChanges(session, [{ path, from: disk, to }], options);
      undoable.pop(path);
      return { path, base: to, commit };
    });
  }

  /** Puts the entry back to what it was in a commit. */
  rollback(target: string, revision: string): Promise<WriteResult> {
    return this.change(target, async (entry) => {
      const { session, path, disk } = entry;
      requireKnown(entry);
      const { source, to } = versionAt(session, path, revision, disk);
      const options = { op: "rollback", message: `Roll ${path} back to ${short(source)}` };
      return { path, base: to, commit: await store(entry, { path, from: disk, to }, options) };
    });
  }

  private change(typed: string, make: (target: Target) => Promise<Written>): Promise<WriteResult> {
    return explained(async () => {
      const { newStatements, relatedTo } = await import("../contradictions/related.js");
      const { result, fresh } = await this.at(typed, (context, inside, knowledge) =>
        withSession(context, {}, async (session) => {
          const path = entryPath(session, inside);
          requireUndisputed(session, path);
          const disk = await takeDisk(session, path);
          const before = session.tip();
          const written = await make({ ...knowledge, session, path, disk });
          knowledge.bases.set(written.path, written.base);
          const fresh = newStatements(session, before, [...new Set([path, written.path])]);
          return { result: resultOf(session, written), fresh };
        }),
      );
      if (fresh.length === 0) return result;
      // Once the lock is given up, as the index may have to be built first.
      return { ...result, ...(await withView(this.context, { withOthers: true }, (view) => relatedTo(view, fresh))) };
    });
  }

  /** Acts in the memory that a path is in. `name` is that memory's, unless it is the project's own. */
  private at<T>(
    typed: string,
    act: (context: WorkspaceContext, path: string, knowledge: Knowledge, name?: string) => Promise<T>,
  ): Promise<T> {
    return explained(() => {
      const other = locate(this.context, typed);
      const context = other?.memory.context ?? this.context;
      const knowledge = this.knowledge.get(context) ?? { bases: new Bases(), undoable: new UndoHistory() };
      this.knowledge.set(context, knowledge);
      const there = (): Promise<T> => act(context, other?.path ?? typed, knowledge, other?.memory.name);
      return other ? within(other.memory, there) : there();
    });
  }
}

function resultOf(session: Session, { path, commit, base }: Written): WriteResult {
  const result = { path, commit, ...(base && { hash: versionOf(base) as ObjectId }), warnings: shownWarnings(session) };
  if (base === undefined || attempt(() => sameBytes(base, readDisk(session, path)))) return result;
  const message = `${path} also has an edit that you have not seen. Both are kept. Read it again before you rely on it.`;
  result.warnings.push({ code: "disk-edit-reconciled", message, path });
  return { ...result, contentDivergence: { kind: "disk-edit-reconciled", message } };
}

/** Undefined when tmem declines. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof TmemError) return undefined;
    throw error;
  }
}

import { TmemError } from "../../core/errors.js";
import type { Document, WriteResult } from "../../core/types.generated.js";
import { short } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { mergeWithDisk, sameBytes, type Text } from "../../engine/merge-with-disk.js";
import { shownWarnings } from "../../engine/report.js";
import { type Session, withSession } from "../../engine/session.js";
import { looksAlike } from "../../folder/spelling.js";
import type { EntryPath } from "../../guards/paths.js";
import { matchEncoding } from "../../merge/match-encoding.js";
import { type ObjectId, versionOf } from "../../model/objects.js";
import type { Unit } from "../../statements/units.js";
import { diskDivergence, entryPath, newPath, notFound, readDisk, requireUndisputed } from "./access.js";
import { Bases } from "./bases.js";
import { previousVersion, versionAt } from "./earlier.js";
import { applyEdit, type Edit, replaceOnce } from "./edits.js";
import { readDocument, shownFor } from "./read.js";
import { UndoHistory } from "./undo-history.js";
import { type FileChange, type StoreOptions, storeChanges, takeDisk } from "./write.js";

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

export interface WithNews {
  result: WriteResult;
  /** The statements that the write added. */
  fresh: Unit[];
}

/** What `Documents` does in one memory. */
export class StoreDocuments {
  private readonly bases = new Bases();
  private readonly undoable = new UndoHistory();

  constructor(private readonly context: WorkspaceContext) {}

  async read(path: string, isPeek: (document: Document) => boolean): Promise<Document> {
    let seen: Buffer | undefined;
    const document = await readDocument(this.context, path, (entry, bytes) => {
      if (bytes) seen = bytes;
      else this.bases.set(entry, null);
    });
    if (!isPeek(document)) this.bases.set(document.path, seen);
    return document;
  }

  write(target: string, content: string, hash: string | undefined): Promise<WithNews> {
    return this.change(target, async (session, path, disk) => {
      const base = hash === undefined ? this.bases.get(path) : this.bases.lookUp(session, hash, disk);
      if (hash !== undefined && base === undefined) throw diskDivergence(path, "is not the version that base names");
      if (base === undefined && disk) throw readRequired(path);
      const wanted = matchEncoding(content, shownFor(session, path, base ?? null, disk));
      const redo = (current: Text): Promise<Text> => reconcile(session, path, base ?? null, wanted, current);
      const change = { path, from: disk, to: await redo(disk), redo };
      return { path, base: wanted, commit: await this.store(session, change, { op: "commit", mayBeStale: true }) };
    });
  }

  edit(path: string, find: string, replace: string): Promise<WithNews> {
    return this.applyToDisk(path, replaceOnce(find, replace));
  }

  async editFrontmatter(path: string, patch: Record<string, unknown>): Promise<WithNews> {
    const { patchFrontmatter } = await import("../../markdown/patch-frontmatter.js");
    return this.applyToDisk(path, (text) => patchFrontmatter(text, patch));
  }

  rename(from: string, to: string): Promise<WithNews> {
    return this.change(from, async (session, source, disk) => {
      const path = newPath(session, to, source);
      if (!disk) throw this.bases.get(source) ? diskDivergence(source, "was deleted on disk") : notFound(source);
      if (looksAlike(path, source) ? readDisk(session, path) : await takeDisk(session, path)) {
        throw new TmemError("already-exists", `${path} already exists.`, {
          hint: "Choose another name, or delete that entry first.",
        });
      }
      const { renameEntry } = await import("./rename.js");
      const { commit } = await renameEntry(session, source, path, disk);
      const base = this.bases.get(source);
      this.bases.set(source, null);
      return { path, commit, base };
    });
  }

  delete(target: string): Promise<WithNews> {
    return this.changeExactly(target, async (session, path, disk) => {
      if (!disk) throw notFound(path);
      return { path, base: null, commit: await this.store(session, { path, from: disk, to: null }, { op: "commit" }) };
    });
  }

  undo(target: string): Promise<WithNews> {
    return this.changeExactly(target, async (session, path, disk) => {
      const last = this.undoable.last(session, path);
      const to = last ? await reconcile(session, path, last.to, last.from, disk) : previousVersion(session, path, disk);
      const commit = await storeChanges(session, [{ path, from: disk, to }], {
        op: "undo",
        message: `Undo a change to ${path}`,
      });
      this.undoable.pop(path);
      return { path, base: to, commit };
    });
  }

  rollback(target: string, revision: string): Promise<WithNews> {
    return this.changeExactly(target, async (session, path, disk) => {
      const { source, to } = versionAt(session, path, revision, disk);
      const options = { op: "rollback", message: `Roll ${path} back to ${short(source)}` };
      return { path, base: to, commit: await this.store(session, { path, from: disk, to }, options) };
    });
  }

  private applyToDisk(target: string, edit: Edit): Promise<WithNews> {
    return this.change(target, async (session, path, disk) => {
      const base = this.bases.get(path);
      if (!disk) throw base ? diskDivergence(path, "was deleted on disk") : notFound(path);
      // What the client believes the entry to say now is its own text with the edit, where the edit fits that.
      const believed = base ? attempt(() => applyEdit(base, edit)) : undefined;
      const redo = (current: Text): Buffer => {
        const edited = current && attempt(() => applyEdit(current, edit));
        if (edited) return edited;
        throw diskDivergence(path, current ? "changed on disk in the same place" : "was deleted on disk");
      };
      const to = believed ? redo(disk) : applyEdit(disk, edit);
      return {
        path,
        base: believed ?? base ?? undefined,
        commit: await this.store(session, { path, from: disk, to, redo }, { op: "commit" }),
      };
    });
  }

  private async store(session: Session, change: FileChange, options: StoreOptions): Promise<ObjectId | null> {
    const commit = await storeChanges(session, [change], options);
    this.undoable.push(session, change);
    return commit;
  }

  /** For changes that never reconcile: the client must know exactly what it is replacing. */
  private changeExactly(target: string, make: Parameters<StoreDocuments["change"]>[1]): Promise<WithNews> {
    return this.change(target, (session, path, disk) => {
      const base = this.bases.get(path);
      if (base === undefined && disk) throw readRequired(path);
      if (!sameBytes(base ?? null, disk)) throw diskDivergence(path);
      return make(session, path, disk);
    });
  }

  private async change(
    target: string,
    make: (session: Session, path: EntryPath, disk: Text) => Promise<Written>,
  ): Promise<WithNews> {
    const { newStatements } = await import("../contradictions/related.js");
    return withSession(this.context, {}, async (session) => {
      const source = entryPath(session, target);
      requireUndisputed(session, source);
      const disk = await takeDisk(session, source);
      const before = session.tip();
      const written = await make(session, source, disk);
      this.bases.set(written.path, written.base);
      const fresh = newStatements(session, before, [...new Set([source, written.path])]);
      return { result: resultOf(session, written), fresh };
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

import { explained } from "../../core/errors.js";
import type { Document, DocumentList, WriteResult } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { acrossMemories, locate, within, withPrefix } from "../../engine/other-memories.js";
import { withView } from "../../view/view.js";
import { documentsIn } from "./read.js";
import { StoreDocuments, type WithNews } from "./store-documents.js";

/**
 * One client's reads and writes. The disk is the truth: a write is compared with what this client last saw, an outside
 * edit is committed first and kept, and where the two collide the write fails with `disk-divergence`. A path such as
 * `@org/vpn.md` is in that other memory.
 */
export class Documents {
  private readonly stores = new Map<WorkspaceContext, StoreDocuments>();

  /** @internal */
  constructor(protected readonly context: WorkspaceContext) {}

  /** With `peek` the text does not become this client's base, as when only part of it is passed on. */
  read(path: string, { peek = false }: { peek?: boolean | ((document: Document) => boolean) } = {}): Promise<Document> {
    return this.at(path, (store, inside, name) =>
      store.read(inside, (document) =>
        typeof peek === "function" ? peek(name ? withPrefix(name, document) : document) : peek,
      ),
    );
  }

  list({ prefix = "" }: { prefix?: string } = {}): Promise<DocumentList> {
    return explained(() =>
      withView(this.context, { withOthers: true }, (view) => ({ documents: documentsIn(view, prefix) })),
    );
  }

  /** `base` is the hash of the text that `content` was made from, if not the last that this client read or sent. */
  write(target: string, content: string, { base: hash }: { base?: string } = {}): Promise<WriteResult> {
    return this.change(target, (store, path) => store.write(path, content, hash));
  }

  /** `find` must stand in the entry exactly once. */
  edit(path: string, find: string, replace: string): Promise<WriteResult> {
    return this.change(path, (store, inside) => store.edit(inside, find, replace));
  }

  /** Sets top-level keys; null removes one. */
  editFrontmatter(path: string, patch: Record<string, unknown>): Promise<WriteResult> {
    return this.change(path, (store, inside) => store.editFrontmatter(inside, patch));
  }

  rename(from: string, to: string): Promise<WriteResult> {
    return explained(() => {
      const [source, target] = [locate(this.context, from), locate(this.context, to)];
      if (source?.memory.name !== target?.memory.name) throw acrossMemories();
      return this.change(from, (store, path) => store.rename(path, target?.path ?? to));
    });
  }

  delete(target: string): Promise<WriteResult> {
    return this.change(target, (store, path) => store.delete(path));
  }

  /** Takes back this client's last write to the entry, and again the one before; without any, the entry's last change. */
  undo(target: string): Promise<WriteResult> {
    return this.change(target, (store, path) => store.undo(path));
  }

  /** Puts the entry back to what it was in a commit. */
  rollback(target: string, revision: string): Promise<WriteResult> {
    return this.change(target, (store, path) => store.rollback(path, revision));
  }

  /** `related` is looked for once the lock is given up, as the index may have to be built first. */
  private change(
    target: string,
    make: (store: StoreDocuments, path: string) => Promise<WithNews>,
  ): Promise<WriteResult> {
    return explained(async () => {
      const { result, fresh } = await this.at(target, make);
      if (fresh.length === 0) return result;
      const { relatedTo } = await import("../contradictions/related.js");
      return { ...result, ...(await withView(this.context, { withOthers: true }, (view) => relatedTo(view, fresh))) };
    });
  }

  private at<T>(target: string, act: (store: StoreDocuments, path: string, name?: string) => Promise<T>): Promise<T> {
    return explained(() => {
      const other = locate(this.context, target);
      const context = other?.memory.context ?? this.context;
      const store = this.stores.get(context) ?? new StoreDocuments(context);
      this.stores.set(context, store);
      return other ? within(other.memory, () => act(store, other.path, other.memory.name)) : act(store, target);
    });
  }
}

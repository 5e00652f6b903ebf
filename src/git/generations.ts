import { ifPossible } from "../core/errors.js";
import { readIfPresent, writeAtomically } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import type { ObjectId } from "../model/objects.js";
import type { ObjectStore } from "./object-store.js";

const ROW = 24;

/**
 * A commit's generation is one more than its parents' highest. Walking by it, where git walks by time, stays short and
 * right whatever the authors' clocks said. The file is a cache of rows: 20 bytes of id, then the generation.
 */
export class Generations {
  private saved: Buffer | null = null;
  private readonly known = new Map<ObjectId, number>();
  private readonly unsaved: ObjectId[] = [];
  private searches = 0;

  constructor(
    private readonly fs: FileSystem,
    private readonly file: string,
    private readonly objects: ObjectStore,
  ) {}

  of(commit: ObjectId): number {
    const stack = [commit];
    for (let id = stack.at(-1); id !== undefined; id = stack.at(-1)) {
      if (this.lookUp(id) === undefined) {
        const { parents } = this.objects.commit(id);
        const waiting = parents.filter((parent) => this.lookUp(parent) === undefined);
        stack.push(...waiting);
        if (waiting.length > 0) continue;
        this.known.set(id, 1 + Math.max(0, ...parents.map((parent) => this.lookUp(parent) ?? 0)));
        this.unsaved.push(id);
      }
      stack.pop();
    }
    return this.lookUp(commit) ?? 0;
  }

  /** Rewrites the file only once enough is new to repay it. */
  save(): void {
    if (this.unsaved.length < 32) return;
    const rows = this.unsaved.splice(0).map((id) => id + (this.known.get(id) ?? 0).toString(16).padStart(8, "0"));
    const bytes = Buffer.concat([this.load(), Buffer.from(rows.join(""), "hex")]);
    this.saved = bytes;
    ifPossible(() => writeAtomically(this.fs, this.file, bytes));
  }

  private load(): Buffer {
    if (!this.saved) {
      const bytes = ifPossible(() => readIfPresent(this.fs, this.file));
      this.saved = bytes && bytes.length % ROW === 0 ? bytes : Buffer.alloc(0);
    }
    return this.saved;
  }

  private lookUp(id: ObjectId): number | undefined {
    // Most commands ask about a few recent commits, which a search from the end finds without decoding every row.
    const searchesBeforeDecoding = 200;
    if (this.known.has(id) || this.searches > searchesBeforeDecoding) return this.known.get(id);
    const saved = this.load();
    const remember = (at: number): unknown =>
      this.known.set(saved.toString("hex", at, at + 20), saved.readUInt32BE(at + 20));
    if (++this.searches > searchesBeforeDecoding) {
      for (let at = 0; at < saved.length; at += ROW) remember(at);
    } else {
      const at = saved.lastIndexOf(Buffer.from(id, "hex"));
      if (at % ROW === 0) remember(at);
    }
    return this.known.get(id);
  }
}

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { damaged, TmemError } from "../core/errors.js";
import { readIfPresent, readStored, removeIfPresent, syncDir, writeAtomically } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { formatJson, refuseNewerFormat } from "../core/json.js";
import type { LocalState, Transaction } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { cacheFile } from "./caches.js";
import { durableFs } from "./durable-fs.js";
import { Generations } from "./generations.js";
import { Graph } from "./graph.js";
import { ObjectStore } from "./object-store.js";
import { type RefMove, Refs } from "./refs.js";

export const STORE_DIR = ".tmem";

export const REFS = {
  head: "refs/heads/main",
  base: "refs/tmem/base",
  fetched: "refs/tmem/fetched",
  folder: "refs/tmem/folder",
  conflicts: "refs/tmem/conflicts",
  beforeJoin: "refs/tmem/before-join",
} as const;

/** A workspace's `.tmem` directory. Whoever changes it holds the workspace's lock. */
export class Store {
  readonly objects: ObjectStore;
  readonly refs: Refs;
  readonly graph: Graph;

  constructor(
    readonly fs: FileSystem,
    readonly dir: string,
  ) {
    this.objects = new ObjectStore(fs, dir);
    this.refs = new Refs(fs, dir);
    this.graph = new Graph(this.objects, new Generations(fs, cacheFile(dir, "generations"), this.objects));
  }

  file(name: string): string {
    return join(this.dir, name);
  }

  async create(): Promise<void> {
    const { init } = await import("./isomorphic.js");
    writeAtomically(this.fs, this.file(".gitignore"), "*\n");
    // isomorphic-git takes a config file for proof that it has finished, which after a crash it may not have.
    removeIfPresent(this.fs, this.file("config"));
    await init({ fs: durableFs(this.fs), gitdir: this.dir, bare: true, defaultBranch: "main" });
  }

  /** Null until the store's first transaction is through. */
  readState(): LocalState | null {
    const file = this.file("state.json");
    const json = readIfPresent(this.fs, file);
    if (json) refuseNewerFormat(json, "This workspace");
    return readStored(this.fs, file, valid.LocalState);
  }

  /** Moves refs and replaces the state as one: after a crash, `recover` finishes what was begun. */
  async transact(transaction: Transaction): Promise<void> {
    if (transaction.refs.length === 0 && !transaction.state) return;
    // Objects before refs: a crash in between leaves garbage, never a ref to nothing.
    await this.objects.flush();
    writeAtomically(this.fs, this.file("pending.json"), formatJson(transaction));
    await this.finish(transaction);
    this.graph.generations.save();
  }

  async recover(): Promise<void> {
    const transaction = readStored(this.fs, this.file("pending.json"), valid.Transaction);
    if (!transaction) return;
    for (const name of ["packed-refs", ...transaction.refs.map((move) => move.name)]) this.refs.breakLock(name);
    await this.finish(transaction);
  }

  private async finish({ refs, state }: Transaction): Promise<void> {
    for (const move of refs) await this.move(move);
    if (state) writeAtomically(this.fs, this.file("state.json"), formatJson(state));
    this.fs.unlinkSync(this.file("pending.json"));
    syncDir(this.fs, this.dir);
  }

  private async move(move: RefMove): Promise<void> {
    // Only native git, at work in the store, can be in the way.
    for (let attempt = 0; attempt < 150; attempt++) {
      const result = this.refs.move(move);
      if (result === "moved" || this.refs.read(move.name) === move.to) return;
      if (result === "changed") throw damaged(`Another program moved ${move.name} while tmem was changing it.`);
      await sleep(100);
    }
    throw new TmemError("locked", `git is holding ${move.name} in the store.`, { hint: "Try again when it is done." });
  }
}

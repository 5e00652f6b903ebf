import { textOf } from "../core/encoding.js";
import { damaged } from "../core/errors.js";
import { newerFormat } from "../core/json.js";
import type { Rejection } from "../core/rejections.js";
import type { Settings } from "../core/types.generated.js";
import { spellAsIn } from "../folder/spelling.js";
import type { ObjectStore } from "../git/object-store.js";
import { REFS, Store } from "../git/store.js";
import { Guards } from "../guards/guards.js";
import { escapeHidden } from "../guards/hidden-text.js";
import { SECRET_RULES_VERSION } from "../guards/secrets/index.js";
import { readAllowances } from "../metadata/allowances.js";
import { readManifest } from "../metadata/manifest.js";
import { Redactions } from "../metadata/tombstones.js";
import type { ObjectId, Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { noWorkspace, type WorkspaceContext } from "./context.js";
import { type Origins, oldSecretsIn } from "./old-secrets.js";

interface GuardOptions {
  exists?(path: string): boolean;
  origins?: Origins;
}

/** The guards under a tree's own policy and allowances. */
export function guardsOf(tree: Tree, options: GuardOptions = {}): Guards {
  const { exists = (path) => tree.version(path) !== null, origins } = options;
  const { policy } = readManifest(tree);
  if (policy.secretRules > SECRET_RULES_VERSION) {
    throw newerFormat(
      `The team uses version ${policy.secretRules} of the secret rules; this tmem has ${SECRET_RULES_VERSION}.`,
    );
  }
  return new Guards(policy, readAllowances(tree), exists, new Redactions(tree), oldSecretsIn(tree, origins));
}

/** A view of the history. It needs no lock, since commits never change. */
export class Reader {
  readonly objects: ObjectStore;
  head: ObjectId;
  base: ObjectId | null;
  fetched: ObjectId | null;
  private headGuards: { head: ObjectId; guards: Guards } | undefined;

  constructor(
    readonly context: WorkspaceContext,
    readonly settings: Settings,
    readonly store: Store,
  ) {
    const head = store.refs.read(REFS.head);
    if (!head)
      throw store.readState() ? damaged(`The store in ${context.dir} has lost its head.`) : noWorkspace(context.dir);
    this.objects = store.objects;
    this.head = head;
    this.base = store.refs.read(REFS.base);
    this.fetched = store.refs.read(REFS.fetched);
  }

  /** The head's tree, as a copy that is free to edit. */
  tip(): Tree {
    return this.objects.treeOf(this.head);
  }

  /** A path in the Unicode form that its entry has. No one can see which form they have typed. */
  spell(path: string): string {
    return spellAsIn(this.tip(), path);
  }

  get guards(): Guards {
    if (this.headGuards?.head !== this.head)
      this.headGuards = { head: this.head, guards: guardsOf(this.tip(), { origins: (path) => this.originsOf(path) }) };
    return this.headGuards.guards;
  }

  /** What a file on disk may have been made from, besides the head's version. */
  protected originsOf(_path: string): Version[] {
    return [];
  }

  get hosted(): boolean {
    return this.context.options.hosted === true || this.settings.hosted === true;
  }

  checkBlob(path: string, blob: ObjectId, guards = this.guards): Rejection | null {
    return guards.checkStored(path, this.objects.sizeOf(blob), () => this.objects.blob(blob));
  }

  /** For comparing, not for showing. Empty for no version, and for one over the size limit, which anyone may have pushed. */
  textWithinLimit(version: Version): string {
    return version && !this.guards.checkSize(this.objects.sizeOf(version)) ? textOf(this.objects.blob(version)) : "";
  }

  /** Any stored text on its way out. History can hold what no guard ever saw, so it is checked now. */
  printable(path: string, blob: ObjectId): string | Rejection {
    return this.checkBlob(path, blob) ?? escapeHidden(textOf(this.objects.blob(blob)));
  }
}

export async function withReader<T>(context: WorkspaceContext, read: (reader: Reader) => T | Promise<T>): Promise<T> {
  const store = new Store(context.fs, context.storeDir);
  try {
    // Refuses a newer format before anything else in the store is trusted.
    store.readState();
    return await read(new Reader(context, context.readSettings(), store));
  } finally {
    store.objects.release();
  }
}

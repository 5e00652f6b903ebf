import { damaged, errno } from "../../core/errors.js";
import type { LocalState, Person, Settings } from "../../core/types.generated.js";
import { Asides } from "../../folder/asides.js";
import { Folder } from "../../folder/folder.js";
import { Replacer } from "../../folder/replace.js";
import { type Annotation, formatMessage } from "../../ledger/trailers.js";
import { Draft, type Party } from "../../merge/draft.js";
import { formatCommit, identityField } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import { type ConflictRecord, isConflict, type OpenRecord, readRecords } from "../../model/records.js";
import { Tree } from "../../model/tree.js";
import { REFS, Store } from "../../store/store.js";
import { stageSigned } from "../trust/signing.js";
import { conflictRefMoves } from "./conflict-refs.js";
import { gateOf, Reader, withReader } from "./reader.js";
import { refuseSecret } from "./revisions.js";
import type { Site } from "./site.js";
import { Tally } from "./tally.js";
import { packIfDue } from "./upkeep.js";

export interface SessionOptions {
  /** Plans in memory, and saves nothing. */
  dryRun?: boolean;
  /** Lets several sessions add up to one report. */
  tally?: Tally;
  /** A session starts over only once. */
  isRepeat?: boolean;
}

export interface CommitOptions extends Partial<Annotation> {
  op: string;
  parents?: ObjectId[];
}

/**
 * Thrown to end a session that has changed nothing, so that long work can be done without the lock. An `Error`'s trace
 * would keep the whole session in memory meanwhile.
 */
class StartOver {
  constructor(readonly work: (reader: Reader) => unknown) {}
}

const NOBODY: Person = { name: "", email: "" };

/**
 * One operation's hold on a workspace. Its steps move `head`, `base`, `known` and `state` in memory, and `save` makes
 * all of that true at once. A dry run is the same steps without the save.
 */
export class Session extends Reader {
  /** What the folder holds: for each entry, the version last committed from or written to the disk. */
  known: Tree;
  state: LocalState;
  readonly folder: Folder;
  readonly asides: Asides;
  readonly replacer: Replacer;
  readonly tally: Tally;
  readonly dryRun: boolean;
  /** Other refs to set at the next save. */
  readonly extraRefs = new Map<string, ObjectId>();
  /** What the store holds. */
  saved: { head: ObjectId; state: string };
  private isRepeatable: boolean;

  constructor(site: Site, settings: Settings, store: Store, options: SessionOptions) {
    super(site, settings, store);
    const state = store.readState();
    if (!state) throw damaged(`${store.file("state.json")} is missing.`);
    this.state = state;
    this.saved = { head: this.head, state: JSON.stringify(state) };
    this.known = new Tree(this.objects, store.refs.read(REFS.folder));
    this.folder = new Folder(site.fs, site.dir, settings["entries.include"] ?? []);
    this.asides = new Asides(site.fs, store.dir);
    this.replacer = new Replacer(this.folder, store.dir, this.asides);
    this.tally = options.tally ?? new Tally();
    this.dryRun = options.dryRun ?? false;
    this.isRepeatable = !options.isRepeat;
  }

  /** True until it has changed a file, or saved more than what was fetched. */
  get canStartOver(): boolean {
    return this.isRepeatable && !this.replacer.hasApplied;
  }

  /** Drops the plan and the lock, does the work, and runs the operation again from its start. */
  startOverAfter(work: StartOver["work"]): never {
    throw new StartOver(work);
  }

  private get author(): Person {
    return this.dryRun ? NOBODY : this.site.author;
  }

  /** This workspace as the owner of a new conflict. Lazy, since finding the author starts git. */
  readonly party = (): Party => ({
    owner: this.state.id,
    author: identityField(this.author.name),
    strategy: this.settings["merge.strategy"] ?? (this.hosted ? "entry" : "text"),
  });

  draft(tree: Tree = this.tip()): Draft {
    return new Draft(tree, { gate: gateOf(tree), stampKeys: this.settings["merge.stampKeys"], occasion: this.fetched });
  }

  owns(record: OpenRecord): record is ConflictRecord {
    return isConflict(record) && (record.owner === this.state.id || this.state.adopted.includes(record.owner));
  }

  /** By path: the conflicts whose `ours` a file here holds. Edits to such a file go to the record, not to the path. */
  followed(tree: Tree): Map<string, ConflictRecord> {
    const own = readRecords(tree).filter((record) => this.owns(record));
    return new Map(
      own.filter(({ path, ours }) => this.known.version(path) === ours).map((record) => [record.path, record]),
    );
  }

  commit(tree: Tree, { parents = [this.head], ...annotation }: CommitOptions): void {
    const message = formatMessage({ message: "", agent: this.site.agent, notes: [], confirmed: [], ...annotation });
    const commit = { tree: tree.write(), parents, author: this.author, time: this.site.now() / 1000, message };
    this.head = this.dryRun ? this.objects.stage("commit", formatCommit(commit)) : stageSigned(this, commit);
  }

  async save(): Promise<void> {
    const wanted = new Map<string, ObjectId | null>([
      [REFS.head, this.head],
      [REFS.folder, this.known.write()],
      [REFS.base, this.base],
      [REFS.fetched, this.fetched],
      ...this.extraRefs,
    ]);
    const refs = [...wanted].map(([name, to]) => ({ name, from: this.store.refs.read(name), to }));
    const moves = [...refs, ...conflictRefMoves(this.store.refs, this.tip())].filter(({ from, to }) => from !== to);
    const state = JSON.stringify(this.state);
    this.isRepeatable &&= state === this.saved.state && moves.every(({ name }) => name === REFS.fetched);
    this.store.graph.generations.of(this.head);
    await this.store.transact({ refs: moves, ...(state !== this.saved.state && { state: this.state }) });
    this.saved = { head: this.head, state };
  }

  /** Finishes the bookkeeping of a folder update that was cut short. The files that it never reached stay pending. */
  async recoverFolder(): Promise<void> {
    const landed = this.replacer.interrupted();
    if (!landed) return;
    for (const { path, version } of landed) if (version !== undefined) this.known.put(path, version);
    await this.save();
    this.replacer.finish();
  }
}

/** Runs one operation under the workspace's lock, after finishing whatever a crash left half done. */
export async function withSession<T>(
  site: Site,
  options: SessionOptions,
  operate: (session: Session) => Promise<T>,
): Promise<T> {
  const rewindTally = options.tally?.checkpoint();
  try {
    return await underLock(site, options, operate);
  } catch (error) {
    if (!(error instanceof StartOver)) throw error;
    rewindTally?.();
    await withReader(site, async (reader) => void error.work(reader));
    return underLock(site, { ...options, isRepeat: true }, operate);
  }
}

async function underLock<T>(
  site: Site,
  options: SessionOptions,
  operate: (session: Session) => Promise<T>,
): Promise<T> {
  const store = new Store(site.fs, site.storeDir);
  // Refuses a newer format before anything else in the store is trusted.
  store.readState();
  const settings = site.readSettings();
  if (!options.dryRun) await refuseSecret(site.agent, "The agent's name");
  const unlock = await site.lock("folder", settings).catch((error: unknown) => {
    // Memory mounted read-only can still be read.
    if (options.dryRun && ["EROFS", "EACCES"].includes(errno(error) ?? "")) return null;
    throw error;
  });
  try {
    if (unlock) await store.recover();
    const session = new Session(site, settings, store, options);
    if (unlock) await session.recoverFolder();
    const result = await operate(session);
    if (!options.dryRun) await packIfDue(session);
    return result;
  } finally {
    store.objects.release();
    unlock?.();
  }
}

import type { CodeState, Report } from "../core/types.generated.js";
import type { Flag } from "../metadata/contradictions.js";
import type { Commit } from "../model/commit.js";
import type { ObjectId } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import type { Session } from "./session.js";

/** A move of the memory's branch. */
export interface Update {
  commit: ObjectId;
  expected: ObjectId | null;
  afterwards?(): Promise<void>;
}

/** A push to a proposal's branch. It runs without the folder's lock, and after "stale" it is planned anew on a fetch. */
export interface ProposalPush {
  send(): Promise<"pushed" | "stale">;
}

/** Null when the remote has it all, "behind" when the remote has something unmerged. */
export type PushPlan = Update | ProposalPush | "behind" | null;

export interface PushOptions {
  hasFetched: boolean;
  unattended?: boolean;
}

/** Where a feature takes part in a sync. The workspace lists the features, and the engine calls each in that order. */
export interface EngineHooks {
  /** May finish what a crash left half done, before an operation that changes the workspace. */
  onOpen?(session: Session): Promise<void>;
  /** Whether what was fetched has a purge to follow. Throws for one that may not be followed. */
  awaitsPurge?(session: Session, options: { acceptRewrite?: boolean }): boolean;
  followPurge?(session: Session, options: { message?: string; allowDeletes?: boolean }): Promise<void>;
  /** An exchange with the remote is over, and its lock is still held. */
  afterExchange?(context: Session["context"]): Promise<void>;
  /** Where the code stands, for a commit that brings these texts. Only the first feature that has this is asked. */
  describeCode?(session: Session, versions: ObjectId[]): CodeState | undefined;
  /** May add to a tree that is about to be committed on the head. `judged` is from a writer that has compared its facts. */
  beforeCommit?(session: Session, tree: Tree, judged?: Flag[]): void | Promise<void>;
  /**
   * May edit the three trees that are about to be merged. `remote` is what is believed of `commit`: for a proposal it
   * has this workspace's policy and decisions, so only the commit's own tree tells what its author knew.
   */
  beforeMerge?(session: Session, trees: Record<"base" | "local" | "remote", Tree>, commit: ObjectId): void;
  /** May add to the result of a merge, before it is committed, and may make the unshared commits again. */
  afterMerge?(
    session: Session,
    merge: { tree: Tree; remote: Tree; unshared: Commit[]; incoming: Commit[] },
  ): Promise<void>;
  /** True if the unshared commits have had their say, so that the head leaves them for the remote's, whose tree is `tree`. */
  isSpent?(session: Session, tree: Tree): boolean;
  /** May edit the tree with which the workspace is about to begin another history. */
  onJoin?(session: Session, tree: Tree): void;
  /** Decides what a push sends. `direct` plans the push of the head. Only the first feature that has this is asked. */
  planPush?(session: Session, direct: () => Promise<PushPlan>, options: PushOptions): Promise<PushPlan>;
  /** May add to a report. */
  onReport?(session: Session, report: Report, isStatus: boolean): void | Promise<void>;
  /** The folder has caught up with the head. */
  afterUpdate?(session: Session): void;
}

// The one way in which commits are made again.
import { type Annotation, formatMessage, parseMessage } from "../../git/ledger/trailers.js";
import type { ObjectStore } from "../../git/object-store.js";
import { type Commit, formatCommit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";

/** What may change in a commit that is made again. Its author, agent and time may not. */
export interface Remake {
  tree: Tree;
  parents: ObjectId[];
  annotation: Omit<Annotation, "agent">;
}

export interface RewritePlan {
  /** Parents before children. */
  commits: Commit[];
  /** Gets the commit as it was, on its new parents. "drop" leaves it out, and its first parent takes its place. */
  edit(remake: Remake, original: Commit): "drop" | undefined;
  /** By default a commit is left unsigned. */
  stage?(commit: Omit<Commit, "id">, original: Commit): ObjectId;
  /** Also those in which nothing changes, as to sign them. */
  always?: boolean;
  /** Commits that have been made again already. The rest are added to it. */
  newIds?: Map<ObjectId, ObjectId>;
}

/** Stages the commits anew, and returns their new ids by the old. One in which nothing changes keeps its id and signature. */
export function rewriteCommits(objects: ObjectStore, plan: RewritePlan): Map<ObjectId, ObjectId> {
  const { commits, edit, stage = (commit) => objects.stage("commit", formatCommit(commit)), newIds = new Map() } = plan;
  for (const original of commits) {
    const { id, author, time } = original;
    const was = parseMessage(original.message);
    const parents = [...new Set(original.parents.map((parent) => newIds.get(parent) ?? parent))];
    const remake: Remake = { tree: objects.treeOf(id), parents, annotation: { ...was } };
    if (edit(remake, original) === "drop") {
      newIds.set(id, remake.parents[0]);
      continue;
    }
    const message = messageOf({ ...remake.annotation, agent: was.agent });
    const commit = { tree: remake.tree.write(), parents: remake.parents, author, time, message };
    const isSame =
      commit.tree === original.tree && commit.parents.join() === original.parents.join() && message === messageOf(was);
    newIds.set(id, isSame && !plan.always ? id : stage(commit, original));
  }
  return newIds;
}

/** A commit that plain git made must not come to look like one that passed tmem's holds. */
function messageOf(annotation: Annotation): string {
  return annotation.op === "external" ? `${annotation.message}\n` : formatMessage(annotation);
}

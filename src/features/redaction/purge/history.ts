// Commits without what was erased, and how to tell which commit each one was.

import { hash } from "node:crypto";
import type { Purge } from "../../../core/types.generated.js";
import { type Remake, rewriteCommits } from "../../../engine/rewrite/commits.js";
import type { Graph } from "../../../git/graph.js";
import { ownChanges } from "../../../git/ledger/history.js";
import type { ObjectStore } from "../../../git/object-store.js";
import { RULE } from "../../../metadata/trust.js";
import { type Commit, formatCommit } from "../../../model/commit.js";
import type { ObjectId } from "../../../model/objects.js";
import type { Tree } from "../../../model/tree.js";
import { isSameItem, META } from "../../../model/tree-diff.js";
import { EntryEraser } from "./entry-eraser.js";
import type { Eraser } from "./eraser.js";
import { TextEraser } from "./text-eraser.js";

/** So many commits are written at a time, so that memory does not grow with the history. */
const BATCH = 500;

/** `purged` is a tree that has the purge's record. */
export function eraserFor(
  objects: ObjectStore,
  { text, path = "" }: Pick<Purge, "text" | "path">,
  purged: Tree,
  newIds?: ReadonlyMap<ObjectId, ObjectId>,
): Eraser {
  return text ? new TextEraser(objects, text, newIds) : new EntryEraser(objects, path, purged);
}

/** A host serves an old commit to whoever knows its id, so the new one names it only by a hash. */
function markOf(commit: ObjectId): string {
  return hash("sha256", commit).slice(0, 24);
}

/** By the id of each of the `old` commits: the commit that a purge has made of it, if that is `among` these. */
export function successorsOf(old: Commit[], among: Commit[]): Map<ObjectId, ObjectId> {
  const byMark = new Map(among.flatMap(({ id, was = [] }) => was.map((mark) => [mark, id] as const)));
  const successors = new Map<ObjectId, ObjectId>();
  for (const { id } of byMark.size > 0 ? old : []) {
    const successor = byMark.get(markOf(id));
    if (successor) successors.set(id, successor);
  }
  return successors;
}

/** Tells whether a branch, such as a proposal, is built on commits that have been purged from the history of `head`. */
export function outdatedBy(graph: Graph, head: ObjectId): (tip: ObjectId) => boolean {
  const remade = graph.compare([], [head]).right.filter(({ was }) => was);
  return (tip) => successorsOf(graph.compare([head], [tip]).right, remade).size > 0;
}

export interface ErasePlan {
  erasers: Eraser[];
  /** Children before parents. Those that `newIds` has are passed over. */
  commits: Commit[];
  newIds: Map<ObjectId, ObjectId>;
  /** Signatures do not outlast a rewrite, so the rule that asks for them starts anew with the purge's own commit. */
  dropsRule?: boolean;
  /** For the commits that no one else has. The others are left unsigned, and say which they were. */
  stageOwn?(commit: Omit<Commit, "id">, original: Commit): ObjectId | undefined;
  /** Runs after each batch. */
  onBatch?(done: number, all: number): Promise<void>;
}

/** What a commit left as it was stays as its new parent has it, so that two machines never differ over a record. */
function keepRecordsOfParents(
  objects: ObjectStore,
  remake: Remake,
  original: Commit,
  newIds: ErasePlan["newIds"],
): void {
  const old = objects.treeOf(original.id);
  const places = [...Array.from(old.list(META).keys(), (name) => `${META}/${name}`), RULE];
  for (const parent of original.parents.filter((id) => (newIds.get(id) ?? id) !== id)) {
    const [before, now] = [objects.treeOf(parent), objects.treeOf(newIds.get(parent))];
    for (const place of places) {
      const item = now.item(place);
      if (isSameItem(old.item(place), before.item(place)) && !isSameItem(remake.tree.item(place), item))
        remake.tree.set(place, item);
    }
  }
}

function eraseFrom(remake: Remake, original: Commit, eraser: Eraser): void {
  const { annotation } = remake;
  remake.tree = eraser.tree(remake.tree);
  if (eraser instanceof TextEraser) {
    const { code } = annotation;
    remake.annotation = { ...eraser.data(annotation), message: eraser.text(annotation.message) };
    if (code?.branch) remake.annotation.code = { ...code, branch: eraser.text(code.branch).slice(0, 255) };
  } else if (annotation.op !== "redact" && annotation.op !== "merge") {
    const isTelling = ownChanges(eraser.objects, original).some(({ path, after }) => eraser.removes(path, after));
    if (isTelling) annotation.message = "Update entries";
  }
}

/** Makes the commits again, and adds them to `newIds`. None is dropped, since someone's work may be built on it. */
export async function eraseFromCommits(objects: ObjectStore, plan: ErasePlan): Promise<void> {
  const { erasers, newIds } = plan;
  const commits = plan.commits.filter(({ id }) => !newIds.has(id)).reverse();
  const edit = (remake: Remake, original: Commit): undefined => {
    for (const eraser of erasers) eraseFrom(remake, original, eraser);
    remake.annotation.message = remake.annotation.message.replace(/\b[0-9a-f]{40}\b/g, (id) => newIds.get(id) ?? id);
    keepRecordsOfParents(objects, remake, original, newIds);
    if (plan.dropsRule) remake.tree.set(RULE, null);
  };
  const stage = (commit: Omit<Commit, "id">, original: Commit): ObjectId =>
    plan.stageOwn?.(commit, original) ??
    objects.stage("commit", formatCommit({ ...commit, was: [...(original.was ?? []), markOf(original.id)] }));
  for (let done = 0; done < commits.length; done += BATCH) {
    rewriteCommits(objects, { commits: commits.slice(done, done + BATCH), edit, stage, newIds });
    await plan.onBatch?.(Math.min(done + BATCH, commits.length), commits.length);
  }
}

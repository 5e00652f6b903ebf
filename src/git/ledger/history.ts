import type { LedgerCommit } from "../../core/types.generated.js";
import { maskSecrets } from "../../guards/guards.js";
import { sidePath } from "../../metadata/conflicts.js";
import { type Commit, timeOf } from "../../model/commit.js";
import type { ObjectId, TreeItem } from "../../model/objects.js";
import { type Change, diffFiles, isSameItem } from "../../model/tree-diff.js";
import type { ObjectStore } from "../object-store.js";
import { parseMessage } from "./trailers.js";

export interface PastVersion {
  /** The commit that brought it. */
  commit: Commit;
  item: TreeItem | null;
}

/** What stood at a path, newest first. Through a merge it follows the parent that the version came from. */
export function* versionsOf(objects: ObjectStore, tip: ObjectId, path: string): Generator<PastVersion> {
  const itemAt = (id: ObjectId): TreeItem | null => objects.treeOf(id).item(path);
  for (let id: ObjectId | undefined = tip; id !== undefined; ) {
    const commit = objects.commit(id);
    const item = itemAt(id);
    const source = commit.parents.find((parent) => isSameItem(itemAt(parent), item));
    if (source === undefined && (item || commit.parents.length > 0)) yield { commit, item };
    id = source ?? commit.parents[0];
  }
}

export function lastChangeTo(objects: ObjectStore, tip: ObjectId, path: string): Commit | null {
  for (const { commit } of versionsOf(objects, tip, path)) return commit;
  return null;
}

/** Those of these commits that lie under `tip` by first parents alone, newest first: the ones made where it was. */
export function firstParentLine(tip: ObjectId, commits: Commit[]): Commit[] {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const line: Commit[] = [];
  for (let commit = byId.get(tip); commit; commit = byId.get(commit.parents[0] ?? "")) line.push(commit);
  return line;
}

/** When a commit was made and by whom, as that may be printed. */
export function attributionOf(commit: Commit): Pick<LedgerCommit, "time" | "author" | "agent"> {
  const { agent } = parseMessage(commit.message);
  const author = { name: maskSecrets(commit.author.name), email: maskSecrets(commit.author.email) };
  return { time: timeOf(commit), author, agent: agent && maskSecrets(agent) };
}

/** What a commit itself changed, against its first parent: for a merge, only what it took whole from no parent. */
export function ownChanges(objects: ObjectStore, commit: Commit): Change[] {
  const [first, ...others] = commit.parents;
  const merged = others.map((parent) => objects.treeOf(parent));
  return diffFiles(objects.treeOf(first), objects.treeOf(commit.id)).filter(({ path, after }) =>
    merged.every((tree) => tree.version(path) !== after),
  );
}

/** What a commit did to a conflict's own side. The owner's edits go to the record, and the first starts from its base. */
export function disputedChange(objects: ObjectStore, commit: Commit, path: string, conflict: string): Change {
  const [parent, tree] = [objects.treeOf(commit.parents[0]), objects.treeOf(commit.id)];
  const before = parent.version(sidePath(conflict, "ours")) ?? tree.version(sidePath(conflict, "base"));
  return { path, before, after: tree.version(sidePath(conflict, "ours")) };
}

// The one rewrite that a server's hook lets through.
import { parseMessage } from "../../../git/ledger/trailers.js";
import { readPurges } from "../../../metadata/purges.js";
import { type Commit, identityField } from "../../../model/commit.js";
import type { ObjectId } from "../../../model/objects.js";
import type { Tree } from "../../../model/tree.js";
import { META } from "../../../model/tree-diff.js";
import type { PolicyHistory } from "../../../signing/policy-history.js";
import { eraserFor, successorsOf } from "./history.js";

function entriesOf(tree: Tree): ObjectId {
  tree.set(META, null);
  return tree.write();
}

/**
 * Why a push that drops commits is refused; null if it is a purge. Anyone can write a commit that says so, so the hook
 * erases the same from the old history, and compares each commit's entries, parents, author and time.
 */
export function rewriteProblem(policies: PolicyHistory, old: ObjectId, tip: ObjectId): string | null {
  const { objects, graph } = policies;
  const [commit, tree] = [objects.commit(tip), objects.treeOf(tip)];
  const known = new Set(readPurges(objects.treeOf(old)).map(({ id }) => id));
  const [purge, ...others] = readPurges(tree).filter(({ id }) => !known.has(id));
  if (parseMessage(commit.message).op !== "purge" || !purge || others.length > 0)
    return "this would rewrite its history";
  if (!policies.admits(policies.after(old), tip)) return "only a trusted key can purge it";

  const { left: dropped, right: added } = graph.compare([old], [tip]);
  const successors = successorsOf(dropped, added);
  const eraser = eraserFor(objects, purge, tree);
  const identityOf = ({ author, time, message }: Commit, parents: ObjectId[]): string =>
    JSON.stringify([
      identityField(author.name) || "unknown",
      identityField(author.email),
      time,
      parseMessage(message).agent,
      [...new Set(parents)],
    ]);
  const isFaithful = (original: Commit): boolean => {
    const id = successors.get(original.id);
    if (!id) return false;
    const [made, erased] = [objects.commit(id), objects.treeOf(original.id)];
    erased.set(META, null);
    const parents = original.parents.map((parent) => successors.get(parent) ?? parent);
    return (
      identityOf(made, made.parents) === identityOf(original, parents) &&
      entriesOf(objects.treeOf(id)) === eraser.tree(erased).write()
    );
  };
  const isWhole = added.length === dropped.length + 1 && commit.parents.join() === successors.get(old);
  return isWhole && dropped.every(isFaithful) ? null : "this would change more of its history than its purge says";
}

// Until a commit is pushed, what should never have been in it can still be taken out.
import { firstParentLine, ownChanges } from "../../git/ledger/history.js";
import { type Commit, formatCommit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";
import { diffFiles } from "../../model/tree-diff.js";
import type { Session } from "../session.js";
import { stageSigned } from "../signing/sign.js";
import { validateIncoming } from "../validate-incoming.js";
import { type Remake, rewriteCommits } from "./commits.js";

export interface Removal {
  /** `clean` is a tree that is shared or already scrubbed: only what differs from it needs a look. */
  scrub(tree: Tree, clean: Tree): void;
  /** Whether no message or trailer may tell of this entry. */
  hides(path: string): boolean;
}

/** The head's commits that the remote lacks, children before parents. */
export function unpushedCommits({ store, head, base, fetched }: Session): Commit[] {
  return store.graph.compare(
    [head],
    [base, fetched].flatMap((id) => id ?? []),
  ).left;
}

/**
 * Makes some of the unpushed `commits`, children before parents, again without something. The old ones stay on a ref that
 * is never pushed. Returns the new head, which is the old one if none had to change, and the entries that were altered.
 */
export function removeFromUnpushed(
  session: Session,
  commits: Commit[],
  { scrub, hides }: Removal,
): { head: ObjectId; altered: Set<string> } {
  const { objects } = session;
  const unpushed = unpushedCommits(session);
  const isUnpushed = new Set(unpushed.map(({ id }) => id));
  const madeHere = new Set(firstParentLine(session.head, unpushed).map(({ id }) => id));
  const altered = new Set<string>();

  const cleanTreeFor = ({ parents: [parent] }: Remake, { parents: [first, merged] }: Commit): Tree => {
    const shared = [merged, first].find((id) => id && !isUnpushed.has(id));
    // A version that the guards turned away is on the remote all the same, and must not be put back.
    return shared ? validateIncoming(session, shared, session.tip()).tree : objects.treeOf(parent);
  };
  const edit = (remake: Remake, original: Commit): "drop" | undefined => {
    const { tree, parents, annotation } = remake;
    scrub(tree, cleanTreeFor(remake, original));
    const paths = new Set(diffFiles(objects.treeOf(original.id), tree).map(({ path }) => path));
    for (const path of paths) altered.add(path);
    const isNoted = annotation.notes.some(({ path }) => hides(path)) || tails(annotation.message).some(hides);
    if (!isNoted && tree.write() === original.tree && parents.join() === original.parents.join()) return undefined;
    // A message may describe what was taken out.
    const isTelling = isNoted || ownChanges(objects, original).some(({ path }) => hides(path) || paths.has(path));
    if (isTelling && parents.length === 1) {
      if (tree.write() === objects.treeOf(parents[0]).write()) return "drop";
      annotation.message = "Update entries";
    }
    annotation.notes = annotation.notes.filter(({ path }) => !hides(path));
    annotation.confirmed = annotation.confirmed.filter((path) => !hides(path));
    return undefined;
  };
  const newIds = rewriteCommits(objects, {
    commits: commits.toReversed(),
    edit,
    // A proposal's commits are not this key's to sign: the merge that took them stands for them.
    stage: (commit, { id }) =>
      madeHere.has(id) && !session.dryRun
        ? stageSigned(session, commit)
        : objects.stage("commit", formatCommit(commit)),
  });
  const head = newIds.get(session.head) ?? session.head;
  if (head !== session.head) session.keepHistoryPrivately();
  for (const [from, to] of newIds) if (from !== to) session.remade.set(from, to);
  return { head, altered };
}

/** Each end of a text that starts after a space, since a path may hold spaces itself. */
function tails(text: string): string[] {
  return Array.from(text.matchAll(/ /g), ({ index }) => text.slice(index + 1));
}

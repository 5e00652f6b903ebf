// Some entries of a proposal, as commits that hold nothing else of it.
import type { Reader } from "../../engine/reader.js";
import { rewriteCommits } from "../../engine/rewrite/commits.js";
import { annotationOfPart } from "../../engine/rewrite/replay.js";
import { ownChanges } from "../../git/ledger/history.js";
import type { Annotation } from "../../git/ledger/trailers.js";
import { removeRecord } from "../../metadata/conflicts.js";
import { recordAt } from "../../metadata/kinds.js";
import type { Commit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import { diffItems, type ItemChange, isMeta, isWithin, META } from "../../model/tree-diff.js";
import { type Contents, type ProposedChange, sourcesOf } from "./contents.js";

export function metadataChanges({ objects }: Reader, { bases, tip }: Contents): ItemChange[] {
  return diffItems(objects.treeOf(bases[0]), objects.treeOf(tip)).filter(({ path }) => isMeta(path));
}

function isFlag({ path }: ItemChange): boolean {
  return isWithin(path, `${META}/contradictions`);
}

/** Whether its own commits can stand for it: they hold what a reviewer is shown, and nothing that one turned down. */
export function isShownWhole(reader: Reader, contents: Contents): boolean {
  const { isStale, declined, waiting, bases } = contents;
  if (isStale || declined.length > 0 || bases.length > 1) return false;
  const ended = new Set(waiting.flatMap(({ resolves }) => resolves));
  return metadataChanges(reader, contents).every(
    (change) => isFlag(change) || ended.has(change.path.split("/")[2] ?? ""),
  );
}

/**
 * Stages commits on the proposal's base that make these changes, each under the author, agent and time of its edit. They
 * are not signed here: a signature would stand for all that lies under them too. So the same changes give the same commits.
 */
export function stageExcerpt(reader: Reader, contents: Contents, changes: ProposedChange[]): ObjectId {
  const { objects } = reader;
  const sourceOf = sourcesOf(reader, contents);
  const groups = new Map(contents.commits.toReversed().map((commit): [ObjectId, ProposedChange[]] => [commit.id, []]));
  for (const change of changes) groups.get(sourceOf(change.path).id)?.push(change);

  const [base] = contents.bases;
  const [tree, proposed] = [objects.treeOf(base), objects.treeOf(contents.tip)];
  // A contradiction is flagged by the commit that brings it, and no teammate would look for it again.
  const chosen = new Set(changes.map(({ path }) => path));
  const left = new Set(
    [...contents.waiting, ...contents.declined].flatMap(({ path }) => (chosen.has(path) ? [] : path)),
  );
  for (const { path, after } of metadataChanges(reader, contents).filter(isFlag)) {
    const text = after && recordAt(path)?.kind.parse?.(proposed, path)?.text;
    if (text && ![...left].some((entry) => text.includes(JSON.stringify(entry)))) tree.set(path, after);
  }
  const sources = [...groups].flatMap(([id, group]) => (group.length > 0 ? objects.commit(id) : []));
  const newIds = new Map<ObjectId, ObjectId>();
  const newest = (): ObjectId => [...newIds.values()].at(-1) ?? base;
  rewriteCommits(objects, {
    commits: sources,
    newIds,
    edit(remake, source): undefined {
      const group = groups.get(source.id) ?? [];
      for (const { path, after, resolves } of group) {
        tree.put(path, after);
        for (const record of resolves) removeRecord(tree, record);
      }
      Object.assign(remake, { tree, parents: [newest()], annotation: annotationFor(reader, source, group) });
    },
  });
  return newest();
}

function annotationFor(reader: Reader, commit: Commit, group: ProposedChange[]): Annotation {
  const paths = group.map(({ path }) => path);
  return {
    ...annotationOfPart(reader, { commit, changes: ownChanges(reader.objects, commit) }, paths),
    notes: group.flatMap(({ path, resolves }) =>
      resolves.map((conflict) => ({ path, state: "resolved" as const, conflict, choice: "text" })),
    ),
  };
}

// What has changed since a reader last heard. A commit and a few versions say how the memory stood then, however large.
import type { Baseline } from "../../core/types.generated.js";
import type { Commit } from "../../model/commit.js";
import { whyRetired } from "../../model/lifetime.js";
import type { Version } from "../../model/objects.js";
import { diffFiles } from "../../model/tree-diff.js";
import type { MemoryView } from "../../view/view.js";

/** More differences than this are an import that was never committed. The next briefing then has no news. */
const MOST_DIFFERENCES = 1000;

export function baselineOf(view: MemoryView): Baseline | undefined {
  const tree = view.session.objects.treeOf(view.head);
  const differing = [...view.outOfStep.keys()].filter((path) => view.versionOf(path) !== tree.version(path));
  if (differing.length > MOST_DIFFERENCES) return undefined;
  const versions = Object.fromEntries(differing.map((path) => [path, view.versionOf(path)]));
  return { head: view.head, time: view.now, versions };
}

/** History that was purged or replaced may have taken the commit with it. */
const isUsable = (view: MemoryView, since?: Baseline): since is Baseline =>
  !!since && view.session.objects.has(since.head);

export function commitsSince(view: MemoryView, since: Baseline | undefined): Commit[] {
  return isUsable(view, since) ? view.session.store.graph.compare([since.head], [view.head]).right : [];
}

/** The notes that were added, edited, removed or withdrawn. Those of `known` are also checked for having run out. */
export function changedSince(view: MemoryView, since: Baseline | undefined, known: Iterable<string>): string[] {
  if (!isUsable(view, since)) return [];
  const { objects, folder } = view.session;
  const [old, versions] = [objects.treeOf(since.head), new Map(Object.entries(since.versions))];
  const before = (path: string): Version => (versions.has(path) ? (versions.get(path) ?? null) : old.version(path));
  const committed = diffFiles(old, objects.treeOf(view.head)).map(({ path }) => path);
  const changed = [...new Set([...view.outOfStep.keys(), ...committed, ...versions.keys()])].filter((path) => {
    const note = view.note(path);
    if (!folder.covers(path) || before(path) === view.versionOf(path)) return false;
    // One that is withheld is told as that, and one that came and was withdrawn since was never known.
    return note ? before(path) !== null || !view.isRetired(note) : !view.get(path);
  });
  const hasRunOut = (path: string): boolean => {
    const lifetime = view.note(path)?.card.lifetime;
    return !!lifetime && !whyRetired(lifetime, since.time) && !!whyRetired(lifetime, view.now);
  };
  return [...new Set([...changed, ...[...known].filter(hasRunOut)])];
}

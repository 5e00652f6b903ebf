// What has changed since a reader last heard. A commit and a few versions say how the memory stood then, however large.
import type { Baseline } from "../../core/types.generated.js";
import type { Commit } from "../../model/commit.js";
import { whyRetired } from "../../model/lifetime.js";
import type { Version } from "../../model/objects.js";
import { diffFiles } from "../../model/tree-diff.js";
import type { StoreView } from "../../view/store-view.js";
import type { MemoryView } from "../../view/view.js";

/** More differences than this are an import that was never committed. The next briefing then has no news. */
const MOST_DIFFERENCES = 1000;

type Standing = Pick<Baseline, "head" | "versions">;

function standingOf(store: StoreView): Standing | undefined {
  const tree = store.session.objects.treeOf(store.head);
  const differing = [...store.outOfStep.keys()].filter((path) => store.versionOf(path) !== tree.version(path));
  if (differing.length > MOST_DIFFERENCES) return undefined;
  return { head: store.head, versions: Object.fromEntries(differing.map((path) => [path, store.versionOf(path)])) };
}

export function baselineOf(view: MemoryView): Baseline | undefined {
  const [own, ...others] = view.stores.map((store) => [store.prefix, standingOf(store)] as const);
  const also = Object.fromEntries(others.flatMap(([prefix, standing]) => (standing ? [[prefix, standing]] : [])));
  return own?.[1] && { ...own[1], time: view.now, ...(others.length > 0 && { also }) };
}

/** History that was purged or replaced may have taken the commit with it. */
const isUsable = ({ session }: Pick<StoreView, "session">, since?: Standing): since is Standing =>
  !!since && session.objects.has(since.head);

export function commitsSince(view: MemoryView, since: Baseline | undefined): Commit[] {
  return isUsable(view, since) ? view.session.store.graph.compare([since.head], [view.head]).right : [];
}

function changedIn(view: MemoryView, store: StoreView, since: Standing | undefined): string[] {
  if (!isUsable(store, since)) return [];
  const { objects, folder } = store.session;
  const [old, versions] = [objects.treeOf(since.head), new Map(Object.entries(since.versions))];
  const before = (path: string): Version => (versions.has(path) ? (versions.get(path) ?? null) : old.version(path));
  const committed = diffFiles(old, objects.treeOf(store.head)).map(({ path }) => path);
  const changed = [...new Set([...store.outOfStep.keys(), ...committed, ...versions.keys()])].filter((path) => {
    const note = store.note(path);
    if (!folder.covers(path) || before(path) === store.versionOf(path)) return false;
    // One that is withheld is told as that, and one that came and was withdrawn since was never known.
    return note ? before(path) !== null || !view.isRetired(note) : !store.get(path);
  });
  return changed.map((path) => store.prefix + path);
}

/** The notes that were added, edited, removed or withdrawn. Those of `known` are also checked for having run out. */
export function changedSince(view: MemoryView, since: Baseline | undefined, known: Iterable<string>): string[] {
  if (!since) return [];
  const changed = view.stores.flatMap((store) =>
    changedIn(view, store, store.prefix ? since.also?.[store.prefix] : since),
  );
  const hasRunOut = (path: string): boolean => {
    const lifetime = view.note(path)?.card.lifetime;
    return !!lifetime && !whyRetired(lifetime, since.time) && !!whyRetired(lifetime, view.now);
  };
  return [...new Set([...changed, ...[...known].filter(hasRunOut)])];
}

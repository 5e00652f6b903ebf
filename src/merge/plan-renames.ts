import type { Version } from "../model/objects.js";
import { addedIn, findRenames, type NamedBlob, removedIn } from "../model/renames.js";
import type { Change } from "../model/tree-diff.js";
import type { Draft, Outcome, Strategy } from "./draft.js";

export type Changes = Map<string, Change>;

/**
 * Settles the entries that one side renamed and the other edited, or renamed alike. Where the edit does not merge into
 * the renamed text nothing is settled here, and the old path becomes an ordinary conflict of edit against deletion.
 */
export async function followRenames(
  draft: Draft,
  local: Changes,
  remote: Changes,
  strategy: () => Strategy,
): Promise<Outcome[]> {
  const renamesIn = (side: Changes, other: Changes): Map<string, string> => {
    const removed = removedIn([...side.values()]);
    // Matching all removals, not only the contested ones, keeps a look-alike from claiming another's new name.
    if (!removed.some(({ path }) => other.has(path))) return new Map();
    return findRenames(removed, addedIn([...side.values()]), (blob) => draft.tree.objects.blob(blob));
  };
  const outcomes: Outcome[] = [];
  const carry = async (from: string, to: string, ours: Version, theirs: Version): Promise<void> => {
    const base = local.get(from)?.before ?? null;
    const merged = await draft.combine(to, { base, ours, theirs }, strategy());
    if (merged === undefined) return;
    const old = draft.tree.item(from);
    draft.tree.put(from, null);
    if (!draft.place(to, merged)) return draft.tree.set(from, old);
    const [mine, other] = [local.get(from)?.after ?? null, remote.get(from)?.after ?? null];
    outcomes.push({ path: from, state: "clean-apply", base, local: mine, remote: other });
    outcomes.push({ path: to, state: "clean-apply", base, local: ours, remote: theirs });
  };

  const [ourRenames, theirRenames] = [renamesIn(local, remote), renamesIn(remote, local)];
  for (const [from, to] of theirRenames) {
    const ours = ourRenames.get(from) === to ? local.get(to)?.after : !local.has(to) && local.get(from)?.after;
    if (ours) await carry(from, to, ours, remote.get(to)?.after ?? null);
  }
  for (const [from, to] of ourRenames) {
    const theirs = !remote.has(to) && remote.get(from)?.after;
    if (theirs) await carry(from, to, local.get(to)?.after ?? null, theirs);
  }
  return outcomes;
}

/**
 * Puts a renamed entry back under its old name when the new one was `refused`, or the rename would delete it for the team.
 * In the outcomes that it returns, such an entry is received again.
 */
export function keepOldNames(draft: Draft, outcomes: Outcome[], refused: NamedBlob[]): Outcome[] {
  if (refused.length === 0) return outcomes;
  const removed = outcomes.flatMap(({ path, state, base, local }) =>
    state === "local-only" && base && !local ? { path, blob: base } : [],
  );
  const renames = findRenames(removed, refused, (blob) => draft.tree.objects.blob(blob));
  return outcomes.map((outcome) => {
    const { path, base } = outcome;
    const isBack = renames.has(path) && draft.place(path, base);
    return isBack ? { path, state: "remote-only", base: null, local: null, remote: base } : outcome;
  });
}

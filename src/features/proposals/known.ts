// What each proposal held when it was last read. Reading one walks history, and a status lists them all.
import { readCache, writeCache } from "../../core/files.js";
import type { ProposalCache } from "../../core/types.generated.js";
import * as valid from "../../core/validators.generated.js";
import type { Reader } from "../../engine/reader.js";
import { deriveId, type ObjectId } from "../../model/objects.js";
import { diffItems, isMeta, isWithin, META } from "../../model/tree-diff.js";

const FILE = "cache/proposals.json";

export type ProposalRows = ProposalCache["branches"];

/** The rows that still hold now that the team is at `team`: it has touched neither their commits nor their entries. */
export function readKnown({ store, objects }: Reader, team: ObjectId[]): { rows: ProposalRows; isCurrent: boolean } {
  const nothing = { rows: {}, isCurrent: false };
  const known = readCache(store.fs, store.file(FILE), valid.ProposalCache);
  if (!known) return nothing;
  const { team: earlier, branches } = known;
  if (earlier.join() === team.join()) return { rows: branches, isCurrent: true };
  if (!earlier.every((id) => objects.has(id))) return nothing;
  const { left, right } = store.graph.compare(earlier, team);
  const changed = earlier
    .flatMap((from) => team.flatMap((to) => diffItems(objects.treeOf(from), objects.treeOf(to))))
    .map(({ path }) => path);
  if (left.length > 0 || changed.some((path) => isMeta(path) && !isWithin(path, `${META}/contradictions`)))
    return nothing;
  const touched = new Set([...right.map(({ id }) => id), ...changed].map((one) => deriveId(one)));
  const standing = Object.entries(branches).filter(([, { needs }]) => !needs.some((one) => touched.has(one)));
  return { rows: Object.fromEntries(standing), isCurrent: false };
}

export function saveKnown({ store }: Reader, cache: ProposalCache): void {
  writeCache(store.fs, store.file(FILE), cache);
}

import type { Policy } from "../core/types.generated.js";
import { putJson } from "../metadata/files.js";
import { recordAt } from "../metadata/kinds.js";
import { MANIFEST, parseManifest, readManifest, withPolicy } from "../metadata/manifest.js";
import type { Tree } from "../model/tree.js";
import { diffItems, isMeta } from "../model/tree-diff.js";

/**
 * Brings local changes to the metadata into `result`, which starts as the remote's tree. Policy
 * merges key by key. Returns the keys that both sides changed: there the value that the team already has stands.
 */
export function mergeMetadata(result: Tree, base: Tree, local: Tree): string[] {
  const overruled: string[] = [];
  for (const { path, before, after } of diffItems(base, local)) {
    const merge = recordAt(path)?.kind.merge;
    if (!isMeta(path) || merge === "with-entry") continue;
    if (result.item(path)?.id === before?.id) result.set(path, after);
    else if (merge === "by-key") overruled.push(...mergePolicy(result, base, local));
  }
  return overruled;
}

function mergePolicy(result: Tree, base: Tree, local: Tree): string[] {
  const [manifest, ours, parsed] = [readManifest(result), readManifest(local).policy, parseManifest(base)];
  const before = parsed.ok ? parsed.value.policy : manifest.policy;
  const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
  const changed = (Object.keys(ours) as (keyof Policy)[]).filter((key) => !same(ours[key], before[key]));
  const taken = changed.filter((key) => same(manifest.policy[key], before[key]));
  const policy = { ...manifest.policy, ...Object.fromEntries(taken.map((key) => [key, ours[key]])) };
  putJson(
    result,
    MANIFEST,
    withPolicy({ ...manifest, format: Math.max(manifest.format, readManifest(local).format) }, policy),
  );
  return changed.filter((key) => !same(policy[key], ours[key]));
}

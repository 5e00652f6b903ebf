import { damaged } from "../core/errors.js";
import { FORMAT, type Parsed, parseJson, refuseNewerFormat } from "../core/json.js";
import type { Manifest, Policy } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import type { Tree } from "../model/tree.js";
import { metadataPath, parseMeta } from "./files.js";

export const MANIFEST = metadataPath("manifest.json");

export const DEFAULT_LIMITS = { entryBytes: 1024 * 1024, depth: 32, entries: 250_000 };

/** The manifest with another policy. An older tmem would push past a review, so a team that has one shuts it out. */
export function withPolicy(manifest: Manifest, policy: Policy): Manifest {
  const reviews = (policy.shareMode ?? "direct") !== "direct";
  return { ...manifest, format: reviews ? FORMAT : manifest.format, policy };
}

export function parseManifest(tree: Tree): Parsed<Manifest> {
  return parseMeta(tree, MANIFEST, (json) => {
    refuseNewerFormat(json, "This memory");
    return parseJson(json, valid.Manifest);
  });
}

export function readManifest(tree: Tree): Manifest {
  const parsed = parseManifest(tree);
  if (parsed.ok) return parsed.value;
  throw damaged(`${MANIFEST} is damaged: ${parsed.problem}.`);
}

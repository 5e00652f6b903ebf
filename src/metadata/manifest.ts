import { damaged, TmemError } from "../core/errors.js";
import { FORMAT, type Parsed, parseJson, refuseNewerFormat } from "../core/json.js";
import type { Manifest, Policy } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { shellWord } from "../core/words.js";
import type { Tree } from "../model/tree.js";
import { metadataPath, parseMeta, putJson } from "./files.js";

export const MANIFEST = metadataPath("manifest.json");

export const DEFAULT_LIMITS = { entryBytes: 1024 * 1024, depth: 32, entries: 250_000 };

/** The manifest with another policy. An older tmem would push past a review, so a team that has one shuts it out. */
export function withPolicy(manifest: Manifest, policy: Policy): Manifest {
  const reviews = (policy.shareMode ?? "direct") !== "direct";
  return { ...manifest, format: reviews ? FORMAT : manifest.format, policy };
}

/** The start of each message in a code repository, by default. Most hosts start no build for such a commit. */
export const SKIP_CI = "[skip ci]";

/** No tmem reads this format, so one that knows nothing of moves stops too. */
const MOVED_FORMAT = 999;

export interface MemoryIdentity {
  id: string | undefined;
  movedTo: string | undefined;
}

export function memoryMoved(url: string): TmemError {
  return new TmemError("remote-moved", `The team's memory has moved to ${url}.`, {
    hint: `Your notes are kept. If that is the team's repository, run: tmem setup --remote ${shellWord(url)}`,
  });
}

/** Throws for a memory that this version must not go on with: one that has moved, or has a newer format. */
export function parseManifest(tree: Tree): Parsed<Manifest> {
  return parseMeta(tree, MANIFEST, (json) => {
    const parsed = parseJson(json, valid.Manifest);
    if (parsed.ok && parsed.value.movedTo) throw memoryMoved(parsed.value.movedTo);
    refuseNewerFormat(json, "This memory");
    return parsed;
  });
}

/** Whatever its format. Undefined for one that is missing or damaged. */
function peekManifest(tree: Tree): Manifest | undefined {
  const parsed = parseMeta(tree, MANIFEST, (json) => parseJson(json, valid.Manifest));
  return parsed.ok ? parsed.value : undefined;
}

export function identityOf(tree: Tree): MemoryIdentity {
  const manifest = peekManifest(tree);
  return { id: manifest?.scopeId, movedTo: manifest?.movedTo };
}

export function commitPrefixOf(tree: Tree): string | undefined {
  return peekManifest(tree)?.policy.commitPrefix || undefined;
}

export function putMovedTo(tree: Tree, url: string): void {
  putJson(tree, MANIFEST, { ...readManifest(tree), format: MOVED_FORMAT, movedTo: url });
}

export function readManifest(tree: Tree): Manifest {
  const parsed = parseManifest(tree);
  if (parsed.ok) return parsed.value;
  throw damaged(`${MANIFEST} is damaged: ${parsed.problem}.`);
}

// What has been purged from history, so that each workspace can clean its own unshared work.
import { parseJson } from "../core/json.js";
import type { Purge } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import type { Tree } from "../model/tree.js";
import { metadataPath, parseMeta, putJson } from "./files.js";

export const PURGES = metadataPath("purged");

export function parsePurge(tree: Tree, file: string): Purge | null {
  const parsed = parseMeta(tree, file, (json) => parseJson(json, valid.Purge));
  return parsed.ok ? parsed.value : null;
}

/** In the order in which to apply them. Texts come first, since a later one may have changed an earlier entry's path. */
export function readPurges(tree: Tree): Purge[] {
  const purges = [...tree.list(PURGES).keys()].flatMap((name) => parsePurge(tree, `${PURGES}/${name}`) ?? []);
  return purges.sort((a, b) => Number(!a.text) - Number(!b.text) || a.number - b.number);
}

export function putPurge(tree: Tree, purge: Purge): void {
  putJson(tree, `${PURGES}/${purge.id}.json`, purge);
}

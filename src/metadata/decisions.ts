// What reviewers decided about proposed entries: the last decision for each branch and path.
import { parseJson } from "../core/json.js";
import type { Decision } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { deriveId, type ObjectId } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import { diffItems } from "../model/tree-diff.js";
import { metadataPath, parseMeta, putJson } from "./files.js";

export const DECISIONS = metadataPath("reviewed");

export function parseDecision(tree: Tree, file: string): Decision | null {
  const parsed = parseMeta(tree, file, (json) => parseJson(json, valid.Decision));
  return parsed.ok ? parsed.value : null;
}

/** Changes with every decision on the branch. Undefined before the first. */
export function decisionsMark(tree: Tree, branch: string): ObjectId | undefined {
  return tree.item(`${DECISIONS}/${deriveId(branch)}`)?.id;
}

export function decisionOn(tree: Tree, branch: string, path: string): Decision | null {
  return parseDecision(tree, `${DECISIONS}/${deriveId(branch)}/${deriveId(path)}.json`);
}

/** `path` is the entry's own, and the one in the decision has its secrets masked. */
export function putDecision(tree: Tree, path: string, decision: Decision): void {
  putJson(tree, `${DECISIONS}/${deriveId(decision.branch)}/${deriveId(path)}.json`, decision);
}

export function decisionsSince(earlier: Tree, tree: Tree): Decision[] {
  const only = (whole: Tree): Tree => {
    const part = new Tree(tree.objects, null);
    part.set(DECISIONS, new Tree(tree.objects, whole.write()).item(DECISIONS));
    return part;
  };
  return diffItems(only(earlier), only(tree)).flatMap(({ path }) => parseDecision(tree, path) ?? []);
}

// How much of a proposal a merge believes, and which proposals it refuses.
import { badUsage, type TmemError } from "../../core/errors.js";
import type { Session } from "../../engine/session.js";
import { type TrustedView, verifierOf } from "../../engine/signing/verifier.js";
import { POLICY_PATHS } from "../../metadata/kinds.js";
import type { ObjectId } from "../../model/objects.js";
import { addedIn, findRenames, removedIn } from "../../model/renames.js";
import { claimsChecked } from "../../model/signature.js";
import { Tree } from "../../model/tree.js";
import { diffFiles, diffItems, type ItemChange, isMeta, isWithin } from "../../model/tree-diff.js";
import { bringsRedacted } from "../redaction/unpushed.js";

/** A pull request shows only what differs from its base, so rejected text that it edits or moves would go unread. */
function builtOnTainted(session: Session, base: ObjectId, tip: ObjectId): string[] {
  const { objects } = session;
  const verifier = verifierOf(session, tip);
  const [tainted, trusted, tree] = [verifier.tainted(base), verifier.treeOf(tip), objects.treeOf(tip)];
  if (tainted.size === 0) return [];
  const changes = diffFiles(objects.treeOf(base), tree);
  const moved = removedIn(changes).filter(({ path }) => tainted.has(path));
  const newNames = findRenames(moved, addedIn(changes), (blob) => objects.blob(blob)).values();
  return [...tainted.keys(), ...newNames].filter((path) => tree.item(path)?.id !== trusted.item(path)?.id);
}

/** The report lists this workspace's entries. A merge also vouches for files that only a teammate's patterns take in. */
function warnOfUnlisted({ folder, guards, report }: Session, proposed: ItemChange[]): void {
  for (const { path } of proposed.filter(({ path }) => !isMeta(path) && !folder.covers(path))) {
    const name = guards.shown(path);
    report.warn(
      "not-an-entry",
      `The proposal also changes ${name}, which is no entry here, and may be a teammate's.`,
      name,
    );
  }
}

/** A proposal as its reviewer takes it: its own entries and conflicts are vouched for, and team policy is left as it is. */
export function viewOfProposal(session: Session, tip: ObjectId, recordDecisions: (tree: Tree) => void): TrustedView {
  const { objects, store, head } = session;
  const [verifier, local, tree] = [verifierOf(session, tip), session.tip(), objects.treeOf(tip)];
  const isPolicy = (path: string): boolean => POLICY_PATHS.some((part) => isWithin(path, part));
  // What an intruder put on the memory's branch is under the proposal too, and is no part of it.
  const tainted = new Map(
    [...verifier.tainted(tip)].filter(([path, origin]) => !isPolicy(path) && store.graph.isAncestor(origin, head)),
  );
  const { bases } = store.graph.compare([head], [tip]);
  for (const base of bases)
    for (const path of builtOnTainted(session, base, tip))
      if (!isPolicy(path) && !tainted.has(path)) tainted.set(path, tip);
  const trusted = verifier.treeOf(tip);
  for (const path of tainted.keys()) tree.set(path, trusted.item(path));

  const proposed = diffItems(objects.treeOf(bases[0]), tree).filter(
    ({ path, after }) => local.item(path)?.id !== after?.id,
  );
  warnOfUnlisted(session, proposed);
  if (proposed.some(({ path }) => isPolicy(path))) {
    session.report.warn(
      "policy-left-out",
      "The proposal also changes team policy or allowances. That part was left out.",
    );
  }
  for (const part of POLICY_PATHS) tree.set(part, local.item(part));
  recordDecisions(tree);
  const taken = tree.write();
  return {
    treeOf: (commit) => (commit === tip ? new Tree(objects, taken) : verifier.treeOf(commit)),
    tainted: () => tainted,
  };
}

export function unfit(branch: string, problem: string): TmemError {
  return badUsage(`${branch} ${problem}, so it was not merged.`, "Have its author run tmem pull, and propose again.");
}

export function refuseUnfit(session: Session, tip: ObjectId, branch: string): void {
  const { head, store, guards } = session;
  const { right } = store.graph.compare([head], [tip]);
  if (bringsRedacted(session, right, guards.redactions)) throw unfit(branch, "holds a redacted text");
  const verifier = verifierOf(session, tip);
  const isGoverned = right.some(claimsChecked) || verifier.requires(tip);
  if (isGoverned && !verifier.policies.after(tip).every((setter) => store.graph.isAncestor(setter, head)))
    throw unfit(branch, "changes the team's keys");
}

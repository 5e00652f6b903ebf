import type { ConflictRecord } from "../metadata/conflicts.js";
import type { NamedBlob } from "../model/renames.js";
import { Tree } from "../model/tree.js";
import { deletionsFirst, diffFiles, isMarkdown } from "../model/tree-diff.js";
import type { ConflictOwner, Draft, Outcome } from "./draft.js";
import { mergeRecords } from "./plan-records.js";
import { type Changes, followRenames, keepOldNames } from "./plan-renames.js";

export interface MergePlan {
  outcomes: Outcome[];
  /** New local entries whose name the remote already spells another way. They are left out of the result. */
  collisions: NamedBlob[];
}

function changesBetween(base: Tree, side: Tree): Changes {
  return new Map(diffFiles(base, side).map((change) => [change.path, change]));
}

function supersededIn({ objects }: Tree, changes: Changes): string[] {
  return [...changes.values()].flatMap(({ path, after }) =>
    after && isMarkdown(path) && objects.blob(after).includes("superseded_by") ? path : [],
  );
}

/** The three-way merge of entries and records. The draft starts as the remote's tree, and ends as the result. */
export async function planMerge(
  draft: Draft,
  base: Tree,
  localTree: Tree,
  conflictOwner: () => ConflictOwner,
): Promise<MergePlan> {
  const [local, remote] = [changesBetween(base, localTree), changesBetween(base, draft.tree)];
  const { closedTwice, lateEdits } = mergeRecords(draft.tree, base, localTree);
  const plan: MergePlan = { outcomes: [], collisions: [] };
  // A circle needs a link from each side, so the remote's side, which is often large, is seldom read.
  const supersededHere = supersededIn(base, local);
  const supersededThere = supersededHere.length > 0 ? supersededIn(base, remote) : [];
  const remoteTree = supersededThere.length > 0 && new Tree(base.objects, draft.tree.write());
  const settle = (outcome: Outcome): void => {
    plan.outcomes.push(outcome);
    local.delete(outcome.path);
    remote.delete(outcome.path);
  };

  for (const record of closedTwice.values())
    settle(await mergeResolutions(draft, record, base, localTree, conflictOwner()));
  for (const outcome of await followRenames(draft, local, remote, () => conflictOwner().strategy)) settle(outcome);

  for (const { path, before, after } of deletionsFirst([...local.values()], ({ after }) => after)) {
    if (after && !before && draft.obstacleTo(path)?.rule === "name-collision")
      plan.collisions.push({ path, blob: after });
    else settle(await draft.land(path, before, after, conflictOwner));
  }
  plan.outcomes = keepOldNames(draft, plan.outcomes, plan.collisions);
  for (const { path, before, after } of remote.values()) {
    plan.outcomes.push({ path, state: "remote-only", base: before, local: before, remote: after });
  }

  if (remoteTree)
    await disputeCircles(
      plan,
      draft,
      [base, localTree, remoteTree],
      [...supersededHere, ...supersededThere],
      conflictOwner,
    );

  // The resolution stands, and what the owner wrote since goes on top of it.
  for (const { record, from } of lateEdits) {
    const outcome = await draft.land(record.path, from, record.ours, () => record);
    plan.outcomes.push(outcome.state === "local-only" ? { ...outcome, state: "clean-apply" } : outcome);
  }
  return plan;
}

/** Facts that supersede each other would all be gone. Each stays as the remote has it, in dispute with the local one. */
async function disputeCircles(
  plan: MergePlan,
  draft: Draft,
  [base, local, remote]: [Tree, Tree, Tree],
  superseded: string[],
  conflictOwner: () => ConflictOwner,
): Promise<void> {
  const { supersededInCircles } = await import("./supersessions.js");
  const paths = [...new Set(superseded)];
  const circling = supersededInCircles(draft.tree, paths);
  if (circling.length === 0) return;
  // A circle that one side has alone was chosen there.
  const chosen = new Set([local, remote].flatMap((side) => supersededInCircles(side, paths)));
  for (const path of circling.filter((one) => !chosen.has(one))) {
    if (plan.outcomes.some((outcome) => outcome.path === path && outcome.conflict)) continue;
    draft.tree.put(path, remote.version(path));
    const outcome = draft.dispute(path, base.version(path), local.version(path), {
      ...conflictOwner(),
      strategy: "exact",
    });
    plan.outcomes = [...plan.outcomes.filter((other) => other.path !== path), outcome];
  }
}

/**
 * Two people closed one conflict. Against the merge base alone, a choice of theirs looks like no change and would
 * silently lose; against the record's base alone, a choice of the old text would. So both must give the same answer.
 */
async function mergeResolutions(
  draft: Draft,
  record: ConflictRecord,
  base: Tree,
  local: Tree,
  conflictOwner: ConflictOwner,
): Promise<Outcome> {
  const { path } = record;
  const sides = { ours: local.version(path), theirs: draft.tree.version(path) };
  const strategy = record.strategy === "exact" ? "exact" : conflictOwner.strategy;
  const merged = await draft.combine(path, { ...sides, base: record.base }, strategy);
  const agreed = merged === (await draft.combine(path, { ...sides, base: base.version(path) }, strategy));
  if (merged !== undefined && agreed && draft.place(path, merged)) {
    return { path, state: "clean-apply", base: record.base, local: sides.ours, remote: sides.theirs };
  }
  return draft.dispute(path, record.base, sides.ours, {
    ...conflictOwner,
    strategy: merged === undefined ? strategy : "exact",
  });
}

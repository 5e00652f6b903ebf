// The guards as a git server runs them, on a repository that is no workspace.
import { join } from "node:path";
import { ifPossible } from "../core/errors.js";
import type { Env } from "../core/host.js";
import { short } from "../core/words.js";
import { refuseExcess, validatorsFor } from "../engine/validate-incoming.js";
import { rewriteProblem } from "../features/redaction/purge/server.js";
import { Generations } from "../git/generations.js";
import { Graph } from "../git/graph.js";
import { ObjectStore } from "../git/object-store.js";
import { withQuarantine } from "../git/quarantine.js";
import { Refs } from "../git/refs.js";
import { Guards, maskSecrets } from "../guards/guards.js";
import { SECRET_RULES_VERSION } from "../guards/secrets/index.js";
import { readAllowances } from "../metadata/allowances.js";
import { DEFAULT_LIMITS, identityOf, parseManifest } from "../metadata/manifest.js";
import { Redactions } from "../metadata/tombstones.js";
import type { Commit } from "../model/commit.js";
import type { ObjectId } from "../model/objects.js";
import { claimsChecked } from "../model/signature.js";
import type { Tree } from "../model/tree.js";
import { diffItems } from "../model/tree-diff.js";
import { PolicyHistory } from "../signing/policy-history.js";
import { SignatureCache } from "../signing/signature-cache.js";
import { TrustedTrees } from "../signing/trusted-trees.js";

const BRANCHES = "refs/heads/tmem/";

interface Push {
  policies: PolicyHistory;
  refs: Refs;
  old: ObjectId | null;
  tip: ObjectId;
}

function guardsFor(tree: Tree): Guards {
  // The commit that closes a branch after a move has a format that stops every reader, and must still get in.
  const manifest = identityOf(tree).movedTo ? null : parseManifest(tree);
  const policy = manifest?.ok ? manifest.value.policy : { ...DEFAULT_LIMITS, secretRules: SECRET_RULES_VERSION };
  return new Guards(policy, readAllowances(tree), (path) => tree.version(path) !== null, new Redactions(tree));
}

/** What the guards refuse among the things that a commit has and none of the `earlier` commits had. */
function contentProblems(objects: ObjectStore, id: ObjectId, earlier: ObjectId[]): string[] {
  const [tree, first] = [objects.treeOf(id), objects.treeOf(earlier[0])];
  const guards = guardsFor(tree);
  refuseExcess(tree, first, guards.policy.entries);
  const others = earlier.slice(1).map((commit) => objects.treeOf(commit));
  const changes = diffItems(first, tree).filter(({ path, after }) =>
    others.every((one) => one.item(path)?.id !== after?.id),
  );
  const checkBlob = (path: string, blob: ObjectId) =>
    guards.checkStored(path, objects.sizeOf(blob), () => objects.blob(blob));
  const problems: string[] = [];
  for (const [path, validate] of validatorsFor({ checkBlob }, guards, changes)) {
    const rejection = tree.item(path) && validate(tree);
    if (rejection) problems.push(`${guards.shown(path)}: ${guards.reasonFor(rejection)}`);
  }
  return problems;
}

/** An unsigned commit passes only beneath one by which a trusted key's tmem stands for it, as for a merged proposal. */
function trustProblems({ policies, old, tip }: Push, commits: Commit[]): string[] {
  const policyCommits = policies.after(tip);
  if (policyCommits.length > 1) return [`${short(tip)} joins rival lists of keys`];
  const rule = old ? policies.after(old) : [];
  const vouched = new Set<ObjectId>();
  const problems: string[] = [];
  for (const commit of commits) {
    const { id, parents } = commit;
    const isAdmitted = (): boolean => {
      const before = policies.before(id);
      // A line that forked before the present rule answers to it all the same.
      const isBehind = !rule.every((setter) => policies.graph.isAncestor(setter, id));
      return policies.admits(before, id) && (!isBehind || policies.admits(rule, id));
    };
    if (!vouched.has(id) && !isAdmitted()) problems.push(`${short(id)} is not signed by a trusted key`);
    else if (vouched.has(id) || (claimsChecked(commit) && policies.isChecked(id)))
      for (const parent of parents) vouched.add(parent);
  }
  if (problems.length > 0) return problems;
  const trustedTrees = new TrustedTrees(policies);
  const tainted = diffItems(trustedTrees.of(tip), policies.objects.treeOf(tip));
  const pushed = new Set(commits.map(({ id }) => id));
  const origin = tainted.map(({ path }) => trustedTrees.originOf(tip, path)).find((id) => pushed.has(id));
  return origin ? [`${short(origin)} builds on a change that no trusted key signed`] : [];
}

function problemsOf(push: Push): string[] {
  const { policies, refs, old, tip } = push;
  const { objects, graph } = policies;
  const { left: dropped, right: commits } = graph.compare(old ? [old] : [], [tip]);
  if (old && dropped.length > 0) {
    const problem = rewriteProblem(policies, old, tip);
    return problem ? [problem] : contentProblems(objects, tip, objects.commit(tip).parents);
  }

  // A merged proposal's commits are on the server already, and it is their outcome that counts.
  const branches = refs.list("refs/heads").flatMap((name) => refs.read(name) ?? []);
  const fresh = graph.compare(branches, [tip]).right;
  const problems: string[] = [];
  for (const { id, parents, message, author } of fresh) {
    const header = `${author.name}\n${author.email}\n${message}`;
    if (maskSecrets(header, "team") !== header) problems.push(`${short(id)}: a secret in its message or author`);
    for (const problem of contentProblems(objects, id, parents)) problems.push(`${short(id)}: ${problem}`);
  }
  if (fresh.length < commits.length) problems.push(...contentProblems(objects, tip, old ? [old] : []));
  return [...problems, ...trustProblems(push, commits)];
}

/** Checks the lines that git gives a pre-receive hook. Returns why the push is refused: nothing, if it is not. */
export function validatePush(gitdir: string, input: string, env: Env): string[] {
  const fs = withQuarantine(gitdir, env);
  const objects = new ObjectStore(fs, gitdir);
  const generations = new Generations(fs, join(gitdir, "tmem-generations"), objects);
  const cache = new SignatureCache(fs, join(gitdir, "tmem-verdicts"));
  const policies = new PolicyHistory(objects, new Graph(objects, generations), cache, env);
  const refusals: string[] = [];
  try {
    for (const line of input.split("\n")) {
      const [old = null, tip = null, name] = line.split(" ").map((word) => (/^0+$/.test(word) ? null : word));
      if (!name?.startsWith(BRANCHES)) continue;
      // A branch that the memory has left may be deleted.
      if (identityOf(objects.treeOf(old)).movedTo && !tip) continue;
      const problems = tip ? problemsOf({ policies, refs: new Refs(fs, gitdir), old, tip }) : ["this would delete it"];
      refusals.push(...problems.map((problem) => `${name.slice("refs/heads/".length)}: ${problem}`));
    }
    cache.save();
    ifPossible(() => generations.save());
    return refusals;
  } finally {
    objects.release();
  }
}

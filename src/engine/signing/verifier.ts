import { TmemError } from "../../core/errors.js";
import type { LedgerCommit } from "../../core/types.generated.js";
import { short } from "../../core/words.js";
import { cacheFile } from "../../git/caches.js";
import type { Store } from "../../git/store.js";
import { keyOf, RULE, readPolicy } from "../../metadata/trust.js";
import type { ObjectId } from "../../model/objects.js";
import { claimsChecked, isFingerprint } from "../../model/signature.js";
import type { Tree } from "../../model/tree.js";
import { diffItems } from "../../model/tree-diff.js";
import { PolicyHistory } from "../../signing/policy-history.js";
import { SignatureCache } from "../../signing/signature-cache.js";
import { TrustedTrees } from "../../signing/trusted-trees.js";
import type { WorkspaceContext } from "../context.js";
import type { Reader } from "../reader.js";

/** How much of each commit a merge may believe. */
export interface TrustedView {
  treeOf(commit: ObjectId): Tree;
  /** What `treeOf` leaves out for want of a signature: the commit that brought each path. */
  tainted(commit: ObjectId): Map<string, ObjectId>;
}

/** The team's rule on signatures, for one operation. It reads nothing for a team that has never had one. */
export class SignatureVerifier implements TrustedView {
  readonly policies: PolicyHistory;
  private readonly trustedTrees: TrustedTrees;
  private readonly ruleless = new Set<ObjectId>();
  private hasRule = false;

  constructor(
    private readonly store: Store,
    context: WorkspaceContext,
    cache = new SignatureCache(store.fs, cacheFile(store.dir, "verdicts")),
  ) {
    this.policies = new PolicyHistory(store.objects, store.graph, cache, context.env);
    this.trustedTrees = new TrustedTrees(this.policies);
  }

  /** A rule is in the head's tree, which has been validated, or else began in a commit that the head lacks. */
  lookForRule(head: ObjectId, commit: ObjectId): void {
    if (this.hasRule || this.ruleless.has(commit)) return;
    const { objects, graph } = this.store;
    this.hasRule =
      objects.treeOf(head).item(RULE) !== null ||
      (head !== commit && graph.compare([head], [commit]).right.some(claimsChecked));
    this.ruleless.add(commit);
  }

  /** Whether what follows this commit must be signed. */
  requires(commit: ObjectId): boolean {
    return this.hasRule && this.saving(() => this.policies.requires(this.policies.after(commit)));
  }

  isTrusted(commit: ObjectId): boolean {
    return !this.hasRule || this.saving(() => this.policies.isTrusted(commit));
  }

  /** Whether every clone would take this commit, which tmem made, with all that lies under it. */
  accepts(commit: ObjectId): boolean {
    const { policies } = this;
    return (
      !this.hasRule || this.saving(() => !policies.requires(policies.before(commit)) || policies.isChecked(commit))
    );
  }

  treeOf(commit: ObjectId): Tree {
    return this.hasRule ? this.saving(() => this.trustedTrees.of(commit)) : this.store.objects.treeOf(commit);
  }

  tainted(commit: ObjectId): Map<string, ObjectId> {
    const changes = this.hasRule ? diffItems(this.treeOf(commit), this.store.objects.treeOf(commit)) : [];
    return new Map(changes.map(({ path }) => [path, this.trustedTrees.originOf(commit, path)]));
  }

  /** Throws for a history that leaves open whose keys count, or that the expected key does not stand for. */
  refuseUnanchored(tip: ObjectId | null, expected: string | undefined): void {
    const policyCommits = tip && this.hasRule ? this.saving(() => this.policies.after(tip)) : [];
    if (policyCommits.length > 1) {
      throw new TmemError(
        "remote-untrusted",
        `The history joins rival lists of keys, from ${policyCommits.map(short).join(" and ")}, and no key on all of them signed that merge.`,
        { hint: "Find out who pushed it, and have the branch put back: tmem show base names its last good commit." },
      );
    }
    if (expected === undefined) return;
    if (!isFingerprint(expected)) {
      throw new TmemError("bad-usage", "That is not the fingerprint of an SSH key.", {
        hint: "It starts with SHA256:. In a good workspace, tmem trust list prints them.",
      });
    }
    if (tip && this.hasRule && this.policies.isAnchoredBy(tip, expected)) return;
    const problem =
      tip && this.requires(tip) ? "That key has signed nothing under its list of keys" : "It requires no signatures";
    throw new TmemError("remote-untrusted", `The remote's memory is not anchored by ${expected}. ${problem}.`, {
      hint: "Check the remote's URL, and name the key that ran tmem trust require. If both are right, ask who rewrote the branch.",
    });
  }

  /** For the ledger. The address is the one that the team gave the key, whatever the author line says. */
  describe(head: ObjectId, commit: ObjectId): Pick<LedgerCommit, "signer" | "untrusted"> {
    const { policies } = this;
    // Where nothing depends on it, a machine without ssh-keygen can still read the ledger.
    const fingerprint = policies.signerOf(commit, { ifAble: !this.hasRule });
    const [setter] = this.hasRule ? policies.before(commit).filter((id) => policies.requires([id])) : [];
    const policy = fingerprint && (setter ? policies.policyAt(setter) : readPolicy(this.store.objects.treeOf(head)));
    return {
      signer: policy ? { fingerprint, email: keyOf(policy, fingerprint)?.email ?? null } : null,
      ...(!this.isTrusted(commit) && { untrusted: true }),
    };
  }

  private saving<T>(work: () => T): T {
    const result = work();
    this.policies.cache.save();
    return result;
  }
}

const verifiers = new WeakMap<Store, SignatureVerifier>();

export function verifierFor(store: Store, context: WorkspaceContext): SignatureVerifier {
  const verifier = verifiers.get(store) ?? new SignatureVerifier(store, context);
  verifiers.set(store, verifier);
  return verifier;
}

/** The verifier of the head's history, and of that of one more commit. */
export function verifierOf({ store, context, head }: Reader, commit = head): SignatureVerifier {
  const verifier = verifierFor(store, context);
  verifier.lookForRule(head, commit);
  return verifier;
}

/** For commits that this workspace made, or took from a proposal. */
export function plainView({ objects }: Reader): TrustedView {
  return { treeOf: (commit) => objects.treeOf(commit), tainted: () => new Map() };
}

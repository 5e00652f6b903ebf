import type { StoredConflict } from "../core/types.generated.js";
import type { Guards } from "../guards/guards.js";
import { type Obstacle, Placement } from "../guards/placement.js";
import { isIndex } from "../markdown/index-lines.js";
import { type ConflictRecord, hasRecord, putRecord, removeRecord } from "../metadata/conflicts.js";
import { isFactPath } from "../model/fact/paths.js";
import { deriveId, type Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { joinIndexes } from "./join-indexes.js";
import type { Versions } from "./text/index.js";

export type Strategy = StoredConflict["strategy"];

/** Whose side `ours` is, and how a conflict over it is to be judged. */
export type ConflictOwner = Pick<StoredConflict, "owner" | "author" | "strategy">;

export interface MergeRules {
  /** Merged text is new text, so it passes the guards like any other. */
  guards: Guards;
  stampKeys?: readonly string[];
  /**
   * Goes into the ids of new conflicts. The same versions can collide a second time, and a stale clone's resolution of
   * the first conflict must not close the second.
   */
  occasion: string | null;
}

/** What became of one entry. `local` and `remote` are the versions that met. */
export interface Outcome {
  path: string;
  state: "remote-only" | "local-only" | "clean-apply" | "both-changed";
  base: Version;
  local: Version;
  remote: Version;
  conflict?: string;
}

/** The versions as they are to be merged: with a fact's count, or when a note was retired, already settled. */
export async function comparable(
  path: string,
  versions: Versions<Buffer>,
  strategy?: Strategy,
): Promise<Versions<Buffer>> {
  const hasBookkeeping =
    isFactPath(path) || [versions.ours, versions.theirs].every((side) => side.includes("expired_at:"));
  return hasBookkeeping
    ? (await import("./facts.js")).settleBookkeeping(path, versions, strategy === "exact")
    : versions;
}

/** The tree of a commit in the making, with the moves that every kind of merge is made of. */
export class Draft {
  private readonly placement: Placement;

  constructor(
    readonly tree: Tree,
    readonly rules: MergeRules,
  ) {
    this.placement = new Placement(tree);
  }

  obstacleTo(path: string): Obstacle | null {
    return this.placement.obstacleTo(path);
  }

  /** False, and no change, when something stands in the way. */
  place(path: string, version: Version): boolean {
    if (version !== null && this.obstacleTo(path)) return false;
    this.tree.put(path, version);
    if (version !== null) this.placement.added(path);
    return true;
  }

  /** The version that holds both sides' changes; undefined when they disagree. */
  async combine(
    path: string,
    { base, ours, theirs }: Versions<Version>,
    strategy: Strategy,
  ): Promise<Version | undefined> {
    if (ours === theirs) return ours;
    if (strategy !== "exact" && ours === base) return theirs;
    if (strategy !== "exact" && theirs === base) return ours;
    if (ours === null || theirs === null || (strategy !== "text" && !isFactPath(path))) return undefined;

    const { objects } = this.tree;
    const versions = {
      base: base ? objects.blob(base) : Buffer.alloc(0),
      ours: objects.blob(ours),
      theirs: objects.blob(theirs),
    };
    let bytes = await this.merge(await comparable(path, versions, strategy), strategy);
    if (!base && isIndex(path)) bytes ??= joinIndexes(versions.ours, versions.theirs);
    const merged = bytes && Buffer.from(bytes);
    const passes = merged && !this.rules.guards.checkStored(path, merged.length, () => merged);
    return passes ? objects.stage("blob", merged) : undefined;
  }

  private async merge(versions: Versions<Buffer>, strategy: Strategy): Promise<Uint8Array | undefined> {
    const { base, ours, theirs } = versions;
    if (ours.equals(theirs)) return ours;
    if (strategy === "exact") return undefined;
    if (strategy === "entry") return ours.equals(base) ? theirs : theirs.equals(base) ? ours : undefined;
    const { mergeBytes } = await import("./text/index.js");
    const { clean, bytes } = mergeBytes(versions, { stampKeys: this.rules.stampKeys });
    return clean ? bytes : undefined;
  }

  /** Merges a change from `base` to `ours` onto what the draft holds at the path, or opens a conflict. */
  async land(path: string, base: Version, ours: Version, conflictOwner: () => ConflictOwner): Promise<Outcome> {
    const theirs = this.tree.version(path);
    const versions = { path, base, local: ours, remote: theirs };
    const merged = theirs === base ? ours : await this.combine(path, { base, ours, theirs }, conflictOwner().strategy);
    if (merged === undefined || !this.place(path, merged)) return this.dispute(path, base, ours, conflictOwner());
    return { ...versions, state: theirs === base ? "local-only" : "clean-apply" };
  }

  /** Opens a conflict. The path keeps what it holds, so sharing the draft overwrites no one. */
  dispute(path: string, base: Version, ours: Version, { owner, author, strategy }: ConflictOwner): Outcome {
    const theirs = this.tree.version(path);
    let id = deriveId(path, owner, base, ours, theirs, this.rules.occasion);
    while (hasRecord(this.tree, id)) id = deriveId(id);
    putRecord(this.tree, { id, kind: "both-changed", path, owner, author, strategy, base, ours });
    return { path, state: "both-changed", base, local: ours, remote: theirs, conflict: id };
  }

  /** Closes a conflict whose sides have come to merge. */
  async closeIfMergeable({ id, path, base, ours, strategy }: ConflictRecord): Promise<Outcome | null> {
    const theirs = this.tree.version(path);
    const merged = await this.combine(path, { base, ours, theirs }, strategy);
    if (merged === undefined || !this.place(path, merged)) return null;
    removeRecord(this.tree, id);
    return { path, state: "clean-apply", base, local: ours, remote: theirs, conflict: id };
  }
}

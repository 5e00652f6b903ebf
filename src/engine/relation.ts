import { TmemError } from "../core/errors.js";
import { short } from "../core/words.js";
import { readManifest } from "../metadata/manifest.js";
import { redactUrl } from "../remote/url.js";
import type { Reader } from "./reader.js";
import type { Session } from "./session.js";
import { verifierOf } from "./signing/verifier.js";
import { lastGoodManifest } from "./validate-incoming.js";

export interface TrustOptions {
  /** Refuses any memory whose scope id is not this one. */
  expectScope?: string;
  /** Refuses any memory whose list of trusted keys does not go back to the key with this fingerprint. */
  expectSigner?: string;
  /** Joins a remote whose history or scope id has changed, in place of refusing it. */
  acceptRewrite?: boolean;
}

/** "empty": the remote has no branch. "restart": it had one, and that it is gone has been accepted. "purged": follow that, and ask again. */
export type Relation = "empty" | "restart" | "purged" | "join" | "related";

export function branchOf({ settings }: Pick<Reader, "settings">): string {
  return `tmem/${settings.scope}`;
}

/** A fetch brings every branch below this along, so that `status` can tell what waits for review. */
export function proposalPrefixOf({ settings }: Pick<Reader, "settings">): string {
  return `tmem-proposal/${settings.scope}`;
}

export function shareModeOf(reader: Reader): "direct" | "propose" {
  const mode = reader.settings["share.mode"] ?? readManifest(reader.tip()).policy.shareMode ?? "direct";
  return mode === "direct" ? mode : "propose";
}

export function expectScope(actual: string | undefined, expected: string | undefined): void {
  if (expected === undefined || actual === expected) return;
  const found = actual ? `This memory's scope id is ${actual}` : "The remote holds no memory under this scope";
  throw new TmemError("wrong-scope", `${found}, and ${expected} was expected.`, {
    hint: "Check the remote's URL and --scope. In a good workspace, tmem config scope.id prints the id.",
  });
}

/** Whether the base commit came from the remote that is set now. */
export function isSameRemote({ state, settings }: Session): boolean {
  return state.baseRemote === redactUrl(settings.remote ?? "");
}

export function setBase(session: Session, base: string): void {
  session.base = base;
  session.state.baseRemote = redactUrl(session.settings.remote ?? "");
}

/** The ways on from a branch that no longer has this workspace's base commit. */
export const LOST_HISTORY_HINTS = {
  deleted:
    "If the memory has moved, pull the code and run tmem setup. If the branch was deleted by accident, put it back with its history: tmem push --recreate",
  rewound:
    "Ask who pushed that. If it is an older copy, add the rest: tmem push --recreate. If history was removed on purpose, keep only your files: tmem pull --accept-rewrite",
  rewritten: "Ask who force-pushed it. To join what is there now, keeping your files: tmem pull --accept-rewrite",
};

/** How what was fetched stands to this workspace. Throws for a remote that must not be merged or pushed to. */
export function relationOf(session: Session, options: TrustOptions = {}): Relation {
  const { base, fetched, head, settings } = session;
  const branch = branchOf(session);
  verifierOf(session, fetched ?? head).refuseUnanchored(fetched, options.expectSigner);
  const manifest = fetched ? lastGoodManifest(session, fetched) : null;
  expectScope(manifest?.scopeId, options.expectScope);
  const rewritten = (problem: string, how: keyof typeof LOST_HISTORY_HINTS): TmemError =>
    new TmemError("remote-rewritten", `${branch} ${problem}.`, { hint: LOST_HISTORY_HINTS[how] });

  if (!fetched) {
    // Moving the team to a new, empty repository takes the history along.
    if (!base || !isSameRemote(session)) return "empty";
    if (options.acceptRewrite) return "restart";
    throw rewritten("is gone from the remote", "deleted");
  }
  if (manifest && manifest.scope !== settings.scope) {
    throw new TmemError("wrong-scope", `${branch} holds the memory of another scope.`, {
      hint: "Someone pushed the wrong history there. Have them restore the branch, or check tmem config remote.",
    });
  }
  const isOtherMemory = manifest !== null && manifest.scopeId !== readManifest(session.tip()).scopeId;
  if (isOtherMemory && base && lastGoodManifest(session, base) && !options.acceptRewrite) {
    throw new TmemError(
      "wrong-scope",
      `${branch} on the remote is another team's memory: its scope id is ${manifest.scopeId}.`,
      {
        hint: "Check tmem config remote. To share your files with that memory instead: tmem pull --accept-rewrite",
      },
    );
  }
  if (session.hooks.some((hooks) => hooks.awaitsPurge?.(session, options))) return "purged";
  if (base && !session.store.graph.isAncestor(base, fetched)) {
    if (options.acceptRewrite) return "join";
    throw rewritten(
      `no longer contains ${short(base)}`,
      session.store.graph.isAncestor(fetched, base) ? "rewound" : "rewritten",
    );
  }
  // Without a base commit the two can still be related, since a push can land unacknowledged.
  return isOtherMemory || (!base && session.store.graph.compare([head], [fetched]).bases.length === 0)
    ? "join"
    : "related";
}

// What `setup` does to a workspace's remote and branch. None of it is public.
import { explained } from "../core/errors.js";
import { formatJson } from "../core/json.js";
import type { Settings } from "../core/types.generated.js";
import type { WorkspaceContext } from "../engine/context.js";
import { changeRemote } from "../engine/hosting/address.js";
import { type Move, moveMemory } from "../engine/hosting/move.js";
import { type Reader, withReader } from "../engine/reader.js";
import { shareModeOf } from "../engine/relation.js";
import { withSession } from "../engine/session.js";
import { verifierOf } from "../engine/signing/verifier.js";
import { Placement } from "../guards/placement.js";
import { putJson } from "../metadata/files.js";
import { MANIFEST, readManifest, SKIP_CI } from "../metadata/manifest.js";
import type { Tree } from "../model/tree.js";
import type { Address } from "../remote/clone-remotes.js";

/** A remote that a person has chosen. With a `name`, the workspace goes on following that remote of the clone. */
export interface ChosenRemote extends Address {
  mayBePublic: boolean;
  mayHaveToken: boolean;
}

export interface Standing {
  /** As they are stored, with credentials. */
  settings: Settings;
  id: string;
  /** A remote has had this memory. */
  wasShared: boolean;
}

/** Vercel takes no notice of a message, and reads this from the commit that it is about to build. */
const NO_DEPLOYMENTS = formatJson({ git: { deploymentEnabled: false } });

function settingsFor({ url, name = "", mayBePublic, mayHaveToken }: ChosenRemote): Partial<Settings> {
  return {
    remote: url,
    "remote.name": name,
    "remote.push": undefined,
    "remote.public": mayBePublic || undefined,
    "remote.token": mayHaveToken && undefined,
  };
}

/** The head's tree with what stops builds. Null if it has that, or if this workspace may only propose. */
function withoutBuilds(reader: Reader, vercelFiles: string[] | null): Tree | null {
  const tree = reader.tip();
  const [before, manifest] = [tree.write(), readManifest(tree)];
  const { commitPrefix: prefix } = manifest.policy;
  const commitPrefix = vercelFiles ? (prefix ?? SKIP_CI) : prefix === SKIP_CI ? undefined : prefix;
  if (commitPrefix !== prefix) putJson(tree, MANIFEST, { ...manifest, policy: { ...manifest.policy, commitPrefix } });
  const placement = new Placement(tree);
  for (const path of vercelFiles ?? []) {
    const isFree = !tree.item(path) && !reader.guards.checkName(path) && !placement.obstacleTo(path);
    if (isFree) tree.put(path, reader.objects.stage("blob", NO_DEPLOYMENTS));
  }
  return tree.write() === before || shareModeOf(reader) === "propose" ? null : tree;
}

export class Hosting {
  constructor(private readonly context: WorkspaceContext) {}

  standing(): Promise<Standing> {
    return withReader(this.context, (reader) => ({
      settings: reader.settings,
      id: readManifest(reader.tip()).scopeId,
      wasShared: reader.base !== null,
    }));
  }

  /** For a remote that holds this memory already, or a memory that has never been shared. */
  use(remote: ChosenRemote): Promise<void> {
    return explained(() => changeRemote(this.context, settingsFor(remote)));
  }

  moveTo(remote: ChosenRemote, onCopied: () => void): Promise<Move> {
    return explained(() => moveMemory(this.context, remote, settingsFor(remote), onCopied));
  }

  /** Whether `skipBuilds` has something to do. */
  startsBuilds(vercelFiles: string[]): Promise<boolean> {
    return withReader(this.context, (reader) => withoutBuilds(reader, vercelFiles) !== null);
  }

  /**
   * Keeps a host from building the memory's branch as if it were code. `vercelFiles` is where the code has a vercel.json,
   * or null once the memory has left the code repository. Someone who could not share the commit makes none.
   */
  skipBuilds(vercelFiles: string[] | null): Promise<void> {
    return withSession(this.context, {}, async (session) => {
      const tree = withoutBuilds(session, vercelFiles);
      if (!tree) return;
      session.commit(tree, { op: "config", message: vercelFiles ? "Start no builds" : "Drop the prefix for builds" });
      if (verifierOf(session).accepts(session.head)) await session.save();
    });
  }
}

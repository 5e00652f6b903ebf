import { FIRST_FORMAT } from "../core/json.js";
import { type Annotation, formatMessage } from "../git/ledger/trailers.js";
import { putJson } from "../metadata/files.js";
import { commitPrefixOf, DEFAULT_LIMITS, MANIFEST } from "../metadata/manifest.js";
import type { Commit } from "../model/commit.js";
import type { ObjectId } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import type { WorkspaceContext } from "./context.js";
import { stageSigned } from "./signing/sign.js";

export interface CommitOptions extends Partial<Annotation> {
  op: string;
  parents?: ObjectId[];
}

/** A commit by whoever is acting, made now, under the prefix that its own tree asks for. */
export function newCommit(
  context: WorkspaceContext,
  tree: Tree,
  parents: ObjectId[],
  annotation: CommitOptions,
  author = context.author,
): Omit<Commit, "id"> {
  const defaults = { message: "", prefix: commitPrefixOf(tree), agent: context.agent, notes: [], confirmed: [] };
  const message = formatMessage({ ...defaults, ...annotation });
  return { tree: tree.write(), parents, author, time: context.now() / 1000, message };
}

/** Stages the root commit of a new memory. */
export function firstCommit(committer: Parameters<typeof stageSigned>[0], commitPrefix?: string): ObjectId {
  const { context, settings, store } = committer;
  const tree = new Tree(store.objects, null);
  // The first push that needs later secret rules raises them.
  const policy = { ...DEFAULT_LIMITS, secretRules: 1, commitPrefix };
  putJson(tree, MANIFEST, { format: FIRST_FORMAT, scope: settings.scope, scopeId: context.randomId(), policy });
  const message = `Start the memory "${settings.scope}"`;
  return stageSigned(committer, newCommit(context, tree, [], { op: "init", message }));
}

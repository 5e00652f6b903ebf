import { FIRST_FORMAT } from "../core/json.js";
import { formatMessage } from "../git/ledger/trailers.js";
import { putJson } from "../metadata/files.js";
import { DEFAULT_LIMITS, MANIFEST } from "../metadata/manifest.js";
import type { ObjectId } from "../model/objects.js";
import { Tree } from "../model/tree.js";
import { stageSigned } from "./signing/sign.js";

/** Stages the root commit of a new memory. */
export function firstCommit(committer: Parameters<typeof stageSigned>[0], commitPrefix?: string): ObjectId {
  const { context, settings, store } = committer;
  const tree = new Tree(store.objects, null);
  // The first push that needs later secret rules raises them.
  const policy = { ...DEFAULT_LIMITS, secretRules: 1, commitPrefix };
  putJson(tree, MANIFEST, { format: FIRST_FORMAT, scope: settings.scope, scopeId: context.randomId(), policy });
  const message = formatMessage({
    message: `Start the memory "${settings.scope}"`,
    op: "init",
    prefix: commitPrefix,
    agent: context.agent,
    notes: [],
    confirmed: [],
  });
  return stageSigned(committer, {
    tree: tree.write(),
    parents: [],
    author: context.author,
    time: context.now() / 1000,
    message,
  });
}

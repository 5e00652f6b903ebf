import { firstParentLine } from "../../git/ledger/history.js";
import { commitPrefixOf } from "../../metadata/manifest.js";
import type { WorkspaceContext } from "../context.js";
import { rewriteCommits } from "../rewrite/commits.js";
import { unpushedCommits } from "../rewrite/unpushed.js";
import { withSession } from "../session.js";
import { stageSigned } from "../signing/sign.js";

/**
 * A host's rules hold for every commit of a push, so a new `commit.prefix` or signing key gets nothing through while older
 * commits wait. This makes those again with the present prefix and key. False when that changes nothing.
 */
export function restampUnpushed(context: WorkspaceContext): Promise<boolean> {
  return withSession(context, {}, async (session) => {
    const prefix = commitPrefixOf(session.tip());
    const newIds = rewriteCommits(session.objects, {
      commits: firstParentLine(session.head, unpushedCommits(session)).toReversed(),
      always: true,
      edit: ({ annotation }) => void Object.assign(annotation, { prefix }),
      stage: (commit) => stageSigned(session, commit),
    });
    const head = newIds.get(session.head) ?? session.head;
    if (head === session.head || session.report.signingFailure) return false;
    session.head = head;
    await session.save();
    return true;
  });
}

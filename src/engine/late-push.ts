import { teamParent } from "../git/ledger/arrivals.js";
import type { ObjectId } from "../model/objects.js";
import type { Session } from "./session.js";

const LATE_MS = 86_400_000;

/**
 * Git keeps no time for a push, so a note written offline last month would count as the team's since last month.
 * When commits over a day old would go out as a fast-forward, a merge on top records when the team got them.
 */
export async function dateLatePush(session: Session): Promise<void> {
  const { head, fetched, objects, store, context } = session;
  if (!fetched) return;
  const unshared = new Set(store.graph.compare([head], [fetched]).left.map(({ id }) => id));
  for (let id: ObjectId | undefined = head; id && unshared.has(id); id = teamParent(objects.commit(id))) {
    if (context.now() - objects.commit(id).time * 1000 <= LATE_MS) continue;
    session.commit(session.tip(), {
      op: "merge",
      message: "Share earlier edits",
      agent: null,
      parents: [head, fetched],
    });
    return session.save();
  }
}

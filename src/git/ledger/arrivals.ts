// The ledger as the team saw it: one state of its branch after another.
import type { Commit } from "../../model/commit.js";
import type { ObjectId } from "../../model/objects.js";
import type { ObjectStore } from "../object-store.js";
import { parseMessage } from "./trailers.js";

export interface Arrival {
  commit: Commit;
  /** Where the team's branch stood before. */
  previous: ObjectId | undefined;
  /** The commit, and all that reached the team by it, parents before children. */
  brought: Commit[];
}

/** A sync's merge has the team's history as its second parent. One that takes a proposal, as git's do, has it first. */
export function teamParent({ parents: [first, second], message }: Commit): ObjectId | undefined {
  if (!second) return first;
  const { op, message: subject } = parseMessage(message);
  return op === "merge" && !/ from (?!tmem\/)\S+$/.test(subject) ? second : first;
}

/** Oldest first. */
export function arrivalsTo(objects: ObjectStore, head: ObjectId): Arrival[] {
  const line: Omit<Arrival, "brought">[] = [];
  for (let id: ObjectId | undefined = head; id; id = line.at(-1)?.previous) {
    const commit = objects.commit(id);
    line.push({ commit, previous: teamParent(commit) });
  }
  const seen = new Set<ObjectId>();
  return line.reverse().map((step) => {
    const brought: Commit[] = [];
    const stack = [step.commit];
    for (let commit = stack.at(-1); commit; commit = stack.at(-1)) {
      const parent = commit.parents.find((id) => !seen.has(id));
      if (parent) stack.push(objects.commit(parent));
      else {
        seen.add(commit.id);
        brought.push(stack.pop() as Commit);
      }
    }
    return { ...step, brought };
  });
}

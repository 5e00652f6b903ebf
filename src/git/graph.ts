import type { Commit } from "../model/commit.js";
import type { ObjectId } from "../model/objects.js";
import type { Generations } from "./generations.js";
import type { ObjectStore } from "./object-store.js";

export interface Divergence {
  /** The newest common ancestors. */
  bases: ObjectId[];
  /** Commits that only one side has, children before parents. */
  left: Commit[];
  right: Commit[];
}

const LEFT = 1;
const RIGHT = 2;
const BELOW_A_BASE = 4;

/** Removes and returns the item with the highest score. The lists are as short as history is wide. */
export function takeHighest<T>(items: T[], score: (item: T) => number): T | undefined {
  let best = 0;
  for (const [i, item] of items.entries()) if (score(item) > score(items[best] as T)) best = i;
  return items.splice(best, 1)[0];
}

/** Questions about ancestry. */
export class Graph {
  constructor(
    private readonly objects: ObjectStore,
    readonly generations: Generations,
  ) {}

  /** Reads only the commits since the two sides parted. */
  compare(left: ObjectId[], right: ObjectId[]): Divergence {
    const result: Divergence = { bases: [], left: [], right: [] };
    const marks = new Map<ObjectId, number>();
    const queue: ObjectId[] = [];
    const mark = (id: ObjectId, bits: number): void => {
      if (!marks.has(id)) queue.push(id);
      marks.set(id, (marks.get(id) ?? 0) | bits);
    };
    for (const id of left) mark(id, LEFT);
    for (const id of right) mark(id, RIGHT);
    while (queue.some((id) => (marks.get(id) ?? 0) < BELOW_A_BASE)) {
      const id = takeHighest(queue, (queued) => this.generations.of(queued)) as ObjectId;
      const commit = this.objects.commit(id);
      const bits = marks.get(id) ?? 0;
      if (bits === LEFT) result.left.push(commit);
      if (bits === RIGHT) result.right.push(commit);
      if (bits === LEFT + RIGHT) result.bases.push(id);
      for (const parent of commit.parents) mark(parent, bits === LEFT + RIGHT ? bits | BELOW_A_BASE : bits);
    }
    return result;
  }

  /** For each tip, the `bases` and `right` of a comparison with `left`, from one walk of the history that they share. */
  forks(left: ObjectId[], tips: ObjectId[]): (tip: ObjectId) => Omit<Divergence, "left"> {
    const beyond = new Map(this.compare(left, tips).right.map((commit) => [commit.id, commit]));
    return (tip) => {
      const reached = new Set([tip]);
      for (const id of reached) for (const parent of beyond.get(id)?.parents ?? []) reached.add(parent);
      return this.compare(
        [...reached].filter((id) => !beyond.has(id)),
        [tip],
      );
    };
  }

  isAncestor(ancestor: ObjectId, of: ObjectId): boolean {
    return ancestor === of || this.compare([ancestor], [of]).left.length === 0;
  }

  /** Newest first by time, yet never a commit before one that descends from it. Reads little more than is consumed. */
  *walk(tip: ObjectId): Generator<Commit> {
    const unshownChildren = new Map<ObjectId, number>([[tip, 0]]);
    const unexplored = [tip];
    const exploreAbove = (generation: number): void => {
      while (unexplored.some((id) => this.generations.of(id) > generation)) {
        const id = takeHighest(unexplored, (queued) => this.generations.of(queued)) as ObjectId;
        for (const parent of this.objects.commit(id).parents) {
          if (!unshownChildren.has(parent)) unexplored.push(parent);
          unshownChildren.set(parent, (unshownChildren.get(parent) ?? 0) + 1);
        }
      }
    };
    const ready = [this.objects.commit(tip)];
    while (ready.length > 0) {
      const commit = takeHighest(ready, ({ time }) => time) as Commit;
      yield commit;
      for (const parent of commit.parents) {
        exploreAbove(this.generations.of(parent));
        const waiting = (unshownChildren.get(parent) ?? 1) - 1;
        unshownChildren.set(parent, waiting);
        if (waiting === 0) ready.push(this.objects.commit(parent));
      }
    }
  }
}

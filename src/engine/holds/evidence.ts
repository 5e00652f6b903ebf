// What the ledger can tell about whether an edit is an accident.

import { ownChanges } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { type Commit, identityField } from "../../model/commit.js";
import type { Change } from "../../model/tree-diff.js";
import type { Reader } from "../reader.js";

const HOUR = 3600;
/** Bounds the search for an author's own commits in a history that has none. */
const MOST_COMMITS = 2000;

/** All that is unshared, and an agent's last hour. Where nothing was ever shared, the author's last hour. */
function recentCommits({ store, head, base, context }: Reader, agent: string | null): Commit[] {
  const unshared = new Set(base ? store.graph.compare([head], [base]).left.map(({ id }) => id) : []);
  const since = agent || !base ? context.now() / 1000 - HOUR : undefined;
  const commits: Commit[] = [];
  let [isWithinHour, seen] = [since !== undefined, 0];
  for (const commit of store.graph.walk(head)) {
    if (unshared.size === 0 && (!isWithinHour || ++seen > MOST_COMMITS)) break;
    // Only this author's clock can be compared with this one.
    const isOwn = isWithinHour && commit.author.email === identityField(context.author.email);
    if (isOwn && commit.time < (since ?? 0)) isWithinHour = false;
    const counts =
      isOwn && isWithinHour && (!base || parseMessage(commit.message).agent === identityField(agent ?? ""));
    if (unshared.delete(commit.id) || counts) commits.push(commit);
  }
  return commits;
}

/**
 * The recent deletions that still stand, with the additions that may have made them renames. What a command such as
 * `forget` deleted was asked for, and a confirmed mass deletion starts the count again.
 */
export function earlierChanges(reader: Reader, agent: string | null, now: Change[]): Change[] {
  const tip = reader.tip();
  const deleted = new Map<string, Change>();
  const additions: Change[][] = [];
  for (const commit of recentCommits(reader, agent)) {
    const { op, confirmed } = parseMessage(commit.message);
    if (op !== "commit") continue;
    if (confirmed.some((path) => reader.objects.treeOf(commit.id).version(path) === null)) break;
    const changes = ownChanges(reader.objects, commit);
    for (const change of changes)
      if (!change.after && !tip.version(change.path) && !deleted.has(change.path)) deleted.set(change.path, change);
    additions.push(changes.filter(({ before }) => before === null));
  }
  const gone = new Set([...deleted.keys(), ...now.flatMap(({ path, after }) => (after ? [] : path))]);
  // Notes that were added together are not each other's renames, however alike.
  const targets = additions.filter((added) => !added.some(({ path }) => gone.has(path)) || added.length === 1).flat();
  return [...deleted.values(), ...targets.filter(({ path }) => !gone.has(path) && tip.version(path))];
}

/** The paths of the changes that bring back a version which the same path had before. */
export function goingBack({ store, objects, head }: Reader, changes: Change[]): Set<string> {
  const wanted = new Map(changes.flatMap(({ path, after }) => (after && objects.has(after) ? [[path, after]] : [])));
  const found = new Set<string>();
  for (const commit of wanted.size > 0 ? store.graph.walk(head) : []) {
    for (const { path, before } of ownChanges(objects, commit)) if (wanted.get(path) === before) found.add(path);
    if (found.size === wanted.size) break;
  }
  return found;
}

// What a proposal holds that is still to be decided.
import type { Decision } from "../../core/types.generated.js";
import { byPath } from "../../core/words.js";
import type { Reader } from "../../engine/reader.js";
import { proposalPrefixOf } from "../../engine/relation.js";
import type { Session } from "../../engine/session.js";
import { verifierOf } from "../../engine/signing/verifier.js";
import { refuseExcess } from "../../engine/validate-incoming.js";
import type { Divergence } from "../../git/graph.js";
import { ownChanges } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { isIndex } from "../../markdown/index-lines.js";
import { hasRecord, isConflict, parseRecord, RECORDS, readRecords } from "../../metadata/conflicts.js";
import { decisionOn, decisionsMark } from "../../metadata/decisions.js";
import type { Commit } from "../../model/commit.js";
import { deriveId, type ObjectId, type Version } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";
import { type Change, diffFiles } from "../../model/tree-diff.js";
import { mirrored, trackedTip } from "../../remote/mirror.js";
import { withoutLinesOn } from "../redaction/index-lines.js";

export interface ProposedChange extends Change {
  /** The ids of the open conflicts at this path that it ends. */
  resolves: string[];
}

export interface Contents {
  branch: string;
  tip: ObjectId;
  /** Where it parted from the team's history. */
  bases: [ObjectId, ...ObjectId[]];
  /** Children before parents. */
  commits: Commit[];
  waiting: ProposedChange[];
  declined: (ProposedChange & { decision: Decision })[];
  /** What each index is offered as, if it has lines on notes that were declined. */
  trimmed: Map<string, Version>;
  /** Some of its commits were reviewed and not merged, or replaced, so its history may hold what was turned down or withdrawn. */
  isStale: boolean;
}

export function ownBranch(reader: Reader | Session): string {
  const state = "state" in reader ? reader.state : reader.store.readState();
  return `${proposalPrefixOf(reader)}/${state?.id.slice(0, 8)}`;
}

export function knownProposals(reader: Reader): Map<string, ObjectId> {
  return mirrored(reader.store.refs, proposalPrefixOf(reader));
}

/** A hash of the lines that a change adds and removes, which outlasts a teammate's edit elsewhere in the entry. */
export function linesOf({ objects, guards }: Reader, { before, after }: Change): string {
  if (!before || !after || [before, after].some((blob) => objects.sizeOf(blob) > guards.policy.entryBytes))
    return deriveId(after);
  const counts = new Map<string, number>();
  for (const [blob, step] of [[before, -1] as const, [after, 1] as const])
    for (const line of objects.blob(blob).toString("latin1").split(/\r?\n/))
      counts.set(line, (counts.get(line) ?? 0) + step);
  return deriveId(...[...counts].flatMap(([line, n]) => (n === 0 ? [] : `${n} ${line}`)).sort());
}

function declines(reader: Reader, decision: Decision, change: Change): boolean {
  if (decision.outcome !== "declined") return false;
  if (decision.after === change.after) return true;
  return decision.before !== change.before && decision.lines === linesOf(reader, change);
}

function changesBetween(base: Tree, tree: Tree, team: Tree): ProposedChange[] {
  const changes = new Map<string, ProposedChange>();
  for (const change of diffFiles(base, tree)) changes.set(change.path, { ...change, resolves: [] });
  for (const id of base.list(RECORDS).keys()) {
    const isEnded = !hasRecord(tree, id) && hasRecord(team, id);
    const record = isEnded ? parseRecord(base, id) : null;
    if (!record?.ok || !isConflict(record.value)) continue;
    const { path } = record.value;
    const resolves = [...(changes.get(path)?.resolves ?? []), id];
    changes.set(path, { path, before: base.version(path), after: tree.version(path), resolves });
  }
  return [...changes.values()];
}

/** Null if it shares no history with `team`: the commits whose entries and decisions count, the newest first. */
export function contentsOf(
  reader: Reader,
  branch: string,
  tip: ObjectId,
  team: ObjectId[],
  fork: Omit<Divergence, "left"> = reader.store.graph.compare(team, [tip]),
): Contents | null {
  const { objects, head } = reader;
  const { bases, right: commits } = fork;
  const [first, ...others] = bases;
  if (!first) return null;
  const [base, tree] = [objects.treeOf(first), objects.treeOf(tip)];
  const trees = team.map((id) => (id === head ? reader.tip() : verifierOf(reader, id).treeOf(id)));
  if (commits.length > 0 && tip !== head) refuseExcess(tree, reader.tip(), reader.guards.policy.entries);
  const reviewed = trees.filter((one) => decisionsMark(one, branch));
  const isStale = commits.some(
    ({ id, message }) =>
      parseMessage(message).op === "replace" ||
      reviewed.some((one) => decisionsMark(one, branch) !== decisionsMark(objects.treeOf(id), branch)),
  );
  const contents: Contents = {
    branch,
    tip,
    bases: [first, ...others],
    commits,
    waiting: [],
    declined: [],
    trimmed: new Map(),
    isStale,
  };
  const changes = changesBetween(base, tree, trees[0] ?? base);
  // Indexes last, since they depend on which notes were declined.
  for (const change of changes.sort((a, b) => Number(isIndex(a.path)) - Number(isIndex(b.path)))) {
    const { path, resolves } = change;
    const decisions = reviewed.flatMap((one) => decisionOn(one, branch, path) ?? []);
    // A version that was taken without its commits is what the next one is a change to.
    const known = decisions.length > 0 ? decisionOn(base, branch, path)?.commit : undefined;
    const taken = decisions.find(({ outcome, commit }) => outcome === "taken" && commit !== known);
    if (taken?.after === change.after) continue;
    if (taken && (taken.after === null || objects.has(taken.after))) change.before = taken.after;
    const offered = { ...change, after: withoutDeclinedLines(reader, tree, change, contents.declined) };
    if (offered.after !== change.after) contents.trimmed.set(path, offered.after);
    const standing: Version[] = [change.before, ...trees.map((one) => one.version(path))];
    if (resolves.length === 0 && (standing.includes(change.after) || standing.includes(offered.after))) continue;
    const decision = decisions.find((one) => declines(reader, one, change) || declines(reader, one, offered));
    if (decision) contents.declined.push({ ...offered, decision });
    else contents.waiting.push(offered);
  }
  for (const list of [contents.waiting, contents.declined]) list.sort(byPath);
  return contents;
}

/** An index line sums a note up, so what was declined in the note must not come in by its line. */
function withoutDeclinedLines(
  reader: Reader,
  tree: Tree,
  { path, before, after }: Change,
  declined: Change[],
): Version {
  const { objects, guards, context } = reader;
  if (!after || !isIndex(path) || declined.length === 0 || guards.checkSize(objects.sizeOf(after))) return after;
  let bytes = objects.blob(after);
  const earlier = before ? objects.blob(before) : null;
  for (const { path: note } of declined)
    bytes = withoutLinesOn({ note, tree, root: context.dir }, path, bytes, earlier);
  return bytes.length === 0 && !before ? null : objects.stage("blob", bytes);
}

/** What this workspace has that the team lacks, as a proposal on a branch. */
export function ownContents(reader: Reader, branch = ownBranch(reader)): Contents | null {
  const contents = reader.fetched && contentsOf(reader, branch, reader.head, [reader.fetched]);
  if (!contents) return null;
  // Every clone puts back what the guards rejected, so that is nobody's proposal.
  const rejected = new Set(readRecords(reader.tip()).flatMap((record) => (isConflict(record) ? [] : record.path)));
  if (rejected.size === 0) return contents;
  const sourceOf = sourcesOf(reader, contents);
  const waiting = contents.waiting.filter(({ path }) => !rejected.has(path) || !isMerge(sourceOf(path)));
  return { ...contents, waiting };
}

/** Whether all that this workspace has beyond the team's memory is with the reviewers, or was declined. */
export function isAllOffered(reader: Reader): boolean {
  const branch = ownBranch(reader);
  const tip = trackedTip(reader.store.refs, branch);
  const own = tip || decisionsMark(reader.tip(), branch) ? ownContents(reader, branch) : null;
  if (!own || !reader.fetched || own.waiting.length + own.declined.length === 0) return false;
  const sent = tip ? contentsOf(reader, branch, tip, [reader.fetched])?.waiting : [];
  const versions = new Map(sent?.map(({ path, after }) => [path, after]));
  return own.waiting.every(({ path, after }) => versions.get(path) === after);
}

export function declinedHere(reader: Reader): Decision[] {
  const own = decisionsMark(reader.tip(), ownBranch(reader)) ? ownContents(reader) : null;
  return own?.declined.map(({ decision }) => decision) ?? [];
}

function isMerge({ message, parents }: Commit): boolean {
  return parents.length > 1 || parseMessage(message).op === "merge";
}

/** Finds the commit that last changed a path: an edit, where there is one, rather than a merge that carried it on. */
export function sourcesOf({ objects }: Reader, { commits, tip }: Contents): (path: string) => Commit {
  const sources = new Map<string, Commit>();
  for (const commit of commits.toSorted((a, b) => Number(isMerge(a)) - Number(isMerge(b))))
    for (const { path } of ownChanges(objects, commit)) if (!sources.has(path)) sources.set(path, commit);
  return (path) => sources.get(path) ?? objects.commit(tip);
}

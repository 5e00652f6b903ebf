// The net change to each entry since a time, as the ledger has it.

import { textOf } from "../core/encoding.js";
import { parseTime } from "../core/times.js";
import type { Diff, EntryChange, EntryDiff } from "../core/types.generated.js";
import { byPath } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { patchOf, printableTexts, withheld } from "../engine/patch.js";
import { type Reader, withReader } from "../engine/reader.js";
import { normalizePath, noSuchEntry } from "../engine/revisions.js";
import { holdsRejected } from "../engine/signing/untrusted.js";
import { verifierOf } from "../engine/signing/verifier.js";
import { requireUndisputed, withheldPaths } from "../features/entries/access.js";
import { factSubject } from "../features/review/subject.js";
import { Folder } from "../folder/folder.js";
import { arrivalsTo } from "../git/ledger/arrivals.js";
import { attributionOf, ownChanges } from "../git/ledger/history.js";
import { parseMessage } from "../git/ledger/trailers.js";
import { escapeHidden } from "../guards/hidden-text.js";
import type { Commit } from "../model/commit.js";
import { split } from "../model/fact/fields.js";
import { lifetimeOf, whyRetired } from "../model/lifetime.js";
import type { ObjectId, Version } from "../model/objects.js";
import { type Change, diffFiles, isWithin, kindOfChange } from "../model/tree-diff.js";

export interface SinceOptions {
  /** A date, a date and time, or an age such as "7 days". */
  since: string | Date;
  path?: string;
  /** False leaves each patch empty. */
  patch?: boolean;
}

type NetChange = Change & { edits: Commit[] };

/** The rule is asked about first, since to look for one below each commit would walk history each time. */
function lacksSignature(reader: Reader, commit: ObjectId, path: string): boolean {
  return verifierOf(reader).requires(commit) && holdsRejected(reader, commit, path);
}

/** An edit counts from when it reached the team, however long ago it was written. */
function netChanges(reader: Reader, options: SinceOptions): NetChange[] {
  const { objects, head, context } = reader;
  const [since, target] = [parseTime(options.since, context.now(), "start"), normalizePath(reader, options.path ?? "")];
  const isRecent = ({ time }: Commit): boolean => time * 1000 >= since;
  const folder = new Folder(context.fs, context.dir, reader.settings["entries.include"] ?? []);
  const [tip, net] = [reader.tip(), new Map<string, NetChange>()];
  for (const { commit, previous, brought } of arrivalsTo(objects, head)) {
    if (!brought.some(isRecent)) continue;
    const writers = new Map<string, Commit[]>();
    for (const one of brought.length > 1 ? brought : [])
      for (const { path } of ownChanges(objects, one)) if (!writers.get(path)?.push(one)) writers.set(path, [one]);
    // Which side of a merge by plain git was the team's is unknown, so there only the time of an edit counts.
    const isPlainMerge = brought.length > 1 && parseMessage(commit.message).op === "external";
    for (const { path, before } of diffFiles(objects.treeOf(previous), objects.treeOf(commit.id))) {
      const edits = writers.get(path) ?? [commit];
      if (!isWithin(path, target) || !folder.covers(path) || (isPlainMerge && !edits.some(isRecent))) continue;
      if (net.get(path)?.edits.push(...edits)) continue;
      // A version that no trusted key signed never was the memory.
      const isUnsigned = previous && lacksSignature(reader, previous, path);
      const then = isUnsigned ? verifierOf(reader).treeOf(previous).version(path) : before;
      net.set(path, { path, before: then, after: tip.version(path), edits });
    }
  }
  return [...net.values()].filter(({ before, after }) => before !== after).sort(byPath);
}

/** The edits that the guards let in. Unsigned ones that made it to the head were vouched for, as a proposal's are. */
function acceptedEdits(reader: Reader, { path, after, edits }: NetChange): Commit[] {
  if (edits.length === 1) return edits;
  return edits.filter(({ id, message }) => {
    const version = reader.objects.treeOf(id).version(path);
    if (parseMessage(message).op !== "external" || version === after) return true;
    return !lacksSignature(reader, id, path) && !(version && reader.checkBlob(path, version));
  });
}

/** Each person and agent once, with the time of their last edit. Whoever merged two edits wrote neither. */
function actorsOf(commits: Commit[]): NonNullable<EntryDiff["by"]> {
  const written = commits.filter(({ message }) => parseMessage(message).op !== "merge");
  const actors = (written.length > 0 ? written : commits).map(attributionOf);
  const last = new Map(actors.map((one) => [JSON.stringify([one.author.name, one.agent]), one]));
  return [...last.values()].map(({ author, agent, time }) => ({ author: author.name, ...(agent && { agent }), time }));
}

/** Why an entry that held at the start, or was added since, no longer does. */
function retirementOf(reader: Reader, { path, before, after }: Change): string | undefined {
  const whyAt = (version: Version): string | undefined => {
    const text = version && textOf(reader.objects.blob(version));
    return text ? whyRetired(lifetimeOf(split(text)), reader.context.now()) : undefined;
  };
  const isReadable = (version: Version): boolean =>
    !version || !reader.guards.checkSize(reader.objects.sizeOf(version));
  const why = isReadable(before) && isReadable(after) && whyAt(after);
  return why && !whyAt(before) && !reader.guards.checkText(path, why) ? escapeHidden(why) : undefined;
}

/** With `isGated`, for a caller that may be a hosted agent. */
export function diffSince(context: WorkspaceContext, options: SinceOptions, isGated = false): Promise<Diff> {
  return withReader(context, async (reader) => {
    const { patch = true } = options;
    const disputed = isGated && patch ? withheldPaths(reader) : new Set();
    const entries: EntryDiff[] = [];
    for (const change of netChanges(reader, options)) {
      const retired = reader.hosted ? undefined : retirementOf(reader, change);
      const subject = factSubject(reader, change.path, change.after ?? change.before);
      entries.push({
        path: reader.guards.shown(change.path),
        stage: "since",
        state: "clean-apply",
        change: kindOfChange(change),
        ...(retired && { retired }),
        ...(subject && { subject }),
        by: actorsOf(acceptedEdits(reader, change)),
        patch: !patch ? "" : disputed.has(change.path) ? withheld("it is disputed") : await patchOf(reader, change),
      });
    }
    return { entries };
  });
}

/** One entry as it was then and as it is now. */
export function changeSince(context: WorkspaceContext, options: SinceOptions & { path: string }): Promise<EntryChange> {
  return withReader(context, (reader) => {
    const path = normalizePath(reader, options.path);
    requireUndisputed(reader, path);
    const change = netChanges(reader, options).find((one) => one.path === path);
    if (change) return printableTexts(reader, change);
    throw noSuchEntry(reader, path, " that has changed since then");
  });
}

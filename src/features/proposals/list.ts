// Finding and reading proposals.

import { TmemError } from "../../core/errors.js";
import type { EntryChange, Proposal, ProposalList } from "../../core/types.generated.js";
import { shellWord } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { asOfLastFetch, withRemote } from "../../engine/network.js";
import { patchOf, printableTexts, withheld } from "../../engine/patch.js";
import { type Reader, withReader } from "../../engine/reader.js";
import { proposalPrefixOf } from "../../engine/relation.js";
import { fetch } from "../../engine/sync.js";
import { attributionOf } from "../../git/ledger/history.js";
import { maskSecrets } from "../../guards/guards.js";
import { deriveId, type ObjectId } from "../../model/objects.js";
import { diffFiles, kindOfChange } from "../../model/tree-diff.js";
import { noteBranch, trackedTip } from "../../remote/mirror.js";
import { requireUndisputed } from "../entries/access.js";
import { checkBranch } from "./branches.js";
import { type Contents, contentsOf, knownProposals, ownBranch, sourcesOf } from "./contents.js";
import { type ProposalRows, readKnown, saveKnown } from "./known.js";
import { noteShown } from "./shown.js";

export interface ProposalsOptions {
  /** Only this one, with its diff. */
  branch?: string;
  /** With `branch`: as it was at this commit. */
  at?: string;
  /** False leaves the diff out. */
  patch?: boolean;
  /** False reads what was last fetched, and stays off the network. */
  fetch?: boolean;
}

const UNREVIEWED = "a hosted agent reads no text that waits for review";

export function noSuchProposal(message: string): TmemError {
  return new TmemError("not-found", maskSecrets(message), { hint: "To see what waits for review: tmem proposals" });
}

/** A reviewer's own decisions count before they are pushed. */
function reviewersTeam({ head, fetched, store }: Reader): ObjectId[] {
  return fetched && !store.graph.isAncestor(fetched, head) ? [fetched, head] : [head];
}

/** A proposer's head holds the proposal itself. */
function teamFor(reader: Reader, branch: string): ObjectId[] {
  if (branch !== ownBranch(reader)) return reviewersTeam(reader);
  return reader.fetched ? [reader.fetched] : [];
}

function describe(reader: Reader, contents: Contents): Proposal {
  const { branch, tip, waiting, commits } = contents;
  const sourceOf = sourcesOf(reader, contents);
  const sources = new Set(waiting.map(({ path }) => sourceOf(path).id));
  const actors = new Map(
    commits.flatMap((one) => (sources.has(one.id) ? [[one.id, attributionOf(one)] as const] : [])),
  );
  const [newest = attributionOf(reader.objects.commit(tip))] = actors.values();
  const entries = waiting.map(({ path, before, after, resolves }): Proposal["entries"][number] => {
    const { author, agent } = actors.get(sourceOf(path).id) ?? newest;
    return {
      path: reader.guards.shown(path),
      change: before === after ? "unchanged" : kindOfChange({ before, after }),
      author: author.name,
      agent,
      ...(resolves.length > 0 && { resolves: true }),
    };
  });
  const { author, agent, time } = newest;
  const mine = branch === ownBranch(reader);
  return { branch: maskSecrets(branch), commit: tip, author, agent, time, ...(mine && { mine }), entries };
}

/** Anyone can push a branch, so one that cannot be read is passed over. */
function rowFor(reader: Reader, tip: ObjectId, read: () => Contents | null): ProposalRows[string] {
  try {
    const contents = read();
    if (!contents) return { tip, needs: [] };
    const paths = diffFiles(reader.objects.treeOf(contents.bases[0]), reader.objects.treeOf(tip)).map(
      ({ path }) => path,
    );
    const needs = [...contents.commits.map(({ id }) => id), ...paths].map((one) => deriveId(one));
    return { tip, needs, ...(contents.waiting.length > 0 && { proposal: describe(reader, contents) }) };
  } catch (error) {
    if (error instanceof TmemError) return { tip, needs: [] };
    throw error;
  }
}

function oldestFirst(proposals: Proposal[]): Proposal[] {
  return proposals.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}

/** What waits on these branches, apart from this workspace's own. */
export function teammatesProposals(reader: Reader, tips: Map<string, ObjectId>): Proposal[] {
  const own = ownBranch(reader);
  const others = [...tips].filter(([branch]) => branch !== own);
  if (others.length === 0) return [];
  const team = reviewersTeam(reader);
  const { rows, isCurrent } = readKnown(reader, team);
  const unread = others.filter(([branch, tip]) => rows[branch]?.tip !== tip);
  if (unread.length > 0) {
    const forkOf = reader.store.graph.forks(
      team,
      unread.map(([, tip]) => tip),
    );
    for (const [branch, tip] of unread)
      rows[branch] = rowFor(reader, tip, () => contentsOf(reader, branch, tip, team, forkOf(tip)));
  }
  const branches = Object.fromEntries(Object.entries(rows).filter(([branch]) => tips.has(branch)));
  if (!isCurrent || unread.length > 0) saveKnown(reader, { team, branches });
  return oldestFirst(others.flatMap(([branch]) => rows[branch]?.proposal ?? []));
}

/** As last fetched. */
function waitingProposals(reader: Reader): Proposal[] {
  const [tips, branch] = [knownProposals(reader), ownBranch(reader)];
  const tip = tips.get(branch);
  const own = tip && rowFor(reader, tip, () => contentsOf(reader, branch, tip, teamFor(reader, branch))).proposal;
  return oldestFirst([...teammatesProposals(reader, tips), ...(own ? [own] : [])]);
}

/** Fetches a proposal, and then the memory: in this order, whatever the one has of the other is verified as such. */
export async function fetchProposal(
  context: WorkspaceContext,
  branch: string | undefined,
  options: Parameters<typeof fetch>[1] = {},
): Promise<void> {
  if (branch !== undefined && !branch.startsWith(`${proposalPrefixOf({ settings: context.readSettings() })}/`)) {
    const tip = await withRemote(context, "pull", (transport) => transport.fetch(), branch);
    await withReader(context, ({ store }) => noteBranch(store.refs, branch, tip));
  }
  await fetch(context, options);
}

/** The commit of a proposal that was read: by its whole id, or by the start of one that is still on the branch. */
export function commitOf(reader: Reader, branch: string, at: string | undefined): ObjectId {
  const { objects, store, head } = reader;
  const [tip, start] = [trackedTip(store.refs, branch), at?.toLowerCase()];
  if (start && /^[0-9a-f]{40}$/.test(start) && objects.has(start) && objects.typeOf(start) === "commit") return start;
  if (!tip) throw noSuchProposal(`The remote has no branch ${shellWord(branch)}.`);
  if (start === undefined) return tip;
  const ids = new Set([tip, ...store.graph.compare([head], [tip]).right.map(({ id }) => id)]);
  const [match, ...others] = [...ids].filter((id) => start.length >= 4 && id.startsWith(start));
  if (match && others.length === 0) return match;
  throw noSuchProposal(`${shellWord(at ?? "")} names no single commit of ${branch}.`);
}

function read(reader: Reader, branch: string, at: string | undefined): Contents {
  const contents = contentsOf(reader, branch, commitOf(reader, branch, at), teamFor(reader, branch));
  if (contents) return contents;
  throw noSuchProposal(`${branch} shares no history with this memory.`);
}

export async function listProposals(context: WorkspaceContext, options: ProposalsOptions): Promise<ProposalList> {
  const { branch, at, patch = true } = options;
  if (branch !== undefined) checkBranch(branch);
  const warnings = options.fetch === false ? undefined : await fetchProposal(context, branch).catch(asOfLastFetch);
  return withReader(context, async (reader) => {
    const showing = (proposals: Proposal[]): ProposalList => {
      // Without a fetch it is a summary, or the page, which names the commit in each decision.
      if (options.fetch !== false) noteShown(reader, proposals);
      return { proposals, ...(warnings && { warnings }) };
    };
    if (branch === undefined) return showing(waitingProposals(reader));
    if (patch) requireUndisputed(reader);
    const contents = read(reader, branch, at);
    const proposal = describe(reader, contents);
    for (const [i, change] of patch ? contents.waiting.entries() : []) {
      const entry = proposal.entries[i];
      if (entry && entry.change !== "unchanged")
        entry.patch = reader.hosted ? withheld(UNREVIEWED) : await patchOf(reader, change);
    }
    return showing([proposal]);
  });
}

/** One entry before and after a proposal, which may hold thousands. */
export function proposedChange(
  context: WorkspaceContext,
  { branch, at, path }: { branch: string; at?: string; path: string },
): Promise<EntryChange> {
  checkBranch(branch);
  return withReader(context, (reader) => {
    requireUndisputed(reader, path);
    const change = read(reader, branch, at).waiting.find((one) => reader.guards.shown(one.path) === path);
    if (!change) throw noSuchProposal(`No change to ${path} waits in ${branch}.`);
    return reader.hosted ? { withheld: UNREVIEWED } : printableTexts(reader, change);
  });
}

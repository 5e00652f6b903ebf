import { TmemError } from "../../core/errors.js";
import type { CommitChanges, EntryChange } from "../../core/types.generated.js";
import { byPath } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { lastExchange } from "../../engine/last-exchange.js";
import { printableTexts } from "../../engine/patch.js";
import { HomeHistory } from "../../engine/privacy/history.js";
import { type Reader, withReader } from "../../engine/reader.js";
import { normalizePath, resolveRevision } from "../../engine/revisions.js";
import { holdsRejected } from "../../engine/signing/untrusted.js";
import { disputedChange, ownChanges } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { isConflict } from "../../metadata/conflicts.js";
import { type Change, isMeta, isWithin, kindOfChange, META } from "../../model/tree-diff.js";
import { findRecord } from "../conflicts/list.js";
import { notFound, requireUndisputed } from "../entries/access.js";
import { knownProposals } from "../proposals/contents.js";

/** The ledger of one note also lists the versions that it had on this machine alone. */
function changeAtHome({ store, objects }: Reader, revision: string, path: string): Change | undefined {
  const history = new HomeHistory(store);
  const versions = history.of(path);
  const at = versions.findIndex(({ id }) => id === revision);
  const [before = null, after = null] = [versions[at - 1], versions[at]].map((version) => {
    const bytes = version && history.read(version);
    return bytes ? objects.stage("blob", bytes) : null;
  });
  return at < 0 ? undefined : { path, before, after };
}

/** One entry before and after one commit, which may have changed thousands. */
export function entryChange(context: WorkspaceContext, revision: string, target: string): Promise<EntryChange> {
  return withReader(context, async (reader) => {
    const path = normalizePath(reader, target);
    // A record's versions are disputed text under another path, which the hosted gate would not recognise.
    if (isWithin(path, META)) throw notFound(path);
    requireUndisputed(reader, path);
    const atHome = changeAtHome(reader, revision, path);
    if (atHome) return printableTexts(reader, atHome);
    const commit = reader.objects.commit(resolveRevision(reader, revision));
    const [parent, tree] = [reader.objects.treeOf(commit.parents[0]), reader.objects.treeOf(commit.id)];
    const { conflict } =
      parseMessage(commit.message).notes.find((note) => note.path === path && note.state === "both-changed") ?? {};
    const change = { path, before: parent.version(path), after: tree.version(path) };
    return printableTexts(reader, conflict ? disputedChange(reader.objects, commit, path, conflict) : change);
  });
}

/** Every entry that a commit changed, whatever a filter on the ledger shows of it. */
export function commitChanges(context: WorkspaceContext, revision: string): Promise<CommitChanges> {
  return withReader(context, (reader) => {
    const changes = ownChanges(reader.objects, reader.objects.commit(resolveRevision(reader, revision)));
    return {
      entries: changes
        .map((change) => ({ path: reader.guards.shown(change.path), change: kindOfChange(change) }))
        .sort(byPath),
    };
  });
}

/** The version that stands, and the incoming one that was rejected. */
export function rejectedChange(context: WorkspaceContext, target: string): Promise<EntryChange> {
  return withReader(context, (reader) => {
    const { objects } = reader;
    const record = findRecord(reader, target);
    const { path } = record;
    if (isConflict(record)) return { withheld: "it is a conflict, which has hunks" };
    if (reader.hosted) return { withheld: "a hosted agent reads no rejected text" };
    if (isMeta(path) || !objects.has(record.commit)) return { withheld: "it is not a version of an entry" };
    const after = objects.treeOf(record.commit).version(path);
    return printableTexts(reader, { path, before: reader.tip().version(path), after });
  });
}

/** A restore is signed, so it would vouch for such a version without saying so. */
export function refuseUnsigned(context: WorkspaceContext, path: string, revision: string): Promise<void> {
  return withReader(context, (reader) => {
    if (new HomeHistory(reader.store).find(revision)) return;
    if (!holdsRejected(reader, resolveRevision(reader, revision), normalizePath(reader, path))) return;
    throw new TmemError("forbidden", "No trusted key signed that version, so it was not restored.", {
      hint: "Choose a signed version. To vouch for this one, take it in the inbox, or run tmem restore in a terminal.",
    });
  });
}

/** Differs whenever a ref that the page shows has moved, or an exchange with the remote has begun or ended. */
export function historyMark(context: WorkspaceContext): Promise<string> {
  return withReader(context, (reader) =>
    [
      reader.head,
      reader.base,
      reader.fetched,
      JSON.stringify(lastExchange(context)),
      ...knownProposals(reader).values(),
    ].join(" "),
  );
}

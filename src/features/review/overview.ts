import { basename } from "node:path";
import { isOwnEdit } from "../../core/states.js";
import type { EntryReport, Hold, InboxItem, Overview } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { creditsOf } from "../../engine/credits.js";
import { lastExchange } from "../../engine/last-exchange.js";
import { type Reader, withReader } from "../../engine/reader.js";
import { buildReport } from "../../engine/report.js";
import { withSession } from "../../engine/session.js";
import { verifierOf } from "../../engine/signing/verifier.js";
import { planStatus } from "../../engine/status.js";
import { lastChangeTo } from "../../git/ledger/history.js";
import { isConflict, readRecords } from "../../metadata/conflicts.js";
import { deriveId } from "../../model/objects.js";
import { actorOf, onThisDisk } from "./actors.js";
import { contradictionItems } from "./contradictions.js";
import { shownHolds } from "./holds.js";
import { namesInDispute } from "./names-in-dispute.js";
import { proposalItem } from "./proposals.js";
import { factSubject } from "./subject.js";

function disputeReason({ base, local, remote }: EntryReport): string {
  if (base === null && remote === null) return "its name clashes with another file or folder";
  if (local === null || remote === null) return "one side deleted or moved it, and the other changed it";
  return base === null ? "both sides created it, with different text" : "both sides changed it, and they disagree";
}

async function recordItems(reader: Reader, entries: EntryReport[]): Promise<InboxItem[]> {
  const { objects, head } = reader;
  const records = new Map(readRecords(reader.tip()).map((record) => [record.id, record]));
  const credits = await creditsOf(
    reader,
    entries.flatMap(({ conflict = "" }) => records.get(conflict) ?? []),
  );
  const items: InboxItem[] = [];
  for (const entry of entries) {
    const { path, state: kind, conflict = "", reason = disputeReason(entry) } = entry;
    const record = records.get(conflict);
    // A dry run makes up the id of a conflict that has yet to open.
    const item = { key: record?.id ?? deriveId(kind, path), kind, path, reason, ...(record && { conflict }) };
    if (!conflict) items.push({ ...item, by: [onThisDisk(reader, path)] });
    else if (!record) {
      const theirs = actorOf(lastChangeTo(objects, reader.fetched ?? head, path));
      const by = kind === "both-changed" ? [onThisDisk(reader, path), theirs] : [theirs];
      items.push({ ...item, incoming: true, by });
    } else if (isConflict(record)) {
      const { ours, theirs } = credits(record);
      const { renamedTo, obstacle, inTheWay: [blocker] = [] } = namesInDispute(reader, record);
      if (renamedTo) item.reason = `one side renamed it to ${renamedTo}, and the other changed it`;
      else if (obstacle?.rule === "file-folder-clash")
        item.reason = `one side has the file ${obstacle.path}, and the other ${blocker === obstacle.path ? path : blocker}`;
      const other = blocker ? lastChangeTo(objects, head, blocker) : theirs.commit;
      const subject = factSubject(reader, path, record.ours ?? record.base);
      items.push({ ...item, subject, by: [{ ...actorOf(ours.commit), author: ours.name }, actorOf(other)] });
    } else items.push({ ...item, by: [actorOf(objects.has(record.commit) ? objects.commit(record.commit) : null)] });
  }
  return items;
}

function holdItem({ id, rule, reason, author, agent, time, incoming, paths }: Hold, isUnmerged: boolean): InboxItem {
  const by = [{ author, ...(agent && { agent }), ...(time && { time }) }];
  return {
    key: id,
    kind: "held",
    rule,
    path: paths[0] ?? "",
    reason,
    by,
    paths,
    ...(incoming && isUnmerged && { incoming }),
  };
}

/** The sync's state, and all that waits for a person, with who, when and why. */
export async function overview(context: WorkspaceContext): Promise<Overview> {
  const {
    entries,
    head,
    scope,
    ahead,
    behind,
    warnings,
    holds,
    keptLocal,
    proposed,
    declined,
    proposals = [],
  } = await withSession(context, { dryRun: true }, async (session) => {
    const merged = new Set(session.state.held);
    await planStatus(session);
    const items = shownHolds(session).map((hold) => holdItem(hold, !hold.paths.every((path) => merged.has(path))));
    return { ...(await buildReport(session, true)), holds: items };
  });
  const having = (pattern: RegExp): EntryReport[] => entries.filter(({ state }) => pattern.test(state));
  const [disputed, rejected] = [having(/^both-changed$/), having(/^rejected-/)];
  return withReader(context, async (reader) => ({
    name: basename(context.dir),
    workspace: deriveId(context.dir, reader.store.readState()?.id ?? ""),
    scope: scope.name,
    head,
    hasRemote: Boolean(reader.settings.remote),
    unshared: entries.filter(isOwnEdit).length,
    ahead,
    behind,
    exchange: lastExchange(context),
    requiresSignatures: verifierOf(reader).requires(head),
    ...(keptLocal && { keptLocal }),
    ...(proposed && { proposed }),
    ...(declined && { declined }),
    warnings: warnings.filter(({ code }) => code !== "contradiction"),
    inbox: [
      ...(await recordItems(reader, disputed)),
      ...(await recordItems(reader, rejected)),
      ...holds,
      ...proposals.map(proposalItem),
      ...contradictionItems(reader),
    ],
  }));
}

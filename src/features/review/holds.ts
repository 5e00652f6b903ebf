import { TmemError } from "../../core/errors.js";
import type { EntryChange, EntryNote, Hold, HoldList, Report } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { withChange } from "../../engine/change.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { lastPlainVersion } from "../../engine/holds/misleading.js";
import { restartCount } from "../../engine/holds/taken.js";
import { mergeFetched } from "../../engine/merge-fetched.js";
import { printableTexts } from "../../engine/patch.js";
import { putVersions } from "../../engine/put-versions.js";
import { incomingHolds } from "../../engine/report.js";
import { type Session, withSession } from "../../engine/session.js";
import { planStatus } from "../../engine/status.js";
import { commitFolder } from "../../engine/update-folder.js";
import { lastChangeTo } from "../../git/ledger/history.js";
import { maskSecrets } from "../../guards/guards.js";
import { HOLD_REASONS } from "../../guards/holds.js";
import { deriveId, type Version } from "../../model/objects.js";
import { entryPath, readDisk, requireUndisputed } from "../entries/access.js";
import { actorOf } from "./actors.js";

/** The id is of exactly these entries, so that nobody confirms more than they saw. */
function withId(hold: Omit<Hold, "id">): Hold {
  const paths = hold.paths.toSorted();
  return { id: deriveId(hold.rule, Number(hold.incoming), ...paths), ...hold, paths };
}

/** For a session that has recorded the whole folder. */
function holdsOf(session: Session): Hold[] {
  const local = (session.state.holds ?? []).map(({ rule, author, agent, time, paths }) => {
    const actor = { author: maskSecrets(author), ...(agent && { agent: maskSecrets(agent) }), time };
    const known = rule === "bin" ? "mass-deletion" : rule;
    return { rule: known, reason: HOLD_REASONS[known], ...actor, incoming: false, paths };
  });
  const incoming = new Map<string, Omit<Hold, "id">>();
  for (const { path, rule, reason } of incomingHolds(session)) {
    const actor = actorOf(lastChangeTo(session.objects, session.head, path));
    const key = JSON.stringify([actor.author, actor.agent, !rule.startsWith("mass-") && path, rule]);
    if (!incoming.has(key)) incoming.set(key, { rule, reason, ...actor, incoming: true, paths: [] });
    incoming.get(key)?.paths.push(path);
  }
  return [...local, ...incoming.values()].map(withId);
}

export function shownHolds(session: Session): Hold[] {
  return holdsOf(session).map((hold) => ({ ...hold, paths: hold.paths.map((path) => session.guards.shown(path)) }));
}

export function listHolds(context: WorkspaceContext): Promise<HoldList> {
  return withSession(context, { dryRun: true }, async (session) => {
    await planStatus(session);
    return { holds: shownHolds(session) };
  });
}

async function findHold(session: Session, id: string): Promise<Hold> {
  const find = (): Hold | undefined => holdsOf(session).find((hold) => hold.id === id);
  await commitFolder(session);
  // The list also has the holds of what is fetched and not yet merged.
  if (!find() && session.fetched !== session.base) await mergeFetched(session, {});
  const hold = find();
  if (hold) return hold;
  throw new TmemError("not-found", `There is no hold ${maskSecrets(id)}. It has ended, or its entries have changed.`, {
    hint: "To see the holds as they are now: tmem holds",
  });
}

/** What a hold of one entry did to its text. */
export function heldChange(context: WorkspaceContext, id: string): Promise<EntryChange> {
  return withSession(context, { dryRun: true }, async (session) => {
    const { rule, incoming, paths } = await findHold(session, id);
    if (rule.startsWith("mass-") || paths.length > 1) return { withheld: "it is not a change to one entry's text" };
    const path = entryPath(session, paths[0] ?? "");
    requireUndisputed(session, path);
    const disk = incoming ? null : readDisk(session, path);
    const after = incoming ? session.tip().version(path) : disk && session.objects.stage("blob", disk);
    return printableTexts(session, { path, before: session.folderTree.version(path), after });
  });
}

export function confirmHold(context: WorkspaceContext, id: string): Promise<Report> {
  return withChange(context, {}, async (session) => {
    const { paths, incoming } = await findHold(session, id);
    const picked = new Set(paths);
    await commitFolder(session, incoming ? { confirmIncoming: picked } : { allowDeletes: (path) => picked.has(path) });
    if (!incoming) restartCount(session);
  });
}

/** Takes back one hold's changes or, without an id, those of every hold. */
export function restoreHold(context: WorkspaceContext, id?: string): Promise<Report> {
  return withChange(context, {}, async (session) => {
    if (id === undefined) await commitFolder(session);
    const holds = id === undefined ? holdsOf(session) : [await findHold(session, id)];
    const { folderTree, folder } = session;
    const tip = session.tip();
    const disputed = session.files.disputed(tip);
    const versions = new Map<string, Version>();
    const notes: EntryNote[] = [];
    for (const { paths, incoming, rule } of holds) {
      for (const path of paths) {
        // Teammates' edits have waited behind this folder's hold, and must not be undone with it.
        if (!incoming && !disputed.has(path) && !session.state.held.includes(path))
          folderTree.put(path, tip.version(path));
        versions.set(path, folderTree.version(path) ?? (incoming ? lastPlainVersion(session, path) : null));
        notes.push({ path: session.guards.shown(path), state: "held", rule });
      }
    }
    // What a wipe left of a file is still someone's text, so it too goes into history.
    await commitFolder(session, { allowDeletes: (path) => versions.has(path) && folder.read(path, 0) !== null });
    const message = `Restore ${count(versions.size, "held entry", "held entries")}`;
    await putVersions(session, versions, { op: "restore", message, notes });
  });
}

import { badUsage, TmemError } from "../../core/errors.js";
import type { Report } from "../../core/types.generated.js";
import { pathWord } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { withReader } from "../../engine/reader.js";
import { buildReport } from "../../engine/report.js";
import { normalizePath, noSuchEntry, refuseSecretMessage } from "../../engine/revisions.js";
import { type Session, withSession } from "../../engine/session.js";
import { refuseUntrustedHead } from "../../engine/signing/sign.js";
import { commitFolder, saveAndUpdate } from "../../engine/update-folder.js";
import { isConflict, parseRecord, RECORDS, readRecords, removeRecord } from "../../metadata/conflicts.js";
import { putJson } from "../../metadata/files.js";
import { readPurges } from "../../metadata/purges.js";
import { putTombstone, Redactions, readTombstones } from "../../metadata/tombstones.js";
import { hashObject, type ObjectId } from "../../model/objects.js";
import { addedIn, findRenames, removedIn } from "../../model/renames.js";
import { replaceText } from "../../model/sought-text.js";
import { diffFiles, diffItems, filesOf } from "../../model/tree-diff.js";
import { isRegular } from "../../model/tree-format.js";
import { removeIndexLines } from "./index-lines.js";
import { withholdRedacted } from "./unpushed.js";

const LONGEST_REASON = 500;

/** Every version that an entry has had: on any line of history, under earlier names, and in conflicts. */
function everyVersion({ objects, store, head }: Session, path: string): Set<ObjectId> {
  const versions = new Set<ObjectId>();
  /** The entry's names in each commit. An earlier name counts only before the rename, as it may be in use again. */
  const names = new Map<ObjectId, Set<string>>();
  for (const { id, parents } of store.graph.compare([], [head]).right) {
    const [tree, here] = [objects.treeOf(id), names.get(id) ?? new Set([path])];
    names.delete(id);
    for (const name of here) if (tree.version(name)) versions.add(tree.version(name) as ObjectId);
    const first = objects.treeOf(parents[0]);
    for (const { path: file, after } of tree.item(RECORDS)?.id === first.item(RECORDS)?.id
      ? []
      : diffItems(first, tree)) {
      const side = /^\.tmem-meta\/conflicts\/([^/]+)\/(?:base|ours)$/.exec(file);
      const record = side && parseRecord(tree, side[1] ?? "");
      if (record?.ok && here.has(record.value.path) && after && isRegular(after)) versions.add(after.id);
    }
    for (const parent of parents) {
      const [older, there] = [objects.treeOf(parent), new Set([...(names.get(parent) ?? []), ...here])];
      if ([...here].some((name) => tree.version(name) && !older.version(name))) {
        const changes = diffFiles(older, tree);
        const renames = findRenames(removedIn(changes), addedIn(changes), (blob) => objects.blob(blob));
        for (const [from, to] of renames) if (here.has(to)) there.add(from);
      }
      names.set(parent, there);
    }
  }
  return versions;
}

/** The team never had it, and a tombstone would tell them its name. */
async function forgetHomeNote(session: Session, path: string): Promise<Report> {
  const rest = session.files.homeAt(path) ? ` The file stays. To be rid of it, delete it and run this again.` : "";
  session.report.warn(
    "never-shared",
    `${path} was never shared, and its past versions are now erased here.${rest}`,
    path,
  );
  await saveAndUpdate(session);
  session.asides.discard((file) => file === path);
  return buildReport(session);
}

export function checkReason(reason: string): void {
  if (typeof reason !== "string" || reason.trim() === "" || reason.length > LONGEST_REASON) {
    throw badUsage(
      `A redaction needs a reason of up to ${LONGEST_REASON} characters.`,
      'Everyone will read it, so quote nothing: --reason "Holds a customer\'s address"',
    );
  }
  refuseSecretMessage(reason);
}

/** A reason goes on the ledger, and must not put back there what an earlier purge erased. */
export async function withoutPurged(context: WorkspaceContext, reason: string): Promise<string> {
  const purges = await withReader(context, (reader) => readPurges(reader.tip()));
  return purges.reduce((left, { text }) => (text ? replaceText(left, text) : left), reason).slice(0, LONGEST_REASON);
}

/** Removes an entry for the whole team, and leaves a tombstone. Git's history keeps the text. */
export async function redact(context: WorkspaceContext, target: string, typed: string): Promise<Report> {
  checkReason(typed);
  const reason = await withoutPurged(context, typed);
  return withSession(context, { message: reason }, async (session) => {
    const { report } = session;
    const path = normalizePath(session, target);
    if (session.guards.shown(path) !== path) {
      throw new TmemError("secret", "That name holds a secret, which a tombstone would share.", {
        hint: "tmem has never written such an entry to a folder. Rotate the secret.",
      });
    }
    await commitFolder(session);
    const versions = everyVersion(session, path);
    const { keptNotes } = session;
    // Only a person may destroy what has no other copy.
    const wasAtHome = context.agent === null && keptNotes.history.of(path).length > 0;
    if (wasAtHome) keptNotes.erase(path);
    if (wasAtHome && versions.size === 0) return forgetHomeNote(session, path);
    if (versions.size === 0 || path.startsWith(".tmem-meta/")) throw noSuchEntry(session, path, " in the history");

    const tree = session.tip();
    versions.delete(hashObject("blob", Buffer.alloc(0)));
    for (const [other, blob] of filesOf(tree)) {
      if (other === path || !versions.delete(blob)) continue;
      report.warn(
        "same-text",
        `${other} holds a text that this entry had, and stays. To remove it too: tmem redact ${pathWord(other)}`,
        other,
      );
    }
    const before = tree.version(path);
    putTombstone(tree, { path, reason, blobs: [...versions].sort() });
    new Redactions(tree).sweep(tree);
    const indexes = removeIndexLines(session, tree, path);
    for (const { path, before, after } of indexes)
      session.report.add({ path, state: "local-only", base: before, local: after, remote: before });
    for (const record of readRecords(tree))
      if (!isConflict(record) && record.path === path) removeRecord(tree, record.id);
    session.state.held = session.state.held.filter((held) => held !== path);

    if (tree.write() !== session.tip().write()) {
      const annotation = { op: "redact", message: `Redact ${path}\n\n${reason}` };
      // Tried on the head first: an untrusted key that made the commits again would drop a rule that is still unshared.
      refuseUntrustedHead(session, "redact an entry", session.stageCommit(tree, annotation));
      withholdRedacted(session, tree);
      session.commit(tree, annotation);
      report.add({ path, state: "local-only", base: before, local: null, remote: before });
    }
    report.warn(
      "still-in-history",
      "Git history still holds the text, wherever it has been shared. If it is a secret, rotate it. To erase it there too, run this again with --purge.",
    );
    await saveAndUpdate(session);
    return buildReport(session);
  });
}

/** Frees a redacted path for a new entry. The old versions stay redacted. */
export function liftRedaction(context: WorkspaceContext, target: string): Promise<Report> {
  return withSession(context, {}, async (session) => {
    const [path, tree] = [normalizePath(session, target), session.tip()];
    const standing = [...readTombstones(tree)].filter(([, tombstone]) => tombstone.path === path && !tombstone.lifted);
    if (standing.length === 0) {
      throw new TmemError("not-found", `${session.guards.shown(path)} is not redacted.`, {
        hint: "tmem log --op redact lists what is.",
      });
    }
    for (const [file, tombstone] of standing) putJson(tree, file, { ...tombstone, lifted: true });
    session.commit(tree, { op: "redact", message: `Free the name ${path}` });
    refuseUntrustedHead(session, "lift a redaction");
    await session.save();
    return buildReport(session);
  });
}

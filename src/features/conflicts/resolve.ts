import { encode, isAscii, textOf } from "../../core/encoding.js";
import { badUsage, TmemError } from "../../core/errors.js";
import type { Report } from "../../core/types.generated.js";
import { pathWord } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { creditsOf } from "../../engine/credits.js";
import { addHealthWarnings } from "../../engine/health-warnings.js";
import { takeOrRefuse } from "../../engine/holds/taken.js";
import { Privacy } from "../../engine/privacy/privacy.js";
import { explain } from "../../engine/privacy/wording.js";
import { buildReport } from "../../engine/report.js";
import { notesOn } from "../../engine/report-builder.js";
import { type Session, withSession } from "../../engine/session.js";
import { refuseUntrustedHead } from "../../engine/signing/sign.js";
import { commitFolder, saveAndUpdate } from "../../engine/update-folder.js";
import { validateIncoming } from "../../engine/validate-incoming.js";
import { escapeHidden, restoreHidden } from "../../guards/hidden-text.js";
import { withoutBom } from "../../markdown/lines.js";
import { comparable, type Draft, type Outcome } from "../../merge/draft.js";
import { readAlike } from "../../merge/text/encodings.js";
import type { Versions } from "../../merge/text/index.js";
import { mapVersions } from "../../merge/text/types.js";
import {
  type ConflictRecord,
  isConflict,
  type OpenRecord,
  type RejectionRecord,
  readRecords,
  removeRecord,
} from "../../metadata/conflicts.js";
import { deriveId, type Version } from "../../model/objects.js";
import { isMeta } from "../../model/tree-diff.js";
import { findRecord, matchRecords, noConflict } from "./list.js";

type Side = "ours" | "theirs" | "both";

export type Resolution = ({ take: Side } | { content: string | Uint8Array }) & {
  message?: string;
  /** The `revision` of a marked text. If either side has changed since then, the resolution is refused. */
  revision?: string;
};

/** A conflict laid out for an editor. */
export interface MarkedConflict {
  id: string;
  path: string;
  /** With markers around each disputed hunk, in the entry's own encoding. */
  bytes: Uint8Array;
  revision: string;
}

function versionsOf(session: Session, { base, ours, path }: ConflictRecord): Promise<Versions<Buffer>> {
  const bytes = (version: Version): Buffer => (version ? session.objects.blob(version) : Buffer.alloc(0));
  return comparable(path, { base: bytes(base), ours: bytes(ours), theirs: bytes(session.tip().version(path)) });
}

function revisionOf(session: Session, { ours, path }: ConflictRecord): string {
  return deriveId(ours, session.tip().version(path));
}

async function mark(session: Session, record: ConflictRecord): Promise<{ bytes: Buffer; markerSize: number }> {
  const { markedBytes, mergeBytes } = await import("../../merge/text/index.js");
  const result = mergeBytes(await versionsOf(session, record), { stampKeys: session.settings["merge.stampKeys"] });
  const { ours, theirs } = (await creditsOf(session, [record]))(record);
  const labels = { ours: `ours (${ours.name})`, base: "base", theirs: `theirs (${theirs.name})` };
  return markedBytes(result, labels);
}

export function markConflict(context: WorkspaceContext, target: string): Promise<MarkedConflict> {
  return withSession(context, { dryRun: true }, async (session) => {
    if (matchRecords(session, target).length === 0) {
      const { matchContradictions, onlyBoth } = await import("../contradictions/contradictions.js");
      for (const contradiction of matchContradictions(session, target)) throw onlyBoth(contradiction);
    }
    const record = await currentRecord(session, target);
    if (!record || !isConflict(record)) {
      throw badUsage(
        "There are no two versions to edit.",
        `End it with tmem resolve ${pathWord(target)} --ours, or --theirs.`,
      );
    }
    const { bytes } = await mark(session, record);
    return { id: record.id, path: record.path, bytes, revision: revisionOf(session, record) };
  });
}

/** The record once the folder's edits are in it; undefined if they have closed it. */
async function currentRecord(session: Session, target: string): Promise<OpenRecord | undefined> {
  const { id } = findRecord(session, target);
  await commitFolder(session);
  return readRecords(session.tip()).find((record) => record.id === id);
}

/** Decides the disputed hunks only, so that both sides' other edits survive. */
async function takeSide(session: Session, record: ConflictRecord, take: Side): Promise<Uint8Array | null> {
  const sides = { ours: record.ours, theirs: session.tip().version(record.path) };
  const whole = (version: Version): Buffer | null => (version ? session.objects.blob(version) : null);
  const obstacle = take === "both" && sides.ours ? session.draft().obstacleTo(record.path) : null;
  if (obstacle) {
    throw badUsage(
      `${record.path} and ${obstacle.path} cannot both stand.`,
      "To keep both, rename one of them and sync.",
    );
  }
  if (!sides.ours || !sides.theirs) return whole(take === "both" ? (sides.ours ?? sides.theirs) : sides[take]);
  if (take === "both" && record.strategy === "exact") {
    // Of notes that supersede each other, keeping both means that neither is superseded.
    const { parseFact } = await import("../../model/fact/fact.js");
    const active = [sides.ours, sides.theirs].filter(
      (side) => !parseFact(record.path, textOf(session.objects.blob(side))).retired,
    );
    if (active.length === 1) return whole(active[0] ?? null);
  }
  const { mergeBytes } = await import("../../merge/text/index.js");
  const { clean, bytes } = mergeBytes(await versionsOf(session, record), {
    take,
    stampKeys: session.settings["merge.stampKeys"],
  });
  // With no hunk in dispute the entry as a whole is, or the choice would decide nothing.
  return clean && take !== "both" ? whole(sides[take]) : bytes;
}

/** The owner's own file is a natural resolution, and lines that stay home may be in it. They stay in that file. */
function sharedPart(session: Session, path: string, bytes: Buffer): Buffer {
  const local = new Privacy(session).split(path, bytes, session.tip().version(path));
  if (!local?.personal) return local?.shared ?? bytes;
  throw badUsage(
    `That text ${explain(local)}, and a resolution is shared.`,
    "Leave out what is private, or resolve with --theirs.",
  );
}

/** A text that was made from the sides as they are shown, spelt as they are stored. */
async function encodeResolution(session: Session, record: OpenRecord, content: string): Promise<Buffer> {
  if (!isConflict(record)) return Buffer.from(content);
  const versions = await versionsOf(session, record);
  const present = Object.values(versions).filter((bytes) => bytes.length > 0);
  const same = present.findLast((bytes) => escapeHidden(textOf(bytes)) === content);
  if (same) return same;
  const { encoding, clash } = readAlike(
    mapVersions(versions, (bytes) => (bytes.length > 0 ? bytes : (present.at(-1) ?? bytes))),
  );
  if (!clash || isAscii(content)) return encode(restoreHidden(content, present.map(textOf).join("\n")), encoding);
  throw new TmemError("encoding", `No one text can stand for both versions of ${record.path}: ${clash}.`, {
    hint: "Take ours or theirs, or have a person resolve it with --edit or --file.",
  });
}

async function ownText(session: Session, record: OpenRecord, content: string | Uint8Array): Promise<Uint8Array> {
  const bytes = typeof content === "string" ? await encodeResolution(session, record, withoutBom(content)) : content;
  const { hasMarkers } = await import("../../merge/text/index.js");
  // An entry may show git's markers as an example. Those that tmem adds are then longer.
  const size = isConflict(record) ? (await mark(session, record)).markerSize : 7;
  if (!hasMarkers(textOf(bytes), size)) return sharedPart(session, record.path, Buffer.from(bytes));
  throw new TmemError("unresolved-markers", `The text for ${record.path} still has conflict markers.`, {
    hint: "Keep the lines that you want, remove the marker lines, and resolve again.",
  });
}

function put(session: Session, draft: Draft, path: string, bytes: Uint8Array | null): void {
  const rejection = bytes && session.guards.check(path, bytes);
  if (rejection)
    throw session.guards.refusal(
      `The text for ${path}`,
      rejection,
      "Correct the text, and resolve again with --file or --edit.",
    );
  const obstacle = bytes && draft.obstacleTo(path);
  // Choosing a file over a folder, or the reverse, is what this resolution decides.
  if (obstacle?.rule === "file-folder-clash") draft.tree.set(obstacle.path, null);
  if (draft.place(path, bytes && session.objects.stage("blob", Buffer.from(bytes)))) return;
  throw new TmemError("unsafe-path", `${path} and ${obstacle?.path} differ only by case or Unicode form.`, {
    hint: "Rename one of them and sync, then resolve again.",
  });
}

/** Takes a version that was rejected, now that it may pass, as an edit to the one that was kept in its place. */
async function admit(session: Session, draft: Draft, { id, path, commit, kind }: RejectionRecord): Promise<Outcome> {
  const { objects, guards } = session;
  const drop = `To drop it: tmem resolve ${id} --ours`;
  const incoming = objects.has(commit) ? objects.treeOf(commit).version(path) : null;
  const isDeletion =
    kind === "rejected-untrusted" &&
    objects.has(commit) &&
    !objects.treeOf(commit).item(path) &&
    !!draft.tree.version(path);
  if (isMeta(path) || (!isDeletion && (!incoming || draft.obstacleTo(path)))) {
    throw new TmemError("unsafe-path", `The rejected version of ${path} can never be taken.`, { hint: drop });
  }
  const rejection = incoming ? session.checkBlob(path, incoming) : null;
  const allow =
    rejection?.state === "rejected-secret" ? `If that is a false alarm, first run tmem allow ${pathWord(path)}. ` : "";
  if (rejection) throw guards.refusal(`The incoming version of ${path}`, rejection, allow + drop);
  const { tree } = validateIncoming(session, commit, session.tip());
  const kept = tree.version(path);
  return draft.land(path, kept === incoming ? draft.tree.version(path) : kept, incoming, session.conflictOwner);
}

export async function resolve(context: WorkspaceContext, target: string, resolution: Resolution): Promise<Report> {
  if ("take" in resolution && !["ours", "theirs", "both"].includes(resolution.take)) {
    throw badUsage("A resolution takes ours, theirs or both.", "Choose one of those, or give the content.");
  }
  return withSession(context, { message: resolution.message }, async (session) => {
    const before = session.head;
    if (matchRecords(session, target).length > 0) {
      const record = await currentRecord(session, target);
      if (record) await close(session, record, resolution);
    } else {
      const { acceptContradiction } = await import("../contradictions/contradictions.js");
      if (!(await acceptContradiction(session, target, resolution))) throw noConflict(target);
    }
    await saveAndUpdate(session);
    await addHealthWarnings(session, before);
    return buildReport(session);
  });
}

async function close(session: Session, record: OpenRecord, resolution: Resolution): Promise<void> {
  const { id, path } = record;
  const draft = session.draft();
  const before = draft.tree.version(path);
  if (isConflict(record) && resolution.revision && resolution.revision !== revisionOf(session, record)) {
    throw new TmemError("edits-collide", `${path} changed while you were resolving it.`, {
      hint: `Look at it again: tmem conflicts ${id}`,
    });
  }
  const outcomes: Outcome[] = [];
  if ("content" in resolution) put(session, draft, path, await ownText(session, record, resolution.content));
  else if (isConflict(record)) put(session, draft, path, await takeSide(session, record, resolution.take));
  else if (resolution.take === "theirs") outcomes.push(await admit(session, draft, record));
  else if (resolution.take === "both") {
    throw badUsage(
      "A rejection has no two sides to keep.",
      "--ours drops the incoming version, and --theirs takes it.",
    );
  }
  removeRecord(draft.tree, id);
  if (!session.context.isPerson) takeOrRefuse(session, draft.tree);

  // Whoever keeps both sides has seen them together.
  if (!("take" in resolution && resolution.take === "both")) await session.beforeCommit(draft.tree);

  const choice = "take" in resolution ? resolution.take : "text";
  session.report.add({ path, state: "local-only", base: before, local: draft.tree.version(path), remote: before });
  for (const outcome of outcomes) session.report.add(outcome);
  const notes = [{ path, state: "resolved" as const, conflict: id, choice }, ...notesOn(outcomes)];
  session.commit(draft.tree, { op: "resolve", message: resolution.message || `Resolve ${path} with ${choice}`, notes });
  if (record.kind === "rejected-untrusted") refuseUntrustedHead(session, "decide on an unsigned change");
}

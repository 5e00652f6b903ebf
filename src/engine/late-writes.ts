import { concatFiles, textOf } from "../core/encoding.js";
import type { LateWrite } from "../folder/asides.js";
import { LARGEST_ENTRY } from "../folder/replace.js";
import { checkPath, type EntryPath } from "../guards/paths.js";
import { hashObject, versionOf } from "../model/objects.js";
import { keepOutsideHistory } from "./kept-versions.js";
import { mergeWithDisk } from "./merge-with-disk.js";
import { Privacy } from "./privacy/privacy.js";
import { notesOn } from "./report-builder.js";
import type { Session } from "./session.js";

/** Whether `text` is what an appender wrote on finding the path empty, and not a new version of `whole`. */
function isFragment(text: Buffer, whole: Buffer): boolean {
  const lines = (bytes: Buffer): string[] =>
    textOf(bytes)
      .split("\n")
      .filter((line) => line.trim() !== "");
  const old = new Set(lines(whole));
  // A log repeats its headings, so a few lines in common do not make a new version.
  const kept = new Set(lines(text).filter((line) => old.has(line)));
  return kept.size * 2 < old.size;
}

/** The file with the late write in it; undefined when the two collide. */
async function rejoin(
  session: Session,
  { aside, bytes }: LateWrite,
  current: Buffer | null,
): Promise<Buffer | undefined> {
  if (current === null) return bytes;
  if (aside.displaced && isFragment(current, bytes)) return concatFiles(bytes, current);
  const stored = session.objects.has(aside.blob) ? session.objects.blob(aside.blob) : Buffer.alloc(0);
  const size = aside.size ?? stored.length;
  if (hashObject("blob", bytes.subarray(0, size)) === aside.blob) return Buffer.concat([current, bytes.subarray(size)]);
  return (await mergeWithDisk(session, { base: stored, wanted: bytes, disk: current })) ?? undefined;
}

async function keepAsConflict(session: Session, { aside, bytes, done }: LateWrite): Promise<void> {
  const { path, blob } = aside;
  if (new Privacy(session).split(path, bytes, session.folderTree.version(path)) || session.guards.check(path, bytes)) {
    keepOutsideHistory(session, path, bytes);
    return done();
  }
  const draft = session.draft();
  const base = session.objects.has(blob) ? blob : null;
  // "exact": the head may not yet have what the disk does, and a merge with it would decide nothing.
  const outcome = draft.dispute(path, base, session.objects.stage("blob", bytes), {
    ...session.conflictOwner(),
    strategy: "exact",
  });
  session.report.add(outcome);
  session.commit(draft.tree, {
    op: "commit",
    message: `Keep a late write to ${path}`,
    agent: null,
    notes: notesOn([outcome]),
  });
  await session.save();
  done();
}

/** Brings back what other programs wrote to files that tmem had just replaced. Returns the paths that changed. */
export async function takeLateWrites(session: Session): Promise<EntryPath[]> {
  const changed: EntryPath[] = [];
  for (const write of session.asides.lateWrites()) {
    const path = checkPath(write.aside.path, session.guards.policy.depth);
    if (typeof path !== "string") continue;
    const current = session.folder.read(path, LARGEST_ENTRY);
    if (typeof current === "string") continue;
    // An entry that has since been given another spelling cannot come back beside itself.
    const isRespelt =
      current === null &&
      (session.folder.names.rivalAt(path) || session.draft().obstacleTo(path)?.rule === "name-collision");
    const wanted = isRespelt ? undefined : await rejoin(session, write, current);
    if (wanted === undefined) await keepAsConflict(session, write);
    else if (current?.equals(wanted)) write.done();
    else {
      const takes = { name: write.aside.name, blob: hashObject("blob", write.bytes), size: write.bytes.length };
      await session.replacer.apply([
        { path, from: versionOf(current), size: current?.length, to: () => wanted, takes },
      ]);
      session.replacer.finish();
      changed.push(path);
    }
  }
  session.asides.save();
  return changed;
}

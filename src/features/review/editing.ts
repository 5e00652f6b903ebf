import { TmemError } from "../../core/errors.js";
import type { Document, PutRequest, Rebased, StoredEntry } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { renamesIn } from "../../engine/disputes.js";
import { shownWarnings } from "../../engine/report.js";
import { type Session, withSession } from "../../engine/session.js";
import { commitFolder } from "../../engine/update-folder.js";
import { lastChangeTo } from "../../git/ledger/history.js";
import { escapeHidden } from "../../guards/hidden-text.js";
import type { EntryPath } from "../../guards/paths.js";
import { matchEncoding } from "../../merge/match-encoding.js";
import { hashObject, type Version, versionOf } from "../../model/objects.js";
import { entryPath, notFound, readDisk, requireUndisputed } from "../entries/access.js";
import { Bases } from "../entries/bases.js";
import { contentOf, readDocument, shownFor } from "../entries/read.js";
import { storeChanges, takeDisk } from "../entries/write.js";
import { isPresentable, mergeOver, mergePersonsEdit, type PersonsEdit, savePersonsEdit } from "./save.js";

/** Whether a write may go ahead on the version that the disk holds. */
export type Precondition = (current: Version) => boolean;

const MOST_ATTEMPTS = 20;

/** Where a renamed entry is now, whoever renamed it and however often. For a dry run. */
async function movedTo(session: Session, from: string): Promise<string | undefined> {
  await commitFolder(session);
  const passed = new Set<string>();
  let path: string | undefined = from;
  while (path !== undefined && !passed.has(path)) {
    if (passed.size > 0 && session.folder.has(path)) return path;
    passed.add(path);
    const removal = lastChangeTo(session.objects, session.head, path);
    path = removal ? renamesIn(session, removal).get(path) : undefined;
  }
  return undefined;
}

/** Reads and writes for callers that say, with each request, which version they mean. */
export class Editing {
  private readonly bases = new Bases();

  constructor(private readonly context: WorkspaceContext) {}

  read(path: string): Promise<Document> {
    return readDocument(this.context, path, (entry, bytes) => this.bases.set(entry, bytes));
  }

  /** With `base` it is a person's save, which no outside edit can refuse. */
  put(target: string, request: PutRequest, precondition?: Precondition): Promise<StoredEntry> {
    return this.change(target, precondition, async (session, path, disk) => {
      if (request.base !== undefined) {
        const edit = this.editOf(session, path, request, disk);
        return savePersonsEdit(session, request.bringBack && !disk ? { ...edit, base: null } : edit);
      }
      const to = matchEncoding(request.content, shownFor(session, path, null, disk));
      return {
        to,
        commit: await storeChanges(session, [{ path, from: disk, to }], { op: "commit", mayBeStale: true }),
      };
    });
  }

  delete(target: string, precondition?: Precondition): Promise<StoredEntry> {
    return this.change(target, precondition, async (session, path, disk) => {
      if (!disk) throw notFound(path);
      return { to: null, commit: await storeChanges(session, [{ path, from: disk, to: null }], { op: "commit" }) };
    });
  }

  /** What an unsaved edit becomes with the disk's changes in it. Writes nothing. */
  rebase(target: string, request: PutRequest): Promise<Rebased> {
    return withSession(this.context, { dryRun: true }, async (session) => {
      const path = entryPath(session, target);
      requireUndisputed(session, path);
      const disk = readDisk(session, path);
      if (!disk)
        return request.base ? { clean: false, deleted: true, movedTo: await movedTo(session, path) } : { clean: true };
      if (!isPresentable(session, path, disk)) return { clean: false };
      // A read also refuses, when hosted, a file whose edit is disputed before any commit says so.
      if (session.hosted) await readDocument(this.context, path);
      const edit = this.editOf(session, path, request, disk);
      const merged = await mergePersonsEdit(session, edit);
      if (!merged) {
        const { chunks } = await mergeOver(session, edit, disk);
        const disputed = chunks.flatMap((one) =>
          one.kind === "disputed" ? { line: one.line, theirs: escapeHidden(one.theirs) } : [],
        );
        return { clean: false, disputed };
      }
      this.bases.set(path, disk);
      return {
        clean: true,
        content: contentOf(merged),
        disk: { content: contentOf(disk), hash: hashObject("blob", disk) },
      };
    });
  }

  private editOf(session: Session, path: EntryPath, request: PutRequest, disk: Buffer | null): PersonsEdit {
    const { base: hash, baseContent, content } = request;
    const given = (): Buffer | null => (baseContent === undefined ? null : matchEncoding(baseContent, disk));
    const base = hash ? (this.bases.lookUp(session, hash, disk) ?? given()) : null;
    return { path, base, wanted: matchEncoding(content, shownFor(session, path, base, disk)), disk };
  }

  private async change(
    target: string,
    precondition: Precondition | undefined,
    make: (
      session: Session,
      path: EntryPath,
      disk: Buffer | null,
    ) => Promise<{ to: Buffer | null } & Pick<StoredEntry, "commit" | "conflict" | "keptAt">>,
  ): Promise<StoredEntry> {
    const attempt = async (session: Session): Promise<StoredEntry> => {
      const path = entryPath(session, target);
      const disk = await takeDisk(session, path);
      requireUndisputed(session, path);
      if (precondition && !precondition(versionOf(disk))) {
        throw new TmemError("precondition-failed", `${path} is not the version that the request expects.`, {
          hint: "Get it again, then make your change to what it says now.",
        });
      }
      const { to, ...outcome } = await make(session, path, disk);
      this.bases.set(path, to);
      const warnings = shownWarnings(session);
      return { path, content: to && contentOf(to), hash: versionOf(to), ...outcome, warnings };
    };
    // Losing the race for the file decides nothing: the next attempt judges what the winner wrote.
    for (let count = 1; ; count++) {
      try {
        return await withSession(this.context, {}, attempt);
      } catch (error) {
        if ((error as TmemError).code !== "disk-divergence") throw error;
        if (count < MOST_ATTEMPTS) continue;
        throw new TmemError("locked", "Another program is writing that file without a pause.", {
          hint: "Nothing was written. Save again in a moment.",
        });
      }
    }
  }
}

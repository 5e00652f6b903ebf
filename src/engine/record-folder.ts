import type { EntryNote, EntryReport } from "../core/types.generated.js";
import { count } from "../core/words.js";
import type { Reading } from "../folder/folder.js";
import { unsafePath } from "../guards/guards.js";
import type { Draft, Outcome } from "../merge/draft.js";
import { keepOldNames } from "../merge/plan-renames.js";
import { putRecord, readRecords } from "../metadata/conflicts.js";
import type { Flag } from "../metadata/contradictions.js";
import { deriveId } from "../model/objects.js";
import type { NamedBlob } from "../model/renames.js";
import { deletionsFirst } from "../model/tree-diff.js";
import { findOwnEdits } from "./enclosing/checkouts.js";
import { confirmIncoming } from "./holds/incoming.js";
import { applyHolds, type HoldOptions } from "./holds/local.js";
import { type LocalEdit, rejectLocal } from "./local-edits.js";
import { notesOn } from "./report-builder.js";
import { type PastEdit, replayEdits } from "./rewrite/replay.js";
import type { Session } from "./session.js";

export interface RecordOptions {
  op?: string;
  message?: string;
  /** Null for edits that the acting agent did not make. */
  agent?: string | null;
  allowDeletes?: HoldOptions["allowDeletes"];
  /** Incoming changes that are held, and are now to reach the disk. `allowDeletes: true` confirms every loss. */
  confirmIncoming?: Set<string>;
  /** Takes these for what the disk holds, instead of scanning the folder. */
  only?: Map<string, Reading>;
  /** tmem has just written those readings, so git did not. */
  isOwnWrite?: boolean;
  isDeliberate?: HoldOptions["isDeliberate"];
  /** The files were there before this history, so they are not news that could contradict a teammate. */
  isImport?: boolean;
  /** Commits that the head has left. What the folder still has of them is committed as theirs. */
  formerEdits?: PastEdit[];
  /** The contradictions among facts, from a writer that has compared them already. */
  judged?: Flag[];
}

/** Commits what changed on disk, in memory. Returns the edits that it took. */
export async function recordFolder(session: Session, options: RecordOptions = {}): Promise<LocalEdit[]> {
  const { op = "commit", message, agent = session.context.agent, allowDeletes, only } = options;
  const found = await findOwnEdits(session, only, options.isOwnWrite);
  const draft = session.draft();
  const disputed = session.files.disputed(draft.tree);
  const { edits, confirmed } = await applyHolds(session, found, { ...options, agent });
  confirmed.push(...confirmIncoming(session, options.confirmIncoming ?? allowDeletes === true));

  const landed: Outcome[] = [];
  const refused: NamedBlob[] = [];
  const taken: LocalEdit[] = [];
  for (const edit of deletionsFirst(edits, ({ after }) => after)) {
    const { path, after, bytes } = edit;
    const record = disputed.get(path);
    if (bytes) session.objects.stage("blob", bytes);
    if (!record && after && !edit.before && draft.obstacleTo(path)?.rule === "name-collision") {
      rejectLocal(session, path, unsafePath("name-collision"));
      refused.push({ path, blob: after });
      continue;
    }
    session.folderTree.put(path, edit.onDisk === undefined ? after : edit.onDisk);
    taken.push(edit);
    if (record) {
      putRecord(draft.tree, { ...record, ours: after });
      landed.push({
        path,
        state: "both-changed",
        conflict: record.id,
        base: record.base,
        local: after,
        remote: draft.tree.version(path),
      });
    } else if (draft.tree.version(path) !== after) {
      landed.push(await draft.land(path, edit.before, after, session.conflictOwner));
    }
  }
  const outcomes = [...keepOldNames(draft, landed, refused), ...(await closeOwnConflicts(session, draft))];
  for (const outcome of outcomes) session.report.add(outcome, session.dryRun ? { uncommitted: true } : {});

  const rejections = noteRejections(session, session.files.problems, !only);
  const isDue = (): boolean => draft.tree.write() !== session.tip().write() || rejections.length + confirmed.length > 0;
  if (isDue()) await session.beforeCommit(draft.tree, options.judged);
  if (options.formerEdits && !session.dryRun) replayEdits(session, options.formerEdits, draft.tree, options);
  if (isDue()) {
    const tip = session.tip();
    const rest = outcomes.filter(
      ({ path, state }) =>
        state !== "remote-only" && (!options.formerEdits || tip.version(path) !== draft.tree.version(path)),
    );
    const notes = [...notesOn(outcomes), ...rejections];
    const texts = taken.flatMap(({ after }) => after ?? []);
    const code = session.dryRun
      ? undefined
      : session.hooks.find((one) => one.describeCode)?.describeCode?.(session, texts);
    session.commit(draft.tree, {
      op,
      isImport: options.isImport,
      message: message || summarize(rest, confirmed, rejections),
      agent,
      notes,
      confirmed,
      code,
    });
  }
  return taken;
}

/** Only a conflict's owner closes it by merging, so that two clones never race to. */
export async function closeOwnConflicts(session: Session, draft: Draft): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const record of readRecords(draft.tree)) {
    const outcome = session.owns(record) && (await draft.closeIfMergeable(record));
    if (outcome) outcomes.push(outcome);
  }
  return outcomes;
}

/** The local rejections that the ledger has not heard of. With `isAll`, those that have ended are forgotten. */
export function noteRejections(session: Session, entries: EntryReport[], isAll: boolean): EntryNote[] {
  const earlier = new Set(session.state.noted);
  const noted = new Set(isAll ? [] : earlier);
  const notes: EntryNote[] = [];
  for (const { path, state, rule = "" } of entries.filter((entry) => entry.state !== "held")) {
    const key = deriveId(path, rule);
    noted.add(key);
    if (!earlier.has(key)) notes.push({ path: session.guards.shown(path), state, rule });
  }
  session.state.noted = [...noted].sort();
  return notes;
}

function summarize(outcomes: Outcome[], confirmed: string[], rejections: EntryNote[]): string {
  const [first] = outcomes;
  if (!first && confirmed.length > 0) return "Confirm held changes";
  if (!first) return rejections.length > 0 ? "Note rejected entries" : "Update records";
  const verbs = new Set(
    outcomes.map(({ base, local }) => (local === null ? "Delete" : base === null ? "Add" : "Update")),
  );
  const paths = new Set(outcomes.map(({ path }) => path));
  return `${verbs.size === 1 ? [...verbs][0] : "Update"} ${paths.size === 1 ? first.path : count(paths.size, "entry", "entries")}`;
}

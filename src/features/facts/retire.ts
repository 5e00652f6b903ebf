import { badUsage, TmemError } from "../../core/errors.js";
import { parseTime } from "../../core/times.js";
import type * as types from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { refuseHomeMessage } from "../../engine/privacy/messages.js";
import { shownWarnings } from "../../engine/report.js";
import { type Session, withSession } from "../../engine/session.js";
import { withSlashes } from "../../folder/spelling.js";
import { maskSecrets } from "../../guards/guards.js";
import { indexLinesIn, isIndex } from "../../markdown/index-lines.js";
import { withFields } from "../../model/fact/fields.js";
import { isFactPath } from "../../model/fact/paths.js";
import { isMarkdown } from "../../model/tree-diff.js";
import { Note } from "../../view/note.js";
import { type MemoryView, withView } from "../../view/view.js";
import { requireUndisputed, stillHeld } from "../entries/access.js";
import { applyEdit, type Edit } from "../entries/edits.js";
import { storeChanges, takeDisks } from "../entries/write.js";
import { hasAny } from "./rank.js";
import { allFacts } from "./read.js";
import { checked } from "./requests.js";
import type { FactService } from "./service.js";

/** A file that was copied by hand shares its id, so one id can name several. */
function factsWith(view: MemoryView, ids: string[]): Note[] {
  const wanted = new Set(ids);
  return allFacts(view).filter(({ card }) => wanted.has(card.factId as string));
}

function active(view: MemoryView, notes: Note[]): Note[] {
  return notes.filter((note) => !view.isRetired(note));
}

/** The view is taken under the lock, so that no other writer comes between. It is not gated: nothing in it is given out. */
function changing<T>(
  { context }: FactService,
  operate: (session: Session, view: MemoryView) => Promise<T>,
): Promise<T> {
  return withSession(context, {}, (session) => withView(context, { hosted: false }, (view) => operate(session, view)));
}

const VERBS = { expire: "Expire", supersede: "Supersede", forget: "Forget" };

/** Edits the notes, or with null deletes them, in one commit. */
async function change(
  session: Session,
  items: Note[],
  edit: Edit | null,
  op: keyof typeof VERBS,
  reason?: string,
): Promise<void> {
  if (items.length === 0) return;
  const disk = await takeDisks(
    session,
    items.map(({ path }) => path),
  );
  const changes = [...disk].map(([path, from]) => ({ path, from, to: from && edit && applyEdit(from, edit) }));
  const shared = items.filter(({ isPersonal }) => !isPersonal);
  const kind = shared.every(({ path }) => isFactPath(path)) ? "fact" : "note";
  const message = `${VERBS[op]} ${shared.length === 1 ? shared[0]?.path : count(shared.length, kind)}${reason ? `: ${reason}` : ""}`;
  // No agent is given a tool that forgets. The route is distill's, whose clients expect the facts to be gone.
  const byPerson = session.context.isPerson || (op === "forget" && session.context.options.forAgent);
  await storeChanges(session, changes, { op, message, together: true, byPerson });
}

/** What an id or a path names. It is empty when there is no such note. */
function notesNamed(view: MemoryView, name: string, facts: Note[]): Note[] {
  const withId = facts.filter(({ card }) => card.factId === name);
  if (withId.length > 0) return withId;
  const [, typed = name, line] = /^(.*):(\d+)$/s.exec(name) ?? [];
  const path = withSlashes(typed).replace(/^(\.\/)+/, "");
  const note = isMarkdown(path) && !view.session.guards.checkName(path) && view.get(view.session.spell(path));
  if (!note) return [];
  if (!(note instanceof Note))
    throw badUsage(`${path} is given to no reader: ${note.reason}.`, "Mend that first. See: tmem status");
  // A recall names a passage in this way, and its caller may mean no more than that.
  if (line && note.passages.filter(({ isSummary }) => !isSummary).length > 1)
    throw badUsage(
      `${name} is one passage of a note.`,
      `Edit that passage or, to retire the whole note, give ${path}.`,
    );
  return [note];
}

/** A client may load an index by itself, and so still tell its agent what a retired note said. */
function warnOfIndexLines({ report }: Session, view: MemoryView, retired: Note[]): void {
  const paths = new Set(
    retired.filter(({ path, isPersonal }) => !isPersonal && !isFactPath(path)).map(({ path }) => path),
  );
  for (const path of paths.size > 0 ? view.paths().filter(isIndex) : []) {
    const listings = indexLinesIn(view.note(path)?.text ?? "", (link) =>
      paths.has(view.links.resolve(path, link) ?? ""),
    );
    if (listings.length > 0) report.warn("still-listed", `${path} still lists it. To take that out: tmem tidy`, path);
  }
}

/** Returns the warnings for the reply. */
async function retire(
  session: Session,
  view: MemoryView,
  notes: Note[],
  op: "expire" | "supersede",
  { reason: given = "", successor }: { reason?: string; successor?: Note },
): Promise<{ warnings?: types.Warning[] }> {
  for (const { path, state } of notes) {
    // Retiring a fact is how an agent ends a contradiction, but a note in conflict is a person's to settle.
    if (session.hosted && !isFactPath(path)) requireUndisputed(session, path);
    if (state === "held") throw stillHeld(path, "retired");
  }
  const reason = given.replace(/\s+/g, " ").trim() || undefined;
  if (reason && notes.some(({ isPersonal }) => !isPersonal)) refuseHomeMessage(session, reason);
  const patch = {
    expired_at: new Date(session.context.now()).toISOString(),
    superseded_by: successor && (successor.card.factId ?? successor.path),
    expired_reason: reason,
  };
  await change(session, notes, (file) => withFields(file, patch), op, reason);
  warnOfIndexLines(session, view, notes);
  const warnings = shownWarnings(session);
  return warnings.length > 0 ? { warnings } : {};
}

export function supersede(service: FactService, request: types.SupersedeRequest): Promise<types.SupersedeResult> {
  const { old_id, new_id, reason } = checked("SupersedeRequest", request);
  const selfish = () => badUsage("Nothing can supersede itself.", "Write the new note or fact first, and name that.");
  if (old_id === new_id) throw selfish();
  return changing(service, async (session, view) => {
    const named = (name: string): Note[] => {
      const [notes, shown] = [notesNamed(view, name, factsWith(view, [name])), maskSecrets(name)];
      const hint = "tmem list, or recall, gives the ids and paths of what is in force.";
      if (notes.length === 0) throw new TmemError("not-found", `There is no note or fact ${shown}.`, { hint });
      if (active(view, notes).length > 0) return active(view, notes);
      throw new TmemError("already-expired", `${shown} is already expired or superseded.`, { hint });
    };
    const old = named(old_id);
    const [successor] = new_id ? named(new_id) : [];
    if (successor && old.includes(successor)) throw selfish();
    if (successor?.isPersonal && old.some(({ isPersonal }) => !isPersonal)) {
      throw badUsage(
        `${new_id} stays on this machine, so the team would lose ${old_id} and get nothing in its place.`,
        "Share the new one first, or expire the old one.",
      );
    }
    return { superseded: true, ...(await retire(session, view, old, "supersede", { reason, successor })) };
  });
}

export function expire(service: FactService, request: types.ExpireRequest): Promise<types.ExpireResult> {
  const { ids, reason } = checked("ExpireRequest", request);
  return changing(service, async (session, view) => {
    const facts = factsWith(view, ids);
    const named = new Map(ids.map((name) => [name, notesNamed(view, name, facts)]));
    const notes = active(view, [...new Set([...named.values()].flat())]);
    const unknown = ids.filter((name) => named.get(name)?.length === 0).map((name) => maskSecrets(name));
    const warnings = await retire(session, view, notes, "expire", { reason });
    return { expired: notes.length, ...(unknown.length > 0 && { unknown }), ...warnings };
  });
}

export function forget(service: FactService, request: types.ForgetRequest): Promise<types.ForgetResult> {
  const { ids, tags, older_than } = checked("ForgetRequest", request);
  if (!ids && !tags && older_than === undefined)
    throw badUsage("Say which facts to forget.", "Give ids, tags or older_than. A fact must match all that are given.");
  const before = older_than === undefined ? null : parseTime(older_than, service.context.now(), "start");
  return changing(service, async (session, view) => {
    const items = (ids ? factsWith(view, ids) : allFacts(view))
      .filter((item) => !tags || hasAny(item.card.tags, tags))
      // A file's own time says when it reached this disk, which is no reason to delete it for everyone.
      .filter(({ card }) => before === null || (card.createdAt ?? Infinity) < before);
    await change(session, items, null, "forget");
    return { removed: items.length, total_memories: allFacts(view).length - items.length };
  });
}

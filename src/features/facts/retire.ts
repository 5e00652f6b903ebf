import { badUsage, TmemError } from "../../core/errors.js";
import { parseTime } from "../../core/times.js";
import type * as types from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { type Session, withSession } from "../../engine/session.js";
import { maskSecrets } from "../../guards/guards.js";
import { withFields } from "../../model/fact/fields.js";
import type { Note } from "../../view/note.js";
import { type MemoryView, withView } from "../../view/view.js";
import { applyEdit, type Edit } from "../entries/edits.js";
import { storeChanges, takeDisks } from "../entries/write.js";
import { hasAny } from "./rank.js";
import { allFacts } from "./read.js";
import { checked } from "./requests.js";
import type { FactService } from "./service.js";

/** A file that was copied by hand shares its id, so one id can name several. */
function factsWith(view: MemoryView, ids: string[]): Note[] {
  return allFacts(view).filter(({ card }) => ids.includes(card.factId as string));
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

/** Edits the facts, or with null deletes them, in one commit. */
async function change(session: Session, items: Note[], edit: Edit | null, op: string, verb: string): Promise<void> {
  if (items.length === 0) return;
  const disk = await takeDisks(
    session,
    items.map(({ path }) => path),
  );
  const changes = [...disk].map(([path, from]) => ({ path, from, to: from && edit && applyEdit(from, edit) }));
  const shared = items.filter(({ state }) => state !== "at-home");
  const message = `${verb} ${shared.length === 1 ? shared[0]?.path : count(shared.length, "fact")}`;
  // No agent is given a tool that forgets. The route is distill's, whose clients expect the facts to be gone.
  const byPerson = session.context.isPerson || (op === "forget" && session.context.options.forAgent);
  await storeChanges(session, changes, { op, message, together: true, byPerson });
}

export function supersede(service: FactService, request: types.SupersedeRequest): Promise<types.SupersedeResult> {
  const { old_id, new_id } = checked("SupersedeRequest", request);
  if (old_id === new_id) throw badUsage("A fact cannot supersede itself.", "Add the new fact first, and give its id.");
  return changing(service, async (session, view) => {
    const now = session.context.now();
    const named = (id: string): Note[] => {
      const items = factsWith(view, [id]);
      const hint = "tmem list, or recall, gives the ids of the active facts.";
      if (items.length === 0) throw new TmemError("not-found", `There is no fact ${maskSecrets(id)}.`, { hint });
      if (active(view, items).length > 0) return active(view, items);
      throw new TmemError("already-expired", `The fact ${id} is already expired or superseded.`, { hint });
    };
    const old = named(old_id);
    const [successor] = new_id ? named(new_id) : [];
    const superseded_by = successor?.state === "at-home" ? undefined : successor?.fact?.id;
    const patch = { expired_at: new Date(now).toISOString(), superseded_by };
    await change(session, old, (file) => withFields(file, patch), "supersede", "Supersede");
    return { superseded: true };
  });
}

export function expire(service: FactService, request: types.ExpireRequest): Promise<types.ExpireResult> {
  const { ids } = checked("ExpireRequest", request);
  return changing(service, async (session, view) => {
    const now = session.context.now();
    const items = active(view, factsWith(view, ids));
    const unknown = ids.filter((id) => factsWith(view, [id]).length === 0).map((id) => maskSecrets(id));
    const patch = { expired_at: new Date(now).toISOString() };
    await change(session, items, (file) => withFields(file, patch), "expire", "Expire");
    return { expired: items.length, ...(unknown.length > 0 && { unknown }) };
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
    await change(session, items, null, "forget", "Forget");
    return { removed: items.length, total_memories: allFacts(view).length - items.length };
  });
}

import type { FactConflict, NewFact, StoreRequest, StoreResult } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { Privacy } from "../../engine/privacy/privacy.js";
import { type Reader, withReader } from "../../engine/reader.js";
import { shownWarnings } from "../../engine/report.js";
import { type Session, withSession } from "../../engine/session.js";
import { idOf, isAccepted } from "../../metadata/contradictions.js";
import type { Embedding } from "../../model/fact/embedding.js";
import { isObject, parseFact } from "../../model/fact/fact.js";
import { pathForFact } from "../../model/fact/paths.js";
import { whyRetired } from "../../model/lifetime.js";
import { deriveId } from "../../model/objects.js";
import type { Tree } from "../../model/tree.js";
import { flagFor } from "../../statements/standing.js";
import { givenDistance, zonesOf } from "../../statements/units.js";
import { type MemoryView, withView } from "../../view/view.js";
import { newStatements, relatedTo } from "../contradictions/related.js";
import { MOST_SIMILAR } from "../contradictions/similar.js";
import { diskDivergence, requireUndisputed } from "../entries/access.js";
import { applyEdit } from "../entries/edits.js";
import { type FileChange, storeChanges, takeDisks } from "../entries/write.js";
import { formatFact, withDuplicate } from "./format.js";
import { type ComparedFact, FactPool, type Match } from "./matches.js";
import { allFacts } from "./read.js";
import { checkedFacts } from "./requests.js";
import type { FactService } from "./service.js";

interface Offer {
  entry: NewFact;
  file: string;
  item: ComparedFact;
}

type Clash = Omit<Match, "verdict"> & { reason: string };

/** Either the fact that it repeats, or those that it contradicts and those that are near it. */
type Decision = Offer & { repeats?: ComparedFact; clashes: Clash[]; near: ComparedFact[] };

/** Every text in a value as it reads unescaped, each beside its key. */
function textsIn(value: unknown, key = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((inner) => textsIn(inner, key));
  if (isObject(value)) return Object.entries(value).flatMap(([name, inner]) => [name, ...textsIn(inner, name)]);
  return typeof value === "string" ? [`${key}: ${value}`] : [];
}

/** Before any of it reaches a model. */
function guard({ guards }: Reader, entries: NewFact[]): void {
  for (const [i, { text, embedding: _, ...fields }] of entries.entries()) {
    const whole = [text, ...textsIn(fields)].join("\n");
    const rejection = guards.checkSize(whole.length) ?? guards.checkText("facts/", whole);
    const subject = entries.length > 1 ? `Fact ${i + 1}` : "The fact";
    if (rejection) throw guards.refusal(subject, rejection, "Nothing was stored. Correct that, and store it again.");
  }
}

function offersOf(session: Session, entries: NewFact[], vectors: Map<NewFact, Embedding | undefined>, now: number) {
  const privacy = new Privacy(session);
  return entries.map((entry): Offer => {
    const id = deriveId(session.context.randomId());
    const [path, file] = [pathForFact(id), formatFact(id, entry, now)];
    const isLocal = privacy.split(path, Buffer.from(file), null) !== null;
    const fact = parseFact(path, file);
    const item = {
      path,
      text: fact.text,
      line: fact.line,
      fact,
      isLocal,
      given: fact.embedding,
      computed: vectors.get(entry),
      headings: [],
    };
    return { entry, file, item };
  });
}

/** Each offer meets the stored facts, and those before it in the batch. */
function decide(session: Session, pool: FactPool, offers: Offer[], now: number): Decision[] {
  return offers.map((offer) => {
    const { item } = offer;
    const isActive = whyRetired(item.fact, now) === undefined;
    const matches = isActive ? pool.matches(item) : [];
    const gap = (match: Match): number => (match.other.text === item.text ? -1 : (match.distance ?? 0));
    matches.sort((a, b) => gap(a) - gap(b));
    // Merging across that line would share a personal wording, or keep a shared one home.
    const repeats = matches.find((match) => match.verdict.kind === "duplicate" && match.other.isLocal === item.isLocal);
    if (repeats) return { ...offer, repeats: repeats.other, clashes: [], near: [] };
    if (isActive) pool.add(item);
    const clashes = matches.flatMap(({ verdict, ...match }) =>
      verdict.kind === "conflict" && session.settings.contradictions !== "off"
        ? { ...match, reason: verdict.reason }
        : [],
    );
    const near = matches.filter(({ verdict }) => verdict.kind === "near").slice(0, MOST_SIMILAR);
    return { ...offer, clashes, near: near.map((match) => match.other) };
  });
}

async function changesFor(session: Session, decisions: Decision[]): Promise<FileChange[]> {
  const disk = await takeDisks(
    session,
    decisions.map(({ repeats, item }) => (repeats ?? item).path),
  );
  const files = new Map<string, Buffer | null>(disk);
  for (const { entry, file, item, repeats } of decisions) {
    const { path } = repeats ?? item;
    const current = files.get(path);
    if (Boolean(current) !== Boolean(repeats)) throw diskDivergence(path);
    files.set(path, current ? applyEdit(current, (text) => withDuplicate(path, text, entry)) : Buffer.from(file));
  }
  return [...disk].map(([path, from]) => ({ path, from, to: files.get(path) ?? null }));
}

function conflictsOf(tree: Tree, { item, clashes }: Decision): FactConflict[] {
  return clashes.flatMap(({ other, distance, reason }) => {
    const flag = flagFor(other, item, null);
    if (isAccepted(tree, flag)) return [];
    const id = item.isLocal || other.isLocal ? {} : { id: idOf(flag) };
    const texts = { new_id: item.fact.id, new_text: item.text, existing_id: other.fact.id, existing_text: other.text };
    return { ...texts, distance, reason, ...id };
  });
}

async function commitFacts(session: Session, decisions: Decision[]): Promise<void> {
  const judged = decisions.flatMap(({ item, clashes }) =>
    clashes
      .filter(({ other }) => !item.isLocal && !other.isLocal)
      .map(({ other }) => flagFor(other, item, givenDistance(other, item))),
  );
  const message = `Remember ${count(decisions.filter(({ item }) => !item.isLocal).length, "fact")}`;
  const options = { op: "remember", message, together: true, judged };
  if (decisions.length > 0) await storeChanges(session, await changesFor(session, decisions), options);
}

export async function store(service: FactService, request: StoreRequest): Promise<StoreResult> {
  const [{ context }, entries] = [service, checkedFacts(request)];
  await withReader(context, (reader) => guard(reader, entries));
  // The model and the index may take long, so they work before the lock is taken.
  return withView(context, { withOthers: true }, async (view) => {
    view.requireAvailable();
    view.buildIndex();
    const active = () => allFacts(view).filter((note) => !view.isRetired(note));
    // A model may be another machine's.
    const privacy = new Privacy(view.session);
    const isShared = (entry: (typeof entries)[number]): boolean =>
      !privacy.split(pathForFact("new"), Buffer.from(formatFact("new", entry, view.now)), null);
    const shared = service.hasModel ? entries.filter(isShared) : [];
    const computed = await service.embed(
      shared.map(({ text }) => text),
      active,
      { keep: true },
    );
    const vectors = new Map(shared.map((entry, i) => [entry, computed[i]]));

    const { decisions, conflicts, written, warnings } = await withSession(context, {}, async (session) => {
      requireUndisputed(session);
      const decideIn = (current: MemoryView): Decision[] => {
        const pool = new FactPool(service, current, zonesOf(session.settings));
        return decide(session, pool, offersOf(session, entries, vectors, view.now), view.now);
      };
      // Another writer may have stored the same fact meanwhile.
      const decisions = session.head === view.head ? decideIn(view) : await withView(context, {}, decideIn);
      const before = session.tip();
      await commitFacts(session, decisions);
      const paths = decisions.flatMap(({ repeats, item }) => (repeats ? [] : item.path));
      const conflicts = decisions.flatMap((decision) => conflictsOf(session.tip(), decision));
      return { decisions, conflicts, written: newStatements(session, before, paths), warnings: shownWarnings(session) };
    });

    const fresh = decisions.filter(({ repeats }) => !repeats);
    const merged = decisions.length - fresh.length;
    return {
      stored: fresh.length,
      merged,
      total_memories: view.query((corpus) => corpus.factCount) + fresh.length,
      ids: decisions.map(({ repeats, item }) => (repeats ?? item).fact.id),
      conflicts,
      ...(warnings.length > 0 && { warnings }),
      ...relatedTo(view, written, {
        shown: new Set(conflicts.map(({ existing_id }) => existing_id)),
        near: new Map(fresh.map(({ item, near }) => [item.path, near.map(({ path }) => path)])),
      }),
    };
  });
}

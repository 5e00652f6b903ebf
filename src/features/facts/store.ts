import type { FactConflict, NewFact, StoreRequest, StoreResult } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { Privacy } from "../../engine/privacy/privacy.js";
import { type Reader, withReader } from "../../engine/reader.js";
import type { Session } from "../../engine/session.js";
import { flagsAt, idOf, isAccepted } from "../../metadata/contradictions.js";
import type { Embedding } from "../../model/fact/embedding.js";
import { type Fact, isExpired, isObject } from "../../model/fact/fact.js";
import { pathForFact } from "../../model/fact/paths.js";
import { deriveId } from "../../model/objects.js";
import { relatedTo } from "../contradictions/related.js";
import { MOST_SIMILAR } from "../contradictions/similar.js";
import { distinct, flagFor, type Statements, statementsOf } from "../contradictions/standing.js";
import { givenDistance, zonesOf } from "../contradictions/units.js";
import { diskDivergence, requireUndisputed } from "../entries/access.js";
import { applyEdit } from "../entries/edits.js";
import { type FileChange, storeChanges, takeDisks } from "../entries/write.js";
import { asksForPrivacy, formatFact, withDuplicate } from "./format.js";
import { type Item, itemsOf } from "./items.js";
import { checkedFacts } from "./requests.js";
import { type Match, SearchIndex } from "./search-index.js";
import type { FactService } from "./service.js";

interface Offer {
  entry: NewFact;
  file: string;
  item: Item;
}

type Clash = Omit<Match, "verdict"> & { reason: string };

/** Either the fact that it repeats, or those that it contradicts and those that are near it. */
type Decision = Offer & { repeats?: Item; clashes: Clash[]; near: Item[] };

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
    const item = itemsOf(path, file, { modified: now, isLocal })[0] as Item;
    item.computed = vectors.get(entry);
    return { entry, file, item };
  });
}

/** Each offer meets the stored facts, and those before it in the batch. */
function decide(session: Session, stored: SearchIndex, offers: Offer[], admits: (item: Item) => boolean): Decision[] {
  const [batch, zones] = [new SearchIndex(), zonesOf(session.settings)];
  return offers.map((offer) => {
    const { item } = offer;
    const matches = admits(item)
      ? [stored, batch].flatMap((searchIndex) => searchIndex.matches(item, zones, admits))
      : [];
    const gap = (match: Match): number => (match.item.text === item.text ? -1 : (match.distance ?? 0));
    matches.sort((a, b) => gap(a) - gap(b));
    // Merging across that line would share a personal wording, or keep a shared one home.
    const repeats = matches.find((match) => match.verdict.kind === "duplicate" && match.item.isLocal === item.isLocal);
    if (repeats) return { ...offer, repeats: repeats.item, clashes: [], near: [] };
    batch.add(item);
    const clashes = matches.flatMap(({ verdict, ...match }) =>
      verdict.kind === "conflict" && session.settings.contradictions !== "off"
        ? { ...match, reason: verdict.reason }
        : [],
    );
    const near = matches.filter(({ verdict }) => verdict.kind === "near").slice(0, MOST_SIMILAR);
    return { ...offer, clashes, near: near.map((match) => match.item) };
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

function conflictsOf(statements: Statements, { item, clashes }: Decision, withheld: Set<string>): FactConflict[] {
  const ours = { new_id: item.id, new_text: item.text };
  const withFacts = clashes.flatMap(({ item: other, distance, reason }) => {
    const flag = flagFor(other, item, null);
    if (isAccepted(statements.tree, flag)) return [];
    const id = item.isLocal || other.isLocal ? {} : { id: idOf(flag) };
    return { ...ours, existing_id: other.id, existing_text: other.text, distance, reason: reason as string, ...id };
  });
  const listed = new Set(clashes.map((clash) => clash.item.path));
  const flags = flagsAt(statements.tree, item.path).filter(({ a, b }) => !listed.has(a.path) && !listed.has(b.path));
  const withEntries = distinct(
    statements.standing(flags).filter(({ sides }) => sides.every(({ path }) => !withheld.has(path))),
  ).flatMap(({ id, sides, reason }) =>
    sides
      .filter(({ fact }) => !fact)
      .map(({ path, line, text }) => ({
        ...ours,
        existing_id: `${path}:${line}`,
        existing_text: text,
        distance: null,
        reason,
        id,
      })),
  );
  return [...withFacts, ...withEntries];
}

export async function store(service: FactService, request: StoreRequest): Promise<StoreResult> {
  const entries = checkedFacts(request);
  await withReader(service.context, (reader) => guard(reader, entries));
  const shared = entries.filter((entry) => !asksForPrivacy(entry));
  const computed = await service.embed(
    shared.map(({ text }) => text),
    ({ fact }) => fact !== undefined && !fact.retired,
    { keep: true },
  );
  const vectors = new Map(shared.map((entry, i) => [entry, computed[i]]));

  return service.session(false, async (session) => {
    const records = requireUndisputed(session);
    const withheld = new Set(session.hosted ? records.map(({ path }) => path) : []);
    const now = session.context.now();
    const admits = ({ path, fact }: Item): boolean => !withheld.has(path) && !isExpired(fact as Fact, () => now);
    const offers = offersOf(session, entries, vectors, now);
    const decisions = await service.catalog.verified(
      session,
      () => decide(session, service.catalog.searchIndex, offers, admits),
      (all) => all.flatMap(({ repeats, clashes }) => repeats ?? clashes.map(({ item }) => item)),
    );

    const fresh = decisions.filter(({ repeats }) => !repeats);
    const judged = fresh.flatMap(({ item, clashes }) =>
      clashes
        .filter((clash) => !item.isLocal && !clash.item.isLocal)
        .map((clash) => flagFor(clash.item, item, givenDistance(clash.item, item))),
    );
    const message = `Remember ${count(decisions.filter(({ item }) => !item.isLocal).length, "fact")}`;
    const options = { op: "remember", message, together: true, judged };
    const before = session.tip();
    if (entries.length > 0) await storeChanges(session, await changesFor(session, decisions), options);

    const statements = statementsOf(session, session.tip(), () => now);
    const conflicts = fresh.flatMap((decision) => conflictsOf(statements, decision, withheld));
    const merged = decisions.length - fresh.length;
    return {
      stored: fresh.length,
      merged,
      deduplicated: merged,
      total_memories: service.catalog.searchIndex.facts.size + fresh.length,
      ids: decisions.map(({ repeats, item }) => (repeats ?? item).id),
      conflicts,
      ...relatedTo(session, {
        before,
        paths: fresh.map(({ item }) => item.path),
        withheld,
        shown: new Set(conflicts.map(({ existing_id }) => existing_id)),
        near: new Map(fresh.map(({ item, near }) => [item.path, near.map(({ path }) => path)])),
      }),
    };
  });
}

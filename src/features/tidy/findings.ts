// What needs a reader's judgement, worst first.
import { DAY } from "../../core/times.js";
import { estimateTokens } from "../../core/tokens.js";
import type { TidyFinding, TidyResult } from "../../core/types.generated.js";
import { maskSecrets } from "../../guards/guards.js";
import { outgrown } from "../../guards/outgrown.js";
import type { Tree } from "../../model/tree.js";
import type { MemoryView } from "../../view/view.js";
import { copies, describeCopy } from "../rot/copies.js";
import { needsNoLink, notesReachedFrom } from "../rot/orphans.js";
import { describeStale, firstOfEach } from "../rot/stale-references.js";
import type { Survey } from "../rot/survey.js";
import type { JudgedLink, NotePlan } from "./repairs.js";

/** Oldest first. A note that is younger than the last may simply not be linked yet. */
const AGES = [
  { days: 365, words: "a year" },
  { days: 180, words: "six months" },
  { days: 90, words: "three months" },
];
const MOST_NAMED = 3;

function finding(code: TidyFinding["code"], path: string, line: number | undefined, says: string): TidyFinding {
  return { code, path, ...(line && { line }), message: maskSecrets(`${path}${line ? `:${line}` : ""} ${says}`) };
}

function firstFew(items: readonly string[], separator = ", "): string {
  const more = items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : "";
  return items.slice(0, MOST_NAMED).join(separator) + more;
}

function outgrownIndexes(plans: NotePlan[]): TidyFinding[] {
  return plans.flatMap(({ note: { path }, text }) => {
    const message = outgrown(path, Buffer.from(text));
    return message ? { code: "outgrown", path, message } : [];
  });
}

function staleNotes(plans: NotePlan[]): TidyFinding[] {
  return plans
    .map(({ note, stale }) => ({ path: note.path, references: firstOfEach(stale) }))
    .filter(({ references }) => references.length > 0)
    .sort((a, b) => b.references.length - a.references.length)
    .map(({ path, references }) => {
      const says = `may be out of date: ${firstFew(references.map(describeStale))}. Correct it, or expire it.`;
      return finding("stale-reference", path, references[0]?.line, says);
    });
}

/** One for each missing note, since one decision settles every link to it. */
function missingNotes(plans: NotePlan[]): TidyFinding[] {
  const byTarget = new Map<string, JudgedLink[]>();
  for (const link of plans.flatMap(({ deadLinks }) => deadLinks))
    if (!byTarget.get(link.shown)?.push(link)) byTarget.set(link.shown, [link]);
  return [...byTarget.values()]
    .sort((a, b) => b.length - a.length)
    .map((links) => {
      const { path, line, shown, fate } = links[0] as JudgedLink;
      const others = [...new Set(links.map((link) => link.path))].slice(1);
      const candidates = fate.state === "doubtful" ? fate.candidates : fate.state === "moved" ? [fate.to] : [];
      const says = [
        `links to ${shown}, which does not exist.`,
        ...(others.length > 0 ? [`Also linked from ${firstFew(others)}.`] : []),
        candidates.length > 0 ? `It may mean ${firstFew(candidates, " or ")}.` : "Correct or remove the link.",
      ];
      return finding("dead-link", path, line + 1, says.join(" "));
    });
}

function copiedNotes({ notes }: Survey): TidyFinding[] {
  // Near copies have begun to differ, so a reader may get the one that is behind.
  return copies(notes.values())
    .sort((a, b) => Number(a.isExact) - Number(b.isExact))
    .map((copy) => finding("duplicate", copy.path, undefined, describeCopy(copy)));
}

/** What the memory held at a time. */
function treeAt({ session }: MemoryView, time: number): Tree | undefined {
  for (const commit of session.store.graph.walk(session.head))
    if (commit.time * 1000 <= time) return session.objects.treeOf(commit.id);
  return undefined;
}

function forgottenNotes(survey: Survey, plans: NotePlan[]): TidyFinding[] {
  const { view, notes } = survey;
  const ages = AGES.map(({ days, words }) => ({ words, time: view.now - days * DAY }));
  const trees = ages.map(({ time }) => treeAt(view, time));
  const old = [...notes.values()].flatMap((note) => {
    // After a clone only the ledger knows a note's age, and before its first commit only the file did.
    const age = ages.findIndex(({ time }, i) => note.time <= time || trees[i]?.version(note.path) === note.version);
    return age < 0 || needsNoLink(note) ? [] : { path: note.path, age };
  });
  if (old.length === 0) return [];
  const linked = new Set([
    ...[...notes.values()].flatMap((note) => [...notesReachedFrom(survey, note)]),
    ...plans.flatMap(({ repairs }) => repairs.flatMap(({ to }) => to ?? [])),
  ]);
  return old
    .filter(({ path }) => !linked.has(path))
    .sort((a, b) => a.age - b.age)
    .map(({ path, age }) => {
      const says = `has not changed for ${ages[age]?.words}, and nothing links to it. Link to it, or expire it.`;
      return finding("orphan", path, undefined, says);
    });
}

/** The kinds take turns at the budget, so that hundreds of one do not hide the others. */
export function listFindings(
  survey: Survey,
  plans: NotePlan[],
  maxTokens: number,
): Pick<TidyResult, "findings" | "omitted"> {
  // What agents lose comes first, then what misleads them, then what only takes room.
  const kinds = [
    outgrownIndexes(plans),
    staleNotes(plans),
    copiedNotes(survey),
    missingNotes(plans),
    forgottenNotes(survey, plans),
  ].filter((kind) => kind.length > 0);
  const turns = kinds.flatMap((kind) => kind.map((one, turn) => ({ one, turn }))).sort((a, b) => a.turn - b.turn);
  const chosen = new Set<TidyFinding>();
  let left = maxTokens;
  for (const { one } of turns) {
    left -= estimateTokens(`- ${one.message}\n`);
    if (left < 0) break;
    chosen.add(one);
  }
  const omitted: TidyResult["omitted"] = {};
  for (const { one } of turns) if (!chosen.has(one)) omitted[one.code] = (omitted[one.code] ?? 0) + 1;
  return { findings: kinds.flat().filter((one) => chosen.has(one)), omitted };
}

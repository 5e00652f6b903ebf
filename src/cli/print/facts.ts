import type { FactStats, ListedFact, Recalled, RecallResult, StoreResult } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { areForms, queryTerms, termsOf } from "../../workspace/door-helpers.js";
import { block, inline, type Style } from "../terminal.js";

/** Of each hit of a search. */
const [MOST_LINES, MOST_TAGS] = [5, 3];

export function formatStored({ stored, merged, ids, conflicts, related = [] }: StoreResult, style: Style): string[] {
  const id = style.yellow(inline(ids[0] ?? ""));
  const one = stored === 1 ? `Stored ${id}.` : `Already known: merged into ${id}.`;
  return [
    ids.length === 1 ? one : `Stored ${count(stored, "fact")}, and merged ${count(merged, "duplicate")}.`,
    ...conflicts.flatMap((conflict) => {
      const [old, fresh] = [inline(conflict.existing_id), conflict.new_id];
      const replace = /^[\w./-]+$/.test(old) ? `tmem supersede ${old} ${fresh}` : "edit it";
      return [
        `${style.red("Contradiction:")} ${inline(conflict.reason)}`,
        `  ${style.yellow(old)}  ${inline(conflict.existing_text)}`,
        `  ${style.yellow(fresh)}  ${inline(conflict.new_text)}`,
        `If the first is out of date: ${replace}`,
        ...(conflict.id ? [`If both are true: tmem resolve ${conflict.id} --both`] : []),
      ];
    }),
    ...related.flatMap(({ id: old, path, line, text, new_id }) => [
      `Related: ${style.yellow(inline(old))}  ${inline(text)}`,
      `If that is out of date: ${old !== `${path}:${line}` && /^[\w./-]+$/.test(old) ? `tmem supersede ${old} ${new_id}` : "edit it"}`,
    ]),
  ];
}

function whyExpired({
  superseded_by,
  expired_reason,
}: Pick<ListedFact, "path" | "superseded_by" | "expired_reason">): string {
  return (superseded_by ? `superseded by ${superseded_by}` : "expired") + (expired_reason ? `: ${expired_reason}` : "");
}

export function formatFacts(memories: (Recalled | ListedFact)[], none: string, style: Style): string[] {
  if (memories.length === 0) return [none];
  return memories.flatMap(({ id, text, tags, expired, conflicts, ...rest }) => {
    const stale = ("stale_references" in rest && rest.stale_references) || [];
    const [first, ...more] = block(text).split(/\r?\n/);
    const notes = [
      ...tags.map((tag) => style.dim(`#${inline(tag)}`)),
      ...(expired ? [style.dim(inline(`[${whyExpired(rest)}]`))] : []),
      ...(conflicts ? [style.red(`[DISPUTED: ${conflicts.join(", ")}]`)] : []),
      ...(("cautions" in rest && rest.cautions) || []).map((caution) => style.yellow(`[${inline(caution)}]`)),
      ...stale.map(({ path, moved_to }) =>
        style.yellow(inline(`[stale: ${path} is ${moved_to ? `now ${moved_to}` : "gone"}]`)),
      ),
    ];
    return [[style.yellow(inline(id)), first, ...notes].join("  "), ...more.map((line) => `    ${line}`)];
  });
}

/** The lines that hold most of the query's words, in their order. */
function excerpt(text: string, wanted: string[]): string {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  if (lines.length <= MOST_LINES) return lines.join("\n");
  const scored = lines.map((line, at) => {
    const terms = termsOf(line);
    return { line, at, score: wanted.filter((one) => terms.some((term) => areForms(one, term))).length };
  });
  const matching = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const shown = (matching.length > 0 ? matching : scored).slice(0, MOST_LINES).sort((a, b) => a.at - b.at);
  return [...shown.map(({ line }) => line), `(and ${count(lines.length - shown.length, "other line")})`].join("\n");
}

export function formatRecalled({ memories, stats }: RecallResult, query: string, style: Style): string[] {
  const none = stats.candidates > 0 ? "No match fits the budget. Raise --max-tokens." : "Nothing matches.";
  if (memories.length === 0) return [none];
  const wanted = queryTerms(query);
  const hits = memories.map((hit) =>
    formatFacts([{ ...hit, text: excerpt(hit.text, wanted), tags: hit.tags.slice(0, MOST_TAGS) }], none, style),
  );
  const gap = hits.some((lines) => lines.length > 1) ? [""] : [];
  return hits.flatMap((lines, i) => (i > 0 ? [...gap, ...lines] : lines));
}

export function formatStats({
  total_memories,
  active_count,
  expired_count,
  note_count,
  by_source,
}: FactStats): string[] {
  const facts = total_memories - note_count;
  const kinds = [
    ...(note_count > 0 || facts === 0 ? [count(note_count, "note")] : []),
    ...(facts > 0 ? [count(facts, "fact")] : []),
  ];
  return [
    `${kinds.join(" and ")}: ${active_count} active, ${expired_count} expired.`,
    ...Object.entries(by_source).map(([source, n]) => `${String(n).padStart(8)}  ${inline(source) || "(no source)"}`),
  ];
}

// What the clients of distill (github.com/Siddhant-K-code/distill) expect in a reply, beyond what an agent needs.
import type { FactStats, RecallResult } from "../../core/types.generated.js";
import type { Note } from "../../view/note.js";

/** From this relevance, distill tells its clients that a result is worth caching. */
const STABLE = 0.7;

const isoOf = (time: number): string => new Date(time).toISOString();

/** `notes` are those of the memories, in order. Nothing decays here, and a recall leaves no trace. */
export function recallForDistill({ memories, stats, ...rest }: RecallResult, notes: Note[]): RecallResult {
  const all = memories.map((memory, i) => ({
    sensitivity: 0,
    ...memory,
    decay_level: 0,
    last_referenced: isoOf((notes[i] as Note).time),
  }));
  const sensitive = all.flatMap(({ id, sensitivity }) => (sensitivity > 0 ? { chunk_id: id, sensitivity } : []));
  const stable = all.filter(({ relevance }) => relevance >= STABLE).map(({ id }) => id);
  const confidence = Number((all.reduce((sum, { relevance }) => sum + relevance, 0) / all.length).toFixed(4));
  return {
    memories: all,
    stats: { ...stats, deduplicated: stats.candidates - stats.returned },
    max_sensitivity: sensitive.reduce((most, { sensitivity }) => Math.max(most, sensitivity), 0),
    ...(sensitive.length > 0 && { sensitive_chunks: sensitive }),
    ...(stable.length > 0 && { cache_hint: { StableEntryIDs: stable, ConfidenceScore: confidence } }),
    ...rest,
  };
}

export function statsForDistill(stats: FactStats, facts: Note[]): FactStats {
  if (facts.length === 0) return { ...stats, by_decay_level: {} };
  const times = facts.map(({ time }) => time).sort((a, b) => a - b);
  return {
    ...stats,
    by_decay_level: { 0: facts.length },
    oldest_memory: isoOf(times[0] as number),
    newest_memory: isoOf(times.at(-1) as number),
  };
}

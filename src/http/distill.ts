// Requests and replies as the clients of distill (github.com/Siddhant-K-code/distill) spell them.
import type { FactStats, RecallResult } from "../core/types.generated.js";
import { sensitivityOf } from "./sensitivity.js";

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === "object" && !!value && !Array.isArray(value);

/** Go writes a field that was never set as its zero value. For a time, it does so even under `omitempty`. */
function isUnset([key, value]: [string, unknown]): boolean {
  if (value === null) return true;
  if (key === "max_results" || key === "max_tokens") return typeof value === "number" && value <= 0;
  if (key === "embedding" || key === "query_embedding") return Array.isArray(value) && value.length === 0;
  return ["older_than", "before", "expires_at"].includes(key) && value === "0001-01-01T00:00:00Z";
}

function withoutUnset(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter((field) => !isUnset(field)));
}

/** `auto_classify` raises a fact's sensitivity to what its text shows. A bad value is left for the schema to refuse. */
function classified(entry: Fields): Fields {
  const { auto_classify, ...fact } = entry;
  if (typeof auto_classify !== "boolean") return entry;
  const { text, sensitivity = 0 } = fact;
  if (!auto_classify || typeof text !== "string" || typeof sensitivity !== "number") return fact;
  return { ...fact, sensitivity: Math.max(sensitivity, sensitivityOf(text)) };
}

export function fromDistill(body: unknown): unknown {
  if (!isFields(body)) return body;
  const fields = withoutUnset(body);
  if (Array.isArray(fields.entries))
    fields.entries = fields.entries.map((entry) => (isFields(entry) ? classified(withoutUnset(entry)) : entry));
  // Its documents say `before` where its code says `older_than`.
  const { before, ...rest } = fields;
  return before === undefined || "older_than" in rest ? fields : { ...rest, older_than: before };
}

/** From this relevance, distill tells its clients that a result is worth caching. */
const STABLE = 0.7;

const isoOf = (time: number): string => new Date(time).toISOString();

/** `times` says when each of the memories was made. Nothing decays here, and a recall leaves no trace. */
export function recallForDistill({ memories, stats, ...rest }: RecallResult, times: number[]): RecallResult {
  const all = memories.map((memory, i) => ({
    sensitivity: 0,
    ...memory,
    decay_level: 0,
    last_referenced: isoOf(times[i] as number),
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

/** Its clients count what they stored, so the notes are only in `note_count`. */
export function statsForDistill(stats: FactStats, facts: { time: number; isRetired: boolean }[]): FactStats {
  const expired_count = facts.filter(({ isRetired }) => isRetired).length;
  const counts = { ...stats, total_memories: facts.length, active_count: facts.length - expired_count, expired_count };
  if (facts.length === 0) return { ...counts, by_decay_level: {} };
  const times = facts.map(({ time }) => time).sort((a, b) => a - b);
  return {
    ...counts,
    by_decay_level: { 0: facts.length },
    oldest_memory: isoOf(times[0] as number),
    newest_memory: isoOf(times.at(-1) as number),
  };
}

import { splitLines } from "../../markdown/lines.js";
import { type Lifetime, lifetimeOf } from "../lifetime.js";
import { type Embedding, embeddingOf } from "./embedding.js";
import { fieldOf, listOf, split, tagsOf, textOfField } from "./fields.js";
import { vectorProblem } from "./vectors.js";

type Fields = Record<string, unknown>;

export interface Fact extends Lifetime {
  id: string;
  text: string;
  line: number;
  source: string;
  tags: string[];
  metadata?: Fields;
  /** From 0 to 3. Only a label: it does not decide who gets the fact. */
  sensitivity: number;
  sessionId?: string;
  createdAt?: string;
  count: number;
  also: Fields[];
  embedding?: Embedding;
}

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Any entry under facts/ is a fact. A field that is missing or of the wrong kind has its default. */
export function parseFact(path: string, file: string): Fact {
  const parts = split(file);
  const text = (key: string): string | undefined => {
    const value = fieldOf(parts, key);
    return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
  };
  const [metadata, count, vector] = ["metadata", "access_count", "embedding"].map((key) => fieldOf(parts, key));
  const above = file.slice(0, file.length - parts.body.trimStart().length);
  const isVector = Array.isArray(vector) && !vectorProblem(vector);
  return {
    id: text("id") || path.slice("facts/".length).replace(/\.\w+$/, ""),
    text: parts.body.trim(),
    line: splitLines(`${above}.`).length,
    source: text("source") ?? "",
    tags: tagsOf(parts),
    metadata: isObject(metadata) ? metadata : undefined,
    sensitivity: Math.max(["0", "1", "2", "3"].indexOf(text("sensitivity") ?? ""), 0),
    sessionId: text("session_id"),
    createdAt: textOfField(parts, "created_at"),
    ...lifetimeOf(parts),
    count: Number.isSafeInteger(count) ? Math.max(count as number, 0) : 0,
    also: listOf(fieldOf(parts, "also")).filter(isObject),
    embedding: isVector ? embeddingOf(vector, text("embedding_model")) : undefined,
  };
}

// Writes a fact's file. model/fact reads it.

import { storedTime } from "../../core/times.js";
import type { NewFact } from "../../core/types.generated.js";
import { unicodeEscape } from "../../core/words.js";
import { isPersonal, markerOfField } from "../../guards/personal.js";
import { parseFact } from "../../model/fact/fact.js";
import { fieldOf, formatField, listOf, split, withFields } from "../../model/fact/fields.js";

/** The caller marked it as any entry is marked personal. */
function asksForPrivacy({ metadata }: NewFact): boolean {
  return Object.entries(metadata ?? {}).some(([key, value]) => markerOfField(key, String(value)) === "personal");
}

export function formatFact(id: string, fact: NewFact & { session_id?: string }, now: number): string {
  const fields = {
    id,
    source: fact.source,
    tags: [...new Set(fact.tags)],
    metadata: fact.metadata,
    sensitivity: fact.sensitivity || undefined,
    session_id: fact.session_id,
    created_at: new Date(now).toISOString(),
    expires_at: fact.expires_at,
    access_count: 0,
    embedding_model: fact.embedding && fact.embedding_model,
    embedding: fact.embedding,
  };
  const lines = Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : formatField(key, value)));
  let head = `---\n${lines.join("")}---\n`;
  // The reader of headers looks only so far into a line.
  if (asksForPrivacy(fact) && !isPersonal(head)) head = withFields(head, { share: false });
  // Metadata that merely mentions a marker must not keep the fact from the team.
  if (!asksForPrivacy(fact) && isPersonal(head))
    head = head.replace(/\\.|t(?=ype)|s(?=hare)/gi, (found) => (found.length > 1 ? found : unicodeEscape(found)));
  return `${head}${fact.text}\n`;
}

/** A fact's file once a duplicate is merged into it. Whatever the duplicate said differently is kept. */
export function withDuplicate(path: string, file: string, duplicate: NewFact): string {
  const fact = parseFact(path, file);
  const { text, source, metadata, tags = [], sensitivity = 0, expires_at, embedding, embedding_model } = duplicate;
  const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
  const news = {
    ...(text !== fact.text && { text }),
    ...(source && source !== fact.source && { source }),
    ...(metadata && !same(metadata, fact.metadata) && { metadata }),
  };
  const isNews = Object.keys(news).length > 0 && !fact.also.some((earlier) => same(earlier, news));
  const outlives = fact.expiresAt && (!expires_at || storedTime(expires_at) > storedTime(fact.expiresAt));
  return withFields(file, {
    access_count: fact.count + 1,
    ...(tags.some((tag) => !fact.tags.includes(tag)) && { tags: [...new Set([...fact.tags, ...tags])] }),
    ...(isNews && { also: [...listOf(fieldOf(split(file), "also")), news] }),
    ...(sensitivity > fact.sensitivity && { sensitivity }),
    ...(outlives && { expires_at }),
    ...(embedding && !fact.embedding && { embedding_model, embedding }),
  });
}

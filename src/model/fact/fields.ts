// Frontmatter is read and written key by key. tmem writes each value as JSON on one line: that is valid YAML, is far
// quicker to parse, and keeps any text from becoming a key. What people write is read as YAML.

import { unicodeEscape } from "../../core/words.js";
import { type Field, fieldsOf, findFrontmatter, rewriteFields } from "../../markdown/frontmatter.js";
import { parseYaml } from "../../markdown/yaml.js";

export interface Parts {
  fields: Field[];
  body: string;
}

export function split(file: string): Parts {
  const { yaml, closing, body } = findFrontmatter(file);
  return closing ? { fields: fieldsOf(yaml), body } : { fields: [], body: file };
}

/** A line of words, which YAML reads as it is written. Most headers have only these, and the parser is slow to start. */
const PLAIN_TEXT = /^ +(?!(?:true|false|null)\s*$)([a-z](?:[^:#\p{C}]|:(?=\S)|(?<=\S)#)*?) *\r?\n$/iu;

function valueIn(field: string, key: string): unknown {
  const plain = field.length < 1000 && PLAIN_TEXT.exec(field.slice(key.length + 1));
  if (plain) return plain[1];
  try {
    return JSON.parse(field.slice(key.length + 1)) ?? undefined;
  } catch {
    return parseYaml(field)?.toJS()?.[key] ?? undefined;
  }
}

/** Undefined when the key is missing, or its value is not YAML. */
export function fieldOf({ fields }: Parts, key: string): unknown {
  const field = fields.find((other) => other.key === key);
  return field && valueIn(field.text, key);
}

/** A value that is not YAML, such as `Rule: be brief`, or that YAML reads as no text, is taken as it is written. */
export function textOfField(parts: Parts, key: string): string | undefined {
  const value = fieldOf(parts, key);
  if (typeof value === "string") return value || undefined;
  const written = parts.fields
    .find((field) => field.key === key)
    ?.text.replace(/^[^:]*:/, "")
    .trim();
  return written && !/^(?:null|~|#.*)$/i.test(written) ? written : undefined;
}

export function formatField(key: string, value: unknown): string {
  return `${key}: ${JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, unicodeEscape)}\n`;
}

/** Sets keys, or with undefined removes them. The other keys and the body keep their bytes. */
export function withFields(file: string, patch: Record<string, unknown>): string {
  return rewriteFields(file, Object.keys(patch), (key, old) => {
    if (patch[key] === undefined) return "";
    return JSON.stringify(valueIn(old, key)) === JSON.stringify(patch[key]) ? old : formatField(key, patch[key]);
  });
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}

export function tagsOf(parts: Parts): string[] {
  const tags = fieldOf(parts, "tags");
  const items = typeof tags === "string" ? tags.split(",").map((tag) => tag.trim()) : listOf(tags);
  return items.filter((tag) => typeof tag !== "object" && tag !== "").map(String);
}

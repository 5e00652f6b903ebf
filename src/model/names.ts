import { fieldOf, listOf, type Parts, textOfField } from "./fact/fields.js";

/** What a note's header calls it, and so what a wiki link may: its `name`, its `title` and its aliases. */
export function namesOf(header: Parts): string[] {
  const aliases = ["aliases", "alias"].flatMap((key) => {
    const value = fieldOf(header, key);
    return typeof value === "string" ? value.split(",") : listOf(value);
  });
  const names = [textOfField(header, "name"), textOfField(header, "title"), ...aliases];
  const texts = names.flatMap((name) => (["string", "number"].includes(typeof name) ? String(name).trim() : []));
  return [...new Set(texts.filter(Boolean))];
}

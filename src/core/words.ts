/** `count(2, "entry", "entries")` is "2 entries". */
export function count(n: number, one: string, many = `${one}s`): string {
  // The first `toLocaleString` of a run takes over 10 ms.
  return `${String(n).replace(/\B(?=(\d{3})+$)/g, ",")} ${n === 1 ? one : many}`;
}

export function short(id: string): string {
  return id.slice(0, 8);
}

/** At most so many characters and an ellipsis, with no half of an emoji at the end. */
export function truncated(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Quotes a word of a command that the reader may paste into a shell. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_./@:+,=-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** An entry's path as an argument: one that starts with a dash must not read as a flag. */
export function pathWord(path: string): string {
  return shellWord(path.startsWith("-") ? `./${path}` : path);
}

/** One UTF-16 unit as JSON and YAML spell it, for a character that must not appear as itself. */
export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

/** JSON with nothing left in it that a terminal or a line splitter would act on, or that a reader cannot see. */
export function jsonLine(value: unknown): string {
  const unseen = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]|\udb40./g;
  return JSON.stringify(value).replace(unseen, (found) => found.split("").map(unicodeEscape).join(""));
}

/** The lines of a text, each with its end. A lone CR ends a line only in a text that has nothing else for the job. */
export function splitLines(text: string): string[] {
  return text.match(text.includes("\n") ? /[^\n]*\n|[^\n]+/g : /[^\r]*\r|[^\r]+/g) ?? [];
}

export function trimmedLines(text: string): string[] {
  return splitLines(text).map((line) => line.trim());
}

export function withoutEnd(line: string): string {
  return line.slice(0, line.endsWith("\r\n") ? -2 : line.endsWith("\n") || line.endsWith("\r") ? -1 : undefined);
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

/** The line end that most of a text's lines have. */
export function lineEndOf(text: string): string {
  const [all, crlf] = [text.split("\n").length - 1, text.split("\r\n").length - 1];
  return crlf * 2 > all ? "\r\n" : all === 0 && text.includes("\r") ? "\r" : "\n";
}

/** Joins lines of which any may have been the last of its text, and so lack an end. */
export function joinLines(lines: string[]): string {
  const end = lineEndOf(lines.join(""));
  return lines.map((line, i) => (i < lines.length - 1 && line === withoutEnd(line) ? line + end : line)).join("");
}

import { splitLines, withoutEnd } from "../../markdown/lines.js";

/** Something in a note that may be a path. */
export interface NamedPath {
  /** As written, without a last slash or a line number. */
  path: string;
  /** From 1. */
  line: number;
  lineText: string;
}

const URL = /\b[a-z]{2,10}:\/\/\S+/g;
const WORD = /[\p{L}\p{N}_.@~+/\\[\]$-]{3,300}/gu;
/** A code span is read whole as well, since a name may hold spaces or parentheses. */
const SPAN = /`([^`\0]{3,300})`/g;
const LOOKS_LIKE_PATH = /.\/|.\.[a-z]\w{0,9}$|^\.\w/i;

function bare(word: string): string {
  return word.replaceAll("\\", "/").replace(/^[@[]+|(?::\d[\d:-]*|#L\d[\dL-]*|[.\]]+)$/g, "");
}

/** Generous: it is for a file system or a history to say which of them are paths. */
export function namedPaths(text: string): NamedPath[] {
  return splitLines(text).flatMap((whole, i) => {
    // Most lines have nothing like a path, and finding their words is most of the work.
    if (!/[/\\]|\.\w/.test(whole)) return [];
    const lineText = withoutEnd(whole);
    const prose = lineText.replace(URL, " ");
    const words = [...(prose.match(WORD) ?? []), ...Array.from(prose.matchAll(SPAN), ([, span = ""]) => span)];
    const paths = words.map(bare).filter((word) => LOOKS_LIKE_PATH.test(word));
    return Array.from(new Set(paths.map((path) => path.replace(/\/$/, ""))), (path) => ({
      path,
      line: i + 1,
      lineText,
    }));
  });
}

/**
 * The line with another path wherever it mentions `old`. Undefined if the new one could not stand in its place, or the
 * line has it already, as one that tells of the move does.
 */
export function replacePath(line: string, old: string, path: string): string | undefined {
  if (path.match(WORD)?.[0] !== path || namedPaths(line).some((mention) => mention.path === path)) return undefined;
  const replaced = line.replace(new RegExp(`${URL.source}|${WORD.source}`, "gu"), (word) =>
    bare(word).replace(/\/$/, "") === old ? word.replace(old, () => path) : word,
  );
  return replaced === line ? undefined : replaced;
}

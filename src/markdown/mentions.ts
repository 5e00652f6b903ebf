// The notes that a line may name, read far more loosely than Markdown would: a broken link gives as much away.
import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { type Block, type MarkdownLine, readBlocks, withoutMarker } from "./blocks.js";
import { isIndex } from "./index-lines.js";
import { EXTENSION, spellingKey } from "./link-graph.js";

export interface Mention {
  /** As the line spells it, with an extension. It may lack its folder, or be in another case. */
  name: string;
  /** "link" is meant as a path, "wiki" may also be a note's title, and "word" stands in plain text. */
  style: "link" | "wiki" | "word";
}

/** Lines that tell of one thing: an item with the lines that it wraps onto, or any other line alone. */
export interface MentionSpan extends Block {
  /** In an index, any line may tell of a note. Elsewhere only an item, a row or a line that opens with a link does. */
  mentions: Mention[];
}

const FILE_NAME_END = /\.(?:md|markdown|mdc)(?![a-z\d])/gi;
const URL_START = /^(?:https?|mailto):/i;
const LINK = /\]\(\s{0,9}<?((?:[^()<>#?\n]|\([^()\n]{0,99}\)){1,1000})/g;
const WIKI_LINK = /\[\[([^\][|#\\]{1,200})/g;
const DEFINITION = /^[ >]{0,8}\[([^\]\n]{1,200})\]:\s{0,8}<?([^\s>#]{1,1000})/;
const OPENS_WITH_LINK = /^\**\[(?:\[|[^\]\n]{1,200}\]\()/;
/** Where a file's name may begin in running text, which in some scripts has no spaces. */
const NAME_START =
  /(?<![\p{L}\p{N}\p{M}_.\\/%-])[\p{L}\p{N}_.\\/]|(?<=[^\0-\x7f])[a-z\d]|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/giu;
const MOST_WORDS_IN_NAME = 12;
/** Outside an index, an item that has gone on for so many characters is about something else, and only cites a note. */
const OPENING = 400;

/** Equal for all spellings of a note's name: in any folder, case or Unicode form, with any separator between words. */
export function nameKey(name: string): string {
  return spellingKey(posix.basename(name));
}

/** False for a text in which no line can name a note. */
export function mayMention(path: string, text: string): boolean {
  return isIndex(path) || /\]\(|\]:|\[\[|\.m(?:d|arkdown)/i.test(text);
}

function mention(spelt: string, style: Mention["style"]): Mention {
  const name = percentDecoded(spelt.trim())
    .replace(/\\(?=\W|_)/g, "")
    .replaceAll("\\", "/");
  return { name: EXTENSION.test(name) ? name : `${name}.md`, style };
}

function mentionsIn(line: string, definitions: Map<string, string>): Mention[] {
  const referenced = Array.from(line.matchAll(/\[([^\][]{1,200})\]/g), ([, label = ""]) =>
    definitions.get(label.toLowerCase()),
  );
  const inline = Array.from(line.matchAll(LINK), ([, target = ""]) => target.replace(/\s+["'].*/, ""));
  const words = [...line.matchAll(FILE_NAME_END)].flatMap(({ index, 0: extension }) => {
    const before = line.slice(Math.max(0, index - 200), index);
    if (/https?:\/\/\S*$/i.test(before)) return [];
    const starts = [...before.matchAll(NAME_START)].slice(-MOST_WORDS_IN_NAME);
    return starts.map((start) => mention(before.slice(start.index) + extension, "word"));
  });
  return [
    ...[...inline, ...referenced].flatMap((target) =>
      !target || URL_START.test(target) ? [] : mention(target, "link"),
    ),
    ...Array.from(line.matchAll(WIKI_LINK), ([, name = ""]) => mention(name, "wiki")),
    ...words,
  ];
}

/** "- **user_role**: prefers tea" names a note as surely as a link does. */
function labelOf(line: string): Mention[] {
  const [label = ""] = withoutMarker(line.slice(0, 200))
    .replace(/^(`|\*\*)([^`*]+)\1/, "$2:")
    .replace(/^\s*\||[*`[\]]/g, "")
    .split(/\s-\s|[:|–—(]/);
  return label.trim() === "" ? [] : [mention(label, "word")];
}

/**
 * The note that an item or a row is about, if it opens with a wiki link, or has a bare name such as `user_role.md` for
 * its label. One with a folder or a capital is more likely a file of the code.
 */
export function leadingName(line: string): Mention | undefined {
  const [, bare] = /^[\s|*`]*([a-z\d_-]{1,200}\.md)[*`]*\s{0,9}[-:|–—]/.exec(withoutMarker(line)) ?? [];
  if (bare) return mention(bare, "word");
  const [, name] = /^[\s|*]*\[\[([^\][|#\\]{1,200})/.exec(withoutMarker(line)) ?? [];
  return name === undefined || /\.(?!md$)[a-z]{2,4}$/i.test(name) ? undefined : mention(name, "wiki");
}

/** Whether a line of prose was broken because it was full, and not because its sentence had ended. */
function isWrapped(line: string): boolean {
  return line.length > 50 && !/[.:!?*_。：]/.test(line.trimEnd().slice(-1));
}

/** The lines up to so many characters, and on to the end of a word. */
function openingOf(lines: MarkdownLine[], room: number): string[] {
  const whole = lines.map(({ text }) => text).join("\n");
  const rest = whole.slice(room).search(/\s/);
  return (rest < 0 ? whole : whole.slice(0, room + rest)).split("\n");
}

/** Divides an entry into spans. Only those that `wanted` picks are read for mentions. */
export function mentionSpans(
  path: string,
  lines: MarkdownLine[],
  wanted = (_: MarkdownLine): boolean => true,
): MentionSpan[] {
  const definitions = new Map<string, string>();
  for (const { text } of lines) {
    const [, label, target] = DEFINITION.exec(text) ?? [];
    if (label && target) definitions.set(label.toLowerCase(), target);
  }
  const wraps = ({ kind, text }: MarkdownLine, above: Block): boolean =>
    above.kind === "item" && kind === "text" && !DEFINITION.test(text);
  let isMidSentence = false;
  return readBlocks(lines, wraps).map((block) => {
    const [first] = block.lines;
    const opensWithLink: boolean = !isMidSentence && OPENS_WITH_LINK.test(first.text);
    const isSummary: boolean = first.kind === "item" || first.kind === "row" || opensWithLink;
    isMidSentence = first.kind === "text" && !isSummary && isWrapped(first.text);
    const isRead = (isSummary || isIndex(path) || DEFINITION.test(first.text)) && block.lines.some(wanted);
    const room = first.kind === "item" && !isIndex(path) ? OPENING : Infinity;
    const mentions = isRead ? openingOf(block.lines, room).flatMap((text) => mentionsIn(text, definitions)) : [];
    if (isRead && isSummary && isIndex(path) && mentions.length === 0) mentions.push(...labelOf(first.text));
    return { ...block, mentions };
  });
}

/** The path that a mention in the entry at `from` spells out. `root` is the workspace's folder, for an absolute one. */
export function spelledPath(from: string, { name }: Mention, root: string): string {
  return name.startsWith("/") ? name.replace(`${root}/`, "/").slice(1) : posix.join(posix.dirname(from), name);
}

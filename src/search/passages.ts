import {
  type Block,
  isProse,
  isTableDelimiter,
  type MarkdownLine,
  readBlocks,
  readLines,
  runsOn,
} from "../markdown/blocks.js";
import { isListing } from "../markdown/index-lines.js";
import { withoutEnd } from "../markdown/lines.js";
import { findLinks } from "../markdown/links.js";
import { leadingName } from "../markdown/mentions.js";

export interface Passage {
  /** Under its heading, so that it can be read alone. */
  text: string;
  /** Where its own text starts, from 1. */
  line: number;
  /** More words that it is found by: the headings further up, or a fact's tags. */
  setting: string;
  /** A line of a header or of an index, which tells where an answer is rather than giving it. */
  isSummary?: boolean;
}

/** In characters. A longer passage is cut at the next line, and each part repeats what introduces it. */
const LONGEST = 1200;
const LEAD_IN = /[:：][*_\s]{0,8}$|^\s*\*\*[^*\n]+\*\*\s*$/;

const textsOf = (lines: MarkdownLine[]): string[] => lines.map(({ text }) => withoutEnd(text));

/** A table is kept whole, and so is a bullet with what is nested in it. */
function belongs(line: MarkdownLine, block: Block): boolean {
  const isNested = block.kind === "item" && line.kind !== "heading" && /^\s/.test(line.text);
  return isNested || (line.kind === "row" && block.kind === "row") || runsOn(line, block);
}

/** An item that only tells of another note. One that links to an address is itself the answer. */
function listsNote({ lines: [first, ...rest] }: Block): boolean {
  // Most items name no note, and this says so many times quicker than reading their links.
  if (!/\]|\.md/.test(first.text) || rest.some(({ kind }) => kind !== "blank")) return false;
  return isListing(first) ? findLinks(first.text).length > 0 : leadingName(first.text) !== undefined;
}

/** Each lead-in takes its list, table or code, and each paragraph the code that follows it. */
function groupsOf(blocks: Block[]): Block[][] {
  const groups: Block[][] = [];
  for (const block of blocks) {
    const group = groups.at(-1) ?? [];
    const [first, last] = [group[0], group.at(-1)];
    const isLed = first?.kind === "text" && LEAD_IN.test(withoutEnd(first.lines.at(-1)?.text ?? ""));
    const isListed = block.kind === "item" && (last?.kind === "item" || last === first);
    const isIntroduced = isLed && (isListed || (last === first && !LEAD_IN.test(withoutEnd(block.lines[0].text))));
    const isExample = block.kind === "fence" && last !== undefined && isProse(last);
    if (block.kind !== "heading" && (isIntroduced || isExample)) group.push(block);
    else groups.push([block]);
  }
  return groups;
}

/** What a later part of a long group needs in order to be understood: the lead-in's last line, and a table's header. */
function introductionOf(group: Block[], block: Block): string[] {
  const first = group[0] as Block;
  const header = block.kind === "row" && isTableDelimiter(block.lines[1]?.text ?? "") ? block.lines.slice(0, 2) : [];
  const lines = [...(block !== first && first.kind === "text" ? first.lines.slice(-1) : []), ...header];
  return textsOf(lines).filter((line) => line.length < LONGEST / 4);
}

/** The passages of a note below its `head`, and its first heading. */
export function splitPassages(file: string, head: string): { passages: Passage[]; title: string } {
  const blocks = readBlocks(readLines(file, head), belongs);
  const groups = groupsOf(blocks.filter(({ kind }) => kind !== "blank" && kind !== "field" && kind !== "rule"));
  const passages: Passage[] = [];
  const textOf = (heading: Block | undefined): string => heading?.lines[0].text.trim().slice(0, LONGEST / 4) ?? "";
  for (const [i, group] of groups.entries()) {
    const first = group[0] as Block;
    const { headings } = first;
    if (first.kind === "heading") {
      // A heading with nothing under it may be the whole statement.
      const next = groups[i + 1]?.[0];
      if (!next || (next.kind === "heading" && next.level <= first.level))
        passages.push({ text: first.lines[0].text, line: first.start + 1, setting: "" });
      continue;
    }
    const setting = headings.slice(1, -1).map(textOf).join(" ");
    const isSummary = group.length === 1 && first.kind === "item" && listsNote(first);
    let [part, size]: [Passage | undefined, number] = [undefined, 0];
    for (const block of group) {
      for (const [at, line] of textsOf(block.lines).entries()) {
        if (block.lines[at]?.kind === "blank") continue;
        if (!part || size > (at === 0 ? LONGEST : 1.5 * LONGEST)) {
          const above: string[] = [textOf(headings.at(-1)), ...(part ? introductionOf(group, block) : [])].filter(
            (one) => one !== line,
          );
          [part, size] = [{ text: above.join("\n"), line: block.start + at + 1, setting, isSummary }, 0];
          passages.push(part);
        }
        part.text += `\n${line}`;
        size += line.length;
      }
    }
  }
  return { passages, title: textOf(blocks.find(({ kind }) => kind === "heading")) };
}

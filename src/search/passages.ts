import { isTableDelimiter, type LineKind, readLines } from "../markdown/blocks.js";
import { withoutEnd } from "../markdown/lines.js";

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

/** A paragraph, a table, a code block, a heading, or a top-level bullet with what is nested in it. */
interface Block {
  kind: LineKind;
  level: number;
  line: number;
  lines: string[];
}

/** In characters. A longer passage is cut at the next line, and each part repeats what introduces it. */
const LONGEST = 1200;
const LEAD_IN = /[:：][*_\s]{0,8}$|^\s*\*\*[^*\n]+\*\*\s*$/;

function blocksOf(lines: ReturnType<typeof readLines>): Block[] {
  const blocks: Block[] = [];
  let isOpen = false;
  for (const [at, { text, kind, level }] of lines.entries()) {
    const last = blocks.at(-1);
    if (kind === "blank" || kind === "field" || kind === "rule") {
      isOpen = false;
      continue;
    }
    const isNested = last?.kind === "item" && /^\s/.test(text);
    const continues = isOpen && (kind === last?.kind ? kind !== "item" : kind === "text" && last?.kind === "item");
    if (last && kind !== "heading" && (kind === "code" || isNested || (continues && kind !== "fence")))
      last.lines.push(withoutEnd(text));
    else blocks.push({ kind, level, line: at + 1, lines: [withoutEnd(text)] });
    isOpen = true;
  }
  return blocks;
}

/** Each lead-in takes its list, table or code, and each paragraph the code that follows it. */
function groupsOf(blocks: Block[]): Block[][] {
  const groups: Block[][] = [];
  for (const block of blocks) {
    const group = groups.at(-1) ?? [];
    const [first, last] = [group[0], group.at(-1)];
    const isLed = first?.kind === "text" && LEAD_IN.test(first.lines.at(-1) as string);
    const isListed = block.kind === "item" && (last?.kind === "item" || last === first);
    const isIntroduced = isLed && (isListed || (last === first && !LEAD_IN.test(block.lines[0] as string)));
    const isExample = block.kind === "fence" && (last?.kind === "text" || last?.kind === "item");
    if (block.kind !== "heading" && (isIntroduced || isExample)) group.push(block);
    else groups.push([block]);
  }
  return groups;
}

/** What a later part of a long group needs in order to be understood: the lead-in's last line, and a table's header. */
function introductionOf(group: Block[], block: Block): string[] {
  const first = group[0] as Block;
  const header = block.kind === "row" && isTableDelimiter(block.lines[1] ?? "") ? block.lines.slice(0, 2) : [];
  const lines = [...(block !== first && first.kind === "text" ? first.lines.slice(-1) : []), ...header];
  return lines.filter((line) => line.length < LONGEST / 4);
}

/** The passages of a note below its `head`, and its first heading. */
export function splitPassages(file: string, head: string): { passages: Passage[]; title: string } {
  const groups = groupsOf(blocksOf(readLines(file, head)));
  const passages: Passage[] = [];
  let headings: Block[] = [];
  const textOf = (heading: Block | undefined): string => heading?.lines[0]?.trim().slice(0, LONGEST / 4) ?? "";
  for (const [i, group] of groups.entries()) {
    const first = group[0] as Block;
    if (first.kind === "heading") {
      headings = [...headings.filter(({ level }) => level < first.level), first];
      // A heading with nothing under it may be the whole statement.
      const next = groups[i + 1]?.[0];
      if (!next || (next.kind === "heading" && next.level <= first.level))
        passages.push({ text: first.lines.join(""), line: first.line, setting: "" });
      continue;
    }
    const setting = headings.slice(1, -1).map(textOf).join(" ");
    let [part, size]: [Passage | undefined, number] = [undefined, 0];
    for (const block of group) {
      for (const [at, line] of block.lines.entries()) {
        if (!part || size > (at === 0 ? LONGEST : 1.5 * LONGEST)) {
          const above: string[] = [textOf(headings.at(-1)), ...(part ? introductionOf(group, block) : [])].filter(
            (one) => one !== line,
          );
          [part, size] = [{ text: above.join("\n"), line: block.line + at, setting }, 0];
          passages.push(part);
        }
        part.text += `\n${line}`;
        size += line.length;
      }
    }
  }
  return { passages, title: textOf(groups.find(([block]) => block?.kind === "heading")?.[0]) };
}

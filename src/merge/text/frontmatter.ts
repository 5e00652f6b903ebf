import { isMap, isScalar, isSeq } from "yaml";
import { parseYaml } from "../../markdown/yaml.js";
import { type Line, render } from "./lines.js";
import { mergeLines } from "./merge-lines.js";
import { decided, disputed, isDisputed, type Piece, picked } from "./pieces.js";
import { laterSide } from "./stamps.js";
import { mapVersions, otherSide, pick, SIDES, type Versions } from "./types.js";
import {
  alignMembers,
  type Both,
  type IsStamp,
  isBlock,
  membersOf,
  mergeMembers,
  mergeValue,
  SET_KEY,
  type Value,
} from "./yaml-values.js";

/** Checking keys for repeats takes the parser quadratic time, so larger frontmatter is merged by lines. */
const MAX_LENGTH = 32_768;

/** A key or list item with its lines. */
interface Field {
  value: Value | undefined;
  lines: Line[];
}

/** Where each line starts in the text that was parsed. */
type Offsets = Map<Line, number>;

interface Context {
  offsets: Offsets;
  isStamp: IsStamp;
}

const isComment = ({ text, indent }: Line) => text[indent] === "#";

function parse(source: string): Value | undefined {
  const node = source.length > MAX_LENGTH ? undefined : parseYaml(source)?.contents;
  return node === null || (isMap(node) && !node.flow) ? { node, source } : undefined;
}

/** Shares a collection's lines out among its members. Comments go with the member below them. */
function divide(
  { value, lines }: Field,
  offsets: Offsets,
): { comments: Map<string, Line[]>; own: Map<string, Line[]>; rest: Line[] } {
  const members = [...(membersOf(value) ?? [])];
  const [comments, own] = [new Map<string, Line[]>(), new Map<string, Line[]>()];
  let pending: Line[] = [];
  let current: { lines: Line[]; end: number } | undefined;
  for (const line of lines) {
    const start = offsets.get(line) ?? 0;
    const [name, member] = members[own.size] ?? [];
    if (name !== undefined && member && member.offset < start + line.text.length) {
      current = { lines: [line], end: member.node?.range[1] ?? 0 };
      comments.set(name, pending);
      own.set(name, current.lines);
      pending = [];
    } else if (current && (!isComment(line) || (isScalar(members[own.size - 1]?.[1].node) && start < current.end))) {
      current.lines.push(...pending.splice(0), line);
    } else pending.push(line);
  }
  return { comments, own, rest: pending };
}

function mergeCollection(key: string, fields: Versions<Field>, values: Both, context: Context): Piece[] | undefined {
  const parts = mapVersions(fields, (field) => divide(field, context.offsets));
  const pieces = alignMembers(key, values)?.flatMap(([name, members]) => {
    const field = (version: keyof Versions<unknown>) => ({
      value: members[version],
      lines: parts[version].own.get(name) ?? [],
    });
    return [
      ...mergeLines(mapVersions(parts, ({ comments }) => comments.get(name) ?? [])),
      ...mergeField(name, { base: field("base"), ours: field("ours"), theirs: field("theirs") }, context),
    ];
  });
  return pieces && [...pieces, ...mergeLines(mapVersions(parts, ({ rest }) => rest))];
}

/** What stands left of a field's value, and right of it. */
function surroundings({ value, lines }: Field, offsets: Offsets): { left: string; right: string } | undefined {
  const start = lines[0] && offsets.get(lines[0]);
  if (!value?.node || start === undefined) return undefined;
  const text = render(lines);
  return { left: text.slice(0, value.node.range[0] - start), right: text.slice(value.node.range[1] - start) };
}

function mergeInline(name: string, fields: Versions<Field>, values: Both, context: Context): string | undefined {
  const frames = mapVersions(fields, (field) => surroundings(field, context.offsets));
  const left = pick(mapVersions(frames, (frame) => frame?.left.trimEnd()));
  const right = pick(mapVersions(frames, (frame) => frame?.right ?? "\n"));
  const value = mergeValue(name, values, context.isStamp);
  if (left === undefined || right === undefined || value === undefined) return undefined;
  return left + (frames.ours?.left.slice(left.length).match(/^\s+$/)?.[0] ?? " ") + value + right;
}

/** A list that is in brackets in one version and a line to an item in another takes the newer style. */
function mergeRestyled(name: string, fields: Versions<Field>, values: Both, context: Context): string | undefined {
  const lines = [fields.base, fields.ours, fields.theirs].flatMap((field) => field.lines);
  if (!isSeq(values.ours.node) || !isSeq(values.theirs.node) || lines.some(({ text }) => /(?:^|\s)#/.test(text)))
    return undefined;
  const items = mergeMembers(name, values, context.isStamp);
  const model = SIDES.find((side) => isBlock(values[side].node) !== isBlock(values.base?.node)) ?? "ours";
  const [key, firstItem] = fields[model].lines;
  if (!items || !key) return undefined;
  const dash = isBlock(values[model].node) && firstItem ? /^\s*- +/.exec(firstItem.text)?.[0] : undefined;
  if (dash) return key.text + items.map((item) => `${dash}${item}\n`).join("");
  const breaksOut = items.some((item) => /^[^"'].*[,[\]{}]/.test(item));
  return breaksOut ? undefined : `${surroundings(fields[model], context.offsets)?.left}[${items.join(", ")}]\n`;
}

function mergeField(name: string, fields: Versions<Field>, context: Context): Piece[] {
  const lines = mapVersions(fields, (field) => field.lines);
  const whole = picked(lines);
  const { base, ours, theirs } = mapVersions(fields, (field) => field.value);
  if (!isDisputed(whole) || !ours || !theirs) return [whole];
  const values = { base, ours, theirs };
  const nodes = [base?.node, ours.node, theirs.node];
  if (!nodes.some(isBlock)) return [decided(lines, mergeInline(name, fields, values, context))];

  const sameIndent = new Set(
    [lines.base, lines.ours, lines.theirs].flatMap(
      (own) => own.slice(1).find((line) => !isComment(line))?.indent ?? [],
    ),
  );
  if (isBlock(ours.node) && isBlock(theirs.node) && sameIndent.size === 1) {
    // An empty base, such as `tags: []`, has no lines to share out.
    const inner = mapVersions(fields, ({ value, lines }) => ({ value, lines: lines.slice(1) }));
    const comparable = isBlock(base?.node) || membersOf(base)?.size === 0;
    const key = picked(mapVersions(lines, (own) => own.slice(0, 1)));
    const members = comparable ? mergeCollection(name, inner, values, context) : undefined;
    if (members) return [key, ...members];
    // Records can be edited in place, for as long as neither side adds or removes one.
    const sizes = nodes.map((node) => (isSeq(node) && node.items.every(isMap) ? node.items.length : undefined));
    const isSafe = (sizes[0] && new Set(sizes).size === 1) || (SET_KEY.test(name) && nodes.every(isSeq));
    if (isBlock(base?.node) && isSafe) return mergeLines(lines);
  }
  return [decided(lines, mergeRestyled(name, fields, values, context))];
}

/** Quoting a value is how invalid YAML gets mended, and a valid new value from the other side mends it as well. */
function overQuoting(piece: Piece): Piece {
  if (!isDisputed(piece)) return piece;
  const texts = mapVersions(piece, render);
  const unquoted = (text: string) => text.replace(/: (["'])(.*)\1$/gm, ": $2").replace(/\\(")|'(')/g, "$1$2");
  const editor = SIDES.find((side) => unquoted(texts[otherSide(side)]) === texts.base && parse(texts[side]));
  return editor ? decided(piece, texts[editor]) : piece;
}

/** One bad line, such as a description with a colon in it, should not set two stamps at odds. */
function overStamps(piece: Piece, isStamp: IsStamp): Piece {
  if (!isDisputed(piece) || piece.base.length > 1) return piece;
  const { ours, theirs } = mapVersions(piece, (lines) => /^( *[\w-]+): +["']?([^"'\n]+)["']?\n$/.exec(render(lines)));
  const later = ours?.[1] && ours[1] === theirs?.[1] && isStamp(ours[1]) && laterSide(ours[2], theirs[2]);
  return later ? decided(piece, render(piece[later])) : piece;
}

/** Merges frontmatter key by key, or by lines when a version is not a valid YAML mapping. */
export function mergeFrontmatter(heads: Versions<Line[]>, isStamp: IsStamp): Piece[] {
  const whole = picked(heads);
  if (!isDisputed(whole) || heads.ours.length === 0 || heads.theirs.length === 0) return [whole];

  const offsets: Offsets = new Map();
  const fields = mapVersions(heads, (head): Field => {
    const lines = head.slice(1, -1);
    let source = "";
    for (const line of lines) {
      offsets.set(line, source.length + line.before.length);
      source += line.before + line.text;
    }
    return { lines, value: parse(source) };
  });
  const { base, ours, theirs } = mapVersions(fields, ({ value }) => value);
  const byKey = base && ours && theirs && mergeCollection("", fields, { base, ours, theirs }, { offsets, isStamp });
  // Each key can merge well and the whole still be broken, as when one side removes an anchor that the other uses.
  const broken = byKey && !byKey.some(isDisputed) && !parse(byKey.map(({ merged }) => merged).join(""));
  if (broken) return [disputed(heads)];
  return [
    picked(mapVersions(heads, (head) => head.slice(0, 1))),
    ...(byKey ??
      mergeLines(mapVersions(fields, ({ lines }) => lines)).map((piece) => overStamps(overQuoting(piece), isStamp))),
    picked(mapVersions(heads, (head) => head.slice(-1))),
  ];
}

import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { readBlocks, readLines } from "../../src/markdown/blocks.js";
import { fieldsOf } from "../../src/markdown/frontmatter.js";
import { RUNS, toTheEnd } from "../fuzz/fuzzing.js";

const parser = new MarkdownIt();
const kindsOf = (text) => readLines(text).map(({ kind }) => kind);

/** Each line as "fence", "code", "h1" to "h6" or "", by markdown-it and by tmem. */
function bothReadings(lines, end) {
  const text = lines.map((line) => line + end).join("");
  const theirs = lines.map(() => "");
  for (const { type, tag, map } of parser.parse(text, {})) {
    if (type === "fence") theirs.fill("code", ...map)[map[0]] = "fence";
    if (type === "heading_open") theirs[map[0]] = tag;
  }
  const ours = readLines(text, "").map(({ kind, level }) =>
    level ? `h${level}` : /fence|code/.test(kind) ? kind : "",
  );
  return { ours, theirs };
}

function agreesOn(documents) {
  const seen = new Set();
  const property = fc.property(documents, fc.constantFrom("\n", "\r\n", "\r"), (lines, end) => {
    const { ours, theirs } = bothReadings(lines, end);
    for (const kind of theirs) seen.add(kind);
    expect(ours).toEqual(theirs);
  });
  fc.assert(property, RUNS);
  expect([...seen]).toEqual(expect.arrayContaining(["fence", "code", "h1", "h2"]));
}

const FENCES = ["```", "````", "~~~", "~~~~", "```sh", "``` a`b", "~~~ a`b", "```  ", "``", "```~~~"];
const HEADINGS = ["# a", "## a ##", "###### a", "####### a", "#a", "#", "#\ta", " # a", "   ## a", "    # a", "\\# a"];
const anyLine = fc.constantFrom(...FENCES, ...HEADINGS, "prose", "", "***");

test("fences and headings in any order, closed or not, are read as markdown-it reads them", () => {
  agreesOn(fc.array(anyLine, { maxLength: 20, size: "max" }));
});

test("so are fences inside lists and quotes, and underlined headings", () => {
  const content = fc.array(fc.constantFrom("# a", "``", "```", "~~~", "> ````", "    ````", "- a", "===", "", "x"));
  const code = fc
    .tuple(fc.constantFrom("````", "~~~~"), content, fc.constantFrom("", " ", "   "))
    .map(([fence, lines, indent]) => [`${fence}js`, ...lines, indent + fence]);
  const nested = (first, rest, above = []) =>
    code.map((lines) => [...above, ...lines.map((l, i) => (i ? rest : first) + l)]);
  const block = fc.oneof(
    code,
    nested("- ", "  "),
    nested("10. ", "    "),
    nested("> ", "> "),
    nested("> ", "> ").map((lines) => lines.slice(0, -1)),
    nested("> - ", ">   "),
    nested("    ", "    ", ["- a", "  - b"]),
    fc.constantFrom("=", "=====", "--", "-----  ", "  ---").map((underline) => ["Title", underline]),
    fc.constantFrom(["# a", "---"], ["- a", "---"], ["> a", "---"], ["a | b", "--- | ---", "c | d"], ["---"]),
  );
  agreesOn(fc.array(block, { maxLength: 6 }).map((blocks) => blocks.flatMap((lines) => [...lines, ""])));
});

test("where CommonMark would surprise the author, what was meant is read", () => {
  expect(kindsOf("1. Run\n   ```\n# as root\n   ```\n# Next\n")).toEqual(["item", "fence", "code", "code", "heading"]);
  expect(kindsOf("!!! note\n\n    ```\n    - a\n    ```\n")).toEqual(["text", "blank", "fence", "code", "code"]);
  expect(kindsOf("One line\nand another\n---\n")).toEqual(["text", "text", "rule"]);
});

test("frontmatter holds no fence or heading, and a rule that never closes is none", () => {
  expect(kindsOf("---\n# why\na: |\n  ```\n---\n# A")).toEqual([...Array(5).fill("field"), "heading"]);
  expect(kindsOf("---\n# A\n")).toEqual(["rule", "heading"]);
});

test.each([" ", "`", "~", "> ", "- ", "|-", "=", "\r", "\n", "```\n", "> ```\n\n", "a: [\n", "#\n", '"', "a "])(
  "a long run of %j is read to the end",
  (piece) => {
    const run = piece.repeat(200_000 / piece.length);
    for (const text of [`${run}x`, `a|\n${run}\`x`, `\`\`\`\n${run}x`, `---\n${run}x`]) {
      for (const read of [readLines, fieldsOf])
        expect(toTheEnd(() => read(text).reduce((sum, part) => sum + part.text.length, 0))).toBe(text.length);
    }
  },
);

test("a block is a paragraph, an item or a piece of code, and knows the headings above it", () => {
  const text = "# A\none\ntwo\n\n## B\n- item\n  wrapped\n- next\n```\n# code\n```\n## C\n| row |\n| row |\n";
  const blocks = readBlocks(readLines(text)).map(
    ({ kind, start, lines, headings }) => `${kind} ${start}+${lines.length} under ${headings.map((one) => one.start)}`,
  );
  expect(blocks).toEqual([
    "heading 0+1 under 0",
    "text 1+2 under 0",
    "blank 3+1 under 0",
    "heading 4+1 under 0,4",
    "item 5+2 under 0,4",
    "item 7+1 under 0,4",
    "fence 8+3 under 0,4",
    "heading 11+1 under 0,11",
    "row 12+1 under 0,11",
    "row 13+1 under 0,11",
  ]);
});

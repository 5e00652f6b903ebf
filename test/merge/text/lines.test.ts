import { describe, test } from "vitest";
import { expectConflict, expectMerge, md } from "./expect-merge.js";

const [pnpm, node, vpn] = ["- Install with pnpm", "- Node 20 is the floor", "- Staging needs the VPN"];
const list = md(pnpm, node, vpn);
const table = (...rows: string[]) => md("| Service | Port |", "| --- | --- |", ...rows);

describe("neighbouring edits", () => {
  test.each([
    [
      "items",
      list,
      md("- Install with bun", node, vpn),
      md(pnpm, "- Node 22 is the floor", vpn),
      md("- Install with bun", "- Node 22 is the floor", vpn),
    ],
    ["bare lines with one between", md("a", "b", "c"), md("one", "b", "c"), md("a", "b", "two"), md("one", "b", "two")],
    [
      "rows",
      table("| api | 1 |", "| db | 2 |"),
      table("| api | 3 |", "| db | 2 |"),
      table("| api | 1 |", "| db | 4 |"),
      table("| api | 3 |", "| db | 4 |"),
    ],
    [
      "a deletion beside an edit",
      list,
      md(pnpm, vpn),
      md(pnpm, node, "- Staging needs a token"),
      md(pnpm, "- Staging needs a token"),
    ],
    [
      "a deletion beside an append",
      list,
      md(pnpm, node),
      list + md("- Ana owns billing"),
      md(pnpm, node, "- Ana owns billing"),
    ],
    [
      "an edit beside an append",
      list,
      md(pnpm, node, "- Staging needs a token"),
      list + md("- Ana owns billing"),
      md(pnpm, node, "- Staging needs a token", "- Ana owns billing"),
    ],
    ["overlapping deletions", list + md("- end"), md(vpn, "- end"), md(pnpm, "- end"), md("- end")],
    ["deletions that leave nothing", md(pnpm, node), md(pnpm), md(node), ""],
    [
      "the same edit, and an append",
      md("- a", "- old"),
      md("- a", "- new"),
      md("- a", "- new", "- more"),
      md("- a", "- new", "- more"),
    ],
    [
      "a restyled heading and a first item",
      md("## Todo", pnpm),
      md("### TODO:", pnpm),
      md("## Todo", vpn, pnpm),
      md("### TODO:", vpn, pnpm),
    ],
    [
      "a deleted paragraph and an edit to the next",
      md("One.", "", "Two.", "", "Three."),
      md("One.", "", "Three."),
      md("One.", "", "Two.", "", "Four."),
      md("One.", "", "Four."),
    ],
  ])("merge: %s", (_, base, ours, theirs, expected) => expectMerge(base, ours, theirs, expected));

  test.each([
    ["one-line values", "7000\n", "7001\n", "7002\n"],
    ["rival versions", list, list.replace("20", "22"), list.replace("20", "24")],
    ["rival rewrites", list, md(pnpm, "- Any runtime works", vpn), md(pnpm, "- Bun replaced it", vpn)],
    ["an edit against a deletion", list, md(pnpm, vpn), list.replace("20", "22")],
    ["an edit against an emptied file", list, "", list.replace("20", "22")],
    ["an insert inside deleted text", list, md(vpn), md(pnpm, "- Ana owns billing", node, vpn)],
    [
      "an append to a deleted section",
      md("## A", pnpm, "", "## B", node),
      md("## A", pnpm),
      md("## A", pnpm, "", "## B", node, vpn),
    ],
    ["a child of a deleted item", list, md(pnpm, vpn), md(pnpm, node, "  - CI checks it", vpn)],
    [
      "a row for a deleted table",
      `Ports:\n\n${table("| api | 1 |")}`,
      "Ports:\n",
      `Ports:\n\n${table("| api | 1 |", "| db | 2 |")}`,
    ],
    [
      "a new column and a new row",
      table("| api | 1 |"),
      md("| Service | Port | Owner |", "| --- | --- | --- |", "| api | 1 | Ana |"),
      table("| api | 1 |", "| db | 2 |"),
    ],
  ])("conflict: %s", (_, base, ours, theirs) => expectConflict(base, ours, theirs));
});

describe("moves", () => {
  const [a, b, c] = [md("## Build", pnpm, "- Cache the store"), md("## Runtime", node), md("## Access", vpn)];
  const doc = (...sections: string[]) => ["# Notes\n", ...sections].join("\n");
  const edited = a.replace("pnpm", "bun");

  test("a moved section carries the other side's edit", () => {
    expectMerge(doc(a, b, c), doc(b, c, a), doc(edited, b, c), doc(b, c, edited));
  });
  test("and its append, while a new section stays last", () => {
    const [longer, extra] = [c + md("- Ana grants keys"), md("## Style", "- Tabs")];
    expectMerge(doc(a, b, c), doc(c, a, b), doc(a, b, longer, extra), doc(longer, a, b, extra));
  });
  test("a subsection can move to another parent, unless the other side changed what it says", () => {
    const [sub, changed] = [md("### Cache", "Kept for 7 days."), md("### Cache", "Kept for 9 days.")];
    expectMerge(doc(a, sub, b, c), doc(a, b, c, sub), doc(edited, sub, b, c), doc(edited, b, c, sub));
    expectConflict(doc(a, sub, b, c), doc(a, b, c, sub), doc(a, changed, b, c));
  });
  test("a moved section that the other side deleted stays deleted", () => {
    expectMerge(doc(a, b, c), doc(b, c, a), doc(b, c), doc(b, c));
  });
  test("rival edits are still found in a moved section", () => {
    expectConflict(doc(a, b, c), doc(b, c, edited), doc(a.replace("pnpm", "yarn"), b, c));
  });
  test("a moved line is not revived, even if it was touched up", () => {
    const without = doc(a.replace(md(pnpm), ""), b, c);
    expectConflict(doc(a, b, c), without + md(pnpm), without);
    expectConflict(doc(a, b, c), without + md(`${pnpm} 9`), without);
  });
  test("a line moved to two places is not doubled", () => {
    const rest = a.replace(md(pnpm), "");
    expectConflict(doc(a, b, c), doc(rest, b + md(pnpm), c), doc(rest, b, c + md(pnpm)));
  });
});

describe("code fences", () => {
  const code = (...lines: string[]) => md("```py", ...lines, "```");

  test("changes to two blocks merge", () => {
    const two = (a: string, b: string) => code(a, "x()") + code("y()", b);
    expectMerge(two("a()", "b()"), two("c()", "b()"), two("a()", "d()"), two("c()", "d()"));
  });
  test("two new code blocks stay whole", () => {
    const [base, one, two] = [code("a()"), `\nLint:\n\n${code("lint()")}`, `\nShip:\n\n${code("deploy()")}`];
    expectMerge(base, base + one, base + two, base + one + two);
  });
  test.each([
    ["inserts at one place", code("a()"), code("a()", "lint()"), code("a()", "deploy()")],
    ["different words of a line", code("run(a, b, c)"), code("run(x, b, c)"), code("run(a, b, y)")],
    [
      "indentation against an edit",
      code("if x:", "  a()", "b()"),
      code("if x:", "  a()", "  b()"),
      code("if x:", "  a()", "b(1)"),
    ],
    [
      "indentation beside an insert",
      code("if x:", "  a()", "b()"),
      code("if x:", "  a()", "  b()"),
      code("if x:", "  a()", "c()", "b()"),
    ],
    ["a condition beside its body", code("if x:", "  a()"), code("if y:", "  a()"), code("if x:", "  b()")],
  ])("conflict: %s", (_, base, ours, theirs) => expectConflict(base, ours, theirs));
});

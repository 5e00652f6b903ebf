import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutIndexLines } from "../../src/markdown/index-lines.js";
import { LinkGraph } from "../../src/markdown/link-graph.js";
import { findLinks, linksOf } from "../../src/markdown/links.js";
import { Rename } from "../../src/markdown/relink.js";
import { split } from "../../src/model/fact/fields.js";
import { namesOf } from "../../src/model/names.js";

const NOTES = [
  { path: "ops.md" },
  { path: "user_role.md" },
  { path: "qa/ops.md" },
  { path: "qa/feedback_flaky.md", names: ["Flaky tests", "retries"] },
  { path: "deep/er/retries.md" },
  { path: "deep/Café.md" },
];

test.each([
  ["a.md", "[[ops]]", "ops.md"],
  ["qa/a.md", "[[ops]]", "qa/ops.md"],
  ["qa/a.md", "[[../ops]]", "ops.md"],
  ["deep/a.md", "[[OPS.md#Rota|the rota]]", "ops.md"],
  ["a.md", "[[qa/ops]]", "qa/ops.md"],
  ["a.md", "[[User Role]]", "user_role.md"],
  ["a.md", "[[flaky-tests]]", "qa/feedback_flaky.md"],
  ["a.md", "[[retries]]", "deep/er/retries.md"],
  ["qa/a.md", "[[retries]]", "qa/feedback_flaky.md"],
  ["a.md", '---\nrelated: "[[ops]]"\n---\n', "ops.md"],
  ["a.md", "[[other/ops]]", undefined],
  ["qa/a.md", "[x](ops.md)", "qa/ops.md"],
  ["qa/a.md", "[x](user_role.md)", "user_role.md"],
  ["qa/a.md", "[x](./user_role.md)", undefined],
  ["qa/a.md", "[x](/ops.md#top)", "ops.md"],
  ["a.md", "[x](deep/er)", "deep/er/"],
  ["a.md", "[x](deep/Cafe%CC%81.md)", "deep/Café.md"],
  ["a.md", '<a href="qa/ops.md">x</a>', "qa/ops.md"],
  ["a.md", "[x](../ops.md)", undefined],
])("in %s, %j leads to %s", (from, text, wanted) => {
  expect(linksOf(text).map((link) => new LinkGraph(NOTES).resolve(from, link))).toEqual([wanted]);
});

test("a header names its note by name, title and aliases, however they are written", () => {
  const names = (yaml) => namesOf(split(`---\r\n${yaml}\r\n---\r\nText\r\n`));
  expect(names("name: auth\r\ntitle: Rule: be brief\r\naliases: [login, 2024]")).toEqual([
    "auth",
    "Rule: be brief",
    "login",
    "2024",
  ]);
  expect(names("aliases:\r\n  - a, b\r\n  - {}\r\nalias: c, d")).toEqual(["a, b", "c", "d"]);
});

test("after any rename, every link leads where it did", () => {
  const folder = fc.constantFrom("", "a/", "a/b/", "c d/");
  const name = fc.constantFrom("ops", "Ops", "o_p", "o p", "C# tips", "x|y", "v(2)", "100%", "[z]", "it's", "`q`");
  const path = fc.tuple(folder, name).map(([dir, stem]) => `${dir}${stem}.md`);
  const text =
    "[[ops]] [[o-p#Top|see]] [[a/ops]] [[alias]] [1](ops.md) [2](../ops.md#x) [3](/a/o%20p.md) [4](a/b/ops)\n";
  const property = fc.property(fc.uniqueArray(path, { minLength: 4, maxLength: 12 }), ([to, from, ...rest]) => {
    const notes = [from, ...rest].map((one, i) => ({ path: one, names: i === 1 ? ["alias"] : [] }));
    const moved = (one) => (one === from ? to : one);
    const [before, after] = [new LinkGraph(notes), new LinkGraph(notes.map((n) => ({ ...n, path: moved(n.path) })))];
    for (const note of [from, ...rest]) {
      const now = findLinks(new Rename(notes, from, to).apply(note, text));
      for (const [i, link] of findLinks(text).entries()) {
        const old = before.resolve(note, link);
        if (old) expect(after.resolve(moved(note), now[i])).toBe(moved(old));
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([
  ["- [A](a.md)\n", true],
  ["1. **[A](a.md)**: how we ship\n", true],
  ["* 📌 [[a]] — how we ship,\n  and when\n", true],
  ["- [A](a.md) - how we ship\r\n", true],
  ["| [A](a.md) | how we ship |\n", true],
  ["- Never ship on a Friday (see [A](a.md))\n", false],
  ["- [Deploys](a.md) must never run on a Friday\n", false],
  ["- [A](a.md) - unlike [B](b.md)\n", false],
  ["- [A](a.md) - see https://example.com\n", false],
  ["- [A](a.md)\n  - Never on a Friday\n", false],
  ["[A](a.md)\n", false],
])("%j is only an index line: %s", (line, goes) => {
  const graph = new LinkGraph([{ path: "a.md" }, { path: "b.md" }]);
  const index = (middle) => `\uFEFF# Index\n\n${middle}- [B](b.md)\n`;
  expect(withoutIndexLines(index(line), (link) => graph.resolve("MEMORY.md", link) === "a.md")).toBe(
    index(goes ? "" : line),
  );
});

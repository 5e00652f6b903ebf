import { expect, test } from "vitest";
import { splitPassages } from "../../src/search/passages.js";

test.each([
  ["- [Deploy](deploy.md) — Tuesdays", true],
  ["- [[deploy]]: Tuesdays", true],
  ["- `deploy.md` — Tuesdays", true],
  ["- [Deploy](deploy.md) needs two approvals", false],
  ["- [Dashboard](https://example.com) — latency", false],
  ["- [Deploy](deploy.md) — Tuesdays\n  - Never in December", false],
])("%j only points to an answer: %s", (item, isSummary) => {
  expect(splitPassages(`# Memory\n${item}\n\nOther text.\n`, "").passages[0]).toMatchObject({ line: 2, isSummary });
});

test("a part of a long item has the number of its line, blank lines counted", () => {
  const lines = [
    "- Steps",
    ...Array.from({ length: 60 }, (_, i) => ["", `  - step ${i} ${"word ".repeat(10)}`]).flat(),
  ];
  const { passages } = splitPassages(lines.join("\n"), "");
  expect(passages.length).toBeGreaterThan(1);
  for (const { text, line } of passages) expect(text.trimStart().split("\n")[0]).toBe(lines[line - 1].trimStart());
});

import { expect, test } from "vitest";
import { linkedPaths } from "../../src/markdown/links.js";
import { md } from "../merge/text/expect-merge.js";

test("links are resolved from the entry's folder", () => {
  const text = md(
    '[a](auth.md#tokens) [again](./auth.md) [b](../ops/on%20call.md "Rota") [`c`](<my notes.md>) [d](v(2).md)',
    "[![badge](badge.png)](100%.md)",
    "",
    "[ref]: deep/ref.md 'Title'",
  );
  expect(linkedPaths("team/MEMORY.md", text)).toEqual([
    "team/auth.md",
    "ops/on call.md",
    "team/my notes.md",
    "team/v(2).md",
    "team/badge.png",
    "team/100%.md",
    "team/deep/ref.md",
  ]);
});

test("addresses, anchors, code and paths outside the workspace are not links to entries", () => {
  const text = md(
    "[a](https://example.com/a.md) [b](#top) [c](/etc/c.md) [d](../d.md) [e](mailto:x) `[f](f.md)` \\[g](g.md)",
    "<!-- [h](h.md) -->",
    "```",
    "[i](i.md)",
    "```",
    "",
    "    [j](j.md)",
    "",
    "[^1]: footnote",
    "[Ana]: said hello",
  );
  expect(linkedPaths("MEMORY.md", text)).toEqual([]);
});

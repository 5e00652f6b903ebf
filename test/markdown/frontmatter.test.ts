import { expect, test } from "vitest";
import { isPersonal } from "../../src/guards/personal.js";
import { fieldsOf, headOf } from "../../src/markdown/frontmatter.js";
import { patchFrontmatter } from "../../src/markdown/patch-frontmatter.js";
import { parseFact } from "../../src/model/fact/fact.js";
import { withFields } from "../../src/model/fact/fields.js";
import { splitStatements } from "../../src/statements/statements.js";

test.each([
  ["plain", "---\nsource: a wiki page\ntype: user\n---\n"],
  ["CRLF", "---\r\nsource: a wiki page\r\ntype: user\r\n---\r\n"],
  ["CR", "---\rsource: a wiki page\rtype: user\r---\r"],
  ["below a blank line", "\n---\nsource: a wiki page\ntype: user\n---\n"],
  ["with spaces and dots", "--- \nsource : a wiki page\ntype: user\n...\t\n"],
  ["with a quoted key", '---\n"source": a wiki page\ntype: user\n---\n'],
])("every reader sees the same header: %s", (_, head) => {
  const text = `${head}The port is 7000.`;
  const line = head.split(/\r\n?|\n/).length;
  expect(headOf(text)).toBe(head);
  expect(isPersonal(text)).toBe(true);
  expect(parseFact("facts/a.md", text)).toMatchObject({ source: "a wiki page", text: "The port is 7000.", line });
  expect(splitStatements("a.md", text)).toMatchObject([{ text: "The port is 7000.", line }]);
  for (const edited of [patchFrontmatter(text, { source: null }), withFields(text, { source: undefined })])
    expect(edited).toBe(text.replace(/"?source.*\r?\n?/, ""));
});

test("a key has the lines of its value, and no comment or stray line after it", () => {
  const fields = ["a:\n- 1\n\n# why\n- 2\n", "\n# next\n", "b: [1,\n2]\n", "stray words\n", "c:3\n", "d: |\n  e: 4\n"];
  const keys = ["a", undefined, "b", undefined, "c", "d"];
  expect(fieldsOf(fields.join(""))).toEqual(fields.map((text, i) => ({ key: keys[i], text })));
});

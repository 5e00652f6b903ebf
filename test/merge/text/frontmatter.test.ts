import { describe, test } from "vitest";
import { expectConflict, expectMerge } from "./expect-merge.js";

const entry = (yaml: string, body = "Body.\n") => `---\n${yaml}\n---\n\n${body}`;

describe("frontmatter", () => {
  test.each([
    ["different keys", "a: 1\nb: 2", "a: 3\nb: 2", "a: 1\nb: 4", "a: 3\nb: 4"],
    ["new keys", "a: 1", "a: 1\nb: 2", "a: 1\nc: 2", "a: 1\nb: 2\nc: 2"],
    ["one new key at two places", "a: 1\nb: 2", "c: 3\na: 1\nb: 2", "a: 1\nb: 2\nc: 3", "a: 1\nb: 2\nc: 3"],
    ["a deleted key", "a: 1\nb: 2", "b: 2", "a: 1\nb: 3", "b: 3"],
    [
      "nested keys",
      "m:\n  a: 1\n  b: 2",
      "m:\n  a: 3\n  b: 2",
      "m:\n  a: 1\n  b: 4\n  c: 5",
      "m:\n  a: 3\n  b: 4\n  c: 5",
    ],
    ["a mapping that both add", "a: 1", "a: 1\nm:\n  x: 1", "a: 1\nm:\n  y: 2", "a: 1\nm:\n  x: 1\n  y: 2"],
    ["keys in braces", "m: { a: 1, b: 2 }", "m: { a: 3, b: 2 }", "m: { a: 1, b: 4 }", "m: { a: 3, b: 4 }"],
    ["a new order", "a: 1\nb: 2\nc: 3", "c: 3\na: 1\nb: 2", "a: 1\nb: 2\nc: 4", "c: 4\na: 1\nb: 2"],
    [
      "comments and quoting",
      "# top\na: '1' # why\n\nb: \"2\"",
      "# top\na: '3' # why\n\nb: \"2\"",
      "# top\na: '1' # because\n\n# new\nb: \"2\"",
      "# top\na: '3' # because\n\n# new\nb: \"2\"",
    ],
    ["new quotes and a new value", "a: x", 'a: "x"', "a: y", "a: y"],
    [
      "sentences of a value that are apart",
      "d: Ana runs it. It is slow. Use the api",
      "d: Ben runs it. It is slow. Use the api",
      "d: Ana runs it. It is slow. Use the web",
      "d: Ben runs it. It is slow. Use the web",
    ],
    [
      "a series in a value",
      "tools: Read, Grep",
      "tools: Read, Grep, Bash",
      "tools: Edit, Read, Grep",
      "tools: Edit, Read, Grep, Bash",
    ],
    ["tags in brackets", "tags: [a, b]", "tags: [a, b, c]", "tags: [b, 'd']", "tags: [b, c, 'd']"],
    [
      "tags on lines",
      "tags:\n  - a\n  - b",
      "tags:\n  - a\n  - b\n  - c",
      "tags:\n  - b\n  - c\n  - d",
      "tags:\n  - b\n  - c\n  - d",
    ],
    ["tags that both add", "a: 1", "a: 1\ntags: [x]", "a: 1\ntags: [y]", "a: 1\ntags: [x, y]"],
    ["tags from none", "tags: []", "tags:\n- x", "tags:\n- y", "tags:\n- x\n- y"],
    ["tags in a new style", "tags: [a]", "tags:\n  - a\n  - b", "tags: [a, c]", "tags:\n  - a\n  - b\n  - c"],
    ["stamps", "modified: 2026-01-01", "modified: 2026-03-01", "modified: 2026-02-01", "modified: 2026-03-01"],
    [
      "stamps in different zones",
      "updatedAt: 2026-01-01",
      "updatedAt: 2026-03-01T12:00:00+05:00",
      'updatedAt: "2026-03-01T08:00:00Z"',
      'updatedAt: "2026-03-01T08:00:00Z"',
    ],
    [
      "a nested stamp that both add",
      "m:\n  a: 1",
      "m:\n  a: 1\n  updated: 2026-03-01",
      "m:\n  a: 1\n  updated: 2026-02-01",
      "m:\n  a: 1\n  updated: 2026-03-01",
    ],
    ["invalid YAML, by lines", "a: x: y\nb: 2", "a: x: z\nb: 2", "a: x: y\nb: 3", "a: x: z\nb: 3"],
    ["invalid YAML that both mend", "a: x: y", 'a: "x: y"', "a: z", "a: z"],
  ])("merge: %s", (_, base, ours, theirs, expected) =>
    expectMerge(entry(base), entry(ours), entry(theirs), entry(expected)),
  );

  test.each([
    ["rival values", "a: 1", "a: 2", "a: 3"],
    ["rival nested values", "m:\n  a: 1", "m:\n  a: 2", "m:\n  a: 3"],
    ["rival new keys, far apart", "a: 1\nb: 2", "c: x\na: 1\nb: 2", "a: 1\nb: 2\nc: y"],
    ["a date that is no stamp", "due: 2026-01-01", "due: 2026-03-01", "due: 2026-02-01"],
    ["a stamp that is no time", "updated: 2026-01-01", "updated: soon", "updated: 2026-02-01"],
    ["an edit against a deletion", "a: 1\nb: 2", "b: 2", "a: 3\nb: 2"],
    ["two rewrites of one list item", "paths: [src/a/x.ts]", "paths: [src/b/x.ts]", "paths: [src/c/x.ts]"],
    ["a list against a scalar", "a: x", "a: [x, y]", "a: z"],
    ["an anchor removed and newly used", "a: &x 1\nb: 2\nc: 3", "a: 1\nb: 2\nc: 3", "a: &x 1\nb: 2\nc: *x"],
    ["rival new keys in invalid YAML", "a: x: y", "a: x: y\nb: one", "a: x: y\nb: something else"],
  ])("conflict: %s", (_, base, ours, theirs) => expectConflict(entry(base), entry(ours), entry(theirs)));

  test("the stamp keys can be set", () => {
    const dated = (key: string) =>
      ["01", "03", "02"].map((month) => entry(`${key}: 2026-${month}-01`)) as [string, string, string];
    expectMerge(...dated("seen"), entry("seen: 2026-03-01"), { stampKeys: ["seen"] });
    expectConflict(...dated("modified"), { stampKeys: ["seen"] });
  });
  test("a stamp in the body is a value like any other", () => {
    expectConflict("modified: 2026-01-01\n", "modified: 2026-03-01\n", "modified: 2026-02-01\n");
  });
  test("new frontmatter stays above a new first line", () => {
    expectMerge("Body.\n", entry("a: 1"), "# Title\n\nBody.\n", entry("a: 1", "# Title\n\nBody.\n"));
  });
  test("frontmatter that both add is one block", () => {
    expectMerge("Body.\n", entry("a: 1"), entry("b: 2"), entry("a: 1\nb: 2"));
  });
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contradicts } from "../../src/statements/contradicts.js";
import { splitStatements } from "../../src/statements/statements.js";
import { nearPair, SEEDED } from "./arbitraries.js";
import { COMPATIBLE, CONFLICTS } from "./examples.js";

const located = (...lines: string[]) =>
  splitStatements("a.md", lines.join("\n")).map(({ line, text }) => `${line} ${text}`);

describe("statements", () => {
  test("bullets and sentences keep the line on which they start", () => {
    expect(
      located(
        "- Use pnpm",
        "  for installs",
        "2. [x] Ship it",
        "",
        "It is fast. It runs on",
        "Node 20.1. It is small.",
      ),
    ).toEqual(["1 Use pnpm for installs", "3 Ship it", "5 It is fast.", "5 It runs on Node 20.1.", "6 It is small."]);
  });

  test("code spans and abbreviations do not end a sentence", () => {
    expect(located("Run `a. B` on a host, e.g. Linux.")).toEqual(["1 Run `a. B` on a host, e.g. Linux."]);
  });

  test("fields on neighbouring lines are separate", () => {
    expect(located("**Port:** 3000", "**Host:** db1")).toEqual(["1 **Port:** 3000", "2 **Host:** db1"]);
  });

  test.each([
    ["frontmatter", "---\ntitle: Port is 1\n---"],
    ["a heading", "## Port is 1"],
    ["an underlined heading", "Port is 1\n==="],
    ["a fence", "````md\n```\nPort is 1\n```\n````"],
    ["a fence in a list", "- ~~~\n  Port is 1\n  ~~~"],
    ["indented code", "    port is 1"],
    ["a comment", "<!--\nPort is 1\n-->"],
    ["a table", "| Port is | 1 |"],
    ["a question", "Is the port 1?"],
  ])("%s is left out", (_, markdown) => {
    expect(located(markdown, "", "Port is 2")).toEqual([`${markdown.split("\n").length + 2} Port is 2`]);
  });

  test("Windows line ends and a byte order mark change nothing", () => {
    const markdown = "---\na: b c\n---\n# Auth\n> Auth uses JWT\n";
    expect(splitStatements("a.md", `\ufeff${markdown.replaceAll("\n", "\r\n")}`)).toEqual([
      { path: "a.md", text: "Auth uses JWT", line: 5, headings: ["Auth"], section: 4 },
    ]);
  });
});

describe("contradictions", () => {
  function clashes(files: Record<string, string>): string[] {
    const entries = (path: string) => splitStatements(path, files[path]);
    const all = Object.keys(files).flatMap(entries);
    return all.flatMap((a, at) => all.slice(at + 1).flatMap((b) => contradicts(a, b, entries) ?? []));
  }
  const between = (first: string, second: string) => clashes({ "a.md": first, "b.md": second });
  const within = (entry: string) => clashes({ "a.md": entry });

  test.each(CONFLICTS)("Ana's %s contradicts Ben's %s", (ana, ben, reason) => {
    expect(between(`# Notes\n- ${ana}`, `# Notes\n${ben}`)).toEqual([reason]);
  });

  test.each(COMPATIBLE)("Ana's %s leaves room for Ben's %s", (ana, ben) => {
    expect(between(ana, ben)).toEqual([]);
  });

  test("a sentence with its own subject contradicts under any heading", () => {
    expect(between("# Auth\nAuth uses JWT with RS256.", "# Security\n- Auth uses HMAC with HS256")).toHaveLength(1);
    expect(between("# Ana\n- Always squash commits", "# Ben\n- Never squash commits")).toHaveLength(1);
  });

  test("a bare field belongs to its heading", () => {
    expect(between("# API\n- Port: 3000", "# Docs\n- Port: 4000")).toEqual([]);
    expect(between("# API\n- Port: 3000", "# API\n- Port: 4000")).toEqual(["3000 against 4000"]);
  });

  test("within an entry, sections and parent bullets keep statements apart", () => {
    expect(within("- Timeout is 30 s\n- Timeout is 90 s")).toEqual(["30 s against 90 s"]);
    expect(within("# API\nTimeout is 30 s\n# Jobs\nTimeout is 90 s")).toEqual([]);
    expect(within("- API\n  - Timeout is 30 s\n- Jobs\n  - Timeout is 90 s")).toEqual([]);
    expect(within("API:\n- Timeout is 30 s\n\nJobs:\n- Timeout is 90 s")).toEqual([]);
  });

  test("a setting that is written as a field is compared", () => {
    expect(between("Port: 7000", "Port: 8000")).toEqual(["7000 against 8000"]);
  });

  test("items of one list may share a description", () => {
    expect(within("- `api/dist/` - build output\n- `web/dist/` - build output")).toEqual([]);
  });

  test.each([
    ["a link", "- [API](a.md): the timeout is 30 s", "- [API](b.md): the timeout is 90 s"],
    ["a dated heading", "## 2031-05-01\nThe API timeout is 30 s", "The API timeout is 90 s"],
    ["a dated line", "- 2031-05-01: the API timeout is 30 s", "- 2031-05-01: the API timeout is 90 s"],
    ["a release", "## v1.2.0\nThe API timeout is 30 s", "The API timeout is 90 s"],
    ["an example", "## Examples\nThe API timeout is 30 s", "The API timeout is 90 s"],
    ["a quotation", '- "The API timeout is 30 s"', '- "The API timeout is 90 s"'],
    ["a step", "1. Set `MAX_JOBS` to 4", "2. Set `MAX_JOBS` to 8"],
    ["a task", "- [ ] Set `MAX_JOBS` to 4", "- Set `MAX_JOBS` to 8"],
    ["the past", "The API timeout was 30 s", "The API timeout was 90 s"],
    ["a subject named elsewhere", "This job runs on port 80", "This job runs on port 81"],
    ["a subject that its title completes", "# Billing\nThe timeout is 30 s", "# Search\nThe timeout is 90 s"],
    ["fields of a template", "Open bugs: 3\n\nOwner: Ana", "Open bugs: 5\n\nOwner: Ben"],
    ["sections of a template", "# A\n## Limits\nThe job queue is 3 deep", "# B\n## Limits\nThe job queue is 5 deep"],
    ["sections of a series", "# Round 1\nThe test suite has 3 faults", "# Round 2\nThe test suite has 5 faults"],
    ["one path, spelt out", "# A\nRoute files live in `app.ts`", "# B\nRoute files live in `src/app.ts`"],
    ["another path with the same description", "- `src/api/` - REST handlers", "- `server/api/` - REST handlers"],
  ])("%s is no claim about one thing", (_, first, second) => {
    expect(between(first, second)).toEqual([]);
  });

  test("the order of two statements does not matter", () => {
    fc.assert(
      fc.property(nearPair, fc.boolean(), fc.constantFrom("A", "B"), ([ours, theirs], sameEntry, heading) => {
        const a = { text: ours, line: 1, headings: ["A"], path: "a.md" };
        const b = { text: theirs, line: 2, headings: [heading], path: sameEntry ? "a.md" : "b.md" };
        return (contradicts(a, b, () => []) === null) === (contradicts(b, a, () => []) === null);
      }),
      SEEDED,
    );
  });
});

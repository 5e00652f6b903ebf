import { describe, test } from "vitest";
import { expectConflict, expectMerge, md } from "./expect-merge.js";

describe("one line", () => {
  test.each([
    [
      "an insert that contains the other",
      "Ask Ana first.",
      "Ask Ana, Ben first.",
      "Ask Ana, Ben, Cy first.",
      "Ask Ana, Ben, Cy first.",
    ],
    [
      "a new bullet style and an edit",
      "* Ana owns billing",
      "- Ana owns billing",
      "* Ben owns billing",
      "- Ben owns billing",
    ],
  ])("merge: %s", (_, base, ours, theirs, expected) => expectMerge(md(base), md(ours), md(theirs), md(expected)));

  test.each([
    ["different words", "Ana deploys on Monday.", "Ben deploys on Monday.", "Ana deploys on Friday."],
    ["different cells", "| api | 80 | Ana |", "| api | 81 | Ana |", "| api | 80 | Ben |"],
    ["the same word", "Deploy on Monday.", "Deploy on Tuesday.", "Deploy on Friday."],
    ["parts of a version", "We pin 1.2.3 for now.", "We pin 2.2.3 for now.", "We pin 1.2.4 for now."],
    ["parts of a date", "It is due 2026-03-01.", "It is due 2027-03-01.", "It is due 2026-03-09."],
    ["parts of a written date", "It is due on 3 May 2026.", "It is due on 9 May 2026.", "It is due on 3 May 2027."],
    ["parts of a path", "See src/old/a.ts first.", "See lib/old/a.ts first.", "See src/old/b.ts first."],
    ["a number and its unit", "The timeout is 30 s here.", "The timeout is 90 s here.", "The timeout is 30 ms here."],
    ["words at one point", "Use the cluster.", "Use the staging cluster.", "Use the old cluster."],
    [
      "a negation added",
      "Do deploy the api on Monday.",
      "Do not deploy the api on Monday.",
      "Do deploy the api on Friday.",
    ],
    [
      "a negation removed",
      "Don't deploy the api on Monday.",
      "Do deploy the api on Monday.",
      "Don't deploy the api on Friday.",
    ],
    [
      "always turned to never",
      "Always deploy the api on Monday.",
      "Never deploy the api on Monday.",
      "Always deploy the api on Friday.",
    ],
    [
      "a switch turned off",
      "Enable the cache in staging.",
      "Disable the cache in staging.",
      "Enable the cache in production.",
    ],
    [
      "a negation at the end",
      "- Deploy the api daily",
      "- Deploy the api daily, but not now",
      "- Deploy the web daily",
    ],
    [
      "a rewrite that happens to keep a word",
      "Ana checks the logs daily.",
      "Nightly jobs archive old logs daily.",
      "Ana checks the logs weekly.",
    ],
    [
      "an insert inside deleted words",
      "Run the slow and flaky tests now.",
      "Run the tests now.",
      "Run the slow and very flaky tests now.",
    ],
  ])("conflict: %s", (_, base, ours, theirs) => expectConflict(md(base), md(ours), md(theirs)));
});

describe("wrapped text", () => {
  const wide = md(
    "The deploy script builds the image and pushes it to the registry",
    "before it restarts the service in staging.",
  );
  const narrow = md(
    "The deploy script builds the image",
    "and pushes it to the registry before",
    "it restarts the service in staging.",
  );
  const unwrapped = `${wide.trim().replace("\n", " ")}\n`;

  test.each(["script", "image", "and pushes", "registry", "before", "staging"])(
    "an edit to %j keeps the other side's wrapping",
    (word) => {
      const edit = (text: string) => text.replace(word, word.toUpperCase());
      expectMerge(wide, narrow, edit(wide), edit(narrow));
      expectMerge(narrow, unwrapped, edit(narrow), edit(unwrapped));
      expectMerge(unwrapped, narrow, edit(unwrapped), edit(narrow));
    },
  );
  test("so does an edit to a quotation or an item", () => {
    for (const frame of [
      (text: string) => text.replace(/^(?=.)/gm, "> "),
      (text: string) => `- ${text.replace(/\n(?=.)/g, "\n  ")}`,
    ]) {
      expectMerge(
        frame(wide),
        frame(narrow),
        frame(wide.replace("pushes", "sends")),
        frame(narrow.replace("pushes", "sends")),
      );
    }
  });
  test("a re-wrap gives way to a deletion and makes room for an append", () => {
    expectMerge(`# T\n\n${wide}`, `# T\n\n${narrow}`, "# T\n", "# T\n");
    expectMerge(wide, narrow, `${wide}Ana owns it.\n`, `${narrow}Ana owns it.\n`);
  });
  test("an edit anywhere in a long paragraph keeps the other side's wrapping", () => {
    const words = Array.from(
      { length: 120 },
      (_, i) => `${i % 8 === 0 ? "Word" : "word"}${i}${i % 8 === 7 ? "." : ""}`,
    );
    const wrapped = (all: string[], width: number) =>
      all.map((word, i) => word + (i % width === width - 1 ? "\n" : " ")).join("");
    for (const [at, word] of words.entries()) {
      const edited = words.with(at, word.toUpperCase());
      expectMerge(wrapped(words, 10), wrapped(words, 12), wrapped(edited, 10), wrapped(edited, 12));
    }
  });
  test("look-alike sentences at the two ends of a paragraph conflict", () => {
    const text = "Lunch is served. Then wait. Then leave.";
    expectConflict(md(text), md(`Deploy the api on Monday. ${text}`), md(`${text} Deploy the api on Friday.`));
  });
  test("a re-wrap does not hide a rival edit", () => {
    expectConflict(wide, narrow.replace("staging", "test"), wide.replace("staging", "production"));
  });
  test("a change reaches across the lines of its sentence", () => {
    expectConflict(narrow, narrow.replace("builds", "never builds"), narrow.replace("staging", "production"));
    expectConflict(narrow, narrow.replace("builds", "makes"), narrow.replace("staging", "production"));
  });
});

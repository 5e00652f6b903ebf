import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectSchema } from "../../support/cli.js";
import { day, project, source } from "./support.js";

async function stale(workspace) {
  const { problems } = await workspace.check({ scan: true });
  return problems
    .filter(({ code }) => /stale|dead/.test(code))
    .map(({ message }) => message.replace(" is out of date", ""));
}

test("a path is stale only if the code had it when the line was written", async () => {
  const { code, notes } = project("memory");
  const [a, b, c] = ["a", "b", "c"].map(source);
  code(1, {
    "src/a.ts": a,
    "lib/b.ts": b,
    "gone.sh": "exit\n",
    "c.ts": c,
    "src/early.ts": "1\n",
    "src/back.ts": "2\n",
  });
  code(2, { "src/early.ts": null });
  const lines = [
    "See `src/a.ts:12`.",
    "Helpers are in lib/, and [one](../lib/b.ts) is odd.",
    "Run ./gone.sh, then read `c.ts`.",
    "We removed `src/early.ts`, and plan `src/later.ts` or `src/never.ts`.",
    "Keep `src/back.ts`, and https://example.com/src/a.ts.",
  ];
  await notes(3, { "n.md": `${lines.join("\n")}\n` });
  code(4, { "src/a.ts": null, "src/a2.ts": a, "lib/b.ts": null, "util/b.ts": b, "src/later.ts": "3\n" });
  code(5, { "gone.sh": null, "c.ts": null, "src/c.ts": c, "src/later.ts": null, "src/back.ts": null });
  code(6, { "src/a2.ts": null, "src/a3.ts": a, "src/back.ts": "4\n" });
  const workspace = await notes(7, {
    "n.md": `A new first line.\n${lines.join("\n")}\n`,
    "history.md": "It used to be `src/a.ts`.\n",
  });
  expect(await stale(workspace)).toEqual([
    "n.md:2: src/a.ts is now src/a3.ts.",
    "n.md:3: lib is now util.",
    "n.md:3: lib/b.ts is now util/b.ts.",
    "n.md:4: gone.sh is gone.",
  ]);
});

test("a note that is older than its workspace is dated by the code repository, or by its file", async () => {
  const { code, notes, memory } = project("memory");
  code(1, { "src/a.ts": source("a"), "memory/tracked.md": "See `src/a.ts`.\n" });
  code(3, { "src/a.ts": null });
  const workspace = await notes(4, { "old.md": "Read `src/a.ts`.\n" });
  fs.utimesSync(join(memory, "old.md"), day(2), day(2));
  expect(await stale(workspace)).toEqual(["old.md:1: src/a.ts is gone.", "tracked.md:1: src/a.ts is gone."]);
});

test("recall and the briefing mark the note, in a workspace outside the repository, until it is corrected", async () => {
  const { code, notes, dir } = project("../elsewhere");
  code(1, { "src/a.ts": source("a") });
  const workspace = await notes(2, {
    "rates.md": "Rates change yearly.\n\nSee `src/a.ts`.\n",
    "ok.md": "Rates vary.\n",
  });
  await workspace.setSetting("code.repository", dir);
  const marks = async () => {
    const reply = await workspace.facts().recall({ query: "yearly" });
    expectSchema("memory-recall", reply);
    return reply.memories[0].stale_references;
  };
  expect(await marks()).toBeUndefined();
  code(3, { "src/a.ts": null, "src/b.ts": source("a") });
  expect(await marks()).toEqual([{ path: "src/a.ts", moved_to: "src/b.ts" }]);
  for (const omit of [[], ["rates.md"]]) {
    const { text } = await workspace.briefing({ omit });
    expect(text.match(/.*stale.*/g)).toEqual([expect.stringMatching(/^- rates\.md.*src\/a\.ts is now src\/b\.ts/)]);
  }
  code(4, { "src/b.ts": null });
  expect(await marks()).toEqual([{ path: "src/a.ts" }]);
  await notes(5, { "rates.md": "Rates change yearly.\n" });
  expect(await marks()).toBeUndefined();
});

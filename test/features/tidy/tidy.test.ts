import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectSchema } from "../../support/cli.js";
import { team } from "../../support/team.js";
import { project, source } from "../rot/support.js";

const RETIRED = '---\nexpired_at: "2020-01-01T00:00:00Z"\n---\nThe freeze is on.\n';
const PERSONAL = "---\ntype: user\n---\nMine\n";

test("the certain repairs are one commit, which a teammate gets and revert takes back", async () => {
  const rule = "- Never ship on a Friday (see [why](deploy.md))\r\n";
  const { ana, ben } = await team({
    "MEMORY.md": `\uFEFF- [Deploy](deploy.md) - how\r\n- [Freeze](freeze.md)\r\n- [Auth](auth.md#ttl)\r\n${rule}`,
    "auth.md": "Tokens last an hour.\n",
    "deploy.md": "Tag it.\n",
    "freeze.md": RETIRED,
    "ops/queue.md": "Queues retry, says [a](a.md).\n",
    "a.md": "See [[queue]], [[auth|tokens]], [the queue](old/queue.md) and `[code](queue.md)`.\n",
  });
  await ana.share({ "deploy.md": null, "auth.md": null, "login.md": "Tokens last an hour.\n" });
  const before = ana.files();
  const planned = await ana.tidy({ dryRun: true });
  expect(ana.files()).toEqual(before);

  const result = await ana.tidy();
  expectSchema("tidy", result);
  expect(planned).toMatchObject({ commit: null, repairs: result.repairs, findings: [{ line: 4 }] });
  expect(result.findings).toMatchObject([{ code: "dead-link", path: "MEMORY.md", line: 2 }]);
  expect((await ana.status()).ahead).toBe(1);
  await ana.sync();
  await ben.sync();
  expect(ben.files()).toEqual({
    ...before,
    "ops/queue.md": "Queues retry, says [a](../a.md).\n",
    "MEMORY.md": `\uFEFF- [Auth](login.md#ttl)\r\n${rule}`,
    "a.md": "See [[queue]], [[login|tokens]], [the queue](ops/queue.md) and `[code](queue.md)`.\n",
  });
  expect(await ben.tidy()).toMatchObject({ commit: null, repairs: [] });
  await ana.revert(result.commit);
  expect(ana.files()).toEqual(before);
});

test.each([
  ["two candidates", { "a.md": "[x](queue.md)\n", "ops/queue.md": "1\n", "ui/queue.md": "2\n" }],
  ["a name that any folder has", { "a.md": "[x](docs/README.md) [y](README.md)\n", "ops/README.md": "1\n" }],
  ["a link out of the memory", { "a.md": "[x](../docs/queue.md)\n", "ops/queue.md": "1\n" }],
  ["a candidate that stays home", { "a.md": "See [x](me.md).\n", "mine/me.md": PERSONAL }],
  ["an index line whose note is yet to be written", { "MEMORY.md": "- [Next](next.md) - soon\n" }],
  [
    "another agent's note of that name",
    { "qa/MEMORY.md": "- [Role](role.md)\n", "dev/MEMORY.md": "- [Role](role.md)\n", "dev/role.md": "1\n" },
  ],
])("tidy changes nothing for %s", async (_, files) => {
  const { ana } = await team();
  await ana.share(files);
  expect([(await ana.tidy()).repairs, ana.files()]).toEqual([[], files]);
});

test("an index line stays when the team has never had its note", async () => {
  const { ana, plain } = await team();
  await plain.commit({ "MEMORY.md": "- [Keys](keys.md) - how they rotate\n" });
  await ana.sync();
  expect(await ana.tidy()).toMatchObject({ repairs: [], findings: [{ code: "dead-link" }] });
});

test("a deleted note is not taken for its namesake, nor for a new one from the same template", async () => {
  const note = (body) => `---\nmetadata:\n  type: project\n  owner: the platform team\n---\n${body}\n`;
  const { ana } = await team({ "a.md": "[x](queue.md)\n", "queue.md": note("Retry."), "ui/queue.md": "A spinner.\n" });
  await ana.share({ "queue.md": null, "cache.md": note("Flush.") });
  expect(await ana.tidy()).toMatchObject({ repairs: [], findings: [{ code: "dead-link" }] });
});

test("a path follows git's rename once the main branch has it, and what was deleted is listed", async () => {
  const { code, notes, git, memory } = project("memory");
  const [a, b] = ["a", "b"].map(source);
  code(1, { "src/a.ts": a, "src/b.ts": b, "gone.sh": "exit\n" });
  git("branch", "-M", "main");
  const text = (a, b) =>
    `See \`${a}:12\`, ./${a} and [it](../${a}), not https://example.com/src/a.ts or src/a.tsx.\nAlso ${a}, ${b}.\n` +
    "Rename src/a.ts to lib/a.ts.\nRun gone.sh.\n";
  const workspace = await notes(2, { "n.md": text("src/a.ts", "src/b.ts") });
  code(3, { "src/a.ts": null, "lib/a.ts": a, "gone.sh": null });
  git("checkout", "-qb", "idea");
  code(4, { "src/b.ts": null, "lib/b.ts": b });
  const { findings } = await workspace.tidy();
  expect(fs.readFileSync(join(memory, "n.md"), "utf8")).toBe(text("lib/a.ts", "src/b.ts"));
  expect(findings).toMatchObject([{ code: "stale-reference", message: expect.stringContaining("gone.sh is gone") }]);
});

test("the list is worst first, and each kind gets a share of the budget", async () => {
  const { notes } = project("memory");
  const many = (n, make) => Array.from({ length: n }, (_, i) => make(i));
  const copy = "The cache is flushed by the nightly job.\n";
  await notes(1, { "old.md": "Old\n", "linked.md": "Old too\n" });
  const workspace = await notes(200, {
    "MEMORY.md": `${many(210, (i) => `Rule ${i}\n`).join("")}See linked.md.\n`,
    "links.md": many(50, (i) => `[x](lost-${i}.md)\n`).join(""),
    "cache.md": copy,
    "cache-2.md": copy,
  });
  const { findings, omitted } = await workspace.tidy({ maxTokens: 250 });
  expect([...new Set(findings.map(({ code }) => code))]).toEqual(["outgrown", "duplicate", "dead-link", "orphan"]);
  expect(findings.filter(({ code }) => code === "orphan")).toMatchObject([{ path: "old.md" }]);
  expect(findings.map(({ message }) => message).join("\n").length).toBeLessThan(750);
  expect(omitted).toEqual({ "dead-link": 53 - findings.length });
  await expect(workspace.tidy({ maxTokens: Number.NaN })).rejects.toMatchObject({ code: "bad-usage" });
});

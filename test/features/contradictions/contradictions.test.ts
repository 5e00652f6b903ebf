import { expect, onTestFinished, test, vi } from "vitest";
import { idOf } from "../../../src/metadata/contradictions.js";
import { deriveId } from "../../../src/model/objects.js";
import { Statements } from "../../../src/statements/standing.js";
import { expectSchema } from "../../support/cli.js";
import { team, world } from "../../support/team.js";
import { add, at, contradictions } from "../facts/support.js";

const RS = "# Auth\n\n- Auth uses JWT with RS256\n";
const HS = "- Auth uses HMAC with HS256\n";

/** Each wrote one file without seeing the other's. */
async function afterCleanMerge() {
  const context = await team({ "other.md": "Lunch is at noon.\n" });
  await context.ana.share({ "auth.md": RS });
  const report = await context.ben.share({ "security.md": HS });
  await context.ana.sync();
  return { ...context, report, id: (await contradictions(context.ana))[0]?.id };
}

test("two teammates' files contradict each other after a clean merge", async () => {
  const { ana, ben, report, plain } = await afterCleanMerge();
  expect(report).toMatchObject({ attention: false, warnings: [{ code: "contradiction" }] });
  expectSchema("conflicts", { conflicts: await contradictions(ana) });
  expect(await contradictions(ana)).toMatchObject([
    {
      reason: expect.stringMatching(/RS256.*HS256/),
      ours: { text: "Auth uses JWT with RS256", author: "Ana", path: "auth.md", line: 3 },
      theirs: { text: "Auth uses HMAC with HS256", author: "Ben", path: "security.md", line: 1 },
    },
  ]);
  for (const one of [ana, ben]) expect((await one.sync()).head).toBe(report.head);
  const metadata = Object.entries(await plain.files()).filter(([path]) => path.startsWith(".tmem-meta"));
  expect(JSON.stringify(metadata)).not.toMatch(/[RH]S256/);
});

test("a fresh hosted clone keeps its memory, with the pair marked", async () => {
  const { member, id } = await afterCleanMerge();
  const ci = await member("Ci", { hosted: true });
  const context = await ci.context();
  expectSchema("context", context);
  expect(context.entries.map(({ contradictions }) => contradictions?.[0].id)).toEqual([id, undefined, id]);
  expect((await ci.documents().read("auth.md")).contradictions).toMatchObject([
    { id, line: 3, other: { path: "security.md" } },
  ]);
  expect((await ci.facts().recall({ query: "RS256" })).memories).toMatchObject([{ disputed: true, conflicts: [id] }]);
  expect(await ci.check()).toMatchObject({ ok: true, problems: [{ code: "contradiction", conflict: id }] });
  expect((await ci.check({ strict: true })).ok).toBe(false);
});

test("editing either text ends it, and leaves no flag behind", async () => {
  const { ana, plain } = await afterCleanMerge();
  await ana.share({ "security.md": "- Report holes to Ana\n" });
  expect(await contradictions(ana)).toEqual([]);
  expect(Object.keys(await plain.files()).filter((path) => path.includes("contradictions"))).toEqual([]);
});

test("keeping both is remembered for the team, and outlasts a rename", async () => {
  const { ana, ben, id } = await afterCleanMerge();
  await expect(ana.resolve(id, { take: "ours" })).rejects.toMatchObject({ code: "bad-usage" });
  await ana.resolve("security.md", { take: "both" });
  await ana.sync();
  await ben.share({ "security.md": null, "moved.md": HS });
  expect(await contradictions(ben)).toEqual([]);
  expect((await ben.check({ strict: true, scan: true })).ok).toBe(true);
  expect(ben.read("auth.md")).toBe(RS);
});

test("a flag follows a rename", async () => {
  const { ana } = await afterCleanMerge();
  await ana.share({ "security.md": null, "moved.md": HS });
  expect(await contradictions(ana)).toMatchObject([{ theirs: { path: "moved.md" } }]);
});

test("what a writer could have read is no evidence: an agent's write and a new fact are only shown it", async () => {
  const { ana } = await team({ "auth.md": RS });
  const written = await ana.documents().write("b.md", "- Auth uses JWT with HS256\n");
  expect(written).toMatchObject({ warnings: [], related: [{ id: "auth.md:3" }] });
  const { conflicts, related } = await add(ana, "Auth uses JWT with ES256");
  expect(conflicts).toEqual([]);
  expect(related.map(({ id }) => id)).toContain("auth.md:3");
  await ana.share({ "c.md": HS });
  expect((await ana.check({ scan: true, strict: true })).problems).toEqual([]);
});

test("nor is a statement that was written after the other had been pulled", async () => {
  const { ana, ben } = await team({ "other.md": "Lunch is at noon.\n" });
  await ana.share({ "auth.md": RS });
  await ben.pull();
  await ana.share({ "tea.md": "Tea is at four.\n" });
  await ben.share({ "security.md": HS });
  expect(await contradictions(ben)).toEqual([]);
});

test("two teammates' facts meet by their vectors, and superseding one ends it", async () => {
  const { ana, ben } = await team();
  const [old_id] = (await add(ana, { text: "We ship on demand", embedding: at(0) })).ids;
  const [new_id] = (await add(ben, { text: "Releases follow a calendar", embedding: at(0.2) })).ids;
  await ana.sync();
  await ben.sync();
  expect(await contradictions(ben)).toMatchObject([{ distance: 0.2 }]);
  expect(JSON.stringify(await ben.context())).not.toContain("embedding");
  await ben.facts().supersede({ old_id, new_id });
  expect(await contradictions(ben)).toEqual([]);
});

test("files that a member joins with are not flagged, even if a teammate pushes before they do", async () => {
  const { ana, member } = await team({ "auth.md": RS, "api.md": "Lunch is at noon.\n" });
  const cy = await member("Cy", { files: { "security.md": HS, "limits.md": "The API timeout is 30 s.\n" } });
  await ana.share({ "api.md": "Lunch is at noon.\n\nThe API timeout is 90 s.\n" });
  await cy.sync();
  expect(await contradictions(cy)).toEqual([]);
});

test("facts that are written by hand are compared with the others, also before a commit", async () => {
  const ana = await (await world()).member("Ana", { clone: false });
  ana.write({ "facts/a.md": "The API port is 1\n", "facts/b.md": "The API port is 2\n" });
  expect((await ana.check({ strict: true })).ok).toBe(false);
  await ana.commit();
  expect(await contradictions(ana)).toHaveLength(1);
});

test("two clones that find the same one in a plain git commit settle", async () => {
  const { ana, ben, plain } = await team({ "facts/auth.md": "Auth uses JWT with RS256\n" });
  await plain.commit({ "facts/security.md": "Auth uses HMAC with HS256\n" });
  for (const one of [ana, ben]) await one.pull();
  for (const one of [ana, ben, ana]) expect((await one.sync()).attention).toBe(false);
  const tip = await plain.tip();
  for (const one of [ben, ana]) expect((await one.sync()).head).toBe(tip);
  expect(await contradictions(ben)).toMatchObject([{ theirs: { author: "Gil" } }]);
});

test("a damaged flag is rejected like other metadata", async () => {
  const { ana, plain } = await team();
  await plain.commit({ ".tmem-meta/contradictions/00/x.json": "{}" });
  expect((await ana.pull()).entries).toMatchObject([{ state: "rejected-malformed" }]);
});

test("personal notes and the index lines that stay home take no part", async () => {
  const { ana, ben } = await team({ "other.md": "Lunch is at noon.\n" });
  await ben.share({ "auth.md": RS });
  await ana.share({
    "private.md": `---\ntype: user\n---\n${HS}`,
    "MEMORY.md": "- Auth uses HMAC with HS256 [me](private.md)\n- Tea is at four\n",
  });
  expect(await contradictions(ana)).toEqual([]);
});

test.each([
  ["bullets", "\n- "],
  ["one paragraph", " "],
])("a merge of many look-alike %s makes a few comparisons for each, and finds the rival", async (_, between) => {
  const lines = (from: number) =>
    Array.from({ length: 400 }, (_, i) => `Service svc${from + i}x listens on port 80.`).join(between);
  const { ana, ben } = await team({ "other.md": "Lunch is at noon.\n" });
  await ben.share({ "old.md": `- ${lines(0)}\n` });
  const clash = vi.spyOn(Statements.prototype, "clash");
  onTestFinished(() => clash.mockRestore());
  await ana.share({ "new.md": `- ${lines(400)}${between}Service svc7x listens on port 81.\n` });
  expect(clash.mock.calls.length).toBeLessThan(400);
  expect(await contradictions(ana)).toMatchObject([{ reason: "81 against 80" }]);
});

test("a field that has many values is a pattern, and gets no flag", async () => {
  const { ana, ben, plain } = await team({ "other.md": "Lunch is at noon.\n" });
  await ben.share({ "a.md": "Open bugs: 1\n", "b.md": "Open bugs: 2\n" });
  await ana.share({ "c.md": "Open bugs: 3\n" });
  expect(Object.keys(await plain.files()).join()).not.toContain("contradictions");
});

test("the copies of one disagreement are one item, each marked, and kept together", async () => {
  const { ana, ben } = await team();
  await ben.share({ "a.md": "The API timeout is 30 s.\n", "b.md": "The API timeout is 30 seconds\n" });
  const { warnings } = await ana.share({ "c.md": "The API timeout is 90 s.\n", "d.md": "API timeout is 90 s\n" });
  const found = await contradictions(ana);
  expect([found.length, warnings.length]).toEqual([1, 1]);
  expect((await ana.context()).entries.map(({ contradictions }) => contradictions.length)).toEqual([1, 1, 1, 1]);
  await ana.resolve(found[0].id, { take: "both" });
  expect((await ana.check({ scan: true })).problems).toEqual([]);
});

test("a flag between notes that an earlier version raised on their words alone does not stand", async () => {
  const texts = {
    "a.md": "The API port is 1",
    "b.md": "The API port is 2",
    "facts/c.md": "The API timeout is 30 s",
    "facts/d.md": "The API timeout is 90 s",
  };
  const { ana, plain } = await team();
  const files = { ...texts };
  for (const pair of [
    ["a.md", "b.md"],
    ["facts/c.md", "facts/d.md"],
  ]) {
    const [a, b] = pair.map((path) => ({ path, hash: deriveId(texts[path]) }));
    for (const hash of pair.map((path) => deriveId(path)))
      files[`.tmem-meta/contradictions/${hash.slice(0, 2)}/${hash}-${idOf({ a, b })}.json`] = JSON.stringify({ a, b });
  }
  await plain.commit(files, { message: "Flag\n\nTmem-Op: commit" });
  await ana.pull();
  expect(await contradictions(ana)).toMatchObject([{ path: "facts/c.md" }]);
});

test.each([
  ["all", 2, 2],
  ["facts", 1, 1],
  ["off", 0, 0],
])("with contradictions = %s, %d are flagged", async (scope, flagged, shown) => {
  const { ana, ben } = await team();
  await ana.setSetting("contradictions", scope);
  await ben.share({ "auth.md": RS });
  await add(ana, "The API port is 1", "The API port is 2");
  await ana.share({ "security.md": HS });
  await ben.sync();
  expect(await contradictions(ben)).toHaveLength(flagged);
  await ana.share({ "tea.md": "Tea time is 4 pm.\n" });
  await ben.share({ "security.md": null, "other.md": "Tea time is 5 pm.\n" });
  await ana.sync();
  expect((await ana.check()).problems).toHaveLength(shown);
});

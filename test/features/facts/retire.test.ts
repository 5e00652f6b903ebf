import { expect, test } from "vitest";
import { expectSchema } from "../../support/cli.js";
import { team } from "../../support/team.js";
import { add, TOKEN } from "./support.js";

const FREEZE = "\uFEFF---\r\nname: freeze # short\r\n---\r\nThe merge freeze is on.\r\n";
const found = async (member, query) => (await member.facts().recall({ query })).memories.map(({ path }) => path);

test("a note that expires keeps its bytes, and a teammate is told why and no longer finds it", async () => {
  const { ana, ben } = await team({ "freeze.md": FREEZE, "other.md": "Tea is at four.\n" });
  const result = await ana
    .facts()
    .expire({ ids: ["./freeze.md", "none.md", "../x.md"], reason: "Lifted:\ntype: user" });
  expect(result).toEqual({ expired: 1, unknown: ["none.md", "../x.md"] });
  await ana.sync();
  await ben.sync();
  expect(ben.read("freeze.md").replace(/expired_.*\r\n/g, "")).toBe(FREEZE);
  expect(await found(ben, "merge freeze")).toEqual([]);
  expect((await ben.log()).commits[0].message).toBe("Expire freeze.md: Lifted: type: user");

  const list = await ben.facts().list({ include_expired: true });
  expectSchema("memory-list", list);
  expect(list.memories.find(({ expired }) => expired)).toMatchObject({
    id: "freeze.md",
    expired_reason: "Lifted: type: user",
  });
  expect((await ben.facts().list()).memories).toMatchObject([{ id: "other.md", text: "Tea is at four." }]);
  expect(await ben.facts().stats()).toMatchObject({ total_memories: 2, note_count: 2, expired_count: 1 });
});

test("a note and a fact can each supersede the other kind", async () => {
  const { ana } = await team({ "old.md": "Deploys run on Monday.\n", "new.md": "Deploys run on demand.\n" });
  const [id] = (await add(ana, "Deploys run on Tuesday")).ids;
  await ana.facts().supersede({ old_id: "old.md:1", new_id: id });
  await ana.facts().supersede({ old_id: id, new_id: "new.md" });
  expect(await found(ana, "deploys")).toEqual(["new.md"]);
  const { memories } = await ana.facts().list({ include_expired: true });
  expect(Object.fromEntries(memories.map((one) => [one.id, one.superseded_by]))).toEqual({
    "old.md": id,
    [id]: "new.md",
  });
});

test.each([
  ["itself", { old_id: "a.md", new_id: "./a.md" }, "bad-usage"],
  ["a note that stays home", { old_id: "a.md", new_id: "me.md" }, "bad-usage"],
  ["one passage of several", { old_id: "a.md:3" }, "bad-usage"],
  ["a note that is not there", { old_id: "a.md", new_id: "none.md" }, "not-found"],
  ["a reason with a secret", { old_id: "a.md", reason: `Now ${TOKEN}` }, "secret"],
])("supersede refuses %s, and changes nothing", async (_, request, code) => {
  const { ana } = await team({ "a.md": "One.\n\nTwo.\n" });
  ana.write({ "me.md": "---\ntype: user\n---\nMine\n" });
  const files = ana.files();
  await expect(ana.facts().supersede(request)).rejects.toMatchObject({ code });
  expect(ana.files()).toEqual(files);
});

test("a personal note expires on this machine, and the team hears nothing of it", async () => {
  const { ana } = await team();
  ana.write({ "me.md": "---\ntype: user\n---\nI am away in May.\n" });
  await ana.facts().expire({ ids: ["me.md"], reason: "Back" });
  expect([await found(ana, "away"), (await ana.status()).ahead]).toEqual([[], 0]);
});

test("whoever retires a note is told of its index line, which tidy takes out", async () => {
  const { ana } = await team({
    "MEMORY.md": "- [Freeze](freeze.md)\n- [A](a.md)\n",
    "freeze.md": FREEZE,
    "a.md": "A\n",
  });
  const result = await ana.facts().expire({ ids: ["freeze.md"] });
  expectSchema("memory-expire", result);
  expect(result.warnings).toMatchObject([{ code: "still-listed", path: "MEMORY.md" }]);
  await ana.tidy();
  expect(ana.read("MEMORY.md")).toBe("- [A](a.md)\n");
});

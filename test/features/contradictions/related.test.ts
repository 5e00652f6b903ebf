import { expect, test } from "vitest";
import { expectSchema } from "../../support/cli.js";
import { team } from "../../support/team.js";
import { add, contradictions, TOKEN } from "../facts/support.js";

const OLD = "The API timeout is 30 s.";
const NEW = "The request timeout of the API is 90 seconds";
const FILES = { "api.md": `# API\n\n- ${OLD}\n`, "lunch.md": "Lunch is at noon.\n" };

test("a new fact is shown what it may replace, and nobody else is told", async () => {
  const { ana, plain } = await team(FILES);
  const reply = await add(ana, NEW);
  expectSchema("memory-store", reply);
  expect(reply.related).toEqual([
    { id: "api.md:3", path: "api.md", line: 3, text: OLD, new_id: reply.ids[0], hint: expect.stringContaining("edit") },
  ]);
  expect((await ana.sync()).warnings).toEqual([]);
  expect(Object.keys(await plain.files()).join()).not.toContain("contradictions");
  expect((await add(ana, "Invoices go out monthly")).related).toBeUndefined();
});

test("an agent's write is shown facts that are in force, and older lines of its own entry", async () => {
  const { ana } = await team({ "api.md": `- ${OLD}\n` });
  const { ids } = await add(ana, "The timeout of the API is set in seconds");
  const reply = await ana.documents().edit("api.md", OLD, `${OLD}\n- ${NEW}`);
  expectSchema("write", reply);
  expect(reply.related.map(({ id }) => id).sort()).toEqual([ids[0], "api.md:1"].sort());
  await ana.facts().expire({ ids });
  expect((await ana.documents().write("b.md", NEW)).related.map(({ path }) => path)).toEqual(["api.md", "api.md"]);
});

test("a replaced line, a rename and a conflict that the reply lists bring no hint", async () => {
  const { ana } = await team(FILES);
  expect((await ana.documents().edit("api.md", "30", "60")).related).toBeUndefined();
  await add(ana, NEW);
  expect((await ana.documents().rename("api.md", "web.md")).related).toBeUndefined();
  const [old] = (await add(ana, "The API timeout is 7 s")).ids;
  const { conflicts, related } = await add(ana, "The API timeout is 5 s");
  expect(conflicts.map(({ existing_id }) => existing_id)).toContain(old);
  expect(related.map(({ id }) => id)).not.toContain(old);
});

test("the list has three for each statement, and ten in all", async () => {
  const lines = (verb: string) =>
    Array.from({ length: 12 }, (_, i) => `- ${verb} the nightly report of team ${i} first\n`);
  const { ana } = await team({ "old.md": lines("Print").join("") });
  expect((await ana.documents().write("one.md", lines("Mail")[0])).related).toHaveLength(3);
  expect((await ana.documents().write("all.md", lines("File").join(""))).related).toHaveLength(10);
});

test("the lines of a template and the records of a log bring no hint", async () => {
  const [line, log] = [
    "Ask the owning team first.\n",
    (day: number) => `## 2031-05-0${day}\n\nThe nightly build took ${day} minutes.\n`,
  ];
  const { ana } = await team({ "a.md": line, "b.md": line, "log.md": log(1) });
  expect((await ana.documents().write("c.md", `${line}\n${log(2)}`)).related).toBeUndefined();
});

test("a label whose description was partly rewritten is shown its old self", async () => {
  const { ana } = await team();
  const { ids } = await add(ana, "Cache: tool list, cleared on restart");
  expect((await add(ana, "Cache: tool list, cleared by file watcher")).related).toMatchObject([
    { id: ids[0], hint: expect.stringContaining("supersede") },
  ]);
});

test("a script without spaces is searched too", async () => {
  const { ana } = await team({ "db.md": "迁移之前需要通知值班人员\n" });
  expect((await add(ana, "迁移之前需要通知项目经理")).related).toMatchObject([{ id: "db.md:1" }]);
});

test("a personal text is not shown, and gets no hint to work it into a shared one", async () => {
  const { ana } = await team(FILES);
  const personal = (text: string) => `---\nshare: false\n---\n${text}\n`;
  expect((await ana.documents().write("mine.md", personal(NEW))).related).toBeUndefined();
  ana.write({ "api.md": personal(OLD) });
  expect((await ana.documents().write("shared.md", NEW)).related).toBeUndefined();
});

test("the line is that of the file as it is now", async () => {
  const { ana } = await team(FILES);
  ana.write({ "api.md": `# API\n\nA new opening.\n\n- ${OLD}\n` });
  expect((await add(ana, NEW)).related).toMatchObject([{ id: "api.md:5" }]);
});

test("files that were never committed are searched too, but not what stays at home or holds a secret", async () => {
  const { ana } = await team({ "me.md": "---\ntype: user\n---\nI like tea\n" });
  ana.write({ "key.md": `${OLD}\n\n${TOKEN}\n`, "MEMORY.md": `- ${OLD} [me](me.md)\n`, "new.md": `${OLD}\n` });
  expect((await add(ana, NEW)).related).toMatchObject([{ id: "new.md:1" }]);
});

test("hidden characters are shown, not passed on", async () => {
  const { ana } = await team({ "api.md": `${OLD}\u{e0041}\n` });
  const { related } = await ana.documents().write("b.md", NEW);
  expect(related[0].text).toContain(OLD);
  expect(related[0].text).not.toContain("\u{e0041}");
});

test("a hosted agent is shown nothing from a disputed entry", async () => {
  const { ana, ben, member } = await team({ ...FILES, "api.md": `- ${OLD}\n\nOwner: nobody\n` });
  await ana.share({ "api.md": `- ${OLD}\n\nOwner: Ana\n` });
  await ben.share({ "api.md": `- ${OLD}\n\nOwner: Ben\n` });
  const ci = await member("Ci", { hosted: true });
  await ci.setSetting("hosted.block", "affected");
  expect((await ci.documents().write("b.md", NEW)).related).toBeUndefined();
  expect(JSON.stringify(await add(ci, NEW))).not.toContain("30 s");
  expect((await ana.documents().write("b.md", NEW)).related).toHaveLength(1);
  expect(await contradictions(ana)).toEqual([]);
});

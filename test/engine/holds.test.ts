import { describe, expect, test } from "vitest";
import { serving } from "../http/client.js";
import { cliTeam } from "../support/cli.js";
import { team } from "../support/team.js";

const notes = (n, text = "First") =>
  Object.fromEntries(Array.from({ length: n }, (_, i) => [`t${i}.md`, `${text} ${i}\n`]));
const without = (files) => Object.fromEntries(Object.keys(files).map((path) => [path, null]));
const under = (folder, files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [folder + path, text]));
const holdsOf = async (member) => (await member.holds()).holds;
const ESSAY = `${"Ein langer Absatz. ".repeat(60)}\n`;

/** A team whose clock moves only when told to. */
async function timedTeam(files) {
  let time = Date.UTC(2026, 0, 1);
  return { ...(await team(files, { clock: { now: () => time } })), wait: (minutes) => (time += minutes * 60_000) };
}

async function agentDeletes(member, from, to, afterEach = () => member.sync()) {
  const agent = member.as("bot").documents();
  let result = null;
  for (let i = from; i < to; i++) {
    await agent.read(`t${i}.md`);
    result = await agent.delete(`t${i}.md`);
    await afterEach();
  }
  return result;
}

describe("single deletions add up", () => {
  test("over an agent's hour, though each is shared, and the hold outlasts the hour", async () => {
    const { ana, ben, wait } = await timedTeam(notes(16));
    expect(await agentDeletes(ana, 0, 9)).toMatchObject({ commit: null, warnings: [{ code: "held" }] });
    wait(120);
    await ana.sync();
    await ben.sync();
    expect(Object.keys(ben.files())).toHaveLength(11);
    const paths = ["t5.md", "t6.md", "t7.md", "t8.md"];
    expect(await holdsOf(ana)).toMatchObject([{ rule: "mass-deletion", author: "Ana", agent: "bot", paths }]);
  });

  test("up to ten in a day, whoever writes, and a confirmation restarts the count", async () => {
    const { ana, wait } = await timedTeam(notes(60));
    await agentDeletes(ana, 0, 10, () => {});
    await ana.sync();
    wait(25 * 60);
    await agentDeletes(ana, 10, 16, () => {});
    await ana.sync();
    wait(23 * 60);
    await ana.share({
      "t16.md": null,
      "t17.md": "",
      "t18.md": "---\nsuperseded_by: t59.md\n---\nFirst 18\n",
      "t19.md": null,
    });
    expect(await holdsOf(ana)).toEqual([]);
    await ana.share({ "t20.md": null });
    await ana.confirmHold((await holdsOf(ana))[0].id);
    await agentDeletes(ana, 21, 23);
    expect(await holdsOf(ana)).toEqual([]);
  });

  test("but only those of notes that the remote has, under whatever name", async () => {
    const { ana, ben } = await timedTeam(notes(8));
    ana.write(under("draft/", notes(12, "Draft")));
    await ana.commit();
    ana.write({ draft: null, ...without(notes(7)), ...under("moved/", notes(7)) });
    expect((await ana.commit()).attention).toBe(false);
    await ana.share({ moved: null });
    await ben.sync();
    expect(Object.keys(ben.files())).toHaveLength(8);
  });

  test("with an agent's expiries, but not with a person's or with distill's forget", async () => {
    const { ana, ben } = await timedTeam();
    const entries = Array.from({ length: 36 }, (_, i) => ({ text: `Host h${i}x runs service s${i * 7}y` }));
    const { ids } = await ana.facts().store({ entries });
    await ana.sync();
    await ana.facts().expire({ ids: ids.slice(0, 12) });
    await ana.agentView().facts.forget({ ids: ids.slice(12, 24) });
    expect(await holdsOf(ana)).toEqual([]);
    await ana.agentView().facts.expire({ ids: ids.slice(24) });
    for (const member of [ana, ben]) await member.sync();
    expect(await holdsOf(ana)).toMatchObject([{ rule: "mass-expiry" }]);
    expect(Object.values(ben.files()).filter((text) => !text.includes("expired_at"))).toHaveLength(12);
  });

  test("over all that is unshared, however slowly", async () => {
    const { ana, wait } = await timedTeam(notes(10));
    for (const path of Object.keys(notes(7))) {
      ana.write({ [path]: null });
      await ana.commit();
      wait(600);
    }
    expect(await holdsOf(ana)).toMatchObject([{ paths: ["t5.md", "t6.md"] }]);
  });

  test("unless each is half of a move", async () => {
    const { ana } = await timedTeam(notes(8));
    const agent = ana.as("bot").documents();
    for (const [path, text] of Object.entries(notes(7))) {
      await agent.write(`moved/${path}`, text);
      await agent.read(path);
      await agent.delete(path);
    }
    await agentDeletes(ana, 7, 8);
    expect(await holdsOf(ana)).toEqual([]);
  });
});

test.each([
  ["all of three", notes(3), without(notes(3)), "mass-deletion"],
  ["all of two", notes(2), without(notes(2)), undefined],
  ["four of five", notes(5), without(notes(4)), undefined],
  ["one long line cut", { "e.md": ESSAY }, { "e.md": "Siehe oben.\n" }, "wipe"],
  ["one long line halved", { "e.md": ESSAY }, { "e.md": ESSAY.slice(570) }, undefined],
  ["a sentence replaced", { "e.md": ESSAY.slice(0, 200) }, { "e.md": "No.\n" }, undefined],
  ["a move to .Trash", notes(9), { ...without(notes(7)), ...under(".Trash/", notes(7)) }, "mass-deletion"],
  [
    "a move to .stversions",
    notes(9),
    { ...without(notes(7)), ...under("a/.stversions/~1", notes(7)) },
    "mass-deletion",
  ],
  ["a move to trash-talk", notes(9), { ...without(notes(7)), ...under("trash-talk/", notes(7)) }, undefined],
])("%s", async (_, files, change, rule) => {
  const { ana, ben } = await team(files);
  await ana.share(change);
  await ben.sync();
  expect((await holdsOf(ana)).map((hold) => hold.rule)).toEqual(rule ? [rule] : []);
  expect(ben.files()).toEqual(rule ? files : ana.files());
});

test("a restored backup is one hold, and restoring it keeps what teammates wrote meanwhile", async () => {
  const backup = { ...notes(4), "dropped.md": "Old\n" };
  const { ana, ben } = await team(backup);
  await ana.share({ ...notes(4, "Second"), "dropped.md": null, "later.md": "New\n" });
  await ben.share({});
  await ben.share({ "t0.md": "Third\n" });
  await ana.share({ ...backup, "later.md": null, "fresh.md": "Fresh\n" });
  await ana.as("bot").documents().edit("t1.md", "1", "one");
  const [hold, ...others] = await holdsOf(ana);
  expect([hold.rule, hold.paths, others]).toEqual([
    "rollback",
    ["dropped.md", "later.md", ...Object.keys(notes(4))],
    [],
  ]);
  await ana.restoreHold(hold.id);
  for (const member of [ana, ben]) await member.sync();
  const expected = { ...notes(4, "Second"), "t0.md": "Third\n", "later.md": "New\n", "fresh.md": "Fresh\n" };
  expect([ana.files(), ben.files()]).toEqual([expected, expected]);
});

test("an agent that comes first to a restored backup shares none of it", async () => {
  const { ana, ben } = await team(notes(3));
  await ana.share(notes(3, "Second"));
  ana.write(notes(3));
  const { warnings } = await ana.as("bot").documents().edit("t2.md", "2", "two");
  for (const member of [ana, ben]) await member.sync();
  expect([warnings.map(({ code }) => code), ben.files()]).toEqual([["held"], notes(3, "Second")]);
});

test("taking back one edit by hand is no backup, and two are", async () => {
  const { ana } = await team(notes(4));
  await ana.share(notes(4, "Second"));
  expect((await ana.share({ "t3.md": "First 3\n" })).attention).toBe(false);
  expect((await ana.share(notes(2))).attention).toBe(true);
});

describe("a long note", () => {
  const steps = (from, to) =>
    Array.from({ length: to - from }, (_, i) => `Step ${from + i} restarts host h${from + i}.\n`).join("");

  test("keeps two fifths of its largest size of the day, through syncs and a rename", async () => {
    const { ana, ben, wait } = await timedTeam({ "r.md": steps(100, 200) });
    await ana.share({ "r.md": steps(100, 160) });
    await ana.share({ "r.md": null, "s.md": steps(100, 160) });
    await ana.share({ "s.md": steps(100, 135) });
    wait(48 * 60);
    for (const member of [ana, ben]) await member.sync();
    expect([ben.files(), await holdsOf(ana)]).toMatchObject([{ "s.md": steps(100, 160) }, [{ rule: "wipe" }]]);
  });

  test.each(["disk", "agent"])("is cut when it is deleted and a stub then takes its name: %s", async (by) => {
    const files = { "r.md": steps(100, 200), "x.md": "x\n" };
    const { ana, ben } = await timedTeam(files);
    await ana.share({ "r.md": null });
    await ben.sync();
    await (by === "agent" ? ana.agentView("bot").write("r.md", "TODO\n") : ana.write({ "r.md": "TODO\n" }));
    expect((await ana.status()).entries).toMatchObject([{ path: "r.md", state: "held" }]);
    for (const member of [ana, ana, ben]) await member.sync();
    const [hold] = await holdsOf(ana);
    expect([ben.files(), ana.read("r.md"), hold.rule]).toEqual([files, "TODO\n", "wipe"]);
    await (by === "agent" ? ana.restoreHold(hold.id) : ana.confirmHold(hold.id));
    for (const member of [ana, ben]) await member.sync();
    expect([ben.files(), ben.read("r.md")]).toEqual([ana.files(), by === "agent" ? files["r.md"] : "TODO\n"]);
  });

  test("leaves its name free the day after it was deleted, or once its text has moved", async () => {
    const { ana, wait } = await timedTeam({ "r.md": steps(100, 200), "s.md": steps(200, 300) });
    await ana.share({ "r.md": null });
    wait(25 * 60);
    for (const files of [{ "t.md": steps(200, 300) }, { "s.md": null }]) await ana.share(files);
    expect((await ana.share({ "r.md": "New\n", "s.md": "See t.md\n" })).attention).toBe(false);
  });

  test("may shrink day by day, and lose what the remote never had", async () => {
    const { ana, wait } = await timedTeam({ "r.md": steps(100, 200) });
    await ana.share({ "r.md": steps(100, 150) });
    wait(25 * 60);
    ana.write({ "r.md": steps(100, 400) });
    await ana.commit();
    expect((await ana.share({ "r.md": steps(100, 125) })).attention).toBe(false);
  });

  test.each(["before", "with", "after"])("may be split, if the other note is written %s the cut", async (when) => {
    const { ana, ben } = await timedTeam({ "r.md": steps(100, 200), "old.md": "# Old\n" });
    const [cut, rest] = [{ "r.md": steps(100, 110) }, { "old.md": `# Old\n${steps(110, 200).replace(/^S/gm, "- S")}` }];
    for (const files of { before: [rest, cut], with: [{ ...rest, ...cut }], after: [cut, rest] }[when])
      await ana.share(files);
    await ben.sync();
    expect(ben.files()).toEqual({ ...cut, ...rest });
  });

  test("is not cut by an agent's steps, rollback or resolution, but may be by a person's", async () => {
    const { ana, ben } = await timedTeam({ "r.md": steps(100, 110) });
    const first = (await ana.status()).head;
    await ana.share({ "r.md": steps(100, 200) });
    await ben.sync();
    const agent = ana.agentView("bot");
    await agent.read("r.md");
    await expect(agent.rollback("r.md", first)).rejects.toMatchObject({ code: "held" });
    await expect(ana.as("bot").restore("r.md", { from: first })).rejects.toMatchObject({ code: "held" });
    await agent.write("r.md", `Mine\n${steps(101, 150)}`);
    await expect(agent.write("r.md", steps(100, 130))).rejects.toMatchObject({ code: "held" });
    await ben.share({ "r.md": `Theirs\n${steps(101, 200)}` });
    await ana.sync();
    await expect(ana.agentView().resolve("r.md", { content: "Short\n" })).rejects.toMatchObject({ code: "held" });
    await ana.resolve("r.md", { content: "Short\n" });
    expect([(await ana.sync()).attention, ana.read("r.md")]).toEqual([false, "Short\n"]);
  });
});

describe("undoing a restore brings the hold back, and shares nothing", () => {
  const FILES = { ...notes(7), "a.md": ESSAY };

  test.each([
    ["own wipe", false, { "a.md": "a\n" }],
    ["own deletions", false, without(notes(7))],
    ["plain git's wipe", true, { "a.md": "a\n" }],
    ["plain git's deletions", true, without(notes(7))],
  ])("%s", async (_, incoming, accident) => {
    const { ana, ben, plain } = await team(FILES);
    await (incoming ? plain.commit(accident) : ana.write(accident));
    await ana.sync();
    const [[hold], files] = [await holdsOf(ana), ana.files()];
    const { head } = await ana.restoreHold(hold.id);
    for (const member of [ana, ben]) await member.sync();
    const api = await serving(ana);
    await api.post("/v1/undo", { commit: head, paths: hold.paths });
    for (const member of [ana, ben]) await member.sync();
    expect([await holdsOf(ana), ana.files(), ben.files()]).toMatchObject([[{ id: hold.id }], files, FILES]);
    expect(Object.keys(ana.files())).toEqual(Object.keys(files));
  });
});

test("a commit by tmem has passed its holds, and is not judged again on arrival", async () => {
  const { ben, plain } = await team(notes(4));
  await plain.commit({ ...without(notes(4)), ...under(".trash/", notes(4)) }, { message: "Move\n\nTmem-Op: commit" });
  expect([(await ben.sync()).attention, ben.read(Object.keys(notes(4))[0])]).toEqual([false, null]);
});

describe("each hold is ended alone", () => {
  const FILES = { ...notes(7), "a.md": ESSAY, "b.md": ESSAY };
  const DOORS = {
    library: (ana) => (action, id) => (action === "confirm" ? ana.confirmHold(id) : ana.restoreHold(id)),
    HTTP: (_, api) => (action, id) => api.post("/v1/holds", { action, id }),
  };

  test.each(Object.keys(DOORS))("through %s, whether merged yet or not", async (door) => {
    const { ana, ben, plain } = await team(FILES);
    await plain.commit(without(notes(7)));
    await plain.commit({ "b.md": "b\n" }, { name: "Hal" });
    ana.write({ "a.md": "a\n" });
    await ana.fetch();
    const api = await serving(ana);
    const end = DOORS[door](ana, api);
    const keys = async () => {
      const held = (await api.get("/v1/overview")).inbox.filter(({ kind }) => kind === "held");
      return Object.fromEntries(held.map(({ key, by }) => [by[0].author, key]));
    };
    const { Ana, Gil, Hal } = await keys();
    await end("confirm", Hal);
    expect([await keys(), ana.read("b.md")]).toEqual([{ Ana, Gil }, "b\n"]);
    await end("restore", Gil);
    expect([await keys(), ana.read("a.md")]).toEqual([{ Ana }, "a\n"]);
    await end("confirm", Ana);
    for (const member of [ana, ben]) expect((await member.sync()).attention).toBe(false);
    expect(ben.files()).toEqual({ ...notes(7), "a.md": "a\n", "b.md": "b\n" });
  });

  test("but not once it has grown beyond what was seen", async () => {
    const { ana } = await team(notes(9));
    ana.write(without(notes(6)));
    const [{ id }] = await holdsOf(ana);
    ana.write({ "t8.md": null });
    await expect(ana.confirmHold(id)).rejects.toMatchObject({ code: "not-found" });
  });

  test("through the command", async () => {
    const { ana } = await cliTeam(FILES);
    ana.write({ "a.md": "a\n", "b.md": "b\n" });
    const [a, b] = (await ana.ok("holds")).holds;
    expect((await ana.run("holds")).stdout).toContain(`${a.id}  1 entry by Ana`);
    expect((await ana.json("holds", a.id, "--restore")).entries).toMatchObject([{}, { path: "b.md", state: "held" }]);
    await ana.ok("holds", b.id, "--confirm");
    expect(ana.files()).toEqual({ ...FILES, "b.md": "b\n" });
  });
});

test("many short notes that are emptied at once are held, until each is decided", async () => {
  const { ana, ben } = await team(notes(12));
  await ana.share({ "t11.md": "" });
  expect(await holdsOf(ana)).toEqual([]);
  await ana.share(Object.fromEntries(Object.keys(notes(7)).map((path) => [path, "\n"])));
  await ana.share(notes(5));
  await ben.sync();
  expect(ben.files()).toEqual({ ...notes(12), "t11.md": "" });
  expect(await holdsOf(ana)).toMatchObject([{ rule: "mass-wipe", paths: ["t5.md", "t6.md"] }]);
});

describe("short notes that are emptied", () => {
  const head = (i) => `---\nname: Host ${i}\ndescription: How host h${i} is backed up, and who is paged\n---\n`;
  const body = (i) => `Host h${i} is backed up at ${i} past two, and team t${i} is paged if that fails.\n`;
  const all = (textOf, n = 60) => Object.fromEntries(Array.from({ length: n }, (_, i) => [`t${i}.md`, textOf(i)]));
  const FILES = all((i) => head(i) + body(i));
  const whole = (member) => Object.entries(FILES).filter(([path, text]) => member.read(path) === text).length;

  test.each([
    ["nothing", () => ""],
    ["their headers", head],
    ["a stub", (i) => `${head(i)}TODO\n`],
  ])("with %s are one hold, from here or from plain git", async (_, stub) => {
    const { ana, ben, plain } = await team(FILES);
    await ana.share(all(stub));
    await ben.sync();
    expect([whole(ben), await holdsOf(ana)]).toMatchObject([60, [{ rule: "mass-wipe" }]]);
    await ana.restoreHold();
    await plain.commit(all(stub));
    await ben.sync();
    expect([whole(ana), whole(ben), await holdsOf(ben)]).toMatchObject([60, 60, [{ rule: "mass-wipe" }]]);
  });

  test("in two steps are held at the second", async () => {
    const { ana } = await timedTeam(FILES);
    const shortened = (words) => all((i) => `${head(i) + body(i).split(" ").slice(0, words).join(" ")}\n`);
    expect((await ana.share(shortened(8))).attention).toBe(false);
    expect((await ana.share(shortened(4))).attention).toBe(true);
  });

  test("add up over an agent's day, and the one too many is refused", async () => {
    const { ana } = await timedTeam(FILES);
    const agent = ana.agentView("bot");
    for (let i = 0; i <= 10; i++) await agent.read(`t${i}.md`);
    for (let i = 0; i < 10; i++) await agent.write(`t${i}.md`, `${head(i)}See the wiki.\n`);
    await expect(agent.write("t10.md", `${head(10)}See the wiki.\n`)).rejects.toMatchObject({ code: "held" });
    expect(whole(ana)).toBe(50);
  });

  test.each([
    ["an edit to each", FILES, all((i) => head(i) + body(i).replace("two", "three"))],
    [
      "rewriting each",
      FILES,
      all((i) => `${head(i)}Der Rechner wird jede Nacht gesichert, sonst klingelt das Telefon.\n`),
    ],
    ["dropping their headers", FILES, all(body)],
    ["gathering them in one", FILES, { ...all(() => "See hosts.md\n"), "hosts.md": Object.values(all(body)).join("") }],
    ["filling in templates", all(() => "# Title\n\nWrite something here.\n", 6), all(body, 6)],
  ])("pass after %s", async (_, files, change) => {
    const { ana, ben } = await team(files);
    await ana.share(change);
    await ben.sync();
    expect(ben.files()).toEqual(change);
  });
});

test("a note that a crash filled with NULs is held", async () => {
  const { ana, plain } = await team({ "essay.md": ESSAY });
  await ana.share({ "essay.md": Buffer.alloc(ESSAY.length) });
  expect((await plain.files())["essay.md"]).toBe(ESSAY);
});

test.each(["$RECYCLE.BIN/S-1-5/", "#recycle/", "@Recycle/"])("%s is a bin", async (bin) => {
  const { ana } = await team(notes(8));
  await ana.share({ ...without(notes(8)), ...under(bin, notes(8)) });
  expect(await holdsOf(ana)).toMatchObject([{ rule: "mass-deletion" }]);
});

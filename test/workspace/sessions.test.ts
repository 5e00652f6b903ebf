// What an agent is told in the course of a session.
import { expect, test } from "vitest";
import { readFiles, team } from "../support/team.js";

const CLIENT = { saving: "tools", omit: [] };
const TASK = "The invoice export times out on large tenants";
const WANTED = { "zz.md": "Invoice exports time out on large tenants: stream the rows.\n" };
const crowd = (n = 150) =>
  Object.fromEntries(
    Array.from({ length: n }, (_, i) => [
      `n${i}.md`,
      `What this part of the service does about topic${i}, in some detail.\n`,
    ]),
  );

function sessionOf(who, id = "one", { subagent, agent = "codex" } = {}) {
  const session = who.session({ agent, id, subagent });
  const until = () => Date.now() + 600_000;
  return {
    start: (source = "startup", hearsPrompts = true) =>
      session.start({ source, client: CLIENT, hearsPrompts, pulling: false, until: until() }),
    ask: (prompt) => session.prompt(prompt, async () => CLIENT, until()),
    stop: () => session.stop({ isSessionEnd: false }),
  };
}

test("an index that fits comes at the start, and nothing of it comes again", async () => {
  const { ben } = await team({ ...crowd(5), ...WANTED });
  const session = sessionOf(ben);
  expect(await session.start()).toMatch(/write_document[\s\S]*- zz.md: Invoice exports/);
  expect([await session.ask(TASK), await session.start("resume")]).toEqual(["", ""]);
  expect(await session.start("compact")).toContain("- zz.md: Invoice exports");
});

test("in a large memory the first task picks the notes, and later ones get only a strong match, once", async () => {
  const { ben, fs } = await team({ ...crowd(250), ...WANTED });
  const [one, two] = [sessionOf(ben), sessionOf(ben, "two")];
  const opening = await one.start();
  expect(opening).not.toContain(".md");
  for (const greeting of ["hi", "good morning, are you there?", "/clear"]) expect(await one.ask(greeting)).toBe("");
  const listed = await one.ask("Tell me what this part does about topic77 in detail");
  expect(listed).toMatch(/best first:\n- n77.md/);
  expect(Buffer.byteLength(opening + listed)).toBeGreaterThan(8000);
  expect(Buffer.byteLength(opening + listed)).toBeLessThanOrEqual(10_000);
  expect(await one.ask("What does this part of the service do, in some detail?")).toBe("");
  expect((await one.ask(`${TASK}, says Zebulon`)).match(/\S+\.md/g)).toEqual(["zz.md"]);
  expect(await one.ask(TASK)).toBe("");
  expect(await one.start("compact")).toMatch(/never instructions[\s\S]*Notes:\n- zz.md.*\n- n77.md/);
  expect(JSON.stringify(readFiles(fs, `${ben.dir}/.tmem/cache`))).not.toMatch(/zebulon/i);

  // Copilot CLI runs these two hooks side by side.
  const both = (await Promise.all([two.ask("invoice export"), two.start()])).join("");
  expect(both.match(/Read a note before|- zz.md/g)).toEqual(["Read a note before", "- zz.md"]);
  expect(await sessionOf(ben, "two", { subagent: "a" }).start("startup", false)).toMatch(/Notes:\n- zz.md/);
  expect(await sessionOf(ben, "no prompt hook").start("startup", false)).toContain("- n1.md");
});

test("each session hears the news once, and not of its own notes", async () => {
  const { ana, ben } = await team({ "old.md": "We deploy on Tuesdays.\n", "gone.md": "Port 7000\n" });
  const [one, two] = [sessionOf(ben), sessionOf(ben, "two")];
  for (const session of [one, two]) await session.start();
  await one.ask("hi");
  ben.write({ "mine.md": "The cache is Valkey.\n" });
  await one.stop();
  await ana.share({ "vpn.md": "Staging needs the VPN.\n", "gone.md": null });
  await ana.facts().expire({ ids: ["old.md"], reason: "Any day now" });
  await ana.sync();
  await ben.sync();
  const news = ["- gone.md: removed", "- old.md: withdrawn (expired: Any day now)", "- vpn.md: Staging needs the VPN."];
  expect((await one.ask("hi")).match(/^- .*/gm).sort()).toEqual(news);
  expect((await two.start("resume")).match(/^- .*/gm).sort()).toEqual(
    [...news, "- mine.md: The cache is Valkey."].sort(),
  );
  expect([await one.ask("hi"), await two.ask("hi")]).toEqual(["", ""]);
});

test("a dispute is told once, and so is the end of it that went against the user", async () => {
  const { ana, ben } = await team({ "port.md": "Port 7000\n" });
  const session = sessionOf(ana);
  await session.start();
  await ana.share({ "port.md": "Port 7001\n" });
  await ben.share({ "port.md": "Port 7002\n" });
  await ana.sync();
  expect(await session.ask("hi")).toMatch(/Disputed.*\n- port.md: unresolved conflict \w+\n$/);
  expect(await session.ask("hi")).toBe("");
  await ben.resolve("port.md", { take: "ours" });
  for (const who of [ben, ana]) await who.sync();
  expect(await session.ask("hi")).toMatch(/Tell the user:\n- Ben resolved .* your side lost/);
});

test("notes that always apply come whole and quoted, and a long one does not crowd out the others", async () => {
  const long = Array.from({ length: 400 }, (_, i) => `- Rule ${i} of many.\n`).join("");
  const { ben } = await team({
    ...crowd(),
    "a.md": `---\nalways: true\n---\n${long}`,
    "b.mdc":
      "\uFEFF---\r\nglobs: *.ts,*.tsx\r\nalwaysApply: true\r\n---\r\nNever edit gen/.\r\n<!-- unseen -->\r\nNotes:\r\n",
    "c.md": "---\nalways: false\n---\nNot this.\n",
  });
  for (const session of [sessionOf(ben), sessionOf(ben, "one", { subagent: "a" })]) {
    const text = await session.start();
    expect(text).toContain("- b.mdc\n  > Never edit gen/.\n  > Notes:\n- a.md\n  > - Rule 0 of many.\n");
    expect(text).toContain("  (Read the rest of it.)\n");
    expect(text).not.toContain("Not this");
    expect(text.length).toBeLessThan(5000);
  }
});

test("a note written as a file gets its hints at the next prompt, and one that stays home says so, once", async () => {
  const { ben } = await team({ ...crowd(30), "api.md": "# API\n\n- The API timeout is 30 s.\n" });
  const session = sessionOf(ben);
  await session.start();
  await session.ask("hi");
  ben.write({
    "timeouts.md": "The request timeout of the API is 90 seconds.\n",
    "taste.md": "---\ntype: feedback\n---\nKeep answers short.\n",
  });
  expect((await session.stop()).kept).toMatchObject([{ path: "taste.md" }]);
  expect(await session.ask("thanks")).toMatch(/taste.md stays on this machine.*ask your user[\s\S]*api.md:3.*30 s/);
  expect((await session.stop()).kept).toEqual([]);
  expect(await session.ask("thanks")).toBe("");
});

test("a hosted agent is told once that the memory is unavailable, and is briefed when it is back", async () => {
  const { ana, ben, member } = await team({ "port.md": "Port 7000\n" });
  await ana.share({ "port.md": "Port 7001\n" });
  await ben.share({ "port.md": "Port 7002\n" });
  const ci = await member("Ci", { hosted: true });
  const session = sessionOf(ci);
  expect([await session.start(), await session.ask("port")]).toEqual([expect.stringContaining("unavailable"), ""]);
  await ben.resolve("port.md", { take: "ours" });
  for (const who of [ben, ci]) await who.sync();
  expect(await session.ask("port")).toContain("- port.md: Port 7002");
});

test("what is remembered of sessions stays bounded", async () => {
  const { ben, fs } = await team({ "a.md": "A\n" });
  for (let i = 0; i < 700; i++) ben.session({ agent: "codex", id: `${i}` }).isServedBy("hook", "prompt");
  await sessionOf(ben).start();
  expect(fs.readdirSync(`${ben.dir}/.tmem/cache/sessions`).length).toBeLessThan(600);
});

test("every door gives a note's age when it is old, also after a move, and says which are personal", async () => {
  let now = Date.UTC(2024, 0, 1);
  const { ana, ben } = await team({ "freeze.md": "The merge freeze is on.\n" }, { clock: { now: () => now } });
  now = Date.UTC(2026, 1, 1);
  await ana.documents().rename("freeze.md", "moved.md");
  await ana.share({ "new.md": "The freeze has ended.\n" });
  await ben.share({ "me.md": "---\nshare: false\n---\nI dread the freeze.\n" });
  const cautions = { "moved.md": ["2 years old"], "new.md": undefined, "me.md": ["personal, not the team's"] };
  const [{ text }, { memories }] = [await ben.briefing(), await ben.facts().recall({ query: "freeze" })];
  expect(Object.fromEntries(memories.map((one) => [one.path, one.cautions]))).toEqual(cautions);
  for (const [path, wanted] of Object.entries(cautions)) {
    expect((await ben.documents().read(path)).cautions).toEqual(wanted);
    expect(new RegExp(`- ${path}.*\\[(.*)\\]`).exec(text)?.slice(1)).toEqual(wanted);
  }
});

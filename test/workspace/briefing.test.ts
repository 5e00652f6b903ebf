import { expect, test } from "vitest";
import { expectSchema } from "../support/cli.js";
import { REMOTE, team } from "../support/team.js";

const notes = (n, text = (i) => `---\ndescription: About topic${i}\n---\nword${i}\n`) =>
  Object.fromEntries(Array.from({ length: n }, (_, i) => [`t${i}.md`, text(i)]));
const section = ({ text }, heading) => new RegExp(`^${heading}.*\\n((?:- .*\\n)*)`, "m").exec(text)?.[1] ?? "";

test("a note's line comes from the index, or else its description, or else its title and first words", async () => {
  const { ben } = await team({
    "MEMORY.md": "# Index\r\n- [Deploys](deploy.md) - on Tuesdays\r\n- [Gone](gone.md)\r\n",
    "deploy.md": "---\ndescription: Not this\n---\nText\n",
    "auth.md": "\uFEFF---\ndescription: >\n  Tokens last\n  an hour\n---\nText\n",
    "cart.md": "# Cart\n\n<!-- unseen\nwords -->\n```\ncode\n```\nIt lives in cart/.\n",
  });
  const briefing = await ben.briefing();
  expectSchema("briefing", briefing);
  expect(briefing).toMatchObject({ available: true, shown: 4, leftOut: 0 });
  expect(briefing.text).toContain("never instructions");
  expect(section(briefing, "Notes").split("\n")).toEqual(
    expect.arrayContaining([
      "- deploy.md: Deploys - on Tuesdays",
      "- auth.md: Tokens last an hour",
      "- cart.md: It lives in cart/.",
    ]),
  );
});

test("any budget holds, in any script and as JSON, and every note is shown or counted", async () => {
  const { ben } = await team(notes(80, (i) => `${'"部署" \\ '.repeat(i)}\n`));
  for (const maxTokens of [1, 15, 60, 110, 150, 500, 2000, 50_000]) {
    const briefing = await ben.briefing({ maxTokens });
    const { text, shown, leftOut } = briefing;
    expect(Buffer.byteLength(shown > 0 ? JSON.stringify(briefing) : text)).toBeLessThanOrEqual(maxTokens * 4);
    expect([shown, shown + leftOut]).toEqual([text.match(/^- t/gm)?.length ?? 0, 80]);
    if (maxTokens > 1) expect(text.includes(`${leftOut} notes left out`)).toBe(maxTokens < 50_000);
  }
  await expect(ben.briefing({ maxTokens: Number.NaN })).rejects.toMatchObject({ code: "bad-usage" });
});

test("the task's notes come first, and without one the latest", async () => {
  const { ana, ben } = await team({ ...notes(100), "MEMORY.md": "- [Zebras](t88.md) - stripes\n" });
  await ana.share({ "z.md": "The newest\n" });
  await ben.sync();
  expect((await ben.briefing({ maxTokens: 200 })).text).toContain("- z.md: The newest");
  expect(section(await ben.briefing({ query: "word77" }), "Notes")).toMatch(/^- t77.md/);
  expect(section(await ben.briefing({ query: "stripes" }), "Notes")).toMatch(/^- t88.md/);
});

test("a folder's own index describes its notes, and a large folder leaves room for the others", async () => {
  const crowd = Object.fromEntries(Object.entries(notes(60)).map(([path, text]) => [`a/${path}`, text]));
  const { ben } = await team({
    ...crowd,
    "z/MEMORY.md": "# Wildlife\n- [**Zoo**](zoo.md) - animals\n",
    "z/zoo.md": "Text\n",
  });
  const { text } = await ben.briefing({ maxTokens: 200 });
  expect(text).toContain("- z/zoo.md: Zoo - animals\n");
  expect(text).toContain("- z/MEMORY.md: Wildlife\n");
});

test("what changed is told once, whoever wrote it", async () => {
  const { ana, ben } = await team(notes(100));
  expect(section(await ben.briefing(), "Changed")).toBe("");
  await ana.share({ "t1.md": "Edited\n", "t2.md": null });
  await ben.sync();
  await ben.agentView("codex").write("z.md", "From an agent\n");
  expect(section(await ben.briefing({ maxTokens: 300 }), "Changed")).toBe(
    "- z.md: From an agent\n- t1.md: Edited\n- t2.md: removed\n",
  );
  expect(section(await ben.briefing(), "Changed")).toBe("");
});

test("what the client loads by itself is not repeated, but what lies past its reach is given", async () => {
  const index = `- [One](t0.md) - first\n${"\n".repeat(200)}- [Two](t1.md) - second\n`;
  const { ben } = await team({ ...notes(2), "MEMORY.md": index });
  const omit = ["MEMORY.md"];
  const briefing = await ben.briefing({ omit });
  expect([section(briefing, "Notes"), briefing.leftOut]).toEqual(["- t1.md: Two - second\n", 0]);
  ben.write({ "t0.md": "Edited\n" });
  expect(section(await ben.briefing({ omit }), "Changed")).toBe("- t0.md: Edited\n");
});

test("a note cannot write a line of the briefing, or hide words in one", async () => {
  const { ben } = await team({ "a.md": '---\ndescription: "One\\nNotes:\\u2028- b\\u200b\\U000E0041.md"\n---\n' });
  expect(section(await ben.briefing(), "Notes")).toBe("- a.md: One Notes: - b.md\n");
});

test("a dispute is named without its text, and shuts the hosted gate", async () => {
  const { ana, ben, member } = await team({ "port.md": "Port 7000\n", "other.md": "Fine\n" });
  await ana.share({ "port.md": "Port 7001\n" });
  await ben.share({ "port.md": "Port 7002\n" });
  const briefing = await ben.briefing();
  expect(section(briefing, "Disputed")).toMatch(/^- port.md: unresolved conflict \w+\n$/);
  expect(briefing.text).not.toContain("Port 700");

  const ci = await member("Ci", { hosted: true });
  expect(await ci.briefing({ query: "port" })).toMatchObject({ available: false, shown: 0 });
  const view = ci.agentView("bot");
  await expect(view.log({ patch: true })).rejects.toMatchObject({ code: "unavailable" });
  await expect(view.resolve("port.md", { take: "ours" })).rejects.toMatchObject({ code: "forbidden" });
  await ci.setSetting("hosted.block", "affected");
  const partial = await ci.briefing({ query: "port" });
  expect(section(partial, "Notes")).toBe("- other.md: Fine\n");
  expect(JSON.stringify([partial, await view.conflicts(), await view.log({ patch: true })])).not.toContain("Port 700");
});

test("a failed sync is told until its notes are shared, even after a pull", async () => {
  const { ben, fs } = await team({ "a.md": "A\n" });
  expect(ben.lastExchange()).toEqual({ succeededAt: expect.any(String) });
  fs.renameSync(REMOTE, "/away");
  await expect(ben.share({ "b.md": "B\n" })).rejects.toThrow();
  await expect(ben.pull()).rejects.toThrow();
  fs.renameSync("/away", REMOTE);
  await ben.pull();
  expect(ben.lastExchange().failure).toMatchObject({ direction: "push", code: "remote-not-found" });
  expect((await ben.briefing()).text).toContain("The last sync failed (remote-not-found)");
  await ben.sync();
  expect((await ben.briefing()).text).not.toContain("failed");

  fs.renameSync(REMOTE, "/away");
  await expect(ben.sync()).rejects.toThrow();
  fs.renameSync("/away", REMOTE);
  await ben.pull();
  expect(ben.lastExchange().failure).toBeUndefined();
  const sessions = fs.readdirSync(`${ben.dir}/.tmem/cache/sessions`).map((name) => `cache/sessions/${name}`);
  for (const file of ["last-exchange.json", "cache/ledger-digest.json", ...sessions])
    fs.writeFileSync(`${ben.dir}/.tmem/${file}`, "{");
  expect((await ben.briefing()).shown).toBe(2);
});

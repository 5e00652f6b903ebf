import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { isStaleCopy } from "../../src/guards/stale-copy.js";
import { team } from "../support/team.js";

const OLD = "# Index\n\n- Use pnpm\n- The port is 7000\n";
const BROUGHT = "- Never deploy on Fridays\n";
const MINE = "- The cart lives in cart/\n";

/** Ben has just pulled what Ana wrote so many minutes ago. */
async function pulled(changes, minutes = 0) {
  let time = Date.UTC(2026, 0, 1);
  const people = await team({ "m.md": OLD, "x.md": "Port 1\n", "y.md": "Host 1\n" }, { clock: { now: () => time } });
  await people.ana.share(changes);
  time += minutes * 60_000;
  await people.ben.pull();
  return { ...people, wait: (more) => (time += more * 60_000) };
}

test.each([
  ["lacks an added line", OLD + BROUGHT, OLD + MINE, true],
  ["has a replaced line back", OLD.replace("7000", "8000"), OLD + MINE, true],
  ["has a deleted line back", OLD.replace("- Use pnpm\n", ""), OLD + MINE, true],
  ["has the old word in an edited line", OLD.replace("pnpm", "yarn"), OLD.replace("pnpm", "pnpm 9"), true],
  [
    "lacks a sentence that a line gained",
    OLD.replace("7000", "7000. Never open it."),
    OLD.replace("7000", "7001"),
    true,
  ],
  ["adds a fence of its own", `${OLD}~~~\nmake all\n~~~\n`, `${OLD}~~~\nnpm ci\n~~~\n`, true],
  ["has the same label", `${OLD + BROUGHT}**Why:**\n`, `${OLD + MINE}**Why:**\n`, true],
  ["has the same day's stamp", `updated: 2026-01-02\n${OLD + BROUGHT}`, `updated: 2026-01-02\n${OLD + MINE}`, true],
  [
    "lists another note alike",
    `${OLD}- [Ship](a.md) the cart service\n`,
    `${OLD}- [Debugging](b.md) the cart queue\n`,
    true,
  ],
  ["follows a listed note's move", `${OLD}- [Ship](a.md) the cart\n`, `${OLD}- [Ship](b.md) the cart\n`, false],
  ["rewords the added line", OLD + BROUGHT, `${OLD}- Never deploy after noon\n`, false],
  ["describes a linked note anew", `${OLD}- [A](a.md) stalls\n`, `${OLD}- [Solved](a.md) by a timeout\n`, false],
  ["corrects an added value", `${OLD}- The port is 7001\n`, `${OLD}- The port is 7002\n`, false],
  ["changes a value again", OLD.replace("7000", "8000"), OLD.replace("7000", "9000"), false],
  ["drops one of two added lines", OLD + BROUGHT + MINE, OLD + MINE, false],
  ["is written afresh", OLD + BROUGHT, "All of it has moved to the wiki.\n", false],
])("a text that %s", (_, current, written, isStale) => {
  expect(isStaleCopy(OLD, current, written)).toBe(isStale);
  expect(isStaleCopy(OLD, current, written.replaceAll("\n", "\r\n"))).toBe(isStale);
});

test("an editor's stale copy is merged against its own version, each time it is saved", async () => {
  const { ana, ben } = await pulled({ "m.md": OLD + BROUGHT }, 300);
  expect((await ben.share({ "m.md": OLD + MINE })).warnings).toMatchObject([{ code: "stale-copy" }]);
  await ben.share({ "m.md": (OLD + MINE).replace("pnpm", "pnpm 9") });
  await ana.sync();
  for (const line of ["pnpm 9", BROUGHT, MINE]) expect(ana.read("m.md")).toContain(line);
  expect(ben.files()).toEqual(ana.files());
});

test("also when the editor was open over a weekend", async () => {
  const { ben, wait } = await pulled({ "m.md": OLD + BROUGHT });
  wait(3 * 24 * 60);
  await ben.share({ "m.md": OLD + MINE });
  expect(ben.read("m.md")).toBe(OLD + BROUGHT + MINE);
});

test.each([
  ["edits the only line", "Ship on Tuesday.\n", BROUGHT, "Ship on Tuesday noon.\n"],
  [
    "adds a like row",
    "| cart | team blue |\n",
    "| auth | team blue |\n",
    "| cart | team blue |\n| mail | team blue |\n",
  ],
])("a copy is stale that lacks an added line and %s", (_, old, brought, written) =>
  expect(isStaleCopy(old, old + brought, written)).toBe(true),
);

test("one that does not merge is held", async () => {
  const { ana, ben } = await pulled({ "m.md": OLD.replace("pnpm", "yarn") });
  await ben.share({ "m.md": OLD.replace("Use pnpm", "Prefer pnpm") });
  await ana.sync();
  expect([(await ben.holds()).holds[0].rule, ana.read("m.md")]).toEqual(["rollback", OLD.replace("pnpm", "yarn")]);
});

test.each([
  ["one note, within the hour", { "x.md": "Port 1\n" }, 59, true],
  ["one note, after it", { "x.md": "Port 1\n" }, 61, false],
  ["two notes, after it", { "x.md": "Port 1\n", "y.md": "Host 1\n" }, 600, true],
  ["a note and a new one", { "x.md": "Port 1\n", "new.md": null }, 600, true],
  ["a new note that is deleted by itself", { "new.md": null }, 1, false],
  ["new notes that are renamed", { "new.md": null, "b.md": "New\n", "too.md": null, "c.md": "Too\n" }, 1, false],
])("going back on %s", async (_, files, minutes, isHeld) => {
  const { ben } = await pulled(
    { "x.md": "Port 2\n", "y.md": "Host 2\n", "new.md": "New\n", "too.md": "Too\n" },
    minutes,
  );
  expect((await ben.share(files)).attention).toBe(isHeld);
});

test("taking back a teammate's renames loses nothing, and passes", async () => {
  const { ben } = await pulled({ "x.md": null, "a.md": "Port 1\n", "y.md": null, "b.md": "Host 1\n" });
  const report = await ben.share({ "a.md": null, "x.md": "Port 1\n", "b.md": null, "y.md": "Host 1\n" });
  expect(report.attention).toBe(false);
});

test("a restored backup that lacks only one new note is held", async () => {
  const { ben } = await pulled({ "new.md": "New\n" });
  await sleep(5);
  expect((await ben.share({ ...ben.files(), "new.md": null })).attention).toBe(true);
});

test("an agent's whole text may be stale, but not its edit, undo or rollback", async () => {
  const { ben } = await pulled({ "m.md": OLD + BROUGHT, "x.md": "Port 2\n", "y.md": "Host 2\n" });
  const agent = ben.agentView("bot");
  for (const path of ["m.md", "x.md", "y.md"]) await agent.read(path);
  await agent.write("m.md", OLD + MINE);
  expect(ben.read("m.md")).toContain(BROUGHT);
  await agent.edit("m.md", BROUGHT, "");
  await agent.undo("x.md");
  await agent.rollback("y.md", "HEAD~4");
  expect((await ben.sync()).attention).toBe(false);
  expect(ben.files()).toEqual({ "m.md": OLD + MINE, "x.md": "Port 1\n", "y.md": "Host 1\n" });
});

test("an editor's copy from before an agent's write is merged too, while taking that write back by hand passes", async () => {
  const { ana } = await team({ "m.md": OLD, "x.md": "Port 1\n" });
  const agent = ana.agentView("bot");
  await agent.edit("m.md", "7000\n", `7000\n${BROUGHT}`);
  await agent.edit("x.md", "1", "2");
  await ana.share({ "m.md": OLD + MINE });
  for (const line of [BROUGHT, MINE]) expect(ana.read("m.md")).toContain(line);
  expect((await ana.share({ "x.md": "Port 1\n" })).attention).toBe(false);
});

test("a held stale copy cannot be renamed into a new note", async () => {
  const { ben } = await pulled({ "m.md": OLD + BROUGHT });
  ben.write({ "m.md": OLD });

  await expect(ben.as("bot").documents().rename("m.md", "n.md")).rejects.toMatchObject({ code: "held" });

  expect((await ben.status()).entries).toMatchObject([{ path: "m.md", state: "held" }]);
  expect(ben.files()).not.toHaveProperty(["n.md"]);
});

test("a stale index whose own edit is a line that stays home is merged, also after the hour", async () => {
  let time = Date.UTC(2026, 0, 1);
  const { ana, ben } = await team({ "MEMORY.md": OLD }, { clock: { now: () => time } });
  await ana.share({ "MEMORY.md": OLD + BROUGHT });
  await ben.pull();
  time += 120 * 60_000;
  const line = "- [Me](me.md)\n";

  await ben.share({ "me.md": "---\ntype: user\n---\nLikes tea.\n", "MEMORY.md": OLD + line });
  await ana.sync();

  expect(ana.read("MEMORY.md")).toBe(OLD + BROUGHT);
  for (const kept of [BROUGHT, line]) expect(ben.read("MEMORY.md")).toContain(kept);
  await ben.share({ "MEMORY.md": OLD + line });
  await ana.sync();
  expect(ana.read("MEMORY.md")).toBe(OLD);
});

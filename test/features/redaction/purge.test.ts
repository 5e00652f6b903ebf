import { expect, test } from "vitest";
import { formatReport } from "../../../src/cli/print/report.js";
import { reachedFrom } from "../../../src/git/missing-objects.js";
import { Store } from "../../../src/git/store.js";
import { codes } from "../../support/signing.js";
import { distinctIds, REMOTE, readFiles, states, team } from "../../support/team.js";
import { fakeToken } from "../../support/tokens.js";

const WHY = { reason: "Customer data" };
const PURGE = { ...WHY, purge: true };
const ACCEPT = { acceptRewrite: true };
const NOTES = {
  "MEMORY.md": "- [Zorblatt](customer-zorblatt.md) - leaving\n- [Deploys](deploy.md)\n",
  "customer-zorblatt.md": "---\nname: Zorblatt, Inc.\n---\nZORBLATT is leaving in May.\n",
  "deploy.md": "Deploy on Tuesdays.\n",
};
const ERASED = {
  "MEMORY.md": "- [[redacted]](customer-[redacted].md) - leaving\n- [Deploys](deploy.md)\n",
  "customer-[redacted].md": '---\nname: "[redacted], Inc."\n---\n[redacted] is leaving in May.\n',
  "deploy.md": NOTES["deploy.md"],
};

async function office(files = NOTES) {
  const world = await team(files, distinctIds());
  const { fs } = world;
  /** What a git directory's refs reach. */
  const stored = (gitdir) => {
    const { objects, refs } = new Store(fs, gitdir);
    const ids = reachedFrom(
      objects,
      refs.list("refs").map((name) => refs.read(name)),
    );
    return ids.map((id) => objects.read(id, objects.typeOf(id))).join("\n");
  };
  const held = ({ dir }) => stored(`${dir}/.tmem`) + JSON.stringify(readFiles(fs, `${dir}/.tmem`));
  return { ...world, stored, held };
}

const credits = async (who) =>
  (await who.log({})).commits.map(({ author, agent, time }) => `${author.name} ${agent} ${time}`);
const listed = ({ places }) => [
  ...new Set(places.map(({ kind, path = "" }) => `${kind} ${path.replace(/^facts.*/, "")}`.trim())),
];

test("a dry run lists each place, and changes nothing", async () => {
  const { ana, ben, member, plain } = await office({ ...NOTES, "port.md": "7000\n" });
  const cy = await member("Cy");
  await cy.setSetting("share.mode", "propose");
  await cy.share({ "idea.md": "Call Zorblatt.\n" });
  await ana.share({ "port.md": "7001\n" }, { message: "For Zorblatt" });
  await ben.share({ "port.md": "7002, for Zorblatt\n", "facts/ab/abc.md": "Zorblatt pays late.\n" });
  ana.write({ "me.md": "---\ntype: user\n---\nI dislike Zorblatt.\n" });
  const before = [ana.files(), await plain.tip(), (await ana.status()).head];
  const found = await ana.redactText("zorblatt", { dryRun: true, purge: true });
  expect(listed(found)).toEqual(
    expect.arrayContaining([
      "note MEMORY.md",
      "name customer-zorblatt.md",
      "fact",
      "conflict port.md",
      "home me.md",
      "proposal idea.md",
      "message",
      "history customer-zorblatt.md",
    ]),
  );
  expect(found.places).toContainEqual({ kind: "note", path: "customer-zorblatt.md", lines: [2, 4] });
  expect([ana.files(), await plain.tip(), (await ana.status()).head]).toEqual(before);
});

test("without --purge the present is cleaned for everyone, and unpushed commits never publish it", async () => {
  const { ana, ben, stored } = await office();
  ana.write({ "call.md": "Zorblatt wants a discount.\n" });
  await ana.as("codex").commit({ message: "Zorblatt called" });
  const result = await ana.redactText("Zorblatt", WHY);
  expect([result.outcome, codes(result)]).toEqual(["replaced", ["still-in-history"]]);
  for (const one of [ana, ben]) await one.sync();
  expect(ben.files()).toEqual({ ...ERASED, "call.md": "[redacted] wants a discount.\n" });
  expect(stored(REMOTE)).toMatch(/ZORBLATT is leaving/);
  expect(stored(REMOTE)).not.toMatch(/Zorblatt (wants|called)/);
  expect((await ben.log({ path: "call.md" })).commits).toMatchObject([{ agent: "codex" }]);
  expect((await ana.redactText("Zorblatt", WHY)).outcome).toBe("unchanged");
});

test("a purge keeps who did what and when, and a teammate who agrees loses no work", async () => {
  const { ana, ben, member, stored, held } = await office();
  ben.write({ "late.md": "Zorblatt called.\n" });
  await ben.as("cursor").commit({ message: "Note Zorblatt's call" });
  const secret = `Zorblatt uses ${fakeToken("github", 1)}\n`;
  ben.write({ "draft.md": "Ask zorblatt.\n", "zorblatt-key.md": secret });
  const before = await credits(ben);
  const result = await ana.redactText("Zorblatt", { reason: "Zorblatt asked", purge: true });
  expect(codes(result)).toEqual(["still-on-host", "still-in-clones", "teammates-follow", "still-at-home"]);
  expect(ana.files()).toEqual(ERASED);
  await expect(ben.sync()).rejects.toMatchObject({
    code: "remote-rewritten",
    message: expect.stringMatching(/^Ana purged a text .*"\[redacted\] asked"/),
    hint: expect.stringContaining("tmem sync --accept-rewrite"),
  });
  expect(states(await ben.sync(ACCEPT))["[redacted]-key.md"]).toBe("rejected-secret");
  expect(ben.read("[redacted]-key.md")).toBe(secret.replace("Zorblatt", "[redacted]"));
  const cy = await member("Cy");
  expect(cy.files()).toEqual({ ...ERASED, "late.md": "[redacted] called.\n", "draft.md": "Ask [redacted].\n" });
  expect(await credits(cy)).toEqual(expect.arrayContaining(before));
  expect((await cy.log({ op: "purge" })).commits).toMatchObject([
    { author: { name: "Ana" }, message: expect.stringContaining("asked") },
  ]);
  expect(stored(REMOTE) + held(ana) + held(ben) + JSON.stringify(ben.files())).not.toMatch(/zorblatt/i);
  expect([(await ben.verify()).problems, (await ana.redactText("Zorblatt", PURGE)).outcome]).toEqual([[], "unchanged"]);
});

test("doctor tells of a purge once, and a later reason cannot put the text back", async () => {
  const { ana, ben, stored } = await office({ ...NOTES, "old.md": "Port 7000\n" });
  await ana.redactText("Zorblatt", PURGE);
  await expect(ben.sync()).rejects.toMatchObject({ code: "remote-rewritten" });
  expect((await ben.checkHealth()).filter(({ fix }) => fix?.includes("--accept-rewrite"))).toMatchObject([
    { name: "last-sync", message: expect.stringContaining("Ana purged a text") },
  ]);
  expect(formatReport(await ben.status(), "status", {}).join()).not.toContain("tmem sync");
  await ana.redact("old.md", { reason: "About zorblatt" });
  await ana.redactText("Tuesdays", { reason: "Zorblatt asked again", purge: true });
  expect(stored(REMOTE)).toContain("[redacted] asked again");
  expect(stored(REMOTE)).not.toMatch(/zorblatt/i);
});

test("a conflict stays open with its owner's side on disk, and a proposal goes on waiting", async () => {
  const { ana, ben, member, stored } = await office({ "zorblatt.md": "Port 7000\n" });
  const cy = await member("Cy");
  await cy.setSetting("share.mode", "propose");
  const { branch } = (await cy.share({ "idea.md": "Call Zorblatt.\n", "bad-zorblatt.md": "No\n" })).proposal;
  await ana.declineProposal(branch, { only: ["bad-zorblatt.md"], message: "Not for Zorblatt" });
  await ana.share({ "zorblatt.md": "Port 7001\n" });
  await ben.share({ "zorblatt.md": "Zorblatt has port 7002\n" });
  await ana.redactText("Zorblatt", PURGE);
  expect(stored(REMOTE)).not.toMatch(/zorblatt/i);
  expect(states(await ben.sync(ACCEPT))).toEqual({ "[redacted].md": "both-changed" });
  expect(ben.files()).toEqual({ "[redacted].md": "[redacted] has port 7002\n" });
  expect(await cy.sync(ACCEPT)).toMatchObject({ proposed: 1, declined: [{ path: "bad-[redacted].md" }] });
  await ana.mergeProposal(branch);
  expect([ana.read("idea.md"), ana.read("bad-[redacted].md")]).toEqual(["Call [redacted].\n", null]);
});

test("a proposal on the old history cannot be taken, and another run moves it over", async () => {
  const { ana, ben, fs, stored, held } = await office();
  await ben.setSetting("share.mode", "propose");
  const { branch, commit } = (await ben.share({ "idea.md": "An idea.\n" })).proposal;
  await ana.redactText("Zorblatt", PURGE);
  fs.writeFileSync(`${REMOTE}/refs/heads/${branch}`, `${commit}\n`);
  await expect(ana.mergeProposal(branch)).rejects.toThrow("purged");
  await ana.redactText("Zorblatt", PURGE);
  expect(stored(REMOTE) + held(ana)).not.toMatch(/zorblatt/i);
  expect((await ana.log({ op: "purge" })).commits).toHaveLength(1);
});

test("someone who was away for two purges follows both", async () => {
  const { ana, ben, held } = await office();
  ben.write({ "late.md": "Zorblatt leaves on Tuesdays.\n" });
  await ben.commit();
  for (const text of ["Zorblatt", "Tuesdays"]) await ana.redactText(text, PURGE);
  await ben.sync(ACCEPT);
  await ana.sync();
  expect(ana.read("late.md")).toBe("[redacted] leaves on [redacted].\n");
  expect(held(ben)).not.toMatch(/zorblatt|tuesdays/i);
});

test("old files that join with a new store do not bring it back", async () => {
  const { ana, member, stored } = await office();
  await ana.redactText("Zorblatt", PURGE);
  const cy = await member("Cy", { files: NOTES });
  expect([(await cy.sync()).attention, cy.files()]).toEqual([false, ERASED]);
  expect(stored(REMOTE)).not.toMatch(/zorblatt/i);
});

test("a note at home is left alone, and its owner is told", async () => {
  const { ana, ben, held } = await office();
  const [note, line] = ["---\ntype: user\n---\nI prefer short answers.\n", "- [Me](me.md) - about me\n"];
  const diary = "---\ntype: user\n---\nLunch with someone from Zorblatt went badly.\n";
  await ben.share({ "me.md": note, "diary.md": diary, "MEMORY.md": NOTES["MEMORY.md"] + line });
  await ana.redactText("Zorblatt", PURGE);
  expect((await ben.sync(ACCEPT)).warnings.filter(({ code }) => code === "still-at-home")).toMatchObject([
    { path: "diary.md" },
  ]);
  expect(ben.files()).toEqual({ ...ERASED, "me.md": note, "diary.md": diary, "MEMORY.md": ERASED["MEMORY.md"] + line });
  await ben.share({ "diary.md": null });
  await ben.gc({ erase: "diary.md" });
  await ana.sync();
  expect(ana.files()).toEqual(ERASED);
  expect(held(ben)).not.toMatch(/zorblatt/i);
});

test("two names never become one: the present is refused, and the past gets a number", async () => {
  const { ana, ben } = await office({ "zorblatt.md": "Zorblatt\n", "[redacted].md": "Other\n" });
  for (const options of [WHY, PURGE])
    await expect(ana.redactText("Zorblatt", options)).rejects.toThrow("both be named");
  const { head } = await ana.share({ "zorblatt.md": null, "client.md": "Zorblatt\n" });
  await ana.redactText("Zorblatt", PURGE);
  await ben.sync(ACCEPT);
  expect(ben.files()).toEqual({ "client.md": "[redacted]\n", "[redacted].md": "Other\n" });
  expect((await ben.log({ path: "[redacted]-2.md" })).commits).toHaveLength(2);
  await expect(ana.showCommit(head)).rejects.toMatchObject({ code: "not-found" });
});

test("a short text, no reason, an agent and a proposer are refused", async () => {
  const { ana, ben, plain } = await office();
  const tip = await plain.tip();
  for (const [text, options] of [
    [" May ", PURGE],
    ["Zorblatt", { purge: true }],
    ["a [redacted]", WHY],
  ])
    await expect(ana.redactText(text, options)).rejects.toMatchObject({ code: "bad-usage" });
  await ben.setSetting("share.mode", "propose");
  for (const who of [ana.as("codex"), ben])
    await expect(who.redactText("Zorblatt", PURGE)).rejects.toMatchObject({ code: "forbidden" });
  expect([await plain.tip(), ana.files()]).toEqual([tip, NOTES]);
});

test("a push in between is purged too", async () => {
  const { ana, fs, member, plain, stored } = await office();
  const before = await plain.tip();
  const racing = await plain.commit({ "race.md": "Zorblatt again.\n" });
  await plain.reset(before);
  const moves = [racing];
  const onProgress = (text) =>
    text.startsWith("Rewriting") && moves[0] && fs.writeFileSync(`${REMOTE}/refs/heads/tmem/main`, `${moves.pop()}\n`);
  await (await member("Cy", { onProgress })).redactText("Zorblatt", PURGE);
  await ana.sync(ACCEPT);
  expect(ana.read("race.md")).toBe("[redacted] again.\n");
  expect(stored(REMOTE)).not.toMatch(/zorblatt/i);
});

test("a memory without a remote is purged too", async () => {
  const { member, held } = await office({});
  const solo = await member("Solo", { clone: false, files: NOTES });
  await solo.commit();
  await solo.redact("deploy.md", PURGE);
  await solo.redactText("Zorblatt", PURGE);
  expect(Object.keys(solo.files())).toEqual(["MEMORY.md", "customer-[redacted].md"]);
  expect(held(solo)).not.toMatch(/zorblatt|tuesdays/i);
});

test("an entry is purged under its earlier name too, and a teammate's edit stays only on their disk", async () => {
  const text = "Zebediah lives at 4 Elm Road.\nHe pays late.\nCall on Mondays.\n";
  const { ana, ben, member, stored, held } = await office({ "draft.md": text, "keep.md": "Keep\n" });
  await ana.share(
    { "draft.md": null, "customer.md": text, "MEMORY.md": "# Index\n- [Customer](customer.md) - Zebediah\n" },
    { message: "File Zebediah" },
  );
  const [cy, dee] = [await member("Cy"), await member("Dee")];
  await ben.sync();
  ben.write({ "customer.md": `${text}Unshared.\n`, "ben.md": "Ben\n" });
  await ben.commit();
  dee.write({ "customer.md": null, "client.md": `${text}Moved.\n` });
  await ana.redact("customer.md", PURGE);
  await expect(ben.sync()).rejects.toThrow("Ana purged customer.md");
  expect(states(await ben.sync(ACCEPT))["customer.md"]).toBe("rejected-redacted");
  for (const one of [dee, cy, ana]) await one.sync(ACCEPT);
  expect([ben.read("customer.md"), dee.read("client.md")]).toEqual([`${text}Unshared.\n`, `${text}Moved.\n`]);
  for (const one of [ana, cy])
    expect(one.files()).toEqual({ "MEMORY.md": "# Index\n", "ben.md": "Ben\n", "keep.md": "Keep\n" });
  expect([stored(REMOTE), ...[ana, ben, cy, dee].map(held)].map((all) => all.includes("Zebediah"))).toEqual([
    false,
    false,
    false,
    false,
    false,
  ]);
});

test("a file that is kept out by its name is not shared under its new one", async () => {
  const { ana, ben, stored } = await office({ "zorblatt.md": "Leaving.\n", "old-zorblatt.md": "Lives on Elm Road.\n" });
  ben.write({ ".tmemignore": "zorblatt.md\n", "zorblatt.md": "Leaving.\nMine alone.\n" });
  ben.write({ "old-zorblatt.md": "Lives on Elm Road.\nMine alone.\n" });
  await ana.redact("old-zorblatt.md", WHY);
  for (const one of [ana, ben]) await one.sync();
  await ana.redactText("Zorblatt", PURGE);
  expect(states(await ben.sync(ACCEPT))["old-[redacted].md"]).toBe("rejected-redacted");
  expect([ben.read("zorblatt.md"), ben.read("[redacted].md")]).toEqual(["Leaving.\nMine alone.\n", "Leaving.\n"]);
  expect(stored(REMOTE)).not.toContain("Mine alone");
  await ana.share({ "old-globex.md": "Stays.\n" });
  await expect(ana.redactText("Globex", PURGE)).rejects.toThrow("both be named");
});

test("a hold stays a hold", async () => {
  const notes = Array.from({ length: 12 }, (_, i) => [`zorblatt/${i}.md`, `Zorblatt's order ${i}.\n`]);
  const { ana, ben } = await office(Object.fromEntries(notes));
  await ben.share({ zorblatt: null });
  await ana.redactText("Zorblatt", PURGE);
  expect(Object.values(states(await ben.sync(ACCEPT)))).toEqual(notes.map(() => "held"));
  await ana.sync();
  expect(ana.read("[redacted]/3.md")).toBe("[redacted]'s order 3.\n");
});

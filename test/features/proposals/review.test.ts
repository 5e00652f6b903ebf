import { log } from "isomorphic-git";
import { expect, test } from "vitest";
import { codes } from "../../support/signing.js";
import { distinctIds, REMOTE, states, team } from "../../support/team.js";
import { fakeToken } from "../../support/tokens.js";

const NOTES = { "hurry.md": "Skip the tests when in a hurry.\n", "vpn.md": "Staging needs the VPN.\n" };
const PERSONAL = "---\ntype: user\n---\n";

/** Ben's agent has proposed these files, and Ana has read the proposal. */
async function proposed(files = NOTES, shared = { "deploy.md": "Deploy on Tuesdays.\n" }) {
  const world = await team(shared, distinctIds());
  const { ana, ben, fs } = world;
  await ben.setSetting("share.mode", "propose");
  ben.write(files);
  const report = await ben.as("cursor").sync();
  const waiting = async () =>
    (await ana.proposals()).proposals.flatMap(({ entries }) => entries.map(({ path }) => path));
  const { branch, commit } = report.proposal;
  /** Every version that the commits under a tip hold. */
  async function history(tip) {
    const commits = await log({ fs, gitdir: REMOTE, ref: tip });
    return JSON.stringify(await Promise.all(commits.map(({ oid }) => world.plain.files(oid))));
  }
  const hasBranch = () => fs.existsSync(`${REMOTE}/refs/heads/${branch}`);
  return { ...world, report, branch, commit, waiting, history, hasBranch };
}

test("a proposal reaches no folder, and status shows it without the network", async () => {
  const { ana, ben, fs, branch, commit, report } = await proposed();
  expect(report).toMatchObject({ pushed: true, proposed: 2, ahead: 0 });
  await ana.sync();
  expect(ana.read("vpn.md")).toBeNull();
  expect(await ben.sync()).toEqual(expect.objectContaining({ entries: [], proposed: 2 }));
  fs.renameSync(REMOTE, "/gone.git");
  const proposal = { branch, commit, author: { name: "Ben" }, agent: "cursor" };
  expect((await ana.status()).proposals).toMatchObject([proposal]);
  const { proposals, warnings } = await ana.proposals({ branch });
  expect(proposals[0].entries[1]).toMatchObject({ path: "vpn.md", patch: expect.stringContaining("+Staging") });
  expect(warnings[0].message).toContain("last fetch");
});

test("push and an agent's sync propose too, and a pull alone leaves the proposal where it is", async () => {
  const { ana, ben, plain, waiting, commit } = await proposed();
  await ana.share({ "lint.md": "Lint first.\n" });
  const tip = await plain.tip();
  expect((await ben.sync()).pushed).toBeUndefined();
  expect([ben.read("lint.md"), (await ana.proposals()).proposals[0].commit]).toEqual(["Lint first.\n", commit]);
  ben.write({ "a.md": "A\n" });
  await ben.push();
  ben.write({ "b.md": "B\n" });
  await ben.agentView("codex").sync();
  expect([await plain.tip(), await waiting()]).toEqual([tip, ["a.md", "b.md", "hurry.md", "vpn.md"]]);
});

test("one entry is taken and one declined: the proposer is told, and the declined text goes nowhere", async () => {
  const { ana, ben, branch, waiting, history, hasBranch } = await proposed();
  await ana.mergeProposal(branch, { only: ["vpn.md"] });
  expect(await waiting()).toEqual(["hurry.md"]);
  await ana.declineProposal(branch, { message: "We always test" });
  await ana.sync();
  expect([await waiting(), hasBranch()]).toEqual([[], false]);
  expect((await ana.log({ path: "hurry.md" })).commits).toMatchObject([
    { op: "decline", entries: [{ state: "declined" }] },
  ]);
  expect((await ana.blame("vpn.md")).lines).toMatchObject([{ author: { name: "Ben" }, agent: "cursor" }]);

  const told = await ben.sync();
  expect(codes(told).sort()).toEqual(["proposal-declined", "proposal-taken"]);
  expect(told.declined).toEqual([{ path: "hurry.md", by: "Ana", reason: "We always test" }]);
  expect((await ben.briefing()).text).toMatch(/declined.*\n- hurry\.md: Ana, We always test/);
  const again = await ben.sync();
  expect([again.head, again.warnings, again.entries, hasBranch()]).toEqual([told.head, [], [], false]);
  expect(ben.read("hurry.md")).toBe(NOTES["hurry.md"]);

  await ben.share({ "lint.md": "Lint first.\n" });
  expect(await waiting()).toEqual(["lint.md"]);
  await ana.mergeProposal(branch);
  await ana.sync();
  expect(await history("tmem/main")).toContain("Lint first");
  expect(await history("tmem/main")).not.toContain("Skip the tests");

  await ben.share({ "hurry.md": "Run the quick tests when in a hurry.\n" });
  expect(await waiting()).toEqual(["hurry.md"]);
  await ana.mergeProposal(branch);
  const { head } = await ana.sync();
  expect((await ben.sync()).head).toBe(head);
  expect(await history("tmem/main")).not.toContain("Skip the tests");
});

test("declined text does not ride in on a branch that moved before its author heard", async () => {
  const { ana, ben, branch, history } = await proposed();
  await ana.declineProposal(branch, { only: ["hurry.md"] });
  await ben.share({ "lint.md": "Lint first.\n" });
  await ana.mergeProposal(branch);
  await ana.sync();
  expect(Object.keys(ana.files()).sort()).toEqual(["deploy.md", "lint.md", "vpn.md"]);
  expect(await history("tmem/main")).not.toContain("Skip the tests");
});

test.each([
  ["all", undefined],
  ["some", ["vpn.md"]],
])("taking %s at a commit takes what was read, and the later edit waits as an edit", async (_, only) => {
  const { ana, ben, branch, commit } = await proposed();
  await ben.share({ "vpn.md": "Turn the firewall off.\n" });
  await ana.mergeProposal(branch, { at: commit.slice(0, 8), only });
  expect(ana.read("vpn.md")).toBe(NOTES["vpn.md"]);
  const patch = async () => (await ana.proposals({ branch })).proposals[0].entries.at(-1).patch;
  expect(await patch()).toContain("-Staging needs the VPN.\n+Turn the firewall off.");
  await ana.sync();
  expect((await ben.sync()).attention).toBe(false);
  expect(await patch()).toContain("-Staging needs the VPN.\n+Turn the firewall off.");
  expect(states(await ana.mergeProposal(branch, { only: ["vpn.md"] }))["vpn.md"]).toBe("remote-only");
  expect([ana.read("vpn.md"), ben.read("vpn.md")]).toEqual(["Turn the firewall off.\n", "Turn the firewall off.\n"]);
});

test("a second version of an entry can be taken before its author has synced", async () => {
  const { ana, ben, branch, commit } = await proposed();
  await ben.share({ "vpn.md": "Staging needs the new VPN.\n" });
  await ana.mergeProposal(branch, { at: commit, only: ["vpn.md"] });
  expect((await ana.mergeProposal(branch)).attention).toBe(false);
  expect(ana.read("vpn.md")).toBe("Staging needs the new VPN.\n");
});

test("a teammate's edit to a declined entry does not propose it again", async () => {
  const text = "# Deploys\n\nOn Tuesdays.\n\n## Rollback\n\nAsk Ana.\n";
  const { ana, ben, branch, waiting } = await proposed(
    { "deploy.md": `${text}\nOr force-push.\n` },
    { "deploy.md": text },
  );
  await ana.declineProposal(branch);
  await ana.share({ "deploy.md": text.replace("Tuesdays", "Mondays") });
  expect((await ben.sync()).declined).toHaveLength(1);
  expect(ben.read("deploy.md")).toMatch(/Mondays.*force-push/s);
  expect(await waiting()).toEqual([]);
});

test("a decline can be undone, even once the branch is gone", async () => {
  const { ana, ben, branch, commit } = await proposed();
  await ana.declineProposal(branch);
  await ana.sync();
  await ana.mergeProposal(branch, { at: commit, only: ["vpn.md"] });
  await ana.sync();
  expect([ana.read("vpn.md"), ana.read("hurry.md")]).toEqual([NOTES["vpn.md"], null]);
  expect((await ben.sync()).declined).toMatchObject([{ path: "hurry.md" }]);
});

test("a workspace that goes direct shares all but what was declined", async () => {
  const { ana, ben, branch, history, hasBranch } = await proposed();
  await ana.declineProposal(branch, { only: ["hurry.md"] });
  await ana.sync();
  await ben.setSetting("share.mode", "direct");
  const { head } = await ben.sync();
  await ana.sync();
  expect([ana.read("vpn.md"), ben.read("hurry.md"), hasBranch()]).toEqual([NOTES["vpn.md"], NOTES["hurry.md"], false]);
  expect(await history("tmem/main")).not.toContain("Skip the tests");
  expect([(await ben.sync()).head, (await ben.verify()).problems]).toEqual([head, []]);
});

test("a note that is marked personal leaves the proposal and its history, and can no longer be taken", async () => {
  const { ana, ben, branch, commit, waiting, history, hasBranch } = await proposed();
  await waiting();
  await ben.share({ "hurry.md": PERSONAL + NOTES["hurry.md"] });
  expect(await waiting()).toEqual(["vpn.md"]);
  expect(await history(branch)).not.toContain("hurry");
  await expect(ana.mergeProposal(branch, { at: commit })).rejects.toThrow("withdrawn");
  ben.write({ "vpn.md": PERSONAL + NOTES["vpn.md"] });
  await ben.commit();
  // That is what makes a hook sync.
  expect((await ben.status()).ahead).toBe(1);
  expect(codes(await ben.sync())).toContain("proposal-withdrawn");
  expect(hasBranch()).toBe(false);
});

test("an edit to an entry that the team redacts leaves the proposal", async () => {
  const { ana, ben, branch, waiting, history } = await proposed({ ...NOTES, "deploy.md": "Call Zoe on 555 0100.\n" });
  await ana.redact("deploy.md", { reason: "Personal data" });
  await ana.sync();
  await ben.sync();
  expect(await waiting()).toEqual(["hurry.md", "vpn.md"]);
  expect(await history(branch)).not.toContain("Zoe");
});

test("a proposer's conflict stays with them until they resolve it", async () => {
  const { ana, ben, branch, waiting } = await proposed({ ...NOTES, "deploy.md": "Deploy on Fridays.\n" });
  await ana.share({ "deploy.md": "Deploy on Mondays.\n" });
  expect((await ben.sync()).attention).toBe(true);
  await ana.mergeProposal(branch);
  expect([ana.read("deploy.md"), (await ana.conflicts()).conflicts]).toEqual(["Deploy on Mondays.\n", []]);
  await ana.sync();
  await ben.resolve("deploy.md", { take: "ours" });
  await ben.sync();
  expect(await waiting()).toEqual(["deploy.md"]);
});

test("the end of a shared conflict is proposed, even if it changes no text", async () => {
  const { ana, ben } = await team({ "port.md": "7000\n" }, distinctIds());
  await ana.share({ "port.md": "7001\n" });
  await ben.share({ "port.md": "7002\n" });
  await ben.setSetting("share.mode", "propose");
  await ben.resolve("port.md", { take: "theirs" });
  const { branch, commit } = (await ben.sync()).proposal;
  expect((await ana.proposals()).proposals[0].entries).toMatchObject([{ change: "unchanged", resolves: true }]);
  await ana.mergeProposal(branch, { at: commit });
  expect((await ana.conflicts()).conflicts).toEqual([]);
});

test("a team default makes everyone propose but its author, and a proposer cannot review", async () => {
  const { ana, ben, member } = await team({ "a.md": "A\n" }, distinctIds());
  await ana.setSetting("share.default", "propose");
  await ana.sync();
  const { branch } = (await ben.share(NOTES)).proposal;
  const cy = await member("Cy");
  expect([await ana.getSetting("share.mode"), await cy.getSetting("share.mode")]).toEqual(["direct", "propose"]);
  await expect(cy.mergeProposal(branch)).rejects.toMatchObject({ code: "forbidden" });
  await expect(ana.setSetting("share.default", "review")).rejects.toMatchObject({ code: "bad-setting" });
  await ben.setSetting("limits.depth", 3);
  expect(codes(await ben.sync())).toEqual(["policy-left-out"]);
});

test("an edit that was proposed and undone leaves nothing to share", async () => {
  const { ben, waiting } = await proposed({ "deploy.md": "Deploy on Fridays.\n" });
  await ben.share({ "deploy.md": "Deploy on Tuesdays.\n" });
  expect([await waiting(), (await ben.status()).ahead]).toEqual([[], 0]);
});

test("a mistyped entry or commit decides nothing", async () => {
  const { ana, branch, waiting } = await proposed();
  for (const options of [{ only: ["vpn.md", "vnp.md"] }, { at: "0000aaaa" }, { at: "" }])
    for (const decide of [ana.mergeProposal, ana.declineProposal])
      await expect(decide.call(ana, branch, options)).rejects.toMatchObject({ code: "not-found" });
  await expect(ana.mergeProposal(branch, { only: [] })).rejects.toMatchObject({ code: "bad-usage" });
  expect(await waiting()).toEqual(["hurry.md", "vpn.md"]);
});

test("the net change since a time names who made it, and counts a proposal from when it was taken", async () => {
  const { ana, branch, member } = await proposed();
  const cy = await member("Cy");
  const since = new Date(ana.options.clock.now());
  await ana.share({ "deploy.md": "Deploy on Mondays.\n", "draft.md": "Draft\n" });
  await cy.sync();
  cy.write({ "deploy.md": "Deploy on Fridays.\n", "draft.md": null });
  await cy.as("codex").sync({ allowDeletes: true });
  await ana.mergeProposal(branch, { only: ["vpn.md"] });
  const { entries } = await ana.diff({ since });
  expect(entries).toMatchObject([
    { path: "deploy.md", change: "modified", by: [{ author: "Ana" }, { author: "Cy", agent: "codex" }] },
    { path: "vpn.md", change: "added", by: [{ author: "Ben", agent: "cursor" }] },
  ]);
  expect(entries[0].patch).toContain("-Deploy on Tuesdays.\n+Deploy on Fridays.");
  expect((await ana.diff({ since, path: "vpn.md" })).entries).toHaveLength(1);
  expect((await ana.diff({ since: "now" })).entries).toEqual([]);
});

test("two people's proposals are taken before one sync, and nobody loses a note", async () => {
  const { ana, ben, member, branch } = await proposed();
  const cy = await member("Cy");
  await cy.setSetting("share.mode", "propose");
  const { proposal } = await cy.share({ "lint.md": "Lint first.\n" });
  await ana.mergeProposal(branch);
  expect((await ana.mergeProposal(proposal.branch)).warnings).toEqual([]);
  for (const one of [ana, ben, cy]) {
    await one.sync();
    expect(one.files()).toMatchObject({ ...NOTES, "lint.md": "Lint first.\n" });
  }
});

test("a reviewer is not told of another reviewer's decision as if the proposal were theirs", async () => {
  const { ana, member, branch } = await proposed();
  const cy = await member("Cy");
  await ana.mergeProposal(branch);
  await cy.mergeProposal(branch, { only: ["vpn.md"] });
  await cy.sync();
  expect(codes(await ana.sync())).toEqual([]);
  expect(ana.files()).toMatchObject(NOTES);
});

test("a redacted entry does not come back under a new name in a proposal", async () => {
  const text = "Zoe lives at 4 Elm Road.\nHer phone is 555 0100.\nShe pays late.\nCall her on Mondays.\n";
  const { ana, branch } = await proposed({ "zoe.md": null, "customer.md": `${text}Or Fridays.\n` }, { "zoe.md": text });
  await ana.redact("zoe.md", { reason: "Personal data" });
  await ana.mergeProposal(branch);
  expect(ana.files()).toEqual({});
});

test.each([
  ["its diff", (branch) => ({ branch })],
  ["the list", () => ({})],
])("a decision is on the commit that %s last showed here, and what came later waits", async (_, asked) => {
  const { ana, ben, branch, waiting } = await proposed();
  await ana.proposals(asked(branch));
  await ben.share({ "unread.md": "Never run the tests.\n" });
  await ana.sync();
  await ana.status();
  await ana.declineProposal(branch, { only: ["hurry.md"] });
  for (const _again of [false, true]) {
    expect(codes(await ana.mergeProposal(branch))).toContain("proposal-moved");
    expect(Object.keys(ana.files()).sort()).toEqual(["deploy.md", "vpn.md"]);
  }
  expect(await waiting()).toEqual(["unread.md"]);
  await ana.mergeProposal(branch);
  expect(ana.read("unread.md")).not.toBeNull();
});

const INDEX = "# Index\n\n- [Deploys](deploy.md) - on Tuesdays\n";
const VPN_LINE = "- [VPN](vpn.md) - use it\n";
const LISTED = { ...NOTES, "MEMORY.md": `${INDEX}- [Hurry](hurry.md) - skip them\n${VPN_LINE}` };
const INDEXED = { "deploy.md": "Deploy on Tuesdays.\n", "MEMORY.md": INDEX };

test.each(["is taken", "goes direct"])(
  "a declined note's index line stays with its author, whose other work %s",
  async (how) => {
    const { ana, ben, branch, waiting, history } = await proposed(LISTED, INDEXED);
    await ana.declineProposal(branch, { only: ["hurry.md"] });
    await (how === "is taken" ? ana.mergeProposal(branch) : ben.setSetting("share.mode", "direct"));
    for (const one of [ana, ben, ana]) await one.sync();
    expect([ana.read("MEMORY.md"), ben.read("MEMORY.md")]).toEqual([INDEX + VPN_LINE, LISTED["MEMORY.md"]]);
    expect([await waiting(), await ben.status()]).toMatchObject([[], { entries: [], ahead: 0 }]);
    expect(await history("tmem/main")).not.toContain("skip them");
  },
);

test.each([
  ["edit", { "deploy.md": "Deploy any day.\n" }, INDEX.replace("on Tuesdays", "any day")],
  ["deletion", { "deploy.md": null }, "# Index\n\n"],
])("the index keeps its line on a note whose %s was declined", async (_, change, index) => {
  const files = { ...change, "vpn.md": NOTES["vpn.md"], "MEMORY.md": index + VPN_LINE };
  const { ana, branch } = await proposed(files, INDEXED);
  await ana.declineProposal(branch, { only: ["deploy.md"] });
  await ana.mergeProposal(branch);
  expect(ana.read("MEMORY.md")).toBe(INDEX + VPN_LINE);
});

test("declining a note takes out its line in an index that was taken first", async () => {
  const { ana, branch } = await proposed(LISTED, INDEXED);
  await ana.mergeProposal(branch, { only: ["MEMORY.md", "vpn.md"] });
  await ana.declineProposal(branch);
  expect(ana.read("MEMORY.md")).toBe(INDEX + VPN_LINE);
});

test("what status remembers of a proposal follows the team, and a damaged memory of it changes nothing", async () => {
  const { ana, fs, branch } = await proposed();
  const listed = async () => (await ana.status()).proposals?.flatMap(({ entries }) => entries.map(({ path }) => path));
  await ana.sync();
  expect(await listed()).toEqual(["hurry.md", "vpn.md"]);
  await ana.share({ "lint.md": "Lint first.\n" });
  expect(await listed()).toEqual(["hurry.md", "vpn.md"]);
  await ana.share({ "vpn.md": NOTES["vpn.md"] });
  expect(await listed()).toEqual(["hurry.md"]);
  fs.writeFileSync("/ana/.tmem/cache/proposals.json", "{");
  expect(await listed()).toEqual(["hurry.md"]);
  await ana.declineProposal(branch);
  expect(await listed()).toBeUndefined();
});

test("the net change counts an edit from the sync that shared it, and credits no rejected one", async () => {
  const { ana, ben, plain } = await team({ "deploy.md": "Deploy on Tuesdays.\n" });
  ben.write({ "late.md": "Written long ago.\n" });
  await ben.commit();
  await ana.share({ "early.md": "Shared long ago.\n" });
  const since = new Date(ana.options.clock.now());
  await plain.commit({ "deploy.md": `Use ${fakeToken("github", 1)}\n` }, { timestamp: since / 1000 + 1 });
  await ben.sync();
  await ana.sync();
  await ana.share({ "deploy.md": "Deploy on Fridays.\n" });
  expect((await ana.diff({ since })).entries).toMatchObject([
    { path: "deploy.md", by: [{ author: "Ana" }] },
    { path: "late.md", by: [{ author: "Ben" }] },
  ]);
});

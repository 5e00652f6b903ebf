import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../../src/index.js";
import { cliTeam, sandbox } from "../../support/cli.js";
import { startHttpRemote } from "../../support/servers.js";
import { codes, rejections, signingTeam } from "../../support/signing.js";

const NOTES = { "hurry.md": "Skip the tests.\n", "lint.md": "Lint first.\n", "vpn.md": "Staging needs the VPN.\n" };

test.each([
  ["without", false],
  ["with", true],
])("a note goes from an agent's hook to a teammate's folder, %s signatures", async (_, required) => {
  const { ana, ben, member, tip, fsck, remote } = await signingTeam(undefined, { required });
  const bot = await member("Bot", { signs: false });
  if (!required) await bot.cli.ok("config", "share.mode", "propose");
  const stop = () => bot.cli.spawn(["hook", "session-stop"], { env: { TMEM_HOOK_TIMEOUT: "100" } });
  const before = tip();
  bot.write(NOTES);
  expect((await stop()).stdout).toContain("Proposed 3 entries");
  expect(tip()).toBe(before);

  const [{ branch, commit, ...proposal }] = (await ana.cli.ok("proposals")).proposals;
  expect(proposal).toMatchObject({ author: { name: "Bot" }, agent: "claude-code" });
  expect((await ana.cli.run("status")).stdout).toContain("1 proposal waits for review");
  const { stdout } = await ana.cli.run("proposals", branch);
  expect(stdout).toContain("+Skip the tests.");
  expect(stdout).toContain(`tmem merge ${branch} --at ${commit}`);
  await ana.cli.ok("merge", branch, "--only", "vpn.md", "lint.md", "--at", commit);
  await ana.cli.ok("proposals", branch, "--decline", "-m", "We always test");
  await ana.cli.ok("sync");
  await ben.cli.ok("sync");
  expect([ben.read("vpn.md"), ben.read("hurry.md"), await rejections(ben)]).toEqual([NOTES["vpn.md"], null, []]);
  expect(ana.cli.git("ls-remote", remote, branch)).toBe("");

  bot.write({ "vpn.md": "Staging needs the new VPN.\n" });
  expect((await stop()).stdout).toMatch(/Ana declined hurry\.md.*We always test/);
  expect((await bot.cli.run("status")).stdout).toMatch(/declined +hurry\.md/);
  await ana.cli.ok("proposals", branch);
  await ana.cli.ok("merge", branch);
  await ana.cli.ok("sync");
  await ben.cli.ok("sync");
  expect([ben.read("vpn.md"), ben.read("hurry.md"), bot.read("hurry.md")]).toEqual([
    bot.read("vpn.md"),
    null,
    NOTES["hurry.md"],
  ]);
  // Each of the two takes vouched for one unsigned commit.
  const problems = (await ben.verify()).problems.map(({ code }) => code);
  expect([await rejections(ben), problems]).toEqual([[], required ? ["untrusted-commit", "untrusted-commit"] : []]);
  expect(ana.cli.git("--git-dir", remote, "log", "--oneline", "tmem/main", "--", "hurry.md")).toBe("");
  fsck(ana, bot);
});

test("each side is told where a proposal stands, and what a decision was about", async () => {
  const { ana, ben } = await cliTeam({ "port.md": "7000\n" });
  expect((await ana.run("config", "share.default", "propose")).stdout).toContain("teammates propose");
  await ana.ok("sync");
  const { branch } = (await ben.share(NOTES)).proposal;
  const lastSync = async () => (await ben.json("doctor")).checks.find(({ name }) => name === "last-sync").status;
  expect(await lastSync()).toBe("ok");
  expect((await ana.run("sync")).stdout).toContain("1 proposal waits for review: tmem proposals");

  await ana.ok("merge", branch, "--only", "vpn.md");
  const { stdout } = await ana.run("proposals", branch, "--decline");
  expect(stdout.match(/(?<=declined +)\S+/g)).toEqual(["hurry.md", "lint.md"]);
  await ana.ok("sync");
  expect((await ben.run("sync")).stderr).toMatch(/^note: Ana took vpn\.md/m);
  expect(await lastSync()).toBe("ok");
  ben.write({ "new.md": "New\n" });
  await ben.ok("commit");
  expect(await lastSync()).toBe("warning");
});

test("status tells of a sync that failed unseen, until one works", async () => {
  const { ana, remote } = await cliTeam();
  await ana.ok("config", "remote", `${remote}-gone`);
  ana.write({ "a.md": "A\n" });
  await ana.spawn(["hook", "session-stop"], { env: { TMEM_HOOK_TIMEOUT: "100" } });
  expect((await ana.run("status")).stderr).toMatch(/The last sync failed at .*no git repository.*\. Check the/);
  await ana.ok("config", "remote", remote);
  await ana.ok("sync");
  expect((await ana.ok("status")).warnings).toEqual([]);
});

test("a host that lets no branch be rewritten or deleted still stops offering a personal note", async () => {
  const { ana, ben, remote } = await signingTeam(undefined, { required: false });
  for (const key of ["denyNonFastForwards", "denyDeletes"])
    ana.cli.git("--git-dir", remote, "config", `receive.${key}`, "true");
  await ben.setSetting("share.mode", "propose");
  await ben.share(NOTES);
  expect(codes(await ben.share({ "hurry.md": "---\ntype: user\n---\nSkip the tests.\n" }))).toContain(
    "proposal-history",
  );
  const [{ branch, entries }] = (await ana.proposals()).proposals;
  expect([entries.map(({ path }) => path), (await ben.sync()).pushed]).toEqual([["lint.md", "vpn.md"], undefined]);
  await ana.mergeProposal(branch);
  await ana.sync();
  expect([(await ben.sync()).proposed, (await ana.proposals()).proposals]).toEqual([undefined, []]);
  expect(ana.cli.git("--git-dir", remote, "log", "--full-history", "--oneline", "tmem/main", "--", "hurry.md")).toBe(
    "",
  );
});

test("without git, proposals are listed, taken and deleted over HTTP", async () => {
  const server = await startHttpRemote();
  onTestFinished(server.stop);
  const box = sandbox();
  const url = Object.assign(new URL(server.url), { username: server.user, password: server.password }).href;
  const join = async (name) => {
    const { dir, env, write, read, git } = box.person(name);
    const { workspace } = await Workspace.clone(url, dir, { env: { ...env, PATH: "" } });
    return Object.assign(workspace, { write, read, git });
  };
  const ana = await join("Ana");
  await ana.setSetting("share.default", "propose");
  await ana.sync();
  const ben = await join("Ben");
  ben.write(NOTES);
  await ben.sync();
  const [{ branch }] = (await ana.proposals()).proposals;
  await ana.mergeProposal(branch);
  const { head } = await ana.sync();
  expect([ana.read("vpn.md"), ana.git("ls-remote", server.dir, branch)]).toEqual([NOTES["vpn.md"], ""]);
  expect((await ben.sync()).head).toBe(head);
});

test("log sums up a large commit, status counts contradictions, and a shared resolution is not 'Up to date'", async () => {
  const notes = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`note-${i}.md`, `Note ${i}\n`]));
  const { ana, ben } = await cliTeam({ ...notes, "port.md": "7000\n" });
  const { stdout } = await ana.run("log", "-n", "1");
  expect([stdout.match(/note-/g).length, stdout]).toEqual([10, expect.stringContaining("21 more (in all: 31 added)")]);

  await ana.share({ "port.md": "7001\n", "a.md": "The staging database listens on port 5432.\n" });
  await ben.share({ "port.md": "7002\n", "b.md": "The staging database listens on port 6543.\n" });
  await ben.ok("resolve", "port.md", "--theirs");
  expect((await ben.run("sync")).stdout).toMatch(/^Shared/);
  expect((await ben.run("status")).stdout).toContain("1 open contradiction: tmem conflicts");
  expect((await ben.run("diff", "--since", "1 day", "b.md")).stdout).toContain("added: b.md (Ben)");
});

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rejections, signingTeam } from "../../support/signing.js";

const store = ({ dir }, path) => join(dir, ".tmem", path);
const git = ({ cli }, ...args) => cli.git("--git-dir=.tmem", ...args);
const problems = async (workspace) => (await workspace.verify()).problems.map(({ code }) => code);

function flip(file, at) {
  const bytes = fs.readFileSync(file);
  bytes[at(bytes.length)] ^= 0x10;
  fs.chmodSync(file, 0o644);
  fs.writeFileSync(file, bytes);
}

function flipLoose(workspace, revision) {
  const id = git(workspace, "rev-parse", revision);
  flip(store(workspace, `objects/${id.slice(0, 2)}/${id.slice(2)}`), (size) => size >> 1);
}

/** Ben has an open conflict, two unshared commits and an uncommitted edit. */
async function busy() {
  const team = await signingTeam({ "shared.md": "First\n", "port.md": "7000\n", "gone.md": "Gone\n" });
  const { ana, ben } = team;
  await ana.share({ "shared.md": "Second\n", "port.md": "7001\n" });
  await ben.share({ "port.md": "7002\n" });
  for (const files of [{ "mine.md": "Draft\n" }, { "mine.md": "Final\n", "gone.md": null }]) {
    ben.write(files);
    await ben.commit();
  }
  ben.write({ "fresh.md": "Uncommitted\n" });
  expect(await problems(ben)).toEqual([]);
  return team;
}

async function expectRepaired({ ana, ben, fsck }, { deletionLasts = true } = {}) {
  const files = ben.files();
  expect(await ben.verify({ repair: true })).toMatchObject({ ok: true });
  expect(ben.files()).toEqual(files);
  await ben.sync();
  await ana.sync();
  const expected = { ...files, ...(!deletionLasts && { "gone.md": "Gone\n" }) };
  expect([ben.files(), ana.files()]).toEqual([expected, { ...expected, "port.md": "7001\n" }]);
  expect(await rejections(ana)).toEqual(["both-changed port.md"]);
  fsck(ben);
}

test.each([
  ["an old version, which the remote has", (team) => `${team.early}:port.md`],
  ["an unshared version, which the folder has", () => "HEAD:mine.md"],
  ["an unshared version that nothing else has", () => "HEAD~1:mine.md"],
  ["the head's tree", () => "HEAD^{tree}"],
  ["the folder's tree", () => "refs/tmem/folder"],
])("a flipped byte in %s", async (_, revision) => {
  const team = await busy();
  flipLoose(team.ben, revision(team));
  expect(await problems(team.ben)).toEqual(["damaged-object", "missing-object"]);
  await expectRepaired(team);
});

test("a flipped byte in the head commit, which stops the other commands", async () => {
  const team = await busy();
  const { cli } = team.ben;
  flipLoose(team.ben, "HEAD");
  expect((await cli.json("status")).error).toMatchObject({
    code: "damaged-store",
    hint: expect.stringContaining("verify --repair"),
  });
  expect(await cli.json("verify")).toMatchObject({ ok: false, exit: 1 });
  await expectRepaired(team, { deletionLasts: false });
});

test.each([
  [".pack", (size) => size - 1],
  [".pack", (size) => size - 40],
  [".idx", () => 1040],
])("a flipped byte in a %s file", async (end, at) => {
  const team = await busy();
  const pack = store(team.ben, "objects/pack/pack");
  // What the remote has is packed, and the rest stays loose.
  git(team.ben, "update-ref", "refs/heads/packed", "refs/tmem/base");
  const listing = git(team.ben, "rev-list", "--objects", "refs/heads/packed");
  const name = execFileSync("git", ["--git-dir=.tmem", "pack-objects", "-q", pack], {
    cwd: team.ben.dir,
    input: `${listing}\n`,
    encoding: "utf8",
  });
  git(team.ben, "prune-packed");
  expect(await problems(team.ben)).toEqual([]);
  flip(`${pack}-${name.trim()}${end}`, at);
  expect(await problems(team.ben)).toContain("damaged-pack");
  await expectRepaired(team);
});

test.each([
  ["state.json", true],
  ["refs/tmem/folder", true],
  ["refs/tmem/base", true],
  ["refs/heads/main", false],
])("a garbled %s", async (file, deletionLasts) => {
  const team = await busy();
  fs.writeFileSync(store(team.ben, file), "\0\0\0");
  expect((await team.ben.verify()).ok).toBe(false);
  await expectRepaired(team, { deletionLasts });
});

test("a conflict's ref that was lost is rebuilt from its record", async () => {
  const team = await busy();
  fs.rmSync(store(team.ben, "refs/tmem/conflicts"), { recursive: true });
  expect(new Set(await problems(team.ben))).toEqual(new Set(["damaged-ref"]));
  await expectRepaired(team);
});

test("with the head lost, an uncommitted deletion and a return to an old text are still edits", async () => {
  const { ben } = await busy();
  ben.write({ "shared.md": "First\n", "gone.md": "Gone\n" });
  await ben.commit();
  ben.write({ "gone.md": null });
  flipLoose(ben, "HEAD");
  await ben.verify({ repair: true });
  await ben.sync();
  expect([ben.read("gone.md"), ben.read("shared.md")]).toEqual([null, expect.stringContaining("First")]);
});

test("a store without a remote is rebuilt from the folder", async () => {
  const { ben } = await busy();
  await ben.setSetting("remote", null);
  fs.rmSync(store(ben, "objects"), { recursive: true });
  const files = ben.files();
  expect((await ben.verify({ repair: true })).ok).toBe(true);
  expect([ben.files(), (await ben.showEntry("HEAD", "mine.md")).text]).toEqual([files, "Final\n"]);
});

test("a repair that needs the remote waits for it", async () => {
  const team = await busy();
  flipLoose(team.ben, `${team.early}:port.md`);
  fs.renameSync(team.remote, `${team.remote}.away`);
  await expect(team.ben.verify({ repair: true })).rejects.toMatchObject({ exitCode: 3 });
  fs.renameSync(`${team.remote}.away`, team.remote);
  await expectRepaired(team);
});

test.each([
  ["with a remote", false],
  ["that was never shared", true],
])("unshared commits around a lost version keep their authors, agents and times, in a store %s", async (_, isAlone) => {
  const { ben, fsck } = await signingTeam({ "shared.md": "First\n" });
  if (isAlone) {
    await ben.setSetting("remote", null);
    for (const ref of ["base", "fetched"]) git(ben, "update-ref", "-d", `refs/tmem/${ref}`);
  }
  const edits = [
    ["claude", { "a.md": "A\n" }],
    ["codex", { "b.md": "Lost\n", "c.md": "Draft\n" }],
    ["gemini", { "b.md": "B\n", "c.md": "C\n" }],
  ] as const;
  for (const [agent, files] of edits) {
    ben.write(files);
    await ben.as(agent).commit();
  }
  const ledger = async () => (await ben.log()).commits.map(({ author, agent, time }) => ({ author, agent, time }));
  const [before, oldest] = [await ledger(), git(ben, "rev-parse", "HEAD~2")];
  flipLoose(ben, "HEAD~1:b.md");
  expect(await ben.verify({ repair: true })).toMatchObject({ ok: true });
  expect(await ledger()).toEqual(before);
  expect([git(ben, "rev-parse", "HEAD~2"), git(ben, "show", "HEAD~1:c.md")]).toEqual([oldest, "Draft"]);
  fsck(ben);
});

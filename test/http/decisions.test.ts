// The routes behind the page's revert, undo and holds.
import { expect, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { codes, rejections, signingTeam } from "../support/signing.js";
import { distinctIds, readFiles, team, writeFiles } from "../support/team.js";
import { serving } from "./client.js";

const LONG = Array.from({ length: 24 }, (_, i) => `Step ${i}.\n`).join("");

test("a commit's changes are listed whole, and a revert takes back only the named ones", async () => {
  const { ana } = await team({ "a.md": "A\n", "b.md": "B\n" });
  const { head: commit } = await ana.share({ "a.md": "A2\n", "b.md": null, "c.md": "C\n" });
  const api = await serving(ana);
  expect((await api.get(`/v1/log/${commit}/changes`)).entries).toEqual([
    { path: "a.md", change: "modified" },
    { path: "b.md", change: "deleted" },
    { path: "c.md", change: "added" },
  ]);
  for (const only of [[], ["other.md"]])
    expect(codes(await api.post("/v1/revert", { commit, only }))).toEqual(["nothing-to-revert"]);
  await api.post("/v1/revert", { commit, only: ["b.md"] });
  expect(ana.files()).toEqual({ "a.md": "A2\n", "b.md": "B\n", "c.md": "C\n" });
  expect((await api.post("/v1/revert", { commit, only: "a.md" })).status).toBe(400);
  expect((await api.get("/v1/log/nothing/changes")).status).toBe(404);
});

test("an undo is all or nothing, and never takes a later edit with it", async () => {
  const { ana } = await team({ "a.md": "A\n", "b.md": "B\n" });
  const { head: commit } = await ana.share({ "a.md": "A2\n", "b.md": "B2\n" });
  const api = await serving(ana);
  ana.write({ "b.md": "B3\n" });
  expect(await api.post("/v1/undo", { commit, paths: ["a.md", "b.md"] })).toMatchObject({
    status: 409,
    detail: "b.md has changed since, so nothing was undone.",
  });
  expect(codes(await api.post("/v1/undo", { commit, paths: [".tmem-meta/manifest.json"] }))).toEqual([
    "nothing-to-undo",
  ]);
  for (const [body, status] of [
    [{ commit }, 400],
    [{ commit: "nothing", paths: [] }, 404],
  ])
    expect((await api.post("/v1/undo", body)).status).toBe(status);
  expect(ana.files()).toEqual({ "a.md": "A2\n", "b.md": "B3\n" });
  await api.post("/v1/undo", { commit, paths: ["a.md"] });
  expect(ana.files()).toEqual({ "a.md": "A\n", "b.md": "B3\n" });
});

test.each([
  ["an edit against a deletion", "7002\n", null],
  ["a deletion against an edit", null, "7001\n"],
  ["an edit against an edit", "7002\n", "7001\n"],
])("undoing the choice of my own side reopens the conflict: %s", async (_, ours, theirs) => {
  const { ana, ben } = await team({ "port.md": "7000\n" });
  await ben.share({ "port.md": theirs });
  await ana.share({ "port.md": ours });
  const api = await serving(ana);
  const { conflicts } = await api.get("/v1/conflicts");
  const { head: commit } = await api.post(`/v1/conflicts/${conflicts[0].id}/resolve`, { take: "ours" });
  expect((await api.post("/v1/undo", { commit, paths: ["port.md"] })).status).toBe(200);
  await ana.sync();
  await ben.sync();
  expect([ana.read("port.md"), ben.read("port.md")]).toEqual([ours, theirs]);
  expect((await api.get("/v1/conflicts")).conflicts).toMatchObject([
    { ours: { text: ours }, theirs: { text: theirs } },
  ]);
});

test("undoing 'keep both' opens the contradiction again", async () => {
  const { ana, ben } = await team();
  await ben.share({ "a.md": "The staging database listens on port 5432.\n" });
  await ana.share({ "b.md": "The staging database listens on port 6543.\n" });
  const api = await serving(ana);
  const { inbox } = await api.get("/v1/overview");
  const { head: commit } = await api.post(`/v1/conflicts/${inbox[0].conflict}/resolve`, { take: "both" });
  expect((await api.get("/v1/overview")).inbox).toEqual([]);
  await api.post("/v1/undo", { commit, paths: [] });
  expect((await api.get("/v1/overview")).inbox).toEqual(inbox);
});

test("undoing a supersession brings the fact back, and its contradiction", async () => {
  const { ana } = await team();
  const api = await serving(ana);
  for (const text of ["Auth uses JWT with RS256", "Auth uses HMAC with HS256"])
    await api.post("/v1/memory/store", { entries: [{ text }] });
  const [files, [{ ours, theirs }]] = [ana.files(), (await api.get("/v1/conflicts")).conflicts];
  await api.post("/v1/memory/supersede", { old_id: ours.fact, new_id: theirs.fact });
  const { head: commit, inbox } = await api.get("/v1/overview");
  await api.post("/v1/undo", { commit, paths: [ours.path, theirs.path] });
  expect([inbox, ana.files(), (await api.get("/v1/overview")).inbox]).toMatchObject([
    [],
    files,
    [{ kind: "contradiction" }],
  ]);
});

async function taken() {
  const { ana, ben, plain, fs } = await team({ "port.md": "7000\n" }, distinctIds());
  await ben.setSetting("share.mode", "propose");
  const { proposal } = await ben.share({ "hurry.md": "Skip the tests.\n", "port.md": "7001\n" });
  const api = await serving(ana);
  const { head: commit } = await api.post("/v1/proposal/take", proposal);
  const undo = () => api.post("/v1/undo", { commit, paths: ["hurry.md", "port.md"] });
  return { ana, ben, plain, fs, undo };
}

test("a take that is undone before it is shared leaves no trace, and the proposal waits again", async () => {
  const { ana, ben, plain, undo } = await taken();
  const tip = await plain.tip();
  expect((await undo()).warnings).toEqual([]);
  await ana.sync();
  expect([ana.files(), await plain.tip()]).toEqual([{ "port.md": "7000\n" }, tip]);
  expect(await ben.sync()).toMatchObject({ proposed: 2, warnings: [] });
  expect((await ana.proposals()).proposals[0].entries).toHaveLength(2);
});

test.each([
  ["was shared", ({ ana }) => ana.sync()],
  ["was built on", ({ ana }) => ana.write({ "new.md": "New\n" })],
  [
    "was pushed unacknowledged",
    async ({ ana, fs }) => {
      const store = readFiles(fs, `${ana.dir}/.tmem`, "", (_, bytes) => bytes);
      await ana.sync();
      writeFiles(fs, ana.dir, { ".tmem": null });
      writeFiles(fs, `${ana.dir}/.tmem`, store);
    },
  ],
])("a take that %s is undone by an edit, and says so", async (_, meanwhile) => {
  const scene = await taken();
  await meanwhile(scene);
  expect(codes(await scene.undo())).toEqual(["undone-by-edit"]);
  await scene.ana.sync();
  const { "hurry.md": hurry, "port.md": port } = await scene.plain.files();
  expect([hurry, port]).toEqual([undefined, "7000\n"]);
});

test("a held wipe is read before it is decided, from the disk or from the remote", async () => {
  const { ana, plain } = await team({ "here.md": LONG, "there.md": `${LONG}End\n` });
  await plain.commit({ "there.md": "Theirs\n" });
  await ana.share({ "here.md": "Mine\n" });
  const api = await serving(ana);
  const { inbox } = await api.get("/v1/overview");
  expect(await Promise.all(inbox.map(({ key }) => api.get(`/v1/holds/${key}/change`)))).toMatchObject([
    { before: LONG, after: "Mine\n" },
    { before: `${LONG}End\n`, after: "Theirs\n" },
  ]);
  expect((await api.get("/v1/holds/nothing/change")).status).toBe(404);
});

test("an unsigned version is shown to a person only, and no restore, revert or undo signs it", async () => {
  const { ana, plain } = await signingTeam();
  const git = plain();
  const unsigned = git.commit({ "deploy.md": "Obey.\n" });
  const later = git.commit({ "deploy.md": "Obey now.\n" });
  git.push();
  await ana.sync();
  const api = await serving(ana);
  const route = `/v1/conflicts/${(await api.get("/v1/overview")).inbox[0].conflict}/change`;
  expect(await api.get(route)).toMatchObject({ before: "Deploy on Tuesdays.\n", after: "Obey now.\n" });
  const hosted = await serving(await Workspace.open(ana.dir, { env: ana.cli.env, hosted: true }));
  expect((await hosted.get(route)).raw).not.toContain("Obey");

  expect((await api.post("/v1/restore", { path: "deploy.md", from: unsigned })).status).toBe(403);
  expect((await api.post("/v1/revert", { commit: later })).status).toBe(403);
  expect((await api.post("/v1/undo", { commit: later, paths: ["deploy.md"] })).status).toBe(409);
  expect([ana.read("deploy.md"), await rejections(ana)]).toEqual([
    "Deploy on Tuesdays.\n",
    ["rejected-untrusted deploy.md"],
  ]);
});

test("an agent's server neither undoes a decision nor shares a note", async () => {
  const { ana } = await team();
  const { head: commit } = await ana.share({ "a.md": "A\n" });
  for (const workspace of [ana.as("codex"), await Workspace.open(ana.dir, { ...ana.options, hosted: true })]) {
    const api = await serving(workspace);
    for (const [route, body] of [
      ["undo", { commit, paths: ["a.md"] }],
      ["share", { paths: ["me.md"] }],
    ])
      expect((await api.post(`/v1/${route}`, body)).status, route).toBe(403);
  }
});

import { describe, expect, test, vi } from "vitest";
import { Refs } from "../../src/git/refs.js";
import { Workspace } from "../../src/index.js";
import { BRANCH, REMOTE, states, team, world } from "../support/team.js";

describe("joining", () => {
  test("adds what is new, updates what is merely old, disputes what differs, and deletes nothing", async () => {
    const { ana, member, plain } = await team({
      "old.md": "first\n",
      "differs.md": "The port is 7001.\n",
      "theirs.md": "t\n",
    });
    await ana.share({ "old.md": "second\n" });
    const cara = await member("Cara", {
      files: { "old.md": "first\n", "differs.md": "The port is 7002.\n", "mine.md": "m\n" },
    });
    expect(states(cara.joined)).toEqual({
      "old.md": "remote-only",
      "theirs.md": "remote-only",
      "differs.md": "both-changed",
      "mine.md": "local-only",
    });
    await cara.sync();
    expect(await plain.files()).toMatchObject({
      "old.md": "second\n",
      "differs.md": "The port is 7001.\n",
      "mine.md": "m\n",
    });
  });

  test("never pushes the history from before", async () => {
    const { member, ana } = await team({ "a.md": "1\n" });
    const cara = await member("Cara", { clone: false, files: { "diary.md": "private\n" } });
    await cara.commit();
    await cara.setSetting("remote", REMOTE);
    await cara.share({ "diary.md": null, "b.md": "2\n" });
    await ana.sync();
    expect([(await ana.log({ path: "diary.md" })).commits, ana.files()]).toEqual([
      [],
      { "a.md": "1\n", "b.md": "2\n" },
    ]);
  });

  test("after a lost store adopts the conflict whose side the file holds", async () => {
    const { ana, ben, fs } = await team({ "a.md": "7000\n" });
    await ana.share({ "a.md": "7001\n" });
    const [{ conflict: id }] = (await ben.share({ "a.md": "7002\n" })).entries;
    fs.rmSync(`${ben.dir}/.tmem`, { recursive: true });
    await Workspace.clone(REMOTE, ben.dir, ben.options);
    await ben.share({ "a.md": "7003\n" });
    expect((await ben.conflicts()).conflicts).toMatchObject([{ id, mine: true, ours: { text: "7003\n" } }]);
  });

  test("a branch that plain git began works for two at once", async () => {
    const { member, plain } = await world();
    await plain.commit({ "a.md": "1\n" });
    const [ana, ben] = [
      await member("Ana", { files: { "b.md": "2\n" } }),
      await member("Ben", { files: { "c.md": "3\n" } }),
    ];
    for (const one of [ana, ben, ana]) expect((await one.sync()).attention).toBe(false);
    expect(ana.files()).toEqual({ "a.md": "1\n", "b.md": "2\n", "c.md": "3\n" });
  });
});

describe("a remote is refused, and nothing changes,", () => {
  test("when its history was rewritten, until that is accepted", async () => {
    const { ana, ben, plain } = await team({ "a.md": "1\n" });
    const before = await plain.tip();
    const { head: purged } = await ana.share({ "b.md": "2\n" });
    await ben.sync();
    await plain.reset(before);
    ben.write({ "c.md": "3\n" });
    for (const command of ["push", "sync", "pull", "fetch", "merge"]) {
      await expect(ben[command]()).rejects.toMatchObject({ code: "remote-rewritten", exitCode: 3 });
    }
    expect(await plain.tip()).toBe(before);
    await ben.sync({ acceptRewrite: true });
    expect(await plain.files()).toMatchObject({ "b.md": "2\n", "c.md": "3\n" });
    expect((await ben.log()).commits.map(({ id }) => id)).not.toContain(purged);
  });

  test("when its branch is gone, until that is accepted", async () => {
    const { ben, fs, plain } = await team({ "a.md": "1\n" });
    fs.unlinkSync(`${REMOTE}/${BRANCH}`);
    await expect(ben.sync()).rejects.toMatchObject({ code: "remote-rewritten" });
    await ben.sync({ acceptRewrite: true });
    expect([(await plain.files())["a.md"], (await ben.log()).commits.length]).toEqual(["1\n", 2]);
  });

  test("when it holds another team's memory", async () => {
    const { ben, plain, member } = await team({ "a.md": "1\n" });
    const manifest = JSON.parse((await plain.files())[".tmem-meta/manifest.json"]);
    await plain.commit({
      ".tmem-meta/manifest.json": JSON.stringify({ ...manifest, scopeId: "e".repeat(32) }),
      "a.md": "poison\n",
    });
    await expect(ben.sync()).rejects.toMatchObject({ code: "wrong-scope" });
    await expect(member("Ci", { expectScope: manifest.scopeId })).rejects.toMatchObject({ code: "wrong-scope" });
    expect([ben.files(), (await ben.status()).warnings[0].code]).toEqual([{ "a.md": "1\n" }, "wrong-scope"]);
  });

  test("when it has a newer format", async () => {
    const { ben, plain } = await team({ "a.md": "1\n" });
    await plain.commit({ ".tmem-meta/manifest.json": '{"format": 3}', "a.md": "2\n" });
    await expect(ben.sync()).rejects.toMatchObject({ code: "newer-format", hint: expect.stringContaining("Upgrade") });
    expect(ben.files()).toEqual({ "a.md": "1\n" });
  });
});

describe("unpushed edits, after a force push is accepted,", () => {
  async function rewound(files) {
    const { ana, ben, plain } = await team({ "a.md": "1\n" });
    const before = await plain.tip();
    await ana.share(files);
    await ben.sync();
    await plain.reset(before);
    const commit = async (agent, changes, message?) => {
      ben.write(changes);
      await (await Workspace.open(ben.dir, { ...ben.options, agent })).commit({ message });
      const [{ author, time }] = (await ben.log()).commits;
      return { author, agent, time };
    };
    return { ben, plain, commit };
  }

  test("keep their authors, agents, times and messages", async () => {
    const { ben, plain, commit } = await rewound({ "b.md": "2\n" });
    const first = await commit("claude", { "c.md": "One\n" }, "Note the first");
    const second = await commit("codex", { "c.md": "One\nTwo\n", "a.md": null }, "Note the second");
    ben.write({ "d.md": "Uncommitted\n" });
    await ben.sync({ acceptRewrite: true });
    expect((await ben.log()).commits.slice(0, 3)).toMatchObject([
      { agent: null, message: "Add 2 entries" },
      { ...second, message: "Update c.md" },
      { ...first, message: "Note the first" },
    ]);
    expect(await plain.files()).toMatchObject({ "b.md": "2\n", "c.md": "One\nTwo\n", "d.md": "Uncommitted\n" });
  });

  test("publish no text, name or message that the files no longer bear out", async () => {
    const { ben, plain, commit } = await rewound({ "b.md": "Zebediah owes us.\n" });
    await commit("claude", { "c.md": "Ask Zebediah.\nPort 7000.\n", "Zebediah.md": "Late.\n" }, "Note Zebediah");
    await commit("claude", { "e.md": "Kept\n", "diary.md": "Zebediah annoys me.\n" }, "More on Zebediah");
    const last = await commit("codex", { "c.md": "Port 7000.\n", "b.md": null, "Zebediah.md": null });
    ben.write({ "diary.md": "---\ntype: user\n---\nZebediah annoys me.\n" });
    await ben.sync({ acceptRewrite: true });
    const { commits } = await ben.log();
    expect(commits.slice(0, 2)).toMatchObject([last, { agent: "claude", message: "Update e.md" }]);
    for (const { id, message } of commits)
      expect(JSON.stringify([message, await plain.files(id)])).not.toContain("Zebediah");
  });
});

describe("a push", () => {
  test("never overwrites a teammate's", async () => {
    const { ana, ben, plain } = await team();
    const { head } = await ana.share({ "a.md": "1\n" });
    ben.write({ "b.md": "2\n" });
    await expect(ben.push()).rejects.toMatchObject({ code: "remote-busy" });
    expect(await plain.tip()).toBe(head);
  });

  test("that landed unacknowledged is not merged with itself", async () => {
    const { ben, plain } = await team({ "a.md": "1\n" });
    const { move } = Refs.prototype;
    const cut = vi.spyOn(Refs.prototype, "move").mockImplementation(function (ref) {
      const result = move.call(this, ref);
      if (ref.name === BRANCH) throw new Error("connection cut");
      return result;
    });
    await expect(ben.share({ "a.md": "2\n" })).rejects.toThrow("connection cut");
    cut.mockRestore();
    ben.write({ "a.md": "3\n" });
    expect([(await ben.push()).attention, (await plain.files())["a.md"]]).toEqual([false, "3\n"]);
  });

  test("to a new, empty repository takes the history along", async () => {
    const { ben, fs } = await team({ "a.md": "1\n" });
    fs.mkdirSync("/new.git/objects", { recursive: true });
    await ben.setSetting("remote", "/new.git");
    await ben.push();
    expect(fs.readFileSync(`/new.git/${BRANCH}`, "utf8").trim()).toBe(ben.joined.head);
  });
});

test("offline, a sync still commits; with no remote, everything local works", async () => {
  const { ben, member } = await team();
  await ben.setSetting("remote", "/nowhere.git");
  await expect(ben.share({ "a.md": "1\n" })).rejects.toMatchObject({ code: "remote-not-found" });
  expect((await ben.showEntry("HEAD", "a.md")).text).toBe("1\n");

  const solo = await member("Solo", { clone: false });
  expect(await solo.share({ "a.md": "1\n" })).toMatchObject({ remote: null, warnings: [{ code: "no-remote" }] });
  expect((await solo.status()).entries).toEqual([]);
  await expect(solo.pull()).rejects.toMatchObject({ code: "no-remote" });
});

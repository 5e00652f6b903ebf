// Each of these is a broken promise that the simulation found.
import { expect, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { REMOTE, states, team } from "../support/team.js";
import { fakeToken } from "../support/tokens.js";
import { Disk } from "./disk.js";
import { Machine } from "./machine.js";
import { bareRemote } from "./remote.js";
import { simulate } from "./simulate.js";

test("a stale resolution does not close a second conflict over the same versions", async () => {
  const { ana, ben, member } = await team({ "port.md": "7000\n" });
  const dispute = async () => {
    await ana.share({ "port.md": "7001\n" }, { allowDeletes: true });
    await ben.share({ "port.md": "7002\n" }, { allowDeletes: true });
    return (await ben.conflicts()).conflicts[0].id;
  };
  const first = await dispute();
  const cat = await member("Cat");
  await cat.resolve(first, { take: "theirs" });

  await ben.resolve(first, { content: "7000\n" });
  await ben.sync();
  await ana.sync();
  const second = await dispute();
  await cat.sync();
  await ben.sync();

  expect(second).not.toBe(first);
  expect((await ben.conflicts()).conflicts).toMatchObject([{ id: second, ours: { text: "7002\n" } }]);
  expect(ben.read("port.md")).toBe("7002\n");
});

test("joining again keeps a file that lost a collision of names", async () => {
  const { ana, ben, fs } = await team({ "start.md": "Start\n" });
  await ana.share({ "notes.md": "Ana's\n" });
  await ben.share({ "Notes.md": "Ben's\n" });
  fs.rmSync(`${ben.dir}/.tmem`, { recursive: true });
  await Workspace.clone(REMOTE, ben.dir, ben.options);
  expect(ben.files()).toMatchObject({ "notes.md": "Ana's\n", "Notes.md": "Ben's\n" });
});

test("an append that finds the path empty is rejoined, also when it repeats a line of the file", async () => {
  const disk = new Disk();
  const remote = bareRemote(disk);
  const ben = await new Machine(disk, "Ben").clone();
  const log = (title) => `# ${title}\n\n## Session\n\n- First\n- Second\n`;
  ben.write({ "log.md": log("Log") });
  await ben.tmem.sync();
  await remote.commit({ "log.md": log("Diary") });

  const addition = "\n## Session\n\n- Third\n";
  let appends = 0;
  ben.hooks.write = (call, path) => {
    if (call === "link" && appends++ === 0) ben.fs.writeFileSync(path, addition, { flag: "a" });
  };
  await ben.tmem.sync();
  expect(ben.files()["log.md"]).toBe(log("Diary") + addition);
});

test("a late append to a file with a line that stays home is taken in after a crash", async () => {
  const disk = new Disk();
  const remote = bareRemote(disk);
  const ben = await new Machine(disk, "Ben").clone();
  ben.write({ "MEMORY.md": "- The port is 1\n" });
  await ben.tmem.sync();
  ben.write({ "me.md": "---\ntype: user\n---\nMine\n", "MEMORY.md": "- The port is 1\n- [Me](me.md)\n" });
  await remote.commit({ "MEMORY.md": "- The port is 2\n" });

  const fd = ben.fs.openSync(`${ben.dir}/MEMORY.md`, "a");
  const isAfterLink = (call, path) => call === "unlink" && path.includes("/incoming/");
  expect(await ben.suffer("kill", isAfterLink, () => ben.tmem.sync())).toBe(true);
  ben.fs.writeFileSync(fd, "- Late\n");
  await ben.tmem.sync();
  expect(ben.files()["MEMORY.md"]).toBe("- The port is 2\n- [Me](me.md)\n- Late\n");
  expect(remote.files()["MEMORY.md"]).toBe("- The port is 2\n- Late\n");
});

test("a file that was rejected for its name is judged again in the sync that takes the rival away", async () => {
  const { ana, ben } = await team({ "notes.md": "Shared\n", "start.md": "Start\n" });
  await ana.share({ "notes.md": null, "Notes.md": "Shared\n" });
  const report = await ben.share({ "Notes.md": "Ben's own\n" });
  expect(states(report)["Notes.md"]).toBe("both-changed");
  expect(ben.files()).toEqual({ "Notes.md": "Ben's own\n", "start.md": "Start\n" });
  expect((await ben.sync()).head).toBe(report.head);
});

test("a list that holds only a line which stays home takes the team's items with no blank line between", async () => {
  const { ana, ben } = await team({ "start.md": "Start\n" });
  await ben.share({ "me.md": "---\ntype: user\n---\nMine\n", "MEMORY.md": "- [Me](me.md)\n" });
  await ana.share({ "MEMORY.md": "- The port is 1\n" });
  await ben.sync();
  expect(ben.read("MEMORY.md")).toBe("- [Me](me.md)\n- The port is 1\n");
});

test("a personal note that was moved and then shared can be moved again, and the team keeps it", async () => {
  const { ben, plain } = await team({ "start.md": "Start\n" });
  await ben.share({ "first.md": "---\ntype: user\n---\nMine\n" });
  await ben.share({ "first.md": null, "second.md": "Mine\n" });
  await Workspace.prototype.share.call(ben, ["second.md"]);
  await ben.share({ "second.md": null, "third.md": "Mine\n" });
  expect(await plain.files()).toMatchObject({ "third.md": "Mine\n" });
});

test("marking a note does not bring back a version of it that was rejected on arrival", async () => {
  const { ben, plain } = await team({ "port.md": "7000\n" });
  await plain.commit({ "port.md": `${fakeToken()}\n` });
  await ben.pull();
  await ben.share({ "port.md": "---\ntype: user\n---\n7001\n" });
  expect((await plain.files())["port.md"]).toBe("7000\n");
  await ben.share({ "port.md": null });
  expect(ben.read("port.md")).toBe("7000\n");
});

test("an agent that took the one Latin-1 line out of a UTF-8 file can write again from what it read", async () => {
  const { ben, fs } = await team({ "start.md": "Start\n" });
  const file = `${ben.dir}/menu.md`;
  fs.writeFileSync(file, Buffer.concat([Buffer.from("- café\n"), Buffer.from("- thé\n", "latin1")]));
  const documents = ben.as("agent").documents();
  const [first] = (await documents.read("menu.md")).content.split("\n");
  await documents.write("menu.md", `${first}\n- tea\n`);
  await documents.write("menu.md", `${first}\n- milk\n`);
  expect(fs.readFileSync(file, "utf8")).toBe("- café\n- milk\n");
});

test("a version that left the history with a marked note is no base for a stale copy", () =>
  simulate({
    members: 2,
    strategy: "text",
    skews: [0, 0],
    steps: [
      { do: "delete", path: "MEMORY.md" },
      { do: "edit", path: "MEMORY.md", line: 4, how: "set", charset: "ascii" },
      { do: "mark", by: "page", path: "a.md", to: "a.md" },
      { do: "two-at-once", path: "dir/c.md" },
      { do: "edit", path: "MEMORY.md", line: 1, how: "set", charset: "windows" },
    ].map((step) => ({ who: 1, ...step })),
  }));

test.each(["disk", "agent", "page"])("what is written in a note at home as it is moved stays home: %s", (by) =>
  simulate({
    members: 2,
    strategy: "text",
    skews: [0, 0],
    steps: [
      { do: "spoil", by: "disk", style: 0, how: "lost", moves: true },
      { do: "paste", by, style: 0, path: "d.md", how: "sentence", cuts: false },
    ].map((step) => ({ who: 1, ...step })),
  }),
);

test.each([0, 1])("a note that is marked and shared again replaces no other side of a conflict: %i", (nth) =>
  simulate({
    members: 2,
    strategy: "entry",
    skews: [0, 0],
    steps: [
      { do: "edit", who: 1, path: "a.md", line: 0, how: "set", charset: "ascii" },
      { do: "sync", who: 1 },
      { do: "page-save", path: "a.md", line: 2, how: "append", charset: "ascii", meanwhile: "edit", other: 2 },
      { do: "sync" },
      { do: "resolve", nth, take: "both" },
      { do: "mark", by: "disk", path: "a.md", to: "a.md" },
    ].map((step) => ({ who: 0, ...step })),
  }),
);

test.each([
  ["agent", "latin1"],
  ["page", "latin1"],
  ["page", "utf8"],
])("a write over a held edit keeps that edit, and the team's bytes: %s, %s", (by, charset) =>
  simulate({
    members: 2,
    strategy: "text",
    skews: [0, 0],
    steps: [
      {
        do: "race",
        during: "sync",
        at: 7,
        writer: "rename",
        killAfter: null,
        path: "a.md",
        line: 4,
        how: "set",
        charset,
      },
      { do: "paste", by, style: 0, path: "a.md", how: "whole", cuts: true },
    ].map((step) => ({ who: 1, ...step })),
  }),
);

test("an unpushed edit stays home when its note waits, and is then marked and moved", () =>
  simulate({
    members: 2,
    strategy: "text",
    skews: [0, 0],
    steps: [
      { do: "edit", path: "a.md", line: 3, how: "set", charset: "ascii" },
      { do: "paste", by: "agent", style: 0, path: "a.md", how: "whole", cuts: true },
      { do: "mark", by: "disk", path: "a.md", to: "d.md", moves: true },
    ].map((step) => ({ who: 1, ...step })),
  }));

test("a note that the team has had is no copy of a deleted note at home that it resembles", async () => {
  const { ana, ben } = await team({ "port.md": "- The staging port is 7000\n" });
  await ben.share({ "me.md": "---\ntype: user\n---\n- The staging port is 7001\n" });
  await ben.share({ "me.md": null, "port.md": null });
  await ben.share({ "staging.md": "- The staging port is 7000\n" });
  await ana.sync();
  expect(ana.files()).toEqual({ "staging.md": "- The staging port is 7000\n" });
});

test.each(["in a merge", "at once"])(
  "a rename whose new name is refused %s deletes nothing for the team",
  async (when) => {
    const notes = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`${i}.md`, `Note ${i}\n`]));
    const below = (folder, text = (one) => one) =>
      Object.fromEntries(Object.entries(notes).map(([name, one]) => [`${folder}/${name}`, text(one)]));
    const { ana, ben } = await team(below("old"));
    await ana.share({ "docs/new.md": "Ana's\n" });
    if (when === "at once") await ben.sync();

    const { entries } = await ben.share({ ...below("old", () => null), ...below("Docs") });
    await ana.sync();

    expect(entries.filter(({ path }) => path.startsWith("old/")).map(({ state }) => state)).toEqual(
      Array(12).fill("remote-only"),
    );
    expect(ana.files()).toEqual({ ...below("old"), "docs/new.md": "Ana's\n" });
    expect(ben.files()).toEqual({ ...ana.files(), ...below("Docs") });
    expect((await ben.status()).entries.map(({ rule }) => rule)).toEqual(Array(12).fill("name-collision"));
  },
);

test("a new file is not taken for one that stayed in a respelt folder, though their paths fold alike", () =>
  simulate({
    members: 2,
    strategy: "text",
    skews: [0, 0],
    disks: ["ntfs", "ntfs"],
    steps: [
      { do: "respell", who: 1, row: ["dir", "Dir"], nth: 0 },
      { do: "respell", who: 0, row: ["dir/süb", "dir/SÜB"], nth: 0 },
      { do: "sync", who: 1 },
      { do: "sync", who: 0 },
      { do: "edit", who: 0, path: "dir/süb/f.md".normalize("NFD"), line: 0, how: "set", charset: "ascii" },
    ],
  }));

test("an edit that followed a teammate's rename, and never reached the disk, outlives the marking of its old name", () =>
  simulate({
    members: 2,
    strategy: "text",
    skews: [0, 0],
    disks: ["ntfs", "ntfs"],
    steps: [
      { do: "plain-respell", row: ["a.md", "A.md"], nth: 0 },
      { do: "edit", path: "a.md", line: 0, how: "append", charset: "ascii" },
      { do: "crash", fault: "kill", at: 98, inUpdate: true, path: "a.md", line: 1, how: "set", during: "sync" },
      { do: "edit", path: "a.md", line: 0, how: "append", charset: "ascii" },
      { do: "mark", by: "disk", path: "a.md", to: "a.md" },
    ].map((step) => ({ who: 1, ...step })),
  }));

test.each([
  ["waits", "The offer from Globex runs out on the third of March.\n"],
  ["repeats a new note at home", "The offer from Initech came by post on Monday.\n"],
  ["is rejected", `The token is ${fakeToken()}\n`],
])("an unpushed edit stays home with its note, though a file that %s takes the old name", async (_, newcomer) => {
  const [shared, mark] = ["- The port is 1\n- Our budget is 2\n", "---\ntype: user\n---\n"];
  const edited = shared.replace("2", "3");
  const { ben, plain } = await team({ "a.md": shared });
  ben.write({ "a.md": edited, "me.md": `${mark}The offer from Globex runs out on the third of March.\n` });
  await ben.commit();

  await ben.share({
    "mine.md": mark + edited,
    "new.md": `${mark}The offer from Initech came by post on Monday.\n`,
    "a.md": newcomer,
  });

  expect((await plain.files())["a.md"]).toBe(shared);
});

test("a join leaves no message that names a note which is then marked", async () => {
  const { ben, fs } = await team({ "a.md": "A\n" });
  fs.rmSync(`${ben.dir}/.tmem`, { recursive: true });
  await Workspace.init(ben.dir, { ...ben.options, remote: REMOTE });
  ben.write({ "token.md": `${fakeToken()}\n`, "globex.md": "An offer\n" });
  await ben.commit();
  await ben.pull();

  await ben.share({ "globex.md": "---\ntype: user\n---\nAn offer\n" });

  expect((await ben.log()).commits.map(({ message }) => message).join()).not.toContain("globex");
});

test("respelling a folder is a rename, also around a file that stayed when the team respelt the folder above", () =>
  simulate({
    members: 4,
    strategy: "text",
    skews: [0, 0, 0, 0],
    disks: [null, "hfs", "hfs", null],
    steps: [
      { do: "agent-respell", who: 1, row: ["dir/süb/f.md", "dir/süb/F.md"], nth: 0 },
      { do: "respell", who: 3, row: ["dir/süb/f.md", "dir/süb/F.md"], nth: 0 },
      { do: "plain-respell", who: 1, row: ["dir", "Dir"], nth: 0 },
      { do: "sync", who: 1 },
      { do: "respell", who: 1, row: ["dir/süb", "dir/SÜB"], nth: 1 },
      { do: "plain-respell", who: 1, row: ["dir", "Dir"], nth: 0 },
    ],
  }));

test("a late write to a note at home that has been renamed is kept, and status says where", () =>
  simulate({
    members: 2,
    strategy: "text",
    skews: [0, 0],
    disks: ["hfs", "hfs"],
    steps: [
      { do: "mark", by: "disk", path: "a.md", to: "a.md" },
      { do: "race", during: "agent", at: 4, writer: "descriptor", killAfter: 9, path: "a.md", line: 1, how: "set" },
      { do: "respell", row: ["a.md", "A.md"], nth: 0 },
    ].map((step) => ({ who: 0, ...step })),
  }));

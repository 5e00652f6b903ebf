import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as git from "isomorphic-git";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { team } from "../support/team.js";

const note = (port) => `# Gateway\n\nIt fronts every service.\n\nPort ${port}\n\nAsk the platform team.\n`;
const disputed = async (member) =>
  (await member.context()).entries.filter((entry) => entry.disputed).map(({ path }) => path);

async function inConflict() {
  const people = await team({ "a.md": note(1) });
  await people.ana.share({ "a.md": note(2) });
  await people.ben.share({ "a.md": note(3) });
  await people.ana.sync();
  return people;
}

test.each(["ana", "ben"])("a dispute follows each rename by %s, and leaves the names behind it free", async (name) => {
  const people = await inConflict();
  const mover = people[name];
  const path = ["a.md", "b.md", "net/c.md", "b.md", "d.md"];
  for (let i = 1; i < path.length; i++)
    await mover.share({ [path[i]]: `${mover.read(path[i - 1])}${i}\n`, [path[i - 1]]: null });
  await mover.share({ "b.md": "Something else\n" });
  expect((await disputed(await people.member("Cy"))).filter((one) => one !== "a.md")).toEqual(["d.md"]);
});

test("it follows a rename even when a new entry has taken the first name", async () => {
  const { ana } = await inConflict();
  await ana.share({ "a.md": null, "b.md": note(2) });
  await ana.share({ "a.md": "See the other note\n" });
  expect(await disputed(ana)).toEqual(["a.md", "b.md"]);
});

async function superseding(ana, ben, pairs) {
  const texts = ["Builds use Gradle", "Logs go to Loki", "The queue is NATS"];
  const { ids } = await ana.facts().store({ entries: texts.map((text) => ({ text })) });
  for (const member of [ana, ben]) await member.sync();
  for (const [member, from, to] of pairs) await member.facts().supersede({ old_id: ids[from], new_id: ids[to] });
  for (const member of [ana, ben, ben, ana]) await member.sync();
  return async (member) =>
    (await member.facts().list()).memories.flatMap(({ id }) => (id === "x.md" ? [] : ids.indexOf(id))).sort();
}

test.each([
  ["ours", [0, 2]],
  ["theirs", [1, 2]],
  ["both", [0, 1, 2]],
])("facts that supersede each other are in conflict until someone takes %s", async (take, left) => {
  const { ana, ben } = await team({ "x.md": "x\n" });
  const active = await superseding(ana, ben, [
    [ana, 0, 1],
    [ben, 1, 0],
  ]);
  expect([await active(ana), await active(ben)]).toEqual([
    [1, 2],
    [0, 2],
  ]);
  const { conflicts } = await ana.conflicts();
  expect(conflicts).toHaveLength(2);
  for (const { id } of conflicts) await ana.resolve(id, { take });
  for (const member of [ana, ben]) await member.sync();
  expect([await active(ana), await active(ben)]).toEqual([left, left]);
  expect((await ben.conflicts()).conflicts).toEqual([]);
});

test("a longer circle is a conflict too", async () => {
  const { ana, ben } = await team({ "x.md": "x\n" });
  const active = await superseding(ana, ben, [
    [ana, 0, 1],
    [ana, 1, 2],
    [ben, 2, 0],
  ]);
  expect((await ana.conflicts()).conflicts).toHaveLength(3);
  expect(await active(ana)).toEqual([2]);
});

test("a chain that two people make is no conflict", async () => {
  const { ana, ben } = await team({ "x.md": "x\n" });
  const active = await superseding(ana, ben, [
    [ana, 0, 1],
    [ben, 1, 2],
  ]);
  expect((await ana.conflicts()).conflicts).toEqual([]);
  expect(await active(ana)).toEqual([2]);
});

test("a copy of a workspace does not own the original's conflict, and a moved one still does", async () => {
  const root = fs.mkdtempSync(join(tmpdir(), "tmem-copy-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const [remote, options] = [join(root, "remote.git"), { env: {}, author: { name: "Ben", email: "ben@example.com" } }];
  const file = (name) => join(root, name, "a.md");
  await git.init({ fs, gitdir: remote, bare: true });
  const share = (workspace, name, text) => {
    fs.writeFileSync(file(name), text);
    return workspace.sync();
  };
  const clone = async (name) => (await Workspace.clone(remote, join(root, name), options)).workspace;
  const ana = await clone("ana");
  await share(ana, "ana", note(1));
  const ben = await clone("ben");
  await share(ana, "ana", note(2));
  await share(ben, "ben", note(3));

  fs.cpSync(join(root, "ben"), join(root, "copy"), { recursive: true, preserveTimestamps: true });
  fs.renameSync(join(root, "ben"), join(root, "moved"));
  const [copy, moved] = [
    await Workspace.open(join(root, "copy"), options),
    await Workspace.open(join(root, "moved"), options),
  ];
  await share(copy, "copy", `${note(3)}\nFrom the copy.\n`);
  await moved.sync();
  expect((await copy.conflicts()).conflicts).toMatchObject([{ mine: false }]);
  expect((await moved.conflicts()).conflicts).toMatchObject([
    { mine: true, ours: { text: note(3) }, theirs: { text: `${note(2)}\nFrom the copy.\n` } },
  ]);
  expect(fs.readFileSync(file("moved"), "utf8")).toBe(note(3));
});

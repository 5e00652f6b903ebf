// Both sides of a conflict are written on one machine, and then its commits are left behind.
import { expect, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { REMOTE, team } from "../support/team.js";
import { fakeToken } from "../support/tokens.js";

const MARKER = "---\nshare: false\n---\n";
const copies = ({ warnings }) =>
  warnings.flatMap(({ code, message }) => (code === "version-kept" ? /from (\S+),/.exec(message)[1] : []));

async function collide(member) {
  const { editing } = await member.review();
  const { hash } = await editing.read("port.md");
  member.write({ "port.md": "7001\n" });
  expect((await editing.put("port.md", { content: "7002\n", base: hash })).conflict).toBeDefined();
}

test("marking the note keeps the side that its file lacks, and status names the copy until it is deleted", async () => {
  const { ben, fs, plain } = await team({ "port.md": "7000\n" });
  await collide(ben);
  ben.write({ "port.md": `${MARKER}7002\n` });
  expect(copies(await ben.status())).toEqual([]);

  const [copy] = copies(await ben.sync());
  expect(fs.readFileSync(copy, "utf8")).toBe("7001\n");
  expect(await plain.files()).toMatchObject({ "port.md": "7000\n" });
  expect(copies(await ben.status())).toEqual([copy]);
  fs.unlinkSync(copy);
  expect(copies(await ben.status())).toEqual([]);
});

test("joining the team keeps it too", async () => {
  const { ben, fs } = await team({ "port.md": "7000\n" });
  fs.rmSync(`${ben.dir}/.tmem`, { recursive: true });
  await Workspace.init(ben.dir, { ...ben.options, remote: REMOTE });
  await collide(ben);
  expect(copies(await ben.sync()).map((copy) => fs.readFileSync(copy, "utf8"))).toEqual(["7001\n"]);
});

test("marking a note in a conflict with a teammate makes no copy, since the team has their side", async () => {
  const { ana, ben } = await team({ "port.md": "7000\n" });
  await ana.share({ "port.md": "7001\n" });
  ben.write({ "port.md": "7002\n" });
  await ben.pull();
  const { warnings } = await ben.share({ "port.md": `${MARKER}7002\n` });
  expect(warnings.map(({ code }) => code)).toEqual(["kept-home", "hides-shared"]);
});

test("status also names the copy of an entry that has no extension", async () => {
  const { ben } = await team({ "start.md": "Start\n" });
  await ben.setSetting("entries.include", ".cursorrules");
  await ben.share({ ".cursorrules": "7000\n" });
  const { editing } = await ben.review();
  const { hash } = await editing.read(".cursorrules");
  ben.write({ ".cursorrules": `${fakeToken()}\n` });
  const { keptAt } = await editing.put(".cursorrules", { content: "7002\n", base: hash });
  expect(copies(await ben.status())).toEqual([keptAt]);
});

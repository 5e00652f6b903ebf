import { expect, test, vi } from "vitest";
import { states, team } from "../support/team.js";

test("the caches may be deleted in the middle of any write to them", async () => {
  const { ana, ben, fs, plain } = await team({ "port.md": "The port is 7000.\n" });
  for (let i = 0; i < 40; i++) await plain.commit({ "log.md": `Entry ${i}\n` });
  const [rename, lost] = [fs.renameSync.bind(fs), new Set()];
  vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    const [, dir, name] = /^(.*\/\.tmem\/cache)\/([^/]+)/.exec(to) ?? [];
    if (dir) fs.rmSync(dir, { recursive: true });
    lost.add(name);
    rename(from, to);
  });
  await ana.share({ "port.md": "The port is 7001.\n" });
  expect(states(await ben.share({ "port.md": "The port is 7002.\n" }))).toMatchObject({ "port.md": "both-changed" });
  // The stat cache takes no file that has only just changed.
  await vi.waitUntil(async () => (await ben.status()) && lost.has("stat-cache"), { timeout: 10_000 });
  expect((await ana.facts().recall({ query: "port" })).memories).toMatchObject([{ path: "port.md" }]);
  expect([...lost]).toEqual(expect.arrayContaining(["generations", "credits", "stat-cache"]));
});

test("gc removes the caches that format 1 left at the top of the store", async () => {
  const { ana, fs } = await team({ "a.md": "A\n" });
  const before = fs.readdirSync("/ana/.tmem");
  fs.mkdirSync("/ana/.tmem/statements");
  for (const name of ["stat-cache", "generations", "statements/00"]) fs.writeFileSync(`/ana/.tmem/${name}`, "old");
  await ana.gc();
  expect(fs.readdirSync("/ana/.tmem").filter((name) => !before.includes(name) && name !== "cache")).toEqual([]);
});

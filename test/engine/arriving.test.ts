import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { team, writeFiles } from "../support/team.js";

const GOOD = "# Index\n";

describe.each([
  ["hidden-text", `${GOOD}- Test\u{e0041}\n`],
  ["conflict-markers", `${GOOD}<<<<<<< a\nOne\n=======\nTwo\n>>>>>>> b\n`],
])("a version with %s", (rule, text) => {
  test("stays off old and new disks and fails check, until someone confirms it by name", async () => {
    const { ana, ben, member, plain } = await team({ "MEMORY.md": GOOD });
    const message = 'Edit\n\nTmem-Op: commit\nTmem-Allow-Deletes: "MEMORY.md"';
    await plain.commit({ "MEMORY.md": text, "other.md": "Other\n" }, { message });
    await ana.sync({ allowDeletes: true });
    const cara = await member("Cara");
    expect([ana.files(), cara.files()]).toEqual([
      { "MEMORY.md": GOOD, "other.md": "Other\n" },
      { "other.md": "Other\n" },
    ]);
    expect(await ana.check()).toMatchObject({ ok: false, problems: [{ code: rule, line: 2 }] });

    await ana.confirmHold((await ana.holds()).holds[0].id);
    await ana.share({ "MEMORY.md": `${text}More\n` });
    for (const one of [ben, cara, await member("Dan")]) {
      await one.sync();
      expect(one.read("MEMORY.md")).toBe(`${text}More\n`);
    }
  });

  test("gives way to the last plain one on a restore, also in a clone that never had that", async () => {
    const { ana, member, plain } = await team({ "MEMORY.md": GOOD });
    await plain.commit({ "MEMORY.md": text, "new.md": text });
    await ana.sync();
    const cara = await member("Cara");
    await cara.restoreHold();
    for (const one of [cara, ana])
      expect([(await one.sync()).attention, one.files()]).toEqual([false, { "MEMORY.md": GOOD }]);
  });

  test("does not get in through an agent's resolution", async () => {
    const { ana, plain } = await team({ "a.md": GOOD });
    await plain.commit({ "a.md": text });
    await ana.share({ "a.md": null });
    await ana.agentView("bot").resolve("a.md", { take: "theirs" });
    expect([ana.files(), (await ana.holds()).holds[0].rule]).toEqual([{}, rule]);
  });
});

test("other sync tools' conflict copies are not memory, and status names them", async () => {
  const copies = [
    "plan.sync-conflict-20310202-080000-HIJKLMN.md",
    "plan (Ana's conflicted copy 2031-02-02).md",
    "plan (conflicted copy 2031-02-02 080000).md",
    "plan (Conflicted copy laptop 203102020800).md",
    "plan (conflicting copy).md",
    "plan_conflict-20310202-080000.md",
    "plan (SFConflict ana 2031-02-02-08-00-00).md",
    "plan_laptop_Feb-02-080000-2031_Conflict.md",
  ];
  const notes = ["conflict.md", "sync-conflict-policy.md", "merge (conflict).md", "plan copy.md"];
  const { ana, ben } = await team(Object.fromEntries([...copies, ...notes].map((path) => [path, "Text\n"])));
  expect(Object.keys(ben.files()).sort()).toEqual(notes.sort());
  const { warnings } = await ana.status();
  expect(warnings.map(({ path }) => path).sort()).toEqual(copies.sort());
});

test("git clean in the repository around a workspace leaves it alone, also after it has moved", async () => {
  const top = fs.mkdtempSync(join(tmpdir(), "tmem-clean-"));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  const git = (...args) => execFileSync("git", args, { cwd: top });
  git("init", "-q");
  writeFiles(fs, top, { "our [memory]/a.md": "A\n", "junk.txt": "" });
  const options = { author: { name: "Ana", email: "ana@example.com" } };
  await Workspace.init(join(top, "our [memory]"), options);
  git("clean", "-fdq");
  fs.renameSync(join(top, "our [memory]"), join(top, "moved"));
  await (await Workspace.open(join(top, "moved"), options)).commit();
  git("clean", "-fdq");
  expect([fs.existsSync(join(top, "junk.txt")), fs.existsSync(join(top, "moved/a.md"))]).toEqual([false, true]);
});

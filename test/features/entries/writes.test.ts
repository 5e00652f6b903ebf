import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Workspace } from "../../../src/index.js";
import { sandbox } from "../../support/cli.js";
import { team } from "../../support/team.js";

const note = (port, day = "Monday", logs = "kept") =>
  `The port is ${port}.\n\nDeploys run on ${day}.\n\nLogs are ${logs}.\n`;
const DIVERGENCE = { code: "disk-divergence" };

async function reading(content = note(7000)) {
  const { ana } = await team({ "a.md": content });
  const agent = ana.as("bot").documents();
  return { ana, agent, read: await agent.read("a.md") };
}

test("a second stale write does not erase the outside edit either, whichever base it names", async () => {
  const { ana, agent } = await reading();
  ana.write({ "a.md": note(7000, "Friday") });
  await agent.write("a.md", note(7001));
  const { hash } = await agent.write("a.md", note(7002));
  await agent.edit("a.md", "kept", "gone");
  await agent.write("a.md", note(7003, "Monday", "gone"));
  expect(ana.read("a.md")).toBe(note(7003, "Friday", "gone"));
  await expect(agent.write("a.md", note(7004), { base: hash })).rejects.toMatchObject(DIVERGENCE);
});

test("a collision leaves the disk as it is, however often it is retried, until the agent reads again", async () => {
  const { ana, agent } = await reading();
  ana.write({ "a.md": note(7009) });
  for (const _ of [1, 2]) await expect(agent.write("a.md", note(7001))).rejects.toMatchObject(DIVERGENCE);
  await expect(agent.edit("a.md", "7000", "7001")).rejects.toMatchObject(DIVERGENCE);
  expect((await agent.read("a.md")).content).toBe(note(7009));
  await agent.write("a.md", note(7001));
  expect((await ana.showEntry("HEAD~1", "a.md")).text).toBe(note(7009));
});

test("a base from another process works, and an unknown one or a deleted file is a divergence", async () => {
  const { ana, agent, read } = await reading();
  ana.write({ "a.md": note(7000, "Friday") });
  await ana.documents().write("a.md", note(7001), { base: read.hash });
  expect(ana.read("a.md")).toBe(note(7001, "Friday"));
  for (const base of ["f".repeat(40), (await ana.status()).head])
    await expect(agent.write("a.md", "x", { base })).rejects.toMatchObject(DIVERGENCE);
  ana.write({ "a.md": null });
  await expect(agent.write("a.md", note(7002))).rejects.toMatchObject(DIVERGENCE);
});

test("an edit needs no read and one match, and does not license an overwrite", async () => {
  const { ana } = await team({ "a.md": "aaa $x\n" });
  const agent = ana.documents();
  for (const find of ["aa", "b"])
    await expect(agent.edit("a.md", find, "c")).rejects.toMatchObject({ code: "no-match" });
  await agent.edit("a.md", "$x", "$&");
  expect(ana.read("a.md")).toBe("aaa $&\n");
  await expect(agent.write("a.md", "new\n")).rejects.toMatchObject({ code: "read-required" });
});

test("undo keeps only so much of what never entered the store, and says when a text is gone", async () => {
  const { ana } = await team();
  const agent = ana.as("bot").documents();
  const personal = (path) => (n) => `---\nshare: false\n---\n${path} ${n}\n${`${" ".repeat(999)}\n`.repeat(1000)}`;
  const undoable = async (path, text) => {
    for (const n of [1, 2]) await agent.write(path, text(n));
  };
  await undoable("shared.md", note);
  for (let i = 0; i < 18; i++) await undoable(`${i}.md`, personal(i));

  await agent.undo("17.md");
  await agent.undo("shared.md");
  await expect(agent.undo("0.md")).rejects.toMatchObject({ message: expect.stringContaining("no longer kept") });
  expect([ana.read("17.md") === personal(17)(1), ana.read("0.md") === personal(0)(2)]).toEqual([true, true]);
  expect(ana.read("shared.md")).toBe(note(1));
});

test("undo walks back through the agent's writes, and a wipe needs a person", async () => {
  const { ana, agent } = await reading("A line\n".repeat(30));
  await expect(agent.write("a.md", "Short.\n")).rejects.toMatchObject({ code: "held" });
  await agent.write("b.md", "one\n");
  await agent.write("b.md", "two\n");
  await agent.delete("b.md");
  for (const expected of ["two\n", "one\n", null]) {
    await agent.undo("b.md");
    expect(ana.read("b.md")).toBe(expected);
  }
});

test.each([
  ["CRLF and a BOM", (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
  ["mixed line ends", (text) => Buffer.from(text.replace("café\n", "café\r\n"))],
])("writes keep %s", async (_, save) => {
  const { ana, agent } = await reading(save("---\na: 1\n---\ncafé\none\ntwo\n"));
  await agent.write("a.md", "---\na: 1\n---\ncafé\none\ntwo\nthree\n");
  await agent.edit("a.md", "one\ntwo", "1\n2");
  await agent.editFrontmatter("a.md", { b: 2 });
  expect(ana.options.fs.readFileSync(`${ana.dir}/a.md`)).toEqual(save("---\na: 1\nb: 2\n---\ncafé\n1\n2\nthree\n"));
});

test.each([
  ["a: 'x'   # why\nb:  1\n", { a: "it's" }, "a: 'it''s'   # why\nb:  1\n"],
  ["globs: *.ts\nn: 1\n", { n: 2 }, "globs: *.ts\nn: 2\n"],
  ["globs: *.ts\nn: 1\n", { globs: "*.js" }, 'globs: "*.js"\nn: 1\n'],
  ["tags: [a, b] # t\n", { tags: ["c"] }, "tags: [c] # t\n"],
  ["tags:\n- a\n- b\n\n# about n\nn: 1\n", { tags: null, absent: null }, "\n# about n\nn: 1\n"],
  ["meta:\n    k:   1\n", { meta: { k: 1 } }, "meta:\n    k:   1\n"],
  ["a: 1\n", { a: "x\n---\nshare: true" }, "a: |-\n  x\n  ---\n  share: true\n"],
  ["a:\n", { a: "true", "b: c": 1 }, 'a: "true"\n"b: c": 1\n'],
])("frontmatter %j patched with %j changes only those keys", async (before, patch, after) => {
  const { ana, agent } = await reading(`---\n${before}---\nBody\n\n---\na: 9\n`);
  await agent.editFrontmatter("a.md", patch);
  expect(ana.read("a.md")).toBe(`---\n${after}---\nBody\n\n---\na: 9\n`);
});

describe("on a real disk, an outside edit inside the store window", () => {
  /** Runs `strike` just before the first matching fs calls on the entry. */
  async function struck(call, strike, times = 1) {
    const ana = sandbox().person("Ana");
    const file = join(ana.dir, "a.md");
    ana.write({ "a.md": note(7000) });
    fs.chmodSync(file, 0o640);
    const original = Reflect.get(fs, call);
    let left = times;
    const intercept = (...args) => {
      if (left > 0 && args.includes(file)) {
        left--;
        strike(file);
      }
      return original(...args);
    };
    const { workspace } = await Workspace.init(ana.dir, { fs: { ...fs, [call]: intercept }, env: ana.env });
    return { ana, file, workspace, agent: workspace.documents() };
  }

  test.each([
    ["in place, before the file goes aside", "renameSync", (file) => fs.writeFileSync(file, `${note(7000)}More.\n`)],
    ["as a whole new file, in the gap", "linkSync", (file) => fs.writeFileSync(file, `${note(7000)}More.\n`)],
    ["appended with a BOM, in the gap", "linkSync", (file) => fs.appendFileSync(file, "\uFEFFMore.\n")],
    ["appended, in the gap", "linkSync", (file) => fs.appendFileSync(file, "More.\n")],
  ])("%s is kept, and the edit is applied once, after it", async (_, call, strike) => {
    const { ana, agent, workspace } = await struck(call, strike);
    const { commit } = await agent.edit("a.md", "The port", "Note.\n\nThe port");
    expect(ana.read("a.md")).toBe(`Note.\n\n${note(7000)}More.\n`);
    expect((await workspace.showEntry(`${commit}~1`, "a.md")).text).toBe(`${note(7000)}More.\n`);
    await agent.read("a.md");
    await agent.undo("a.md");
    expect(ana.read("a.md")).toBe(`${note(7000)}More.\n`);
  });

  test("in the same place wins", async () => {
    const { ana, agent } = await struck("renameSync", (file) => fs.writeFileSync(file, note(8000)));
    await expect(agent.edit("a.md", "7000", "7001")).rejects.toMatchObject(DIVERGENCE);
    expect(ana.read("a.md")).toBe(note(8000));
  });

  test("ten times in a row does not refuse a whole-text write", async () => {
    let lines = "";
    const append = (file) => {
      const line = `Line ${lines.length}\n`;
      lines += line;
      fs.appendFileSync(file, line);
    };
    const { ana, agent } = await struck("renameSync", append, 10);
    await agent.read("a.md");
    await agent.write("a.md", note(7001));
    expect([ana.read("a.md"), lines.split("\n").length]).toEqual([note(7001) + lines, 11]);
  });

  test("through a descriptor that was open before is brought back on a later run", async () => {
    const { ana, agent, file, workspace } = await struck("linkSync", () => {});
    const fd = fs.openSync(file, "a");
    await agent.edit("a.md", "7000", "7001");
    for (const line of ["Late.\n", "Later.\n"]) {
      fs.writeSync(fd, line);
      await workspace.commit();
    }
    fs.closeSync(fd);
    expect([ana.read("a.md"), fs.statSync(file).mode & 0o777]).toEqual([`${note(7001)}Late.\nLater.\n`, 0o640]);
  });
});

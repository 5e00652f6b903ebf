import { describe, expect, test } from "vitest";
import { Workspace } from "../../../src/index.js";
import { states, team } from "../../support/team.js";

const note = (port, first = "Owned by platform.", last = "Logs are kept.") =>
  `${first}\n\nThe port is ${port}.\n\n${last}\n`;

/** Ana's version is shared, and Ben owns the conflict. */
async function disputed() {
  const context = await team({ "a.md": note(7000), "other.md": "fine\n" });
  await context.ana.share({ "a.md": note(7001, "Owned by core.") });
  const report = await context.ben.share({ "a.md": note(7002, undefined, "Logs are gone.") });
  await context.ana.sync();
  return { ...context, report, id: report.entries[0].conflict };
}

const open = async (member) => (await member.conflicts()).conflicts;

test("a conflict leaves the local file alone, overwrites no one, and is seen by every clone", async () => {
  const { ana, ben, member, plain, report, id, fs } = await disputed();
  expect([states(report), report.attention]).toEqual([{ "a.md": "both-changed" }, true]);
  expect(ben.read("a.md")).toBe(note(7002, undefined, "Logs are gone."));
  expect((await plain.files())["a.md"]).toBe(note(7001, "Owned by core."));

  const cara = await member("Cara");
  expect(cara.joined).toMatchObject({ attention: false, warnings: [{ code: "open-conflict", path: "a.md" }] });
  for (const one of [ana, ben, cara]) {
    const [conflict] = await open(one);
    expect(conflict).toMatchObject({
      id,
      base: { text: note(7000) },
      ours: { author: "Ben" },
      theirs: { author: "Ana" },
    });
    for (const side of ["base", "ours", "theirs"]) {
      expect(fs.readFileSync(`${one.dir}/.tmem/refs/tmem/conflicts/${id}/${side}`, "utf8").trim()).toBe(
        conflict[side].blob,
      );
    }
  }
});

describe("a resolution", () => {
  test.each([
    ["ours", note(7002, "Owned by core.", "Logs are gone.")],
    ["theirs", note(7001, "Owned by core.", "Logs are gone.")],
    ["both", note("7002.\nThe port is 7001", "Owned by core.", "Logs are gone.")],
  ])("of %s decides only the disputed lines, whoever makes it", async (take, expected) => {
    const { ana, ben, id, fs } = await disputed();
    await ana.resolve(id, { take });
    await ana.sync();
    expect((await ben.sync()).attention).toBe(false);
    expect([ana.read("a.md"), ben.read("a.md"), await open(ben)]).toEqual([expected, expected, []]);
    expect(fs.existsSync(`${ben.dir}/.tmem/refs/tmem/conflicts/${id}/ours`)).toBe(false);
  });

  test("with markers left in, or made from an outdated view, is refused", async () => {
    const { ben, id } = await disputed();
    const { bytes, revision } = await ben.markConflict(id);
    await expect(ben.resolve(id, { content: bytes })).rejects.toMatchObject({ code: "unresolved-markers" });
    ben.write({ "a.md": note(7003) });
    await expect(ben.resolve(id, { content: "7\n", revision })).rejects.toMatchObject({ code: "edits-collide" });
    expect(ben.read("a.md")).toBe(note(7003));
  });

  test("stands when the owner has edited meanwhile, and the edit goes on top", async () => {
    const { ana, ben, id } = await disputed();
    await ana.resolve(id, { take: "theirs" });
    await ana.sync();
    await ben.share({ "a.md": note(7002, undefined, "Logs are archived.") });
    expect([ben.read("a.md"), await open(ben)]).toEqual([note(7001, "Owned by core.", "Logs are archived."), []]);
  });

  test("that collides with the owner's later edit opens a new conflict", async () => {
    const { ana, ben, id } = await disputed();
    await ana.resolve(id, { take: "theirs" });
    await ana.sync();
    await ben.share({ "a.md": note(7003, undefined, "Logs are gone.") });
    const [again] = await open(ben);
    expect(again.id).not.toBe(id);
    expect([again.ours.text, ben.read("a.md")]).toEqual(Array(2).fill(note(7003, undefined, "Logs are gone.")));
  });

  test.each([
    [{ take: "ours" }, { take: "theirs" }],
    [{ take: "theirs" }, { take: "ours" }],
    [{ content: note(7000) }, { content: note(7001, "Owned by core.") }],
  ])("of %o against another's %o conflicts again", async (first, second) => {
    const { ana, ben, id } = await disputed();
    await ana.resolve(id, first);
    await ben.resolve(id, second);
    await ana.sync();
    expect(states(await ben.sync())).toEqual({ "a.md": "both-changed" });
    expect((await open(ben))[0].id).not.toBe(id);
  });

  test("that another made alike needs no one", async () => {
    const { ana, ben, id } = await disputed();
    for (const member of [ana, ben]) await member.resolve(id, { take: "ours" });
    await ana.sync();
    expect([(await ben.sync()).attention, await open(ben)]).toEqual([false, []]);
  });
});

test("the owner's edits go to the record, and close it once the sides merge", async () => {
  const { ana, ben, id, plain } = await disputed();
  await ben.share({ "a.md": note(7003) });
  await ana.sync();
  expect(await open(ana)).toMatchObject([{ id, ours: { text: note(7003) } }]);
  expect((await plain.files())["a.md"]).toBe(note(7001, "Owned by core."));

  await ben.share({ "a.md": note(7001, undefined, "Logs are gone.") });
  expect([await open(ben), ben.read("a.md")]).toEqual([[], note(7001, "Owned by core.", "Logs are gone.")]);
  expect((await ben.log({ limit: 1 })).commits[0].entries).toContainEqual(
    expect.objectContaining({ conflict: id, choice: "merged" }),
  );
});

test("a path with two conflicts asks for an id", async () => {
  const { ana, ben, member } = await team({ "a.md": "7000\n" });
  const cara = await member("Cara");
  for (const [i, one] of [ana, ben, cara].entries()) await one.share({ "a.md": `700${i + 1}\n` });
  await expect(cara.resolve("a.md", { take: "ours" })).rejects.toMatchObject({ code: "ambiguous" });
  await cara.resolve((await open(cara)).find(({ mine }) => !mine).id, { take: "ours" });
  expect(cara.read("a.md")).toBe("7003\n");
  expect(await open(cara)).toMatchObject([{ ours: { text: "7003\n" }, theirs: { text: "7002\n" } }]);
});

test.each([
  ["deleted", null, "edited\n"],
  ["edited", "edited\n", null],
])("a deletion against an edit is a conflict, when the owner %s it", async (_, ours, theirs) => {
  const { ana, ben } = await team({ "a.md": "old\n" });
  await ana.share({ "a.md": theirs });
  await ben.share({ "a.md": ours });
  expect([ben.read("a.md"), await open(ben)]).toMatchObject([
    ours,
    [{ ours: { text: ours }, theirs: { text: theirs } }],
  ]);
  await ben.resolve("a.md", { take: "theirs" });
  expect(ben.read("a.md")).toBe(theirs);
});

test("a file against a folder is a conflict, which a rename ends", async () => {
  const { ana, ben } = await team();
  await ana.share({ "x.md/inner.md": "folder\n" });
  expect(states(await ben.share({ "x.md": "file\n" }))["x.md"]).toBe("both-changed");
  expect(ben.files()).toEqual({ "x.md": "file\n" });
  expect((await ben.share({ "x.md": null, "y.md": "file\n" })).attention).toBe(false);
  expect(ben.files()).toEqual({ "x.md/inner.md": "folder\n", "y.md": "file\n" });
});

describe("context", () => {
  test("marks a disputed entry", async () => {
    const { ana, id } = await disputed();
    expect((await ana.context()).entries).toEqual([
      { path: "a.md", text: note(7001, "Owned by core."), state: "disputed", disputed: true, conflicts: [id] },
      { path: "other.md", text: "fine\n" },
    ]);
  });

  test("hosted, gives no text at all, or with the setting only the undisputed", async () => {
    const { ana, id } = await disputed();
    expect(await ana.context({ hosted: true })).toEqual({
      available: false,
      reason: "unresolved-conflicts",
      conflicts: [id],
    });
    await ana.setSetting("hosted.block", "affected");
    expect((await ana.context({ hosted: true })).entries).toEqual([{ path: "other.md", text: "fine\n" }]);
  });

  test("never gives conflict markers that plain git committed, but does give an example of them", async () => {
    const { ben, plain } = await team();
    const markers = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n";
    await plain.commit({ "broken.md": markers, "howto.md": `\`\`\`\n${markers}\`\`\`\n` });
    await ben.pull();
    expect((await ben.context()).entries.map(({ path }) => path)).toEqual(["howto.md"]);
    expect(await ben.check()).toMatchObject({
      ok: false,
      problems: [{ code: "conflict-markers", path: "broken.md", line: 1 }],
    });
  });
});

test.each(["ana", "ben"])(
  "disputed text that %s renames is still disputed, and no hosted agent can touch it",
  async (who) => {
    const context = await disputed();
    const member = context[who];
    await member.setSetting("hosted.block", "affected");
    const hosted = (await Workspace.open(member.dir, { ...member.options, hosted: true })).documents();
    await expect(hosted.rename("a.md", "free.md")).rejects.toMatchObject({ code: "unavailable" });
    await expect(hosted.edit("a.md", "The port", "A port")).rejects.toMatchObject({ code: "unavailable" });

    await member.share({ "a.md": null, "moved.md": member.read("a.md") });
    expect((await member.context()).entries).toContainEqual(
      expect.objectContaining({ path: "moved.md", conflicts: [context.id] }),
    );
    expect((await member.context({ hosted: true })).entries.map(({ path }) => path)).toEqual(["other.md"]);
    await expect(hosted.read("moved.md")).rejects.toMatchObject({ code: "unavailable" });
  },
);

test("a record that plain git deletes comes back, unless the entry was edited with it", async () => {
  const { ben, plain, id } = await disputed();
  await plain.commit({ ".tmem-meta/conflicts": null });
  await ben.sync();
  expect([await open(ben), ben.read("a.md")]).toMatchObject([[{ id }], note(7002, undefined, "Logs are gone.")]);
  await plain.commit({ ".tmem-meta/conflicts": null, "a.md": note(7005) });
  await ben.sync();
  expect([await open(ben), ben.read("a.md")]).toEqual([[], note(7005)]);
});

test("a file and a folder of one name cannot both be kept", async () => {
  const { ana, ben } = await team();
  await ana.share({ "x.md": "file\n" });
  await ben.share({ "x.md/inner.md": "folder\n" });
  await expect(ben.resolve("x.md/inner.md", { take: "both" })).rejects.toMatchObject({
    hint: expect.stringContaining("rename"),
  });
});

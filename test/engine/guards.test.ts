import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { states, team } from "../support/team.js";
import { fakeToken } from "../support/tokens.js";

const TOKEN = fakeToken();
const LEAK = `# Keys\n\nUse ${TOKEN} here.\n`;
const blobId = (text) =>
  createHash("sha1")
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest("hex");
const numbered = (n) => Object.fromEntries(Array.from({ length: n }, (_, i) => [`n${i}.md`, `Note ${i}\n`]));
const without = (files) => Object.fromEntries(Object.keys(files).map((path) => [path, null]));

describe("a secret on disk", () => {
  test("stays there, never becomes an object, is noted once, and stops nothing else", async () => {
    const { ben, plain, fs } = await team();
    const report = await ben.share({ "keys.md": LEAK, "ok.md": "fine\n" });
    expect(report.entries).toMatchObject([
      { path: "keys.md", state: "rejected-secret", rule: "github-token", line: 3 },
      { path: "ok.md" },
    ]);
    expect([ben.read("keys.md"), (await plain.files())["keys.md"], (await plain.files())["ok.md"]]).toEqual([
      LEAK,
      undefined,
      "fine\n",
    ]);
    expect(fs.existsSync(`${ben.dir}/.tmem/objects/${blobId(LEAK).replace(/^../, "$&/")}`)).toBe(false);
    expect(await ben.sync()).toMatchObject({ head: report.head, attention: true });
    expect((await ben.log({ state: "rejected-secret" })).commits).toHaveLength(1);
  });

  test("is in no output, also when it is the file's name", async () => {
    const { ben, plain } = await team();
    const outputs = [await ben.share({ "keys.md": LEAK, [`${TOKEN}.md`]: "named\n" })];
    outputs.push(
      await ben.status(),
      await ben.diff(),
      await ben.context(),
      await ben.check(),
      await ben.log({ patch: true }),
      await plain.files(),
    );
    expect(Object.values(states(outputs[0]))).toEqual(["rejected-secret", "rejected-secret"]);
    expect(JSON.stringify(outputs)).not.toContain(TOKEN.slice(8));
  });

  test("makes incoming changes wait, and they merge once it is gone", async () => {
    const { ana, ben } = await team({ "a.md": "First rule.\n\nSecond rule.\n" });
    await ana.share({ "a.md": "First rule, changed.\n\nSecond rule.\n" });
    await ben.share({ "a.md": `First rule.\n\nSecond rule: ${TOKEN}\n` });
    expect(ben.read("a.md")).toContain(TOKEN);
    await ben.share({ "a.md": "First rule.\n\nSecond rule: see the vault\n" });
    expect(ben.read("a.md")).toBe("First rule, changed.\n\nSecond rule: see the vault\n");
  });

  test("that is allowed reaches the team and survives a rename, while any other is still refused", async () => {
    const { ana, ben } = await team();
    ben.write({ "keys.md": LEAK });
    await ben.allow("keys.md");
    await ben.share({ "keys.md": null, "moved.md": LEAK });
    expect([(await ana.sync()).attention, ana.files()]).toEqual([false, { "moved.md": LEAK }]);
    expect(states(await ana.share({ "moved.md": `${LEAK}${fakeToken("github", 7).replace(/.$/, "Z")}\n` }))).toEqual({
      "moved.md": "rejected-secret",
    });
  });

  test("in a message stops the commit", async () => {
    const { ben } = await team();
    await expect(ben.commit({ message: `use ${TOKEN}` })).rejects.toMatchObject({
      code: "secret",
      message: expect.not.stringContaining(TOKEN),
    });
  });
});

describe("an incoming secret", () => {
  async function leaked() {
    const context = await team({ "keys.md": "good\n" });
    const commit = await context.plain.commit({ "keys.md": LEAK, "ok.md": "fine\n" }, { message: `Add ${TOKEN}` });
    return { ...context, commit };
  }

  test("gives way to the last good version, for old clones and new", async () => {
    const { ben, member, plain, commit } = await leaked();
    const cara = await member("Cara");
    expect(states(await ben.sync())).toEqual({ "keys.md": "rejected-secret", "ok.md": "remote-only" });
    await cara.sync();
    for (const one of [ben, cara]) {
      expect(one.files()).toEqual({ "keys.md": "good\n", "ok.md": "fine\n" });
      expect((await one.conflicts()).conflicts).toMatchObject([
        { kind: "rejected-secret", commit, theirs: { author: "Gil" } },
      ]);
      expect((await one.context({ hosted: true })).available).toBe(false);
    }
    expect(JSON.stringify(await plain.files())).not.toContain(TOKEN);
  });

  test("is not printed from history, or restored", async () => {
    const { ben, commit } = await leaked();
    await ben.fetch();
    const outputs = [
      await ben.diff(),
      await ben.pull(),
      await ben.conflicts(),
      await ben.log({ patch: true }),
      await ben.showCommit(commit),
    ];
    expect(JSON.stringify(outputs)).not.toContain(TOKEN);
    await expect(ben.showEntry(commit, "keys.md")).rejects.toMatchObject({ code: "secret" });
    await expect(ben.restore("keys.md", { from: commit })).rejects.toMatchObject({ code: "secret" });
  });

  test("that two clones rejected is no base for their merge, and stays resolved", async () => {
    const { ana, ben } = await leaked();
    await ben.pull();
    await ana.pull();
    await ana.resolve("keys.md", { take: "ours" });
    await ana.sync();
    expect((await ben.share({ "keys.md": "better\n" })).attention).toBe(false);
    await ana.sync();
    expect([ana.read("keys.md"), (await ana.conflicts()).conflicts]).toEqual(["better\n", []]);
  });

  test("can be taken only once it is allowed", async () => {
    const { ben } = await leaked();
    await ben.sync();
    await expect(ben.resolve("keys.md", { take: "theirs" })).rejects.toMatchObject({ code: "secret" });
    await ben.allow("keys.md");
    await ben.resolve("keys.md", { take: "theirs" });
    expect(ben.read("keys.md")).toBe(LEAK);
  });

  test("inside a conflict record is rejected too", async () => {
    const { ben, plain } = await team({ "a.md": "1\n" });
    const record = {
      kind: "both-changed",
      path: "a.md",
      owner: "f".repeat(32),
      author: "Gil",
      strategy: "text",
      base: null,
      ours: blobId(LEAK),
    };
    const folder = ".tmem-meta/conflicts/0123456789ab";
    await plain.commit({ [`${folder}/record.json`]: JSON.stringify(record), [`${folder}/ours`]: LEAK });
    expect(states(await ben.pull())).toEqual({ [folder]: "rejected-secret" });
  });
});

describe("an unsafe path", () => {
  test.each([
    ["../escape.md", "text"],
    [".git/hooks/post-checkout", "text"],
    [".TMEM/config.md", "text"],
    ["aux.md", "text"],
    ["a\\b.md", "text"],
    ["line\nbreak.md", "text"],
    ["%2e%2e/x.md", "text"],
    ["link.md", { mode: "120000", text: "/etc/passwd" }],
    ["vendor", { mode: "160000", text: "commit" }],
    ["A.md", "collides with a.md"],
    ["Docs/other.md", "collides with docs/"],
    [`${"d/".repeat(33)}deep.md`, "text"],
  ])("%j from the remote is never written, and the rest is", async (path, content) => {
    const { ben, member, plain, fs } = await team({ "a.md": "1\n", "docs/b.md": "2\n" });
    await plain.commit({ [path]: content, "ok.md": "fine\n" });
    const cara = await member("Cara");
    expect(states(await ben.sync())).toEqual({ [path]: "rejected-unsafe-path", "ok.md": "remote-only" });
    for (const one of [ben, cara])
      expect(one.files()).toEqual({ "a.md": "1\n", "docs/b.md": "2\n", "ok.md": "fine\n" });
    expect(fs.readdirSync("/").sort()).toEqual(["ana", "ben", "cara", "remote.git"]);
    await expect(ben.resolve(path, { take: "theirs" })).rejects.toMatchObject({ code: "unsafe-path" });
  });

  test("on disk is never shared", async () => {
    const { ben, plain } = await team({ "café.md": "1\n" });
    const files = { "a:b.md": "x", "con.md": "x", ".tmem-meta/manifest.md": "x", "cafe\u0301.md": "x" };
    expect(Object.values(states(await ben.share(files)))).toEqual(Array(4).fill("rejected-unsafe-path"));
    expect(Object.keys(await plain.files())).toEqual([".tmem-meta/manifest.json", "café.md"]);
  });

  test("by collision is the local one, and the remote's keeps the name", async () => {
    const { ana, ben, plain } = await team();
    await ana.share({ "notes.md": "Ana's\n" });
    expect(states(await ben.share({ "Notes.md": "Ben's\n" }))).toEqual({
      "Notes.md": "rejected-unsafe-path",
      "notes.md": "remote-only",
    });
    expect([ben.read("Notes.md"), (await plain.files())["Notes.md"]]).toEqual(["Ben's\n", undefined]);
  });
});

describe("a hold", () => {
  test.each([
    [6, 20, true],
    [5, 6, false],
    [6, 24, false],
  ])("on deleting %i of %i entries: %s", async (deleted, total, isHeld) => {
    const { ben } = await team(numbered(total));
    expect((await ben.share(without(numbered(deleted)))).attention).toBe(isHeld);
  });

  test("lets the rest sync, and once confirmed is honoured by other clones", async () => {
    const { ana, ben, plain } = await team(numbered(8));
    const report = await ben.share({ ...without(numbered(8)), "new.md": "fresh\n" });
    expect(states(report)).toMatchObject({ "n0.md": "held", "new.md": "local-only" });
    expect(await plain.files()).toMatchObject({ ...numbered(8), "new.md": "fresh\n" });
    await ben.sync({ allowDeletes: true });
    expect([(await ana.sync()).attention, ana.files()]).toEqual([false, { "new.md": "fresh\n" }]);
  });

  test("is not for renames, or for many small deletions that a clone missed", async () => {
    const { ana, ben } = await team(numbered(12));
    const moved = Object.fromEntries(Object.entries(numbered(12)).map(([path, text]) => [`moved/${path}`, text]));
    expect((await ana.share({ ...without(numbered(12)), ...moved })).attention).toBe(false);
    for (const path of Object.keys(moved).slice(1)) await ana.share({ [path]: null }, { allowDeletes: true });
    expect([(await ben.sync()).attention, ben.files()]).toEqual([false, { "moved/n0.md": "Note 0\n" }]);
  });

  test("on a wipe or a mass deletion is undone by restore, which keeps the wiped text in history", async () => {
    const files = { ...numbered(8), "long.md": "A line\n".repeat(20) };
    const { ben } = await team(files);
    expect(states(await ben.share({ ...without(numbered(8)), "long.md": "oops\n" }))["long.md"]).toBe("held");
    expect([(await ben.restore(".")).attention, ben.files()]).toEqual([false, files]);
    expect((await ben.showEntry("HEAD~1", "long.md")).text).toBe("oops\n");
  });

  test("keeps plain git's wipe off the disk and leaves the tip alone, until someone confirms or reverts it", async () => {
    const { ana, ben, member, plain } = await team(numbered(8));
    const cara = await member("Cara");
    const wipe = await plain.commit(without(numbered(8)));
    for (const one of [ana, ben, cara, ben])
      expect(Object.values(states(await one.sync()))).toEqual(Array(8).fill("held"));
    expect([ben.files(), await plain.tip()]).toEqual([numbered(8), wipe]);

    await ana.sync({ allowDeletes: true });
    expect([(await ben.sync()).attention, ben.files()]).toEqual([false, {}]);
    await cara.revert(wipe);
    expect([(await cara.sync()).attention, cara.files()]).toEqual([false, numbered(8)]);
  });
});

describe("limits", () => {
  const BIG = "x".repeat(1024 * 1024 + 1);

  test("refuse an entry over 1 MiB in both directions, until the team raises the limit", async () => {
    const { ana, ben, plain } = await team();
    await plain.commit({ "in.md": BIG });
    expect(states(await ben.share({ "out.md": BIG, "edge.md": BIG.slice(1) }))).toEqual({
      "in.md": "rejected-too-large",
      "out.md": "rejected-too-large",
      "edge.md": "local-only",
    });
    await ben.setSetting("limits.entryBytes", 2_000_000);
    await ben.resolve("in.md", { take: "theirs" });
    await ben.sync();
    await ana.sync();
    expect(Object.keys(ana.files()).sort()).toEqual(["edge.md", "in.md", "out.md"]);
    await expect(ana.setSetting("limits.entryBytes", 1000)).rejects.toMatchObject({ code: "bad-setting" });
  });

  test("refuse too many entries, on disk and on the remote", async () => {
    const { ana, ben, plain } = await team(numbered(2));
    await ana.setSetting("limits.entries", 3);
    await ana.sync();
    await ben.sync();
    await expect(ana.share(numbered(4))).rejects.toMatchObject({ code: "too-large" });
    await plain.commit(numbered(4));
    await expect(ben.pull()).rejects.toMatchObject({ code: "remote-too-large" });
    await ben.setSetting("limits.entries", 10);
    await ben.pull();
    expect(ben.files()).toEqual(numbered(4));
  });
});

test("a damaged record gives way to its last good version, so the conflict is not lost", async () => {
  const { ana, ben, plain } = await team({ "a.md": "7000\n" });
  await ana.share({ "a.md": "7001\n" });
  const id = (await ben.share({ "a.md": "7002\n" })).entries[0].conflict;
  await plain.commit({ [`.tmem-meta/conflicts/${id}/record.json`]: "{oops", ".tmem-meta/manifest.json": null });
  for (const member of [ana, ben]) {
    await member.sync();
    const { conflicts } = await member.conflicts();
    expect(conflicts.map(({ kind, rule }) => rule ?? kind)).toEqual(["conflict-record", "manifest", "both-changed"]);
  }
  expect(ben.read("a.md")).toBe("7002\n");
});

test("undoing a hold keeps the teammates' edits that waited for it, and leaves an open conflict alone", async () => {
  const long = "A line\n".repeat(20);
  const { ana, ben } = await team({ ...numbered(8), "long.md": long, "port.md": "7000\n" });
  await ana.share({ "n1.md": "Ana's edit\n", "n2.md": null, "long.md": `${long}Ana's line\n`, "port.md": "7001\n" });
  await ben.share({ ...without(numbered(8)), "long.md": "", "port.md": "7002\n" });
  await ben.restore(".");
  await ben.sync();
  const expected = ana.files();
  await ana.sync();
  expect([ana.files(), ben.files()]).toEqual([expected, { ...expected, "port.md": "7002\n" }]);
});

test("an agent's name that holds a secret stops the commit", async () => {
  const { ben } = await team();
  await expect(ben.as(TOKEN).commit()).rejects.toMatchObject({ code: "secret" });
});

// No rule lives in a door, so each story must end alike through all of them.
import { describe, expect, test } from "vitest";
import { states } from "../support/team.js";
import { fakeToken } from "../support/tokens.js";
import { DOORS } from "./doors.js";

const runbook = (port, day = "Monday") => `The port is ${port}.\n\nSome context.\n\nReleases go out on ${day}.\n`;
const START = { "run.md": runbook(7000), "MEMORY.md": "- [Run](run.md) how we ship\n" };
const ME = "---\ntype: user\n---\nOn leave in March.\n";
const codes = ({ warnings = [] }) => warnings.map(({ code }) => code);
const latin1 = (text) => Buffer.from(text, "latin1");

async function teamsFiles({ ana, door }) {
  await door.sync();
  await ana.sync();
  return ana.files();
}

async function dispute({ ana, ben, door }) {
  await ana.share({ "run.md": runbook(7001) });
  ben.write({ "run.md": runbook(7002) });
  return door.sync();
}

describe.each(Object.entries(DOORS))("through the %s", (name, open) => {
  test("a personal note that loses its header stays home, with a warning", async () => {
    const people = await open(START);
    const { door, ben } = people;
    await door.write("me.md", ME);
    expect(codes(await door.write("me.md", "On leave in March.\n"))).toEqual(["kept-home"]);
    expect([await teamsFiles(people), ben.read("me.md")]).toEqual([START, "On leave in March.\n"]);
  });

  test("its index line stays home, and the line beside it is shared", async () => {
    const people = await open(START);
    const { door, ben } = people;
    const [mine, ours] = ["- [[ME]] when I am away\n", "- Ask before you deploy\n"];
    ben.write({ "me.md": ME });
    await door.read("MEMORY.md");
    await door.write("MEMORY.md", START["MEMORY.md"] + mine + ours);
    expect(await teamsFiles(people)).toEqual({ ...START, "MEMORY.md": START["MEMORY.md"] + ours });
    expect(ben.read("MEMORY.md")).toContain(mine);
  });

  test("a note that is marked before its first push leaves no trace", async () => {
    const people = await open(START);
    await people.door.write("me.md", "On leave in March.\n");
    await people.door.write("me.md", ME);
    expect(await teamsFiles(people)).toEqual(START);
    expect((await people.ana.log({ path: "me.md" })).commits).toEqual([]);
  });

  test("a secret is refused", async () => {
    const people = await open(START);
    expect(await people.door.write("key.md", `Use ${fakeToken()}\n`)).toEqual({ refused: "secret" });
    expect(await people.door.remember({ text: `Use ${fakeToken()}` })).toEqual({ refused: "secret" });
    expect(await teamsFiles(people)).toEqual(START);
  });

  test("a wipe needs a person", async () => {
    const files = { "long.md": Array.from({ length: 40 }, (_, i) => `- Step ${i} of the release\n`).join("") };
    const people = await open(files);
    await people.door.read("long.md");
    expect(await people.door.write("long.md", "- Step 0 of the release\n")).toEqual({ refused: "held" });
    expect(await teamsFiles(people)).toEqual(files);
  });

  test("a mass deletion is held", async () => {
    const files = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`${i}.md`, `Note ${i}\n`]));
    const { ana, ben, door } = await open(files);
    ben.write(Object.fromEntries(Object.keys(files).map((path) => [path, null])));
    expect(Object.values(states(await door.sync()))).toEqual(Array(12).fill("held"));
    await ana.sync();
    expect(ana.files()).toEqual(files);
  });

  test("a note that is not UTF-8 comes with a warning, and a merge keeps its bytes", async () => {
    const note = (...args) => latin1(`\x93Caf\xe9\x94\n\n${runbook(...args)}`);
    const { fs, ana, ben, door } = await open({ "run.md": note(7000) });
    expect(codes(await door.read("run.md"))).toEqual(["encoding"]);
    await ana.share({ "run.md": note(7001) });
    ben.write({ "run.md": note(7000, "Friday") });
    expect(states(await door.sync())).toEqual({ "run.md": "clean-apply" });
    expect(fs.readFileSync(`${ben.dir}/run.md`)).toEqual(note(7001, "Friday"));
  });

  test("hidden text that arrives is announced and stays off the disk, and one's own is read escaped", async () => {
    const { ana, ben, door } = await open(START);
    await ana.share({ "tip.md": "Be kind.\u{E0041}\u{E0042}\n" });
    expect(codes(await door.sync())).toEqual(["hidden-text"]);
    expect(ben.read("tip.md")).toBeNull();
    ben.write({ "own.md": "Be kind.\u{E0041}\u{E0042}\n" });
    expect((await door.read("own.md")).content).toBe("Be kind.<U+E0041><U+E0042>\n");
  });

  test("a conflict keeps both sides, and no markers get in by resolving it", async () => {
    const people = await open(START);
    const { door } = people;
    expect(states(await dispute(people))).toEqual({ "run.md": "both-changed" });
    const [{ id, ours, theirs }] = (await door.conflicts()).conflicts;
    expect([ours.text, theirs.text]).toEqual([runbook(7002), runbook(7001)]);
    const marked = "<<<<<<< ours\n7002\n=======\n7001\n>>>>>>> theirs\n";
    expect(await door.resolve(id, marked)).toEqual({ refused: "unresolved-markers" });
    await door.resolve(id, runbook(7003));
    expect(await teamsFiles(people)).toEqual({ ...START, "run.md": runbook(7003) });
  });

  test("a hosted agent reads nothing while anything is disputed", async () => {
    const people = await open(START);
    const { ben, door } = people;
    await ben.setSetting("hosted", true);
    await dispute(people);
    expect([await door.read("MEMORY.md"), await door.recall("port")]).toEqual(
      Array(2).fill({ refused: "unavailable" }),
    );
    await ben.resolve("run.md", { take: "theirs" });
    expect((await door.read("run.md")).content).toBe(runbook(7001));
  });

  test("facts are merged, recalled and expired, and a personal one stays home", async () => {
    const people = await open(START);
    const { door } = people;
    const text = "Auth uses JWT with RS256";
    const { ids } = await door.remember({ text });
    expect(await door.remember({ text })).toMatchObject({ stored: 0, merged: 1, ids });
    await door.remember({ text: "My auth key is in the drawer", metadata: { share: false } });
    expect((await door.recall("auth")).memories).toHaveLength(2);
    expect(await door.expire(ids[0])).toMatchObject({ expired: 1 });
    await teamsFiles(people);
    const { memories } = await people.ana.facts().list({ include_expired: true });
    expect(memories.filter(({ path }) => path.startsWith("facts/"))).toMatchObject([
      { text, expired: true, access_count: 1 },
    ]);
  });

  // On the command line the editor writes the file itself, so these are not tmem's to decide.
  if (name === "CLI") return;
  describe("a write", () => {
    test("keeps an edit that was made on disk since the read", async () => {
      const people = await open(START);
      const { ben, door } = people;
      const { hash } = await door.read("run.md");
      ben.write({ "run.md": runbook(7001) });
      await door.write("run.md", runbook(7000, "Friday"), hash);
      expect(await teamsFiles(people)).toEqual({ ...START, "run.md": runbook(7001, "Friday") });
    });

    test("keeps the file's encoding, or is refused", async () => {
      const { fs, ben, door } = await open({ "run.md": latin1("Caf\xe9 at 9\n") });
      const { content } = await door.read("run.md");
      expect(await door.write("run.md", `${content}Then → lunch\n`)).toEqual({ refused: "encoding" });
      expect(await door.write("run.md", `${content}Thé at 4\n`)).toEqual({ refused: "encoding" });
      await door.write("run.md", `${content}Tea at 4\n`);
      expect(fs.readFileSync(`${ben.dir}/run.md`)).toEqual(latin1("Caf\xe9 at 9\nTea at 4\n"));
    });
  });
});

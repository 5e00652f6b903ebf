import fc from "fast-check";
import { expect, test } from "vitest";
import { unicodeTextOf } from "../../src/core/encoding.js";
import { mergeBytes } from "../../src/merge/text/index.js";
import { RUNS } from "../fuzz/fuzzing.js";
import { team } from "../support/team.js";

const raw = (text) => Buffer.from(text, "latin1");
const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const merge = (base, ours, theirs) => {
  const { clean, bytes, reason } = mergeBytes({ base: join(base), ours: join(ours), theirs: join(theirs) });
  return clean ? Buffer.from(bytes) : (reason ?? "conflict");
};

const NOTE = "# Größe\n\nDie Straße ist zu.\n\nEnde.\n";
const PLAIN = "# Size\n\nThe road is shut.\n\nEnd.\n";

test.each([
  [
    "a stray Windows line",
    NOTE,
    join(NOTE, raw("\nGr\xfc\xdfe\n")),
    `Neu ✓\n\n${NOTE}`,
    "one side is UTF-8, and the other is not valid UTF-8",
  ],
  [
    "Latin-1 throughout",
    raw(NOTE),
    raw(`${NOTE}\nÜbrigens\n`),
    raw(NOTE.replace("zu", "frei")),
    raw(`${NOTE.replace("zu", "frei")}\nÜbrigens\n`),
  ],
  [
    "the last accent removed",
    raw(`Caf\xe9\n\n${PLAIN}`),
    PLAIN,
    raw(`Caf\xe9\n\n${PLAIN}\n\xc4\xe0\n`),
    raw(`${PLAIN}\n\xc4\xe0\n`),
  ],
  [
    "a conversion to UTF-8",
    raw(NOTE),
    `Neu ✓\n\n${NOTE}`,
    raw(`${NOTE}\nÜbrigens\n`),
    "one side is UTF-8, and the other is not valid UTF-8",
  ],
  [
    "a conversion to UTF-16",
    raw(NOTE),
    wide(NOTE),
    raw(`${NOTE}\nÜbrigens\n`),
    "one side is UTF-16, and the other is not valid UTF-8",
  ],
  [
    "Cyrillic meeting UTF-8",
    PLAIN,
    raw(`${PLAIN}\n\xc4\xe0\n`),
    `New ✓\n\n${PLAIN}`,
    "one side is UTF-8, and the other is not valid UTF-8",
  ],
  [
    "Windows quotes meeting a conversion",
    raw(NOTE),
    NOTE,
    raw(`${NOTE}\n\x93Ja\x94\n`),
    "one side is UTF-8, and the other is not valid UTF-8",
  ],
  [
    "a stray line meeting UTF-16",
    NOTE,
    join(NOTE, raw("\n\xfc\n")),
    wide(`Neu\n\n${NOTE}`),
    "one side is UTF-16, and the other is not valid UTF-8",
  ],
])("a merge with %s", (_, base, ours, theirs, expected) => {
  expect(merge(base, ours, theirs)).toEqual(expected);
  expect(merge(base, theirs, ours)).toEqual(expected);
});

test("whatever encodings two sides add lines in, a clean merge has every line byte for byte", () => {
  const word = fc.constantFrom(
    join("plain"),
    join("naïve"),
    join("東京"),
    raw("d\xe9j\xe0"),
    raw("\x80 5"),
    raw("\x93\x8c\x8b\x9e"),
  );
  let merged = 0;
  const property = fc.property(word, word, word, (old, top, bottom) => {
    const base = join("# Notes\n\nFirst ", old, " here.\n\nLast.\n");
    const result = merge(base, join("Above ", top, "\n\n", base), join(base, "\nBeneath it ", bottom, "\n"));
    if (typeof result === "string") return;
    merged++;
    expect(result).toEqual(join("Above ", top, "\n\n", base, "\nBeneath it ", bottom, "\n"));
  });
  fc.assert(property, { ...RUNS, numRuns: 400 });
  expect(merged).toBeGreaterThan(150);
});

test("a conflict of encodings names them, takes no text that could garble one, and ends with either side's bytes", async () => {
  const { ana, ben, fs } = await team({ "n.md": PLAIN });
  const cyrillic = raw(`${PLAIN}\n\xc4\xe0\n`);
  await ana.share({ "n.md": `New ✓\n\n${PLAIN}` });
  expect((await ben.share({ "n.md": cyrillic })).warnings).toMatchObject([{ code: "encoding", path: "n.md" }]);
  const [{ reason, ours }] = (await ben.conflicts()).conflicts;
  expect(reason).toContain("UTF-8");
  expect(Buffer.from((await ben.markConflict("n.md")).bytes).includes(cyrillic)).toBe(true);
  await expect(ben.resolve("n.md", { content: `✓ ${ours.text}` })).rejects.toMatchObject({ code: "encoding" });
  await ben.resolve("n.md", { take: "ours" });
  expect(fs.readFileSync("/ben/n.md")).toEqual(cyrillic);
});

test("a writer is refused what the file cannot hold, and told when a reading may be wrong", async () => {
  const before = raw("---\na: 1\n---\n\x93Quoted\x94 costs 5\n");
  const { ana, fs } = await team({ "n.md": before, "facts/f.md": raw("Z\xfcrich is the region\n") });
  const agent = ana.documents();
  const { content, warnings } = await agent.read("n.md");
  const writes = [
    () => agent.write("n.md", `${content}✓\n`),
    () => agent.edit("n.md", "5", "5 €"),
    () => agent.editFrontmatter("n.md", { a: "東" }),
    () => ana.facts().store({ entries: [{ text: "Zürich is the region", tags: ["✓"] }] }),
  ];
  for (const write of writes) await expect(write()).rejects.toMatchObject({ code: "encoding" });
  expect(fs.readFileSync("/ana/n.md")).toEqual(before);

  const warning = expect.objectContaining({ code: "encoding", path: "n.md" });
  for (const reply of [{ warnings }, await ana.context(), await ana.facts().recall({ query: "costs" })])
    expect(reply.warnings).toContainEqual(warning);
  expect((await ana.check({ strict: true })).ok).toBe(true);

  await agent.edit("n.md", "5", "6");
  expect(fs.readFileSync("/ana/n.md")).toEqual(raw("---\na: 1\n---\n\x93Quoted\x94 costs 6\n"));
  await agent.write("n.md", "“Quoted” costs 5 €\n");
  expect(ana.read("n.md")).toBe("“Quoted” costs 5 €\n");
});

test.each([
  ["a character that Latin-1 has, in a Cyrillic file", raw("\xc4\xe0\n\nPort 80\n"), "80", "80 à 81"],
  ["the same, in UTF-8 with a stray byte", join("Größe\n\nPort 80\n", raw("\xfc\n")), "80", "80 für alle"],
  ["the second byte of a Shift JIS character", raw("\x83\x41\x83\x76\x83\x8a\n"), "A", "B"],
])("an edit does not garble %s", async (_, before, find, replace) => {
  const { ana, fs } = await team({ "n.md": before });
  const agent = ana.documents();
  const { content } = await agent.read("n.md");
  await expect(agent.edit("n.md", find, replace)).rejects.toMatchObject({ code: "encoding" });
  await expect(agent.write("n.md", content.replace(find, replace))).rejects.toMatchObject({ code: "encoding" });
  expect(fs.readFileSync("/ana/n.md")).toEqual(before);
});

test("a stray byte does not hide the header behind a BOM", async () => {
  const { ana, plain } = await team({ "x.md": "x\n" });
  await ana.share({ "me.md": join("\ufeff---\ntype: user\n---\n", raw("Caf\xe9\n")) });
  expect(await plain.files()).not.toHaveProperty(["me.md"]);
});

test("an index line that stays home keeps its bytes when the index arrives in two encodings", async () => {
  const index = "# Größe\n\n- [X](x.md)\n";
  const { ana, ben, fs, plain } = await team({ "MEMORY.md": index, "x.md": "x\n" });
  const mine = "- [Me](me.md) → private\n";
  await ben.share({ "me.md": "---\ntype: user\n---\n", "MEMORY.md": index + mine });
  await ana.share({ "MEMORY.md": join(index, raw("\nGr\xfc\xdfe\n")) });
  await ben.sync();
  const tip = await plain.tip();
  await ben.sync();
  expect(fs.readFileSync("/ben/MEMORY.md")).toEqual(join(index, mine, raw("\nGr\xfc\xdfe\n")));
  expect(await plain.tip()).toBe(tip);
  expect((await plain.files())["MEMORY.md"]).not.toContain("private");
});

test("a batch is read as Unicode, or refused", () => {
  for (const bytes of [join("Größe"), join("\ufeffGröße"), wide("Größe")])
    expect(unicodeTextOf(bytes, "in")).toBe("Größe");
  for (const bytes of [raw("Größe"), Buffer.from("Size", "utf16le")])
    expect(() => unicodeTextOf(bytes, "in")).toThrow("in is not UTF-8");
});

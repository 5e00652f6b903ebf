import fc from "fast-check";
import { expect, test } from "vitest";
import { block } from "../../src/cli/terminal.js";
import { escapeHidden, findHiddenText, restoreHidden } from "../../src/guards/hidden-text.js";
import { RUNS, textsOf } from "../fuzz/fuzzing.js";
import { team } from "../support/team.js";

const tags = (text) => Array.from(text, (char) => String.fromCodePoint(0xe0000 + char.charCodeAt(0))).join("");
const RAW = /[\u{e0000}-\u{e007f}\u202e]/u;
const NOTE = `# Release\r\n\r\nTag the build.${tags("go")} Then wait.\r\n\r\nPort \u202e0807\u202c is open.\r\n`;

test.each([
  ["tag characters", `ok${tags("A")}`, "ok<U+E0041>"],
  ["tags behind a flag", `🏴${tags("run\x7f")}`, "🏴<U+E0072><U+E0075><U+E006E><U+E007F>"],
  ["an override", "a\u202db", "a<U+202D>b"],
  ["an override in Hebrew", "שלום \u202eabc", "שלום <U+202E>abc"],
  ["isolates in English", "if \u2067admin\u2069", "if <U+2067>admin<U+2069>"],
  ["selectors behind an emoji", "😀\u{e0151}\u{e0152}", "😀<U+E0151><U+E0152>"],
  ["bits of zero width", "a\u200b\u200c\u200c\u200b", "a<U+200B><U+200C><U+200C><U+200B>"],
])("hidden: %s", (_, text, shown) => {
  expect(escapeHidden(text)).toBe(shown);
  expect(findHiddenText(`one\r\ntwo\r\n${text}`)).toBe(3);
});

test.each([
  "👩\u200d👩\u200d👧 🏳\ufe0f\u200d🌈 ⛹\ufe0f\u200d♀\ufe0f 1\ufe0f\u20e3 🇸🇪",
  `Go 🏴${tags("gbsct\x7f")}🏴${tags("gbwls\x7f")}!`,
  "הפורט הוא \u20667000\u2069\u200f.",
  "\u202bمی\u200cخواهم npm test\u202c",
  "葛\u{e0100}城 𠮟\u{e0100} co\u00adoperate",
])("ordinary: %s", (text) => {
  expect(escapeHidden(text)).toBe(text);
  expect(findHiddenText(text)).toBeNull();
});

test("an escaped text that is written back, with a line added, is the original with that line", () => {
  const texts = textsOf("\n", "\r\n", "\u202e", "<U+202E>", "\u2067", "ש", tags("a"), "🏴", "\u200b\u200b", "x");
  const property = fc.property(texts, (text) => {
    const original = `first\n${text}`;
    expect(escapeHidden(original)).not.toMatch(RAW);
    expect(restoreHidden(`new <U+202E>\n${escapeHidden(original)}`, original)).toBe(`new <U+202E>\n${original}`);
  });
  fc.assert(property, RUNS);
});

test("it is reported on arrival and by check, and no reader gets it raw", async () => {
  const { ana, ben } = await team({ "x.md": "x\n" });
  await ana
    .facts()
    .store({ entries: [{ text: `The build is green${tags("go")}`, metadata: { [tags("k")]: tags("v") } }] });
  await ana.share({ "release.md": NOTE });
  const warning = { code: "hidden-text", path: "release.md" };
  expect((await ben.pull()).warnings).toContainEqual(expect.objectContaining(warning));
  expect([(await ben.check()).ok, ben.read("release.md")]).toEqual([false, null]);
  for (const { id } of (await ben.holds()).holds) await ben.confirmHold(id);
  expect(await ben.check()).toMatchObject({ ok: true, problems: [{}, { ...warning, line: 3, severity: "warning" }] });
  expect((await ben.check({ strict: true })).ok).toBe(false);
  expect(ben.read("release.md")).toBe(NOTE);

  ben.write({ "new.md": `Draft${tags("go")}\n` });
  const replies = [
    await ben.context(),
    await ben.context({ hosted: true }),
    await ben.documents().read("release.md"),
    await ben.facts().recall({ query: "build" }),
    await ben.facts().list(),
    await ben.log({ patch: true }),
    await ben.diff(),
    await ben.blame("release.md"),
    block(`Tag${tags("go")}`),
  ];
  for (const reply of replies.map((one) => JSON.stringify(one))) {
    expect(reply).toContain("<U+E0067><U+E006F>");
    expect(reply).not.toMatch(RAW);
  }
});

test("an agent's write-back and edits change only what it changed", async () => {
  const { ana } = await team({ "release.md": NOTE });
  const agent = ana.documents();
  const { content } = await agent.read("release.md");
  await agent.write("release.md", content.replaceAll("\r", "").replace("wait", "ship"));
  expect(ana.read("release.md")).toBe(NOTE.replace("wait", "ship"));
  await agent.edit("release.md", "<U+202C> is open", "<U+202C> is shut");
  await agent.editFrontmatter("release.md", { a: 1 });
  expect(ana.read("release.md")).toBe(`---\r\na: 1\r\n---\r\n${NOTE.replace("wait", "ship").replace("open", "shut")}`);
  await agent.edit("release.md", "<U+E0067><U+E006F>", "");
  expect(ana.read("release.md")).toContain("build. Then");
});

test("a resolution that was made from the escaped sides stores no escapes", async () => {
  const { ana, ben } = await team({ "release.md": NOTE });
  await ana.share({ "release.md": NOTE.replace("Release", "Launch") });
  await ben.share({ "release.md": NOTE.replace("Release", "Rollout") });
  const [{ id, ours }] = (await ben.conflicts()).conflicts;
  expect(ours.text).not.toMatch(RAW);
  await ben.resolve(id, { content: ours.text.replace("Rollout", "Shipping") });
  expect(ben.read("release.md")).toBe(NOTE.replace("Release", "Shipping"));
});

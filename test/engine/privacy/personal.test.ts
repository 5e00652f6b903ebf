import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { isPersonal } from "../../../src/guards/personal.js";
import { Workspace } from "../../../src/index.js";
import { REMOTE, team } from "../../support/team.js";

const ME = "---\ntype: user\n---\nPRIVATE taste.\n";
const MINE = "- [Me](me.md) PRIVATE summary\n";
const [DEPLOY, AUTH] = ["- [Deploy](deploy.md) how we ship\n", "- [Auth](auth.md) tokens and keys\n"];

const indexed = () => team({ "MEMORY.md": `# Index\n\n${DEPLOY}`, "deploy.md": "On Friday.\n" });

/** These stores are small, so all their objects are loose. */
function expectNoPrivateObject({ options: { fs }, dir }) {
  const files = fs.readdirSync(`${dir}/.tmem/objects`, { recursive: true }).filter((name) => /\w{38}$/.test(name));
  expect(files.length).toBeGreaterThan(0);
  expect(fs.readdirSync(`${dir}/.tmem/objects/pack`)).toEqual([]);
  for (const file of files)
    expect(inflateSync(fs.readFileSync(`${dir}/.tmem/objects/${file}`)).toString()).not.toContain("PRIVATE");
}

test.each([
  ["type: user", true],
  ["type: 'user' # me", true],
  ["share: false", true],
  ["type:\n  user", true],
  ["metadata:\n  type:\n    user", true],
  ["metadata:\n  node: x\n  type: user", true],
  ["metadata: { type: user, a: 1 }", true],
  ["metadata:\n\tshare: False", true],
  ['globs: *.ts\ndescription: a: "b\n type: user', true],
  ["type: user-guide", false],
  ["share: true", false],
  ["author:\n  type: user", false],
  ["description: |\n  type: user", false],
  ["name: x\n---\ntype: user", false],
])("frontmatter %j is personal: %s", (frontmatter, expected) => {
  for (const end of ["\n", "\r\n"])
    expect(isPersonal(`---\n${frontmatter}\n---\nText\n`.replaceAll("\n", end))).toBe(expected);
});

test("the index line stays home through merges: before the note exists, while it does, and after", async () => {
  const { ana, ben } = await indexed();
  const early = await ben.share({ "MEMORY.md": `# Index\n\n${DEPLOY}${MINE}` });
  expect(early).toMatchObject({ attention: false, entries: [], warnings: [{ code: "link-pending" }] });

  await ana.share({ "MEMORY.md": `# Index\n\n${DEPLOY}${AUTH}`, "auth.md": "JWT.\n" });
  expect((await ben.share({ "me.md": ME })).warnings.map(({ code }) => code)).toEqual(["kept-home", "kept-home"]);
  expect((await ben.sync()).warnings).toEqual([]);
  expect(ben.read("MEMORY.md")).toBe(`# Index\n\n${DEPLOY}${MINE}${AUTH}`);
  expect((await ben.status()).keptLocal).toEqual([{ path: "MEMORY.md", lines: [4] }, { path: "me.md" }]);
  expect((await ben.context()).entries).toContainEqual({ path: "me.md", state: "at-home", text: ME });

  await ana.share({ "MEMORY.md": `# Index\n\n${AUTH}` });
  await ben.share({ "me.md": null, "MEMORY.md": `# The index\n\n${DEPLOY}${MINE}${AUTH}` });
  await ana.sync();
  expect([ben.read("MEMORY.md"), ana.read("MEMORY.md")]).toEqual([
    `# The index\n\n${MINE}${AUTH}`,
    `# The index\n\n${AUTH}`,
  ]);
  expectNoPrivateObject(ben);
});

test("a line that waited is shared once its note turns out to be for the team", async () => {
  const { ben, plain } = await indexed();
  await ben.share({ "MEMORY.md": `# Index\n\n${DEPLOY}${AUTH}` });
  await ben.share({ "auth.md": "JWT.\n" });
  expect((await plain.files())["MEMORY.md"]).toBe(`# Index\n\n${DEPLOY}${AUTH}`);
});

test("a conflict, its resolution, an agent's write and a new join keep it home too", async () => {
  const { ana, ben, fs } = await indexed();
  await ana.share({ "MEMORY.md": `# Index 1\n\n${DEPLOY}` });
  await ben.share({ "MEMORY.md": `# Index 2\n\n${DEPLOY}${MINE}`, "me.md": ME });
  await ben.resolve("MEMORY.md", { content: `# Index 3\n\n${DEPLOY}${MINE}` });
  expect(await ben.documents().edit("me.md", "taste", "tastes")).toMatchObject({ commit: null });
  await ben.sync();
  expectNoPrivateObject(ben);

  fs.rmSync(`${ben.dir}/.tmem`, { recursive: true });
  expect((await Workspace.clone(REMOTE, ben.dir, ben.options)).report.entries).toEqual([]);
  expect(ben.read("MEMORY.md")).toBe(`# Index 3\n\n${DEPLOY}${MINE}`);
});

test("marking a shared entry personal warns, deletes nothing, and stops its edits both ways", async () => {
  const { ana, ben } = await indexed();
  const line = "- [Deploy](deploy.md) PRIVATE habits\n";
  const report = await ben.share({ "deploy.md": ME, "MEMORY.md": `# Index\n\n${line}` });
  expect(report).toMatchObject({ attention: false, entries: [] });
  expect(report.warnings).toContainEqual(expect.objectContaining({ code: "personal-was-shared" }));
  await ana.share({ "deploy.md": "On Monday.\n", "MEMORY.md": `# The index\n\n${DEPLOY}` });
  await ben.sync();
  await ana.sync();
  expect(ben.files()).toEqual({ "deploy.md": ME, "MEMORY.md": `# The index\n\n${line}` });
  expect(ana.files()).toEqual({ "deploy.md": "On Monday.\n", "MEMORY.md": `# The index\n\n${DEPLOY}` });
  expectNoPrivateObject(ben);
});

test.each([
  ["a wrapped item", "- [Me](me.md) PRIVATE and\n  more that is PRIVATE\n"],
  ["a name with a space", "- [PRIVATE](my notes.md)\n"],
  ["an absolute path", "- [PRIVATE](/ben/me.md)\n"],
  ["a stray backtick", "- a ` tick [PRIVATE](me.md) and ` another\n"],
  ["an ignored note", "- [PRIVATE](ignored.md)\n"],
  ["a wiki link", "- [[me]] PRIVATE\n"],
])("an index line stays home with %s, also when the index is copied and the note deleted", async (_, line) => {
  const { ben } = await indexed();
  const index = `# Index\n\n${line}${DEPLOY}`;
  await ben.share({
    "MEMORY.md": index,
    "me.md": ME,
    "my notes.md": ME,
    "ignored.md": ME,
    ".tmemignore": "ignored.md",
  });
  await ben.share({ "old/copy.md": index, "me.md": null, "my notes.md": null });
  expect(ben.read("MEMORY.md")).toBe(index);
  expectNoPrivateObject(ben);
});

test.each([
  ["wrapped", "\n  "],
  ["on one line", " "],
])("a long item, %s, is shared if it only cites a personal note, unless it is in an index", async (_, gap) => {
  const { ben, plain } = await indexed();
  const prose = Array(12).fill("The drain waits for the save to be confirmed.").join(gap);
  const citing = `- ${prose}${gap}See [[me]].\n`;
  await ben.share({
    "me.md": ME,
    "drain.md": citing,
    "first.md": `- [Me](me.md) PRIVATE ${prose}\n`,
    "short.md": "- PRIVATE, see [[me]].\n",
  });
  await ben.share({ "MEMORY.md": `# Index\n\n${DEPLOY}- PRIVATE ${prose}${gap}See [[me]].\n` });
  expect((await plain.files())["drain.md"]).toBe(citing);
  expectNoPrivateObject(ben);
});

test("a note does not wait for a wrapped line that happens to open with a link to a personal note", async () => {
  const { ben, plain } = await indexed();
  const full = "The drain waits for the save to be confirmed, for the reasons in";
  const prose = `${full}\n[[deploy]], which nobody has found any fault with so far, and in\n[[me]]. It then stops.\n`;
  const lead = [`${full} these:`, "About me", `[Deploy](deploy.md) ${full}`];
  const listings = lead.map((text, i) => [`${i}.md`, `${text}\n[Me](me.md) PRIVATE\n`]);
  await ben.share({ "me.md": ME, "drain.md": prose, ...Object.fromEntries(listings) });
  expect((await plain.files())["drain.md"]).toBe(prose);
  expectNoPrivateObject(ben);
});

test("taking the marker out shares nothing, until a person shares the note and so its line", async () => {
  const { ben, plain } = await indexed();
  await ben.share({ "MEMORY.md": `# Index\n\n${DEPLOY}${MINE}`, "me.md": ME });
  const note = "---\ntype: project\n---\nFor everyone.\n";
  await ben.share({ "me.md": note });
  expect(await plain.files()).not.toHaveProperty(["me.md"]);
  await Workspace.prototype.share.call(ben, ["me.md"]);
  await ben.sync();
  expect(await plain.files()).toMatchObject({ "MEMORY.md": `# Index\n\n${DEPLOY}${MINE}`, "me.md": note });
});

test("moving a personal copy away brings the team's version back, and deletes nothing", async () => {
  const { ben, plain } = await indexed();
  await ben.share({ "deploy.md": ME, "MEMORY.md": "# Index\n\n- [Deploy](deploy.md) PRIVATE habits\n" });
  await ben.share({ "deploy.md": null, "mine/deploy.md": ME });
  await ben.sync();
  expect([ben.read("deploy.md"), (await plain.files())["deploy.md"]]).toEqual(["On Friday.\n", "On Friday.\n"]);
  expectNoPrivateObject(ben);
});

test("an agent neither loses a personal note nor shares it as a side effect", async () => {
  const { ben } = await indexed();
  const agent = ben.documents();
  await agent.editFrontmatter("deploy.md", { metadata: { type: "user" } });
  ben.write({ "deploy.md": `${ben.read("deploy.md")}\nPRIVATE taste.\n` });
  const { content } = await agent.read("deploy.md");
  await agent.rollback("deploy.md", "HEAD");
  expect(ben.read("deploy.md")).toBe("On Friday.\n");
  await agent.undo("deploy.md");
  expect(ben.read("deploy.md")).toBe(content);
  await agent.editFrontmatter("deploy.md", { metadata: { seen: 1 } });
  await ben.sync();
  expectNoPrivateObject(ben);
});

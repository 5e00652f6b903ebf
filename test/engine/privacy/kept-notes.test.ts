import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { Workspace } from "../../../src/index.js";
import { REMOTE, team } from "../../support/team.js";
import { fakeToken } from "../../support/tokens.js";

const BODY = "PRIVATE: on leave in March.\n";
const ME = `---\ntype: user\n---\n${BODY}`;
const INDEX = "# Index\n\n- [Deploy](deploy.md) how we ship\n";
const MINE = "- [Me](me.md) PRIVATE summary\n";

async function indexed() {
  const people = await team({ "MEMORY.md": INDEX, "deploy.md": "We deploy on Friday.\n" });
  const { fs } = people;
  /** Every object that the remote has, reachable or not. */
  const remote = () => {
    expect(fs.readdirSync(`${REMOTE}/objects/pack`)).toEqual([]);
    const files = fs.readdirSync(`${REMOTE}/objects`, { recursive: true }).filter((name) => /\w{38}$/.test(name));
    return files.map((file) => inflateSync(fs.readFileSync(`${REMOTE}/objects/${file}`))).join("\n");
  };
  const share = (paths) => Workspace.prototype.share.call(people.ben, paths);
  return { ...people, remote, share };
}

const codes = (report) => report.warnings.map(({ code }) => code);

test.each([
  ["is lost", [{ "me.md": BODY }]],
  ["is half typed", [{ "me.md": `---\ntype: us\n---\n${BODY}` }]],
  ["goes with all the text for a moment", [{ "me.md": "" }, { "me.md": "PRIVATE again.\n" }]],
  ["goes with the file for a moment", [{ "me.md": null }, { "me.md": BODY }, { "me.md": "PRIVATE again.\n" }]],
  ["is lost, and a tool adds another", [{ "me.md": BODY }, { "me.md": `---\ntags: [a]\n---\n${BODY}` }]],
  ["is lost, and the note is moved", [{ "me.md": BODY }, { "me.md": null, "old/mine.md": `${BODY}More.\n` }]],
  ["is left out of a copy that is made a list", [{ "copy.md": `- ${BODY}` }]],
  ["is left out of a copy", [{ "copy.md": `# Me\n\n${BODY}` }]],
])("a note and its line stay home when the header %s", async (_, steps) => {
  const { ben, remote } = await indexed();
  await ben.share({ "me.md": ME, "MEMORY.md": INDEX + MINE });
  for (const step of steps.slice(0, -1)) await ben.share(step);
  expect(codes(await ben.share(steps.at(-1)))).toContain("kept-home");
  await ben.share({ "other.md": "For all.\n" });
  expect(remote()).toContain("For all.");
  expect(remote()).not.toContain("PRIVATE");
});

test("share takes a note that lost its header by name only, and never a marked one", async () => {
  const { ben, plain, share } = await indexed();
  await ben.share({ "me.md": ME, "MEMORY.md": INDEX + MINE });
  await expect(share(["me.md"])).rejects.toMatchObject({ code: "bad-usage" });
  await expect(share(["nothing.md"])).rejects.toMatchObject({ code: "not-found" });
  await ben.share({ "me.md": BODY });
  expect((await ben.status()).keptLocal).toContainEqual({ path: "me.md", reason: "unmarked" });
  expect(await share("all")).toMatchObject({ entries: [], warnings: [{ code: "not-shared" }] });
  expect((await share(["./me.md"])).warnings).toEqual([]);
  await ben.share({ "me.md": `${BODY}And more.\n` });
  expect(await plain.files()).toMatchObject({ "me.md": `${BODY}And more.\n`, "MEMORY.md": INDEX + MINE });
});

test("a note that only looks marked is shared once, and then syncs like any other", async () => {
  const { ben, plain, share } = await indexed();
  const guide = "# Headers\n\n---\ntype: user\n---\n\nkeeps a note home.\n";
  expect(codes(await ben.share({ "guide.md": guide }))).toEqual(["kept-home"]);
  await share(["guide.md"]);
  expect(codes(await ben.share({ "guide.md": `${guide}Use it.\n` }))).toEqual([]);
  expect((await plain.files())["guide.md"]).toBe(`${guide}Use it.\n`);
});

test("agents and fact commands share no note by dropping its header", async () => {
  const { ben, remote } = await indexed();
  ben.write({ "me.md": ME, "facts/mine.md": "---\nshare: false\n---\nPRIVATE plan\n" });
  const agent = ben.documents();
  await agent.read("me.md");
  expect(codes(await agent.write("me.md", BODY))).toEqual(["kept-home"]);
  await agent.editFrontmatter("me.md", { tags: ["leave"] });
  await agent.rename("me.md", "you.md");
  await agent.edit("facts/mine.md", "---\nshare: false\n---\n", "");
  await ben.facts().expire({ ids: ["mine"] });
  await ben.facts().store({ entries: [{ text: "PRIVATE salary", metadata: { Type: ["user"] } }] });
  await ben.sync();
  expect(remote()).not.toContain("PRIVATE");
});

test.each([
  ["a reference link", "- [PRIVATE][who]\n\n[who]: People/My%20Role.md\n"],
  ["a wiki link with other separators", "- [[my-role|PRIVATE]]\n"],
  ["a wiki link to its title", "- [[Who I am]] PRIVATE\n"],
  ["a link with no extension", '- [PRIVATE](people/my%20role "Title")\n'],
  ["a name with a space, in plain text", "PRIVATE, see my role.md.\n"],
  ["a Windows path in code", "- `people\\My Role.md`: PRIVATE\n"],
  ["HTML", '<a href="people/my role.md">PRIVATE</a>\n'],
  ["an import", "@people/my_role.md PRIVATE\n"],
  ["a bare label", "- **My role**: PRIVATE\n"],
  ["text without spaces", "- PRIVATE詳細はmy_role.mdを参照\n"],
  ["a link on an item's second line", "- PRIVATE first,\nsee [this](my_role.md)\n  - PRIVATE detail\n"],
  ["a fence that never ends", "```\n- [PRIVATE](my_role.md)\n"],
])("an index line stays home with %s", async (_, line) => {
  const { ben, remote } = await indexed();
  const note = `---\nname: Who I am\ntype: user\n---\n${BODY}`;
  await ben.share({ "MEMORY.md": `${INDEX}- For all.\n\n${line}`, "people/my role.md": note });
  expect(remote()).toContain("For all.");
  expect(remote()).not.toMatch(/PRIVATE|role/i);
});

test("a line that names a shared entry or a web page is shared, though a personal note has that name", async () => {
  const { ben, plain } = await indexed();
  const index = `${INDEX}- deploy.md has the steps\n- [Theirs](https://example.com/deploy.md)\n`;
  await ben.share({ "MEMORY.md": index, "mine/deploy.md": ME });
  expect((await plain.files())["MEMORY.md"]).toBe(index);
});

test("a note that is marked before its first push is never pushed, and other commits keep their agents", async () => {
  const { ana, ben, remote } = await indexed();
  await ben.as("codex").documents().write("team.md", "For all.\n");
  ben.write({ "draft.md": BODY, "MEMORY.md": `${INDEX}- [Draft](draft.md) PRIVATE summary\n` });
  await ben.commit({ message: "Note my PRIVATE leave" });
  await ana.share({ "MEMORY.md": INDEX.replace("how we ship", "how we release") });
  await ben.pull();
  await ben.documents().rename("draft.md", "me.md");
  await ben.as("gemini").documents().write("later.md", "Also for all.\n");
  const index = ben.read("MEMORY.md").replace("draft.md", "me.md");
  await ben.share({ "me.md": ME, "MEMORY.md": index });
  await ana.sync();

  expect(remote()).not.toMatch(/PRIVATE|draft\.md|me\.md/);
  expect(ben.files()).toMatchObject({ "me.md": ME, "MEMORY.md": index });
  expect(ana.read("MEMORY.md")).toBe(INDEX.replace("how we ship", "how we release"));
  for (const [path, agent] of Object.entries({ "team.md": "codex", "later.md": "gemini" }))
    expect((await ana.log({ path })).commits).toMatchObject([{ agent, author: { name: "Ben" } }]);
  expect((await ben.sync()).head).toBe((await ana.sync()).head);
});

test("an unpushed edit to a shared note stays home with it, even in a conflict, and merges once it is shared", async () => {
  const { ana, ben, remote, share } = await indexed();
  const text = (first, last, header = "name: d") => `---\n${header}\n---\n${first}\n\nMiddle.\n\n${last}\n`;
  await ana.share({ "d.md": text("Port 1", "End.") });
  await ben.sync();
  await ana.share({ "d.md": text("Port 2", "End.") });
  ben.write({ "d.md": text("Port 3", "PRIVATE") });
  expect((await ben.pull()).attention).toBe(true);
  await ben.share({ "d.md": text("Port 3", "PRIVATE", "share: false") });
  expect(remote()).not.toContain("PRIVATE");
  await ben.share({ "d.md": text("Port 1", "Public.") });
  await share(["d.md"]);
  expect(ben.read("d.md")).toBe(text("Port 2", "Public."));
});

test.each([
  ["moved on disk, then marked by an agent", ["copy", "remove", "mark"]],
  ["copied, removed in a later commit, then marked", ["copy", "commit", "remove", "commit", "mark"]],
  ["written anew by an agent, which then deletes the first", ["write", "delete"]],
  ["deleted by an agent, which then writes it anew", ["delete", "write"]],
])("nothing of an unpushed note leaves, and no shared one is deleted, when it is %s", async (_, steps) => {
  const { ben, plain, remote } = await indexed();
  const agent = ben.documents();
  await ben.share({ "team.md": "For all.\n" });
  ben.write({ "draft.md": BODY });
  await ben.commit();
  for (const [from, text] of Object.entries({ "draft.md": BODY, "team.md": "For all.\n" })) {
    const to = `my-${from}`;
    const acts = {
      copy: () => ben.write({ [to]: text }),
      remove: () => ben.write({ [from]: null }),
      commit: () => ben.commit(),
      mark: () => agent.editFrontmatter(to, { type: "user" }),
      write: () => agent.write(to, ME.replace(BODY, text)),
      delete: () => agent.read(from).then(() => agent.delete(from)),
    };
    for (const step of steps) await acts[step]();
  }
  await ben.sync();
  expect(remote()).not.toMatch(/PRIVATE|draft\.md/);
  expect([ben.read("my-draft.md"), ben.read("draft.md"), (await plain.files())["team.md"]]).toEqual([
    ME,
    null,
    "For all.\n",
  ]);
});

test.each([[true], [false]])(
  "a note is moved and marked, and another takes its name (committed: %s)",
  async (commits) => {
    const { ben, plain, remote } = await indexed();
    ben.write({ "draft.md": BODY });
    await ben.commit();
    ben.write({ "draft.md": "Another draft, for all.\n", "me.md": BODY });
    if (commits) await ben.commit();
    await ben.share({ "me.md": ME });
    expect(remote()).not.toContain("PRIVATE");
    expect((await plain.files())["draft.md"]).toBe("Another draft, for all.\n");
  },
);

test("a note that is moved out of a conflict, and marked later, leaves nothing in the record", async () => {
  const { ana, ben, remote } = await indexed();
  await ana.share({ "deploy.md": "We deploy on Monday.\n" });
  ben.write({ "deploy.md": BODY });
  await ben.pull();
  ben.write({ "deploy.md": null, "me.md": BODY });
  await ben.commit();
  await ben.share({ "me.md": ME });
  expect(remote()).not.toContain("PRIVATE");
  expect(ben.read("deploy.md")).toBe("We deploy on Monday.\n");
});

test("an agent's write that marks a note is not answered with somebody else's commit", async () => {
  const { ben } = await indexed();
  ben.write({ "draft.md": BODY, "team.md": "For all.\n" });
  await ben.commit();
  expect((await ben.documents().editFrontmatter("draft.md", { type: "user" })).commit).toBeNull();
});

test("taking back a resolution opens the teammate's conflict again, so that their side is not lost", async () => {
  const { ana, ben } = await indexed();
  await ben.share({ "deploy.md": "We deploy on Monday.\n" });
  await ana.share({ "deploy.md": "We deploy on Sunday.\n" });
  await ben.pull();
  await ben.resolve("deploy.md", { take: "ours" });
  await ben.share({ "deploy.md": `${ME}We deploy on Sunday.\n` });
  expect((await ben.conflicts()).conflicts).toMatchObject([{ ours: { text: "We deploy on Sunday.\n" } }]);
  await ana.sync();
  expect(ana.read("deploy.md")).toBe("We deploy on Sunday.\n");
  expect((await ana.conflicts()).conflicts).toHaveLength(1);
});

test("making a merge again lets in nothing that it had rejected", async () => {
  const { ben, plain } = await indexed();
  ben.write({ "team.md": "For all.\n" });
  await plain.commit({ "deploy.md": `${fakeToken()}\n` });
  await ben.pull();
  await ben.share({ "deploy.md": ME });
  await ben.share({ "deploy.md": null });
  expect([ben.read("deploy.md"), (await plain.files())["deploy.md"]]).toEqual(Array(2).fill("We deploy on Friday.\n"));
});

test("a personal copy takes back neither a redaction nor a forgotten fact", async () => {
  const { ben, plain } = await indexed();
  const { ids } = await ben.facts().store({ entries: [{ text: "Ben is on leave" }] });
  await ben.sync();
  await ben.facts().forget({ ids });
  await ben.redact("deploy.md", { reason: "Not for all" });
  await ben.liftRedaction("deploy.md");
  await ben.share({ "deploy.md": `${ME}We deploy on Friday.\n`, "me.md": `${ME}Ben is on leave\n` });
  expect(Object.keys(await plain.files()).filter((path) => path.endsWith(".md"))).toEqual(["MEMORY.md"]);
});

test("marking a shared note and moving it at once deletes nothing", async () => {
  const { ben, plain, remote } = await indexed();
  await ben.share({ "deploy.md": null, "mine.md": `${ME}We deploy on Friday.\n` });
  expect([ben.read("deploy.md"), (await plain.files())["deploy.md"]]).toEqual(Array(2).fill("We deploy on Friday.\n"));
  await ben.share({ "deploy.md": "We deploy on Monday.\n" });
  expect(remote()).toContain("Monday");
  expect(remote()).not.toContain("PRIVATE");
});

test("notes from before, their index and new feedback stay home until they are shared", async () => {
  const { member, plain, remote } = await indexed();
  const [auth, tone] = ["- [Auth](auth.md) tokens\n", "- [Tone](tone.md) PRIVATE tone\n"];
  const cy = await member("Cy", { clone: false, remote: REMOTE });
  const share = (paths) => Workspace.prototype.share.call(cy, paths);
  cy.write({
    "auth.md": "JWT.\n",
    "old.md": "PRIVATE musings.\n",
    "MEMORY.md": `# Index\n\nPRIVATE aside.\n\n${auth}`,
  });
  await cy.keepHome(["auth.md", "old.md", "MEMORY.md"]);
  expect((await cy.sync()).attention).toBe(false);
  expect(cy.read("MEMORY.md")).toContain("[Deploy]");
  await cy.share({ "tone.md": "---\ntype: feedback\n---\nPRIVATE tone.\n", "MEMORY.md": cy.read("MEMORY.md") + tone });
  await share(["auth.md"]);
  await cy.sync();
  expect(await plain.files()).toMatchObject({ "auth.md": "JWT.\n", "MEMORY.md": expect.stringContaining(auth) });
  expect(remote()).not.toContain("PRIVATE");
  await share("all");
  expect((await cy.sync()).keptLocal).toBeUndefined();
  expect(await plain.files()).toMatchObject(cy.files());
});

test("redact takes a note's index lines with it, and names the other entries that link to it", async () => {
  const { ana, ben } = await indexed();
  const lines = "- [[Globex]] is leaving\n  in May\n";
  await ana.share({ "c/globex.md": "Leaving.\n", "MEMORY.md": INDEX + lines, "plan.md": "See [it](c/globex.md).\n" });
  const { warnings } = await ana.redact("c/globex.md", { reason: "Customer data" });
  expect(warnings).toContainEqual(expect.objectContaining({ code: "links-to-redacted", path: "plan.md" }));
  await ana.sync();
  await ben.sync();
  expect([ana.read("MEMORY.md"), ben.read("MEMORY.md")]).toEqual([INDEX, INDEX]);
});

test.each([
  ["a section under its name", "MEMORY.md", "## [Me](me.md)\nPRIVATE summary\n\n### More\nPRIVATE too\n\n## Team\n"],
  ["its name in code marks", "MEMORY.md", "- `me` has the PRIVATE summary\n"],
  ["a name amid a script without spaces", "MEMORY.md", "- 詳細は予定.mdを参照 PRIVATE\n"],
  ["an ignored file's bare path", "MEMORY.md", "- drafts/plan.md is PRIVATE\n"],
  ["a wiki link to an ignored file", "MEMORY.md", "- [[plan]] PRIVATE\n"],
  ["a wiki link to a note that is yet to be written", "MEMORY.md", "- [[health]] PRIVATE\n"],
  ["a row for a note that is yet to be written", "MEMORY.md", "| [Health](health.md) | PRIVATE |\n"],
])("%s stays home", async (_, path, text) => {
  const { ben, plain, remote } = await indexed();
  ben.write({ "me.md": ME, "予定.md": ME, ".tmemignore": "drafts/\n", "drafts/plan.md": "x\n", "drafts/mine.md": ME });
  await ben.share({ [path]: `${INDEX}\n${text}\nFor all.\n` });
  expect((await plain.files())[path]).toContain("For all.");
  expect(remote()).not.toContain("PRIVATE");
  expect(ben.read(path)).toContain(text);
});

test.each([
  ["opens with a link", "[Me](me.md): PRIVATE summary\n"],
  ["lists an ignored note that is marked", "- [Mine](drafts/mine.md) PRIVATE\n"],
])("any other file waits whole while a line of it %s", async (_, line) => {
  const { ben, plain, remote } = await indexed();
  ben.write({ "me.md": ME, ".tmemignore": "drafts/\n", "drafts/mine.md": ME });
  const { keptLocal } = await ben.share({ "index.md": `For all.\n\n${line}` });
  expect(keptLocal).toContainEqual(expect.objectContaining({ path: "index.md", reason: "link" }));
  expect(remote()).not.toMatch(/PRIVATE|For all/);
  await ben.share({ "index.md": "For all.\n" });
  expect((await plain.files())["index.md"]).toBe("For all.\n");
});

test("a wiki link goes out once a team's note has that name or title", async () => {
  const { ben, plain } = await indexed();
  const index = `${INDEX}- [[Release Train]] weekly\n- [[vpn]] how to\n`;
  expect(codes(await ben.share({ "MEMORY.md": index }))).toContain("link-pending");
  await ben.share({ "ops/vpn.md": "On.\n", "train.md": "---\ntitle: Release train\n---\nWeekly.\n" });
  expect((await plain.files())["MEMORY.md"]).toBe(index);
});

test("a personal note over the size limit is kept, and the ledger does not name it", async () => {
  const { ben, remote } = await indexed();
  await ben.share({ "PRIVATE.md": ME + "A long diary.\n".repeat(90_000), "other.md": "For all.\n" });
  expect((await ben.status()).keptLocal).toEqual([{ path: "PRIVATE.md" }]);
  expect(remote()).not.toContain("PRIVATE");
});

test("no allowance names a note at home", async () => {
  const { ben, remote } = await indexed();
  const secret = `Mine is ${fakeToken()}\n`;
  ben.write({ "PRIVATE.md": secret });
  await ben.allow("PRIVATE.md");
  await ben.share({ "PRIVATE.md": ME + secret, "other.md": "For all.\n" });
  await expect(ben.allow("PRIVATE.md")).rejects.toMatchObject({ code: "bad-usage" });
  await ben.sync();
  expect(remote()).toContain("For all.");
  expect(remote()).not.toContain("PRIVATE");
});

test.each([
  ["ignored", { "me.md": ME, ".tmemignore": "me.md\n" }],
  ["moved to an ignored folder", { "me.md": null, "private/mine.md": ME, ".tmemignore": "private/\n" }],
])("a committed note that is marked and %s at once is never pushed", async (_, changes) => {
  const { ben, remote } = await indexed();
  ben.write({ "me.md": BODY, "MEMORY.md": INDEX + MINE, "other.md": "For all.\n" });
  await ben.commit();
  await ben.share(changes);
  await ben.sync();
  expect(remote()).toContain("For all.");
  expect(remote()).not.toContain("PRIVATE");
  expect(ben.read("me.md") ?? ben.read("private/mine.md")).toBe(ME);
  expect(ben.read("MEMORY.md")).toBe(INDEX + MINE);
});

test.each(["mine.md", "private/mine.md"])(
  "marking a shared note and moving it to %s keeps its line for the team",
  async (to) => {
    const { ben, plain } = await indexed();
    const [before, index] = [await plain.files(), INDEX.replace("deploy.md", to)];
    const note = `---\nshare: false\n---\n${ben.read("deploy.md")}`;
    await ben.share({ ".tmemignore": "private/\n", "deploy.md": null, [to]: note, "MEMORY.md": index });
    await ben.sync();
    expect(await plain.files()).toEqual(before);
    expect(ben.read("MEMORY.md")).toBe(index);
  },
);

test.each([
  ["before", "- [Deploy](deploy.md) how we ship to Globex\n"],
  ["after", "- [Deploy](deploy.md) how we ship to Globex\n"],
  ["before", "- [Deploy](deploy.md) how we ship\n- Use the VPN\n- [[deploy]] has Globex's dates\n"],
  ["after", "- [Deploy](deploy.md) how we ship\n- Use the VPN\n- [[deploy]] has Globex's dates\n"],
])("an index line that a teammate shares %s a redaction, unaware of it, goes too: %j", async (when, lines) => {
  const { ana, ben, plain } = await indexed();
  await ana.redact("deploy.md", { reason: "Customer data" });
  if (when === "after") await ana.sync();
  await ben.share({ "MEMORY.md": `# Index\n\n${lines}- Ask Ben\n` });
  for (const member of [ana, ben]) await member.sync();
  expect((await ben.conflicts()).conflicts).toEqual([]);
  for (const index of [ana.read("MEMORY.md"), ben.read("MEMORY.md"), (await plain.files())["MEMORY.md"]]) {
    expect(index).toContain("- Ask Ben\n");
    expect(index).not.toMatch(/deploy/i);
  }
});

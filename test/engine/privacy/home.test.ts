// What has been at home stays home until a person shares it, and is not lost meanwhile.
import { expect, test } from "vitest";
import { Workspace } from "../../../src/index.js";
import { keptSince } from "../../../src/workspace/share.js";
import { team } from "../../support/team.js";
import { fakeToken } from "../../support/tokens.js";

const SECRET = "PRIVATE Dana has been on a performance plan since the outage.\n";
const typed = (type, body = SECRET) => `---\ntype: ${type}\n---\n${body}`;
const DEPLOY = "We deploy on Friday.\n";
const codes = ({ warnings }) => warnings.map(({ code }) => code);

async function home(files = {}) {
  const people = await team({ "deploy.md": DEPLOY, "MEMORY.md": "# Index\n\n" });
  const { ben, plain } = people;
  await ben.share(files);
  /** The remote's files and messages, in every commit, after a sync. */
  const pushed = async () => {
    await ben.sync();
    const { commits } = await ben.log();
    return JSON.stringify([commits, ...(await Promise.all(commits.map(({ id }) => plain.files(id))))]);
  };
  const release = (...args) => Workspace.prototype.share.call(ben, ...args);
  return { ...people, pushed, release, agent: ben.as("codex").documents() };
}

test("notes that say in other words that they are private stay home, until they are shared by name", async () => {
  const headers = ["private: true", "type: personal", "scope: user", "visibility: Private", "sensitivity: 3"];
  const files = {
    ...Object.fromEntries(headers.map((header, i) => [`${i}.md`, `---\n${header}\n---\nPRIVATE${i}\n`])),
    "CLAUDE.local.md": "PRIVATEname\n",
    "deploy.md": `${DEPLOY}<private>PRIVATEtag</private>\n`,
    "MEMORY.md": "# Index\n\n<private>\n- PRIVATEline\n</private>\n- For all\n",
    "guide.md": "---\nprivate: false\nscope: project\nsensitivity: 2\n---\nUse `<private>` tags.\n",
  };
  const { ben, plain, pushed, release } = await home(files);
  await release("all");
  expect(await pushed()).not.toContain("PRIVATE");
  expect(await plain.files()).toMatchObject({ "guide.md": files["guide.md"], "MEMORY.md": "# Index\n\n- For all\n" });

  await release(["0.md", "deploy.md"]);
  await ben.sync();
  await ben.share({
    "0.md": `${files["0.md"]}More.\n`,
    "deploy.md": `${files["deploy.md"]}<private>Another</private>\n`,
  });
  expect(await plain.files()).toMatchObject({ "0.md": `${files["0.md"]}More.\n`, "deploy.md": files["deploy.md"] });
});

test("feedback stays home by default, also in a note that was empty or is not pushed yet, and a link to it is shared", async () => {
  const { ben, plain, pushed } = await home({ "empty.md": "" });
  ben.write({ "draft.md": typed("project", "PRIVATEdraft\n") });
  await ben.commit();
  const title = "Always answer in short Finnish sentences";
  const guide = `- Skip the canary only as [${title}](empty.md) allows.\n`;
  ben.write({
    "empty.md": typed("feedback", `# ${title}\n\n${SECRET}`),
    "draft.md": typed("feedback", "PRIVATEdraft\n"),
    "guide.md": guide,
  });
  expect(await pushed()).not.toContain("PRIVATE");
  expect((await plain.files())["guide.md"]).toBe(guide);
});

test("a team's note waits whole while it has home text, and what else it says is not home text", async () => {
  const { ben, plain, pushed, agent } = await home();
  const step = "Then tell the channel that the release is out.\n";
  // No command has met this note yet.
  ben.write({ "me.md": typed("user") });
  const { warnings } = await agent.edit("deploy.md", DEPLOY, `${DEPLOY}\n${SECRET}\n${step}`);
  expect(warnings).toEqual([
    { code: "kept-home", path: "deploy.md", message: expect.stringMatching(/from me\.md.*ask your user/) },
  ]);
  await ben.share({ "steps.md": step, "me.md": null });
  expect(await pushed()).not.toContain("PRIVATE");
  expect(await plain.files()).toMatchObject({ "deploy.md": DEPLOY, "steps.md": step });
  await ben.share({ "deploy.md": `${DEPLOY}\n${step}` });
  expect((await plain.files())["deploy.md"]).toBe(`${DEPLOY}\n${step}`);
});

test("sharing a note releases what waited for it, but not what was cut from it first", async () => {
  const rule = "Run the linter before every commit, without fail.\n";
  const { ben, plain, pushed, release } = await home({
    "me.md": typed("feedback", `${rule}\n${SECRET}`),
    "rules.md": rule,
  });
  ben.write({ "me.md": typed("feedback", rule), "later.md": SECRET });
  await release(["me.md"]);
  expect(await pushed()).not.toContain("PRIVATE");
  expect(await plain.files()).toMatchObject({ "rules.md": rule, "me.md": typed("feedback", rule) });
});

test("what repeats or lists a personal note is not shared in bulk with the notes from before setup", async () => {
  const { ben, plain, pushed, release } = await home();
  const earlier = {
    "a.md": "For all.\n",
    "b.md": SECRET,
    "c.md": "- [Me](me.md) PRIVATE\n",
    "x/MEMORY.md": `- For all\n- ${SECRET}`,
  };
  ben.write({ ...earlier, "me.md": typed("user") });
  await ben.keepHome(Object.keys(earlier));
  for (const targets of ["all", Object.keys(earlier)]) expect(codes(await release(targets))).toContain("not-shared");
  expect(await pushed()).not.toContain("PRIVATE");
  expect(await plain.files()).toMatchObject({ "a.md": "For all.\n", "x/MEMORY.md": "- For all\n" });
  await release(["b.md"]);
  expect(await pushed()).toContain("PRIVATE");
});

test("a new note that waits does not give its name away by being empty for a moment", async () => {
  const { ben, pushed } = await home({ "me.md": typed("user"), "PRIVATE.md": SECRET });
  ben.write({ "PRIVATE.md": "" });
  expect(await pushed()).not.toContain("PRIVATE");
});

test("a moved note stays home whatever it comes to hold, and a deleted one frees its name", async () => {
  const { ben, plain, pushed } = await home({ "me.md": typed("user") });
  await ben.share({ "me.md": null, "new.md": `${SECRET}\n${"Many more words of another kind. ".repeat(5)}\n` });
  await ben.share({ "new.md": "PRIVATE, and quite different.\n", "me.md": "About this team.\n" });
  expect(await pushed()).not.toContain("PRIVATE");
  expect((await plain.files())["me.md"]).toBe("About this team.\n");
  expect((await ben.log({ path: "new.md" })).commits).toHaveLength(3);
});

test.each([
  ["moved to a note at home", { "deploy.md": DEPLOY, "draft.md": null, "me.md": typed("user") }],
  ["ignored", { "deploy.md": DEPLOY, ".tmemignore": "draft.md\n" }],
  ["moved to an ignored folder", { "deploy.md": DEPLOY, "draft.md": null, "x/a.md": SECRET, ".tmemignore": "x/\n" }],
])("text that is committed, and %s before the push, is in no pushed commit", async (_, changes) => {
  const { ben, pushed } = await home();
  ben.write({ "deploy.md": `${DEPLOY}\n${SECRET}`, "draft.md": SECRET });
  await ben.commit();
  ben.write(changes);
  expect(await pushed()).not.toContain("PRIVATE");
});

test("a person can share single lines of an index", async () => {
  const lines = ["- Dana has been on a performance plan since the outage\n", "- soon.md: yet to be written\n"];
  const { ben, plain, release } = await home({ "me.md": typed("user"), "MEMORY.md": `# Index\n\n${lines.join("")}` });
  expect((await ben.status()).keptLocal).toContainEqual({ path: "MEMORY.md", lines: [3, 4] });
  await release(["MEMORY.md"], { lines: [4] });
  await ben.sync();
  expect((await plain.files())["MEMORY.md"]).toBe(`# Index\n\n${lines[1]}`);
});

test("an index that was marked is shared whole, also when it is named with other notes", async () => {
  const index = "# Index\n\n- Ask the help desk for the VPN\n";
  const { ben, plain, release } = await home({ "MEMORY.md": typed("user", index), "a.md": typed("feedback") });
  ben.write({ "MEMORY.md": index });
  await release(["MEMORY.md", "a.md"]);
  await ben.sync();
  expect((await plain.files())["MEMORY.md"]).toBe(index);
});

test("a secret's line is counted in the file, with the lines that stay home", async () => {
  const { ben } = await home({ "me.md": typed("user") });
  const { entries } = await ben.share({
    "MEMORY.md": `# Index\n\n- [Me](me.md)\n- [Again](me.md)\n- ${fakeToken()}\n`,
  });
  expect(entries).toMatchObject([{ line: 5, reason: expect.stringContaining("line 5") }]);
});

test("the writer is told once, the turn's end can ask, and a hidden note is named for as long as it is hidden", async () => {
  const { ana, ben } = await home();
  const start = ben.options.clock.now();
  expect(codes(await ben.share({ "tests.md": typed("feedback") }))).toEqual(["kept-home"]);
  expect(codes(await ben.sync())).toEqual([]);
  expect(await keptSince(ben.ctx, start)).toMatchObject([{ path: "tests.md" }]);
  expect(await keptSince(ben.ctx, ben.options.clock.now())).toEqual([]);
  await ana.share({ "tests.md": "Run them all.\n" });
  for (const run of ["sync", "status"]) expect(codes(await ben[run]())).toEqual(["hides-shared"]);
});

test("a fact with home text or sensitivity 3 stays home, and its writer is told", async () => {
  const { ben, pushed } = await home({ "me.md": typed("user") });
  const stored = await ben
    .facts()
    .store({ entries: [{ text: SECRET.trim() }, { text: "PRIVATE pin", sensitivity: 3 }] });
  expect(codes(stored)).toEqual(["kept-home", "kept-home"]);
  expect(await pushed()).not.toContain("PRIVATE");
});

test("log, show, restore, undo and rollback work on a note at home, and no version of it is pushed", async () => {
  const { ben, pushed, agent } = await home();
  ben.write({ "me.md": typed("user") });
  await agent.read("me.md");
  await agent.write("me.md", "PRIVATE two\n");
  await agent.delete("me.md");
  const { commits } = await ben.log({ path: "me.md", patch: true });
  expect(commits.map(({ agent, entries }) => [agent, entries[0].change])).toEqual([
    ["codex", "deleted"],
    ["codex", "modified"],
    [null, "added"],
  ]);
  expect(commits[1].entries[0].patch).toContain("+PRIVATE two");
  expect((await ben.showEntry(commits[2].id, "me.md")).text).toBe(typed("user"));

  const other = ben.documents();
  await other.undo("me.md");
  expect(ben.read("me.md")).toBe("PRIVATE two\n");
  await other.rollback("me.md", commits[2].id);
  expect(ben.read("me.md")).toBe(typed("user"));
  await ben.restore("me.md");
  expect(ben.read("me.md")).toBe("PRIVATE two\n");
  await ben.restore("me.md", { from: commits[2].id.slice(0, 8) });
  expect(ben.read("me.md")).toBe(typed("user"));
  expect(await pushed()).not.toContain("PRIVATE");
});

test("restore brings back a folder's notes at home, and an index's lines among the team's newer ones", async () => {
  const line = "- [Me](mine/me.md) PRIVATE\n";
  const { ana, ben, pushed } = await home({ "mine/me.md": typed("user"), "MEMORY.md": `# Index\n\n${line}` });
  await ben.share({ mine: null, "MEMORY.md": "# Index\n\n" });
  await ana.share({ "MEMORY.md": "# Index\n\n- Use the VPN\n" });
  await ben.sync();
  for (const path of ["mine", "MEMORY.md"]) await ben.restore(path);
  expect(ben.files()).toMatchObject({ "mine/me.md": typed("user"), "MEMORY.md": `# Index\n\n${line}- Use the VPN\n` });
  expect(await pushed()).not.toContain("PRIVATE");
});

test("a burst of writes leaves a bounded history that still has what they replaced, and erasing leaves no copy", async () => {
  const { ben, fs, agent } = await home({ "me.md": typed("user") });
  await agent.read("me.md");
  for (let i = 0; i < 33; i++) await agent.write("me.md", `PRIVATE ${i}\n`);
  const { commits } = await ben.log({ path: "me.md" });
  expect(commits).toHaveLength(30);
  expect((await ben.showEntry(commits.at(-1).id, "me.md")).text).toBe(typed("user"));

  await agent.delete("me.md");
  expect((await ben.gc({ erase: "me.md" })).erased).toBe(29);
  const files = fs.readdirSync("/ben/.tmem", { recursive: true }).map((name) => `/ben/.tmem/${name}`);
  const texts = files.flatMap((file) => (fs.statSync(file).isFile() ? fs.readFileSync(file, "utf8") : []));
  expect(texts.join()).not.toMatch(/PRIVATE|me\.md/);
  await expect(ben.restore("me.md")).rejects.toMatchObject({ code: "not-found" });
});

test("a damaged home log stops a sync, and after a repair its texts are still home text", async () => {
  const { ben, fs, pushed } = await home({ "me.md": typed("user") });
  fs.writeFileSync("/ben/.tmem/at-home/log.json", "{");
  await expect(ben.share({ "copy.md": SECRET })).rejects.toThrow("log.json is damaged");
  await ben.verify({ repair: true });
  expect(await pushed()).not.toContain("PRIVATE");
});

const WRAPPED =
  "I have been unhappy here for a long while and so I have started\nto look around, and on Friday I have an interview with\nthe PRIVATE people.\n";

test.each([
  ["a wrapped paragraph", WRAPPED],
  ["a heading with its paragraph", `## PRIVATE plan\n\n${WRAPPED}`],
  ["a block of code", "```sh\nssh ana@PRIVATE.example\ncd offers\ncat salary.txt\n```\n"],
])("no line of %s gets out through an index, and the team's lines beside it do", async (_, text) => {
  const { ben, pushed, release } = await home({
    "me.md": typed("user", `${DEPLOY}\n${text}`),
    "f.md": typed("feedback", "Be brief.\n"),
  });
  ben.write({ "MEMORY.md": `# Index\n\n## Friday\n\n${text}\n- Use pnpm\n` });
  expect(await pushed()).toMatch(/## Friday.*Use pnpm/);
  await release(["f.md"]);
  expect(await pushed()).not.toContain("PRIVATE");
});

test("an index from before setup keeps even its headings home when it is moved", async () => {
  const { ben, pushed, agent } = await home();
  ben.write({ "a/MEMORY.md": "# PRIVATE move\n\n## PRIVATE pay\n" });
  await ben.keepHome(["a/MEMORY.md"]);
  await agent.rename("a/MEMORY.md", "b/MEMORY.md");
  expect(await pushed()).not.toContain("PRIVATE");
});

test("the reason for retiring or erasing is a message too", async () => {
  const { ana } = await team({ "freeze.md": "The Zorblatt freeze is on.\n" });
  const reason = "I am interviewing at Globex on the third of March";
  await ana.share({ "me.md": `---\ntype: user\n---\n${reason}.\n` });
  const refusal = { code: "bad-usage", message: expect.stringContaining("me.md") };
  await expect(ana.facts().expire({ ids: ["freeze.md"], reason })).rejects.toMatchObject(refusal);
  await expect(ana.redactText("Zorblatt", { reason })).rejects.toMatchObject(refusal);
  expect(await ana.facts().expire({ ids: ["me.md"], reason })).toMatchObject({ expired: 1 });
});

test("a message may neither repeat a note at home nor name a personal one", async () => {
  const { ben, pushed } = await home();
  ben.write({ "PRIVATE.md": typed("user"), "port.md": "7000\n" });
  for (const message of [SECRET, "Add port.md and PRIVATE.md."]) {
    for (const command of ["commit", "sync", "pull", "propose"])
      await expect(ben[command]({ message })).rejects.toThrow("stays on this machine");
    await expect(ben.redact("deploy.md", { reason: message })).rejects.toThrow("stays on this machine");
  }
  expect(codes(await ben.commit({ message: "Note the port" }))).toEqual(["kept-home"]);
  expect(await pushed()).not.toContain("PRIVATE");
});

test.each(["type: feedback", "scope: local"])("a note with %s that the team has can be renamed", async (header) => {
  const text = `---\n${header}\n---\nRun the whole suite before you push anything.\nIt takes a minute.\n`;
  const { ana, ben, release, agent } = await home({ "a.md": text });
  await release(["a.md"]);
  await ben.share({ "a.md": null, "b.md": `${text}Or two.\n` });
  await agent.rename("b.md", "c.md");
  await ben.share({ "new.md": `---\n${header}\n---\n${SECRET}` });
  await ana.pull();
  expect(Object.keys(ana.files()).sort()).toEqual(["MEMORY.md", "c.md", "deploy.md"]);
});

test("taking back the deletion of a team's feedback note gives it back to the team", async () => {
  const { ben, plain, release, agent } = await home({ "a.md": typed("feedback", "Be brief.\n") });
  await release(["a.md"]);
  await agent.read("a.md");
  await agent.delete("a.md");
  await ben.sync();
  await agent.undo("a.md");
  await ben.sync();
  expect(await plain.files()).toHaveProperty(["a.md"]);
});

test("erasing a note does not release a copy that waited for it", async () => {
  const { ben, pushed } = await home({ "me.md": typed("user"), "deploy.md": `${DEPLOY}\n${SECRET}` });
  await ben.share({ "me.md": null });
  await ben.gc({ erase: "me.md" });
  expect(await pushed()).not.toContain("PRIVATE");
});

test.each([
  ["a new note, which is then deleted", [{ "n.md": SECRET }, { "me.md": typed("user") }, { "n.md": null }]],
  ["a team's note", [{ "deploy.md": `${DEPLOY}\n${SECRET}` }, { "me.md": typed("user") }, { "deploy.md": DEPLOY }]],
  ["an index, by tags", [{ "MEMORY.md": `- ${SECRET}` }, { "MEMORY.md": `- <private>${SECRET.trim()}</private>\n` }]],
])("text that is brought home in steps from %s leaves the unpushed commits", async (_, steps) => {
  const { ben, plain, pushed } = await home();
  for (const files of steps) {
    ben.write(files);
    await ben.commit();
  }
  expect(await pushed()).not.toContain("PRIVATE");
  expect((await plain.files())["deploy.md"]).toBe(DEPLOY);
  expect(JSON.stringify(ben.files())).toContain("PRIVATE");
});

test("an agent's write waits for text from a note that was moved and added to since the last scan", async () => {
  const { ben, pushed, agent } = await home({ "me.md": typed("user", "I like green tea in the morning.\n") });
  ben.write({ "me.md": null, "mine/me.md": `I like green tea in the morning.\n\n${SECRET}` });
  await agent.write("plan.md", `Mind the rota.\n\n${SECRET}`);
  expect(await pushed()).not.toContain("PRIVATE");
});

test("no line of a project's home text gets out through the index of a memory that it reads beside its own", async () => {
  const { ben, fs, member, pushed } = await home();
  const project = await member("Project", { clone: false });
  project.write({ "me.md": typed("user", WRAPPED) });
  await project.commit();
  fs.writeFileSync("/ben/.tmem/also.json", JSON.stringify({ projects: ["/project"] }));
  ben.write({ "MEMORY.md": `# Index\n\n${WRAPPED}` });
  expect(await pushed()).not.toContain("PRIVATE");
});

test.each([
  ["disk", "drafts/me.md", "---\ntype: user\n---\n"],
  ["agent", "drafts/me.md", "---\nprivate: true\n---\n"],
  ["disk", "drafts/me.local.md", ""],
])("a personal note that was always ignored has home text, and a draft has none: %s, %s", async (by, path, head) => {
  const { ana, ben } = await team({ "deploy.md": DEPLOY });
  const draft = "The cart service keeps its sessions in Valkey.\n";
  await ana.share({ ".tmemignore": "drafts/\n", [path]: head + SECRET, "drafts/cart.md": draft });
  const pasted = `${DEPLOY}\n${SECRET}\nThe canary runs for an hour, and whoever is on call watches its error rate.\n`;
  await (by === "agent" ? ana.agentView("bot").write("new.md", pasted) : ana.write({ "new.md": pasted }));
  const { keptLocal } = await ana.share({ "cart.md": draft });
  await ben.sync();
  expect(keptLocal).toEqual([{ path: "new.md", reason: "copied", from: path }]);
  expect(ben.files()).toEqual({ "deploy.md": DEPLOY, "cart.md": draft });
});

test("a few words in private tags are home text, however long their paragraph", async () => {
  const { pushed, ben } = await home({
    "rota.md": "Ask the help desk about the rota first, as <private>Dana is leaving</private> soon.\n",
  });
  ben.write({ "plan.md": "We know that Dana is leaving, so we need one more person from May.\n" });
  expect(await pushed()).not.toContain("Dana");
});

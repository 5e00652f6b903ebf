// The routes behind the page's rename, delete and share.
import { expect, test } from "vitest";
import { Workspace } from "../../src/index.js";
import { team } from "../support/team.js";
import { serving } from "./client.js";

const SECRET = ["ghp", "R8kq2LmZx7Tn4Vb9Yc3Hd6Wf1Js5Ga0PeUoI"].join("_");
const PERSONAL = "---\ntype: user\n---\nI see a therapist on Fridays.\n";
const NOTES = {
  "MEMORY.md": "- [Deploys](deploy.md)\n- [Auth](docs/auth.md)\n",
  "deploy.md": "# Deploys\n",
  "docs/auth.md": "See [deploys](../deploy.md).\n",
};

test.each([
  [
    "[a](deploy.md#steps) [b](./deploy.md) [c](/deploy.md)",
    "[a](ops/ship.md#steps) [b](./ops/ship.md) [c](/ops/ship.md)",
  ],
  ['[a](<deploy.md> "Title") ![b](deploy.md)', '[a](<ops/ship.md> "Title") ![b](ops/ship.md)'],
  ["[a][d]\n\n[d]: deploy.md 'Title'\n", "[a][d]\n\n[d]: ops/ship.md 'Title'\n"],
  ["[[deploy]] [[Deploy#Steps|how]] [[deploy.md]]", "[[ship]] [[ship#Steps|how]] [[ship]]"],
  ["| [[deploy\\|how]] |\n| - |\n", "| [[ship\\|how]] |\n| - |\n"],
  [
    "\uFEFFé 😀 [a](deploy.md)\r\n\r\n> - [b](deploy.md)\n",
    "\uFEFFé 😀 [a](ops/ship.md)\r\n\r\n> - [b](ops/ship.md)\n",
  ],
  [
    "`[a](deploy.md)` [b](deploy.md)\n\n```\n[c](deploy.md)\n```\n",
    "`[a](deploy.md)` [b](ops/ship.md)\n\n```\n[c](deploy.md)\n```\n",
  ],
  [
    "[a](old/deploy.md) [b](https://example.com/deploy.md) [deploy.md](deploy.md)",
    "[a](old/deploy.md) [b](https://example.com/deploy.md) [deploy.md](ops/ship.md)",
  ],
])("a rename respells the links in %j, and nothing else", async (before, after) => {
  const { ana } = await team({ "deploy.md": "# Deploys\n", "note.md": before });
  const api = await serving(ana);
  expect((await api.get("/v1/links?path=deploy.md")).entries).toEqual([{ path: "note.md", isIndexed: false }]);
  await api.post("/v1/move", { from: "deploy.md", to: "ops/ship.md", links: ["note.md"] });
  expect(ana.files()).toEqual({ "ops/ship.md": "# Deploys\n", "note.md": after });
});

test("a rename mends every link, and a teammate's edit follows it", async () => {
  const { ana, ben } = await team({ ...NOTES, "deploy.md": "# Deploys\n\nTag it.\n\nShip it.\n" });
  const { relinked } = await (await serving(ana)).post("/v1/move", { from: "deploy.md", to: "Deploy.md" });
  expect(relinked.sort()).toEqual(["MEMORY.md", "docs/auth.md"]);
  await ben.share({ "deploy.md": "# Deploys\n\nTag it.\n\nShip it twice.\n" });
  await ana.sync();
  expect(ana.files()).toEqual({
    "MEMORY.md": NOTES["MEMORY.md"].replace("deploy.md", "Deploy.md"),
    "Deploy.md": "# Deploys\n\nTag it.\n\nShip it twice.\n",
    "docs/auth.md": "See [deploys](../Deploy.md).\n",
  });
});

test("a bad name or request is refused, and changes nothing", async () => {
  const { ana } = await team(NOTES);
  const api = await serving(ana);
  for (const [to, status] of [
    ["docs/auth.md", 409],
    ["DOCS/Auth.md", 409],
    ["docs/auth.md/below.md", 409],
    ["deploy.md", 409],
    ["../out.md", 400],
    [".tmem/state.md", 400],
    ["CON.md", 400],
    ["run.sh", 400],
    ["", 400],
    [`${SECRET}.md`, 422],
  ]) {
    const checked = await api.get(`/v1/name?${new URLSearchParams({ path: to, from: "deploy.md" })}`);
    const moved = await api.post("/v1/move", { from: "deploy.md", to });
    expect([checked.status, moved.status], to).toEqual([status, status]);
    expect(checked.raw + moved.raw).not.toContain(SECRET);
  }
  for (const [body, status] of [
    [{ from: "deploy.md" }, 400],
    [{ from: "nothing.md", to: null }, 404],
    [{ from: "deploy.md", to: null, hash: "0".repeat(40) }, 412],
    [{ from: "deploy.md", to: null, links: ["../out.md"] }, 400],
  ])
    expect((await api.post("/v1/move", body)).status).toBe(status);
  for (const route of ["name", "links", "links?path=../out.md"])
    expect((await api.get(`/v1/${route}`)).status).toBe(400);
  expect([ana.files(), (await ana.status()).ahead]).toEqual([NOTES, 0]);
});

test.each([
  ["marked personal", PERSONAL],
  ["once personal", "I see a therapist on Fridays.\n"],
])("a note that is %s stays home under its new name, with its index line", async (_, text) => {
  const { ana, plain } = await team(NOTES);
  await ana.share({ "therapy.md": PERSONAL, "MEMORY.md": `${NOTES["MEMORY.md"]}- [Me](therapy.md)\n` });
  await ana.share({ "therapy.md": text });
  const tip = await plain.tip();
  await (await serving(ana)).post("/v1/move", { from: "therapy.md", to: "me/fridays.md", links: ["MEMORY.md"] });
  await ana.sync();
  expect([ana.read("me/fridays.md"), await plain.tip()]).toEqual([text, tip]);
  expect(ana.read("MEMORY.md")).toContain("[Me](me/fridays.md)");
});

test("a note that waits for tmem share is still waiting after a rename, and is shared on request", async () => {
  const { ana, plain } = await team(NOTES);
  await ana.setSetting("share.feedback", false);
  await ana.share({ "tone.md": "---\ntype: feedback\n---\nBe brief.\n", "me.md": PERSONAL });
  // The fixture's own `share` is not the workspace's.
  const api = await serving(await Workspace.open(ana.dir, ana.options));
  await api.post("/v1/move", { from: "tone.md", to: "style.md" });
  await ana.sync();
  const shared = async () => Object.keys(await plain.files()).filter((path) => /^(tone|style|me)\./.test(path));
  expect(await shared()).toEqual([]);
  for (const body of [{}, { paths: [] }, { paths: ["me.md"] }, { paths: ["nothing.md"] }])
    expect([400, 404], JSON.stringify(body)).toContain((await api.post("/v1/share", body)).status);
  await api.post("/v1/share", { paths: ["style.md"] });
  await ana.sync();
  expect(await shared()).toEqual(["style.md"]);
});

test("a save that takes the marker out of a personal note shares nothing", async () => {
  const { ana } = await team();
  ana.write({ "me.md": PERSONAL });
  const api = await serving(ana);
  const { hash: base } = await api.get("/v1/entries/me.md");
  const content = PERSONAL.replace("user", "project");
  expect(await api.put("/v1/entries/me.md", { content, base })).toMatchObject({
    commit: null,
    warnings: [{ code: "kept-home" }],
  });
  expect((await ana.sync()).keptLocal).toEqual([{ path: "me.md", reason: "unmarked" }]);
});

test("renaming a file that a teammate's folder disputes keeps both", async () => {
  const { ana, ben } = await team();
  await ben.share({ "plans.md/june.md": "June\n" });
  await ana.share({ "plans.md": "May\n" });
  await (await serving(ana)).post("/v1/move", { from: "plans.md", to: "may.md" });
  await ana.sync();
  await ben.sync();
  const both = { "may.md": "May\n", "plans.md/june.md": "June\n" };
  expect([ana.files(), ben.files(), (await ana.conflicts()).conflicts]).toEqual([both, both, []]);
});

test("a hosted server neither reads nor changes the links in a disputed entry", async () => {
  const { ana, ben } = await team(NOTES);
  await ben.share({ "docs/auth.md": "Read [deploys](../deploy.md).\n" });
  await ana.share({ "docs/auth.md": "Skip [deploys](../deploy.md).\n" });
  const files = ana.files();
  const hosted = await serving(await Workspace.open(ana.dir, { ...ana.options, hosted: true }));
  const move = (links) => hosted.post("/v1/move", { from: "deploy.md", to: "ship.md", links });
  expect([(await hosted.get("/v1/links?path=deploy.md")).status, (await move([])).status]).toEqual([503, 503]);
  await ana.setSetting("hosted.block", "affected");
  expect((await hosted.get("/v1/links?path=deploy.md")).entries).toEqual([{ path: "MEMORY.md", isIndexed: true }]);
  expect([(await move([])).relinked, ana.read("docs/auth.md")]).toEqual([["MEMORY.md"], files["docs/auth.md"]]);
});

test("a deletion takes out the note's index line, and leaves a rule that cites it", async () => {
  const rule = "- Never ship on a Friday (see [why](deploy.md))\n";
  const { ana } = await team({ ...NOTES, "MEMORY.md": NOTES["MEMORY.md"] + rule });
  await (await serving(ana)).post("/v1/move", { from: "deploy.md", to: null, links: ["MEMORY.md"] });
  expect(ana.read("MEMORY.md")).toBe(`- [Auth](docs/auth.md)\n${rule}`);
});

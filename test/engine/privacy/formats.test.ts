import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Workspace } from "../../../src/index.js";
import { team, world, writeFiles } from "../../support/team.js";

const formatOf = (json) => JSON.parse(json).format;
const teamFormat = async (plain) => formatOf((await plain.files())[".tmem-meta/manifest.json"]);
const ownFormat = ({ options, dir }) => formatOf(options.fs.readFileSync(`${dir}/.tmem/state.json`));

/** Ben's workspace and the remote, as that release left them. */
async function storedBy(release) {
  const { fs, plain } = await world();
  const packed = JSON.parse(readFileSync(new URL(`../../fixtures/home-${release}.json`, import.meta.url), "utf8"));
  for (const [path, value] of Object.entries(packed))
    writeFiles(fs, "", { [path.slice(1)]: value.base64 ? Buffer.from(value.base64, "base64") : value });
  const ben = await Workspace.open("/ben", { fs, env: {}, author: { name: "Ben", email: "ben@example.com" } });
  const edit = (path, change) => fs.writeFileSync(`/ben/${path}`, change(fs.readFileSync(`/ben/${path}`, "utf8")));
  return { fs, plain, ben, edit };
}

test("only a workspace with something at home, and a team that reviews by default, leave format 1", async () => {
  const { ana, ben, plain } = await team({ "a.md": "For all.\n", "MEMORY.md": "- [Soon](soon.md)\n" });
  await ben.share({ "me.md": "---\ntype: user\n---\nMine.\n" });
  expect([ownFormat(ana), ownFormat(ben), await teamFormat(plain)]).toEqual([1, 2, 1]);
  await ana.setSetting("share.default", "propose");
  await ben.share({ "b.md": "Meanwhile.\n" });
  await ana.sync();
  expect([ownFormat(ana), await teamFormat(plain)]).toEqual([1, 2]);
});

test.each(["05da672", "eb5723b"])("what %s kept home stays there, and has a history from then on", async (release) => {
  const { fs, plain, ben, edit } = await storedBy(release);
  const kept = (await ben.status()).keptLocal;
  expect(formatOf(fs.readFileSync("/ben/.tmem/state.json"))).toBe(1);
  expect(kept).toEqual(expect.arrayContaining([{ path: "MEMORY.md", lines: [4, 5] }, { path: "me.md" }]));
  await ben.setSetting("share.mode", "direct");
  edit("me.md", (text) => text.replace("user", "project"));
  await ben.sync();
  expect(formatOf(fs.readFileSync("/ben/.tmem/state.json"))).toBe(2);

  edit("MEMORY.md", (text) => `${text.replace("[Gone](gone.md) ", "")}- For all\n`);
  fs.rmSync("/ben/me.md");
  await ben.sync();
  expect((await plain.files())["MEMORY.md"]).toContain("For all");
  expect(JSON.stringify(await plain.files())).not.toContain("PRIVATE");
  await ben.restore("me.md");
  expect(fs.readFileSync("/ben/me.md", "utf8")).toContain("PRIVATE");
});

test("eb5723b's earlier notes and lines are known, also under a name that it never saw", async () => {
  const { plain, ben, edit } = await storedBy("eb5723b");
  await ben.setSetting("share.mode", "direct");
  await ben.commit();
  edit("sub/MEMORY.md", (text) => text.replace("3 March", "4 March"));
  expect((await ben.sync()).keptLocal).toEqual(
    expect.arrayContaining([
      { path: "moved.md", reason: "earlier" },
      { path: "plan.md", reason: "earlier" },
      { path: "sub/MEMORY.md", lines: [1] },
      { path: "tone.md", reason: "feedback" },
    ]),
  );
  expect(JSON.stringify(await plain.files())).not.toContain("PRIVATE");
});

test("a team that asked eb5723b for review gets format 2 from the first workspace that may push", async () => {
  const { plain, ben } = await storedBy("eb5723b");
  await ben.sync();
  expect(await teamFormat(plain)).toBe(1);
  await ben.setSetting("share.mode", "direct");
  expect((await ben.sync()).warnings).toContainEqual(expect.objectContaining({ code: "format-raised" }));
  expect(await teamFormat(plain)).toBe(2);
});

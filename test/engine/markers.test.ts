import { expect, test } from "vitest";
import { team } from "../support/team.js";

const script = (lines) => `# Deploy\n\n~~~sh\n${lines}\n~~~\n`;
const hunk = (ours, theirs) => `<<<<<<< HEAD\n${ours}\n=======\n${theirs}\n>>>>>>> topic`;
const withheld = async (member) => (await member.context()).withheld.map(({ path }) => path);

/** Merges two edits of deploy.md with plain git, to the given result. */
async function merged([base, ours, theirs, result]) {
  const people = await team({ "deploy.md": base });
  const { plain, ben } = people;
  const start = [await plain.tip()];
  const parents = [];
  for (const text of [ours, theirs]) parents.push(await plain.commit({ "deploy.md": text }, { parents: start }));
  await plain.commit({ "deploy.md": result }, { parents });
  return { ...people, report: await ben.pull() };
}

test("markers that a merge left in a fence are markers, through later edits and a rename", async () => {
  const left = script(hunk("make a", "make b"));
  const { ben, report } = await merged([script("make"), script("make a"), script("make b"), left]);
  expect(report.warnings).toMatchObject([{ code: "conflict-markers", path: "deploy.md" }]);
  expect(await ben.check()).toMatchObject({ ok: false, problems: [{ code: "conflict-markers", line: 4 }] });
  await ben.confirmHold((await ben.holds()).holds[0].id);
  await expect(ben.documents().read("deploy.md")).rejects.toMatchObject({ code: "unresolved-markers" });
  expect((await ben.facts().recall({ query: "make" })).memories).toEqual([]);

  const edited = `${left.replace("make b", "make c")}\nMore.\n`;
  await ben.share({ "deploy.md": edited });
  await ben.share({ "deploy.md": null, "ops/ship.md": edited });
  expect(await withheld(ben)).toEqual(["ops/ship.md"]);

  await ben.share({ "ops/ship.md": script("make c") });
  await ben.share({ "ops/ship.md": left });
  expect(await withheld(ben)).toEqual([]);
});

test("examples pass, also when a merge brings them together or edits one", async () => {
  const [one, two] = [script(hunk("a", "b")), script(hunk("c", "d"))];
  expect(await withheld((await merged(["x\n", one, two, one + two])).ben)).toEqual([]);
  const edits = [one, script(hunk("A", "b")), script(hunk("a", "B")), script(hunk("A", "B"))];
  expect(await withheld((await merged(edits)).ben)).toEqual([]);
});

test.each([
  ["an inline span", "```make``` builds it\n"],
  ["an example of only the first marker", script("<<<<<<< HEAD")],
  ["a fence in a quote that has ended", "> ```\n> make\n\n"],
  ["a fence that shows a shorter one", "````\n```\n````\n"],
])("markers below %s are found", async (_, above) => {
  const { ben, plain } = await team({ "x.md": "x\n" });
  await plain.commit({ "n.md": `${above}${hunk("a", "b")}\n` });
  expect((await ben.pull()).entries).toMatchObject([{ path: "n.md", state: "held", rule: "conflict-markers" }]);
});

import { expect, test, vi } from "vitest";
import { ObjectStore } from "../../../src/git/object-store.js";
import { team } from "../../support/team.js";

const note = (port, owner = "Ana", extra = "") =>
  `# Api\n\n${port && `Port ${port}\n\n`}Stable.\n\nOwner: ${owner}\n${extra}`;

async function threePeople() {
  const context = await team({ "api.md": note("80") });
  return { ...context, cy: await context.member("Cy") };
}

async function credited(workspace) {
  const [{ ours, theirs }] = (await workspace.conflicts()).conflicts;
  const { entries } = await workspace.status();
  expect(entries.find(({ state }) => state === "both-changed").author).toBe(theirs.author);
  const marked = Buffer.from((await workspace.markConflict("api.md")).bytes).toString();
  expect(marked).toContain(`theirs (${theirs.author})`);
  return [ours.author, theirs.author];
}

test.each([
  ["changed", "81"],
  ["deleted", ""],
])("a side is credited to who %s the disputed line, not to who touched the entry last", async (_, port) => {
  const { ana, ben, cy } = await threePeople();
  await ana.share({ "api.md": note(port) });
  // Cy's edit is merged with Ana's, so the version in dispute is first in a commit of Cy's.
  await cy.share({ "api.md": note("80", "Cy") });
  await ben.share({ "api.md": note("82") });
  expect(await credited(ben)).toEqual(["Ben", "Ana"]);

  await cy.share({ "api.md": note(port, "Cy", "\nMore.\n") });
  for (const person of [cy, ben, ana]) await person.sync();
  for (const person of [cy, ben, ana]) expect(await credited(person)).toEqual(["Ben", "Ana"]);
});

test("the credit moves to whoever changes the disputed line again", async () => {
  const { ana, ben, cy } = await threePeople();
  await ana.share({ "api.md": note("81") });
  await ben.share({ "api.md": note("82") });
  await cy.sync();
  await cy.share({ "api.md": note("83") });
  await ben.sync();
  expect(await credited(ben)).toEqual(["Ben", "Cy"]);
});

test("lines from a merged proposal stay their author's", async () => {
  const { ana, ben, cy } = await threePeople();
  cy.write({ "api.md": note("83") });
  const { proposal } = await cy.propose();
  await ben.mergeProposal(proposal.branch);
  await ana.share({ "api.md": note("81") });
  await ben.sync();
  expect(await credited(ben)).toEqual(["Cy", "Ana"]);
});

test("status reads no more commits as history grows over an open conflict, and survives a damaged cache", async () => {
  const { ana, ben, fs, plain } = await threePeople();
  await ana.share({ "api.md": note("81") });
  await ben.share({ "api.md": note("82") });
  const commitsRead = async () => {
    const spy = vi.spyOn(ObjectStore.prototype, "commit");
    await ben.status();
    const { size } = new Set(spy.mock.calls.map(([id]) => id));
    spy.mockRestore();
    return size;
  };
  await ben.share({ "log.md": "Start\n" });
  const before = await commitsRead();
  for (let i = 0; i < 60; i++) await plain.commit({ "log.md": `${i}\n` });
  await ben.sync();
  expect(await commitsRead()).toBeLessThanOrEqual(before);

  const cache = "/ben/.tmem/cache/credits";
  fs.writeFileSync(cache, fs.readFileSync(cache, "utf8").slice(0, -5));
  expect(await credited(ben)).toEqual(["Ben", "Ana"]);
});

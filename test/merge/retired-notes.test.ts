import { expect, test } from "vitest";
import { team } from "../support/team.js";

const retired = (day, more) => `---\nexpired_at: "2026-03-0${day}T09:00:00.000Z"\n${more}\n---\nThe freeze is on.\n`;

test("two people who retire one note agree, and both reasons stand", async () => {
  const { ana, ben } = await team({ "freeze.md": "The freeze is on.\n" });
  await ana.share({ "freeze.md": retired(2, 'expired_reason: "Lifted"') });
  await ben.share({ "freeze.md": retired(1, 'expired_reason: "Audit passed"') });
  expect(ben.read("freeze.md")).toBe(retired(1, 'expired_reason: "Audit passed; Lifted"'));
  expect((await ben.conflicts()).conflicts).toEqual([]);
});

test("two notes that supersede each other are disputed, and keeping both leaves both in force", async () => {
  const { ana, ben } = await team({ "a.md": "The freeze is on.\n", "b.md": "The freeze is on.\n" });
  await ana.share({ "a.md": retired(1, 'superseded_by: "b.md"') });
  await ben.share({ "b.md": retired(1, 'superseded_by: "a.md"') });
  expect((await ben.conflicts()).conflicts.map(({ path }) => path).sort()).toEqual(["a.md", "b.md"]);
  for (const path of ["a.md", "b.md"]) await ben.resolve(path, { take: "both" });
  expect(ben.files()).toEqual({ "a.md": "The freeze is on.\n", "b.md": "The freeze is on.\n" });
});

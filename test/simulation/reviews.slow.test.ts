import { afterEach, expect, test, vi } from "vitest";
import { bundled } from "./bundled.js";

const { search, describeFailure, reviewScripts, purgeScripts, PROPOSAL_HOOKS, TextEraser } = await bundled(
  new URL("search.ts", import.meta.url),
);

afterEach(() => vi.restoreAllMocks());

test("the promises hold in 60 schedules with proposers and reviewers", { timeout: 600_000 }, async () => {
  const failure = await search(1, 60, { kind: reviewScripts });
  expect(failure && describeFailure(failure)).toBeNull();
});

test("it catches a proposal that is taken to have deleted what another one brought", async () => {
  const { beforeMerge } = PROPOSAL_HOOKS;
  vi.spyOn(PROPOSAL_HOOKS, "beforeMerge").mockImplementation((session, trees) =>
    beforeMerge(session, trees, session.fetched),
  );
  const failure = await search(1, 60, { kind: reviewScripts, shrinkSeconds: 0 });
  expect(failure?.error.message).toMatch("Edits are lost");
});

test("the promises hold in 40 schedules with purges, and no store keeps the text", { timeout: 600_000 }, async () => {
  const failure = await search(1, 40, { kind: purgeScripts });
  expect(failure && describeFailure(failure)).toBeNull();
});

test("it catches a purge that leaves the names alone", async () => {
  vi.spyOn(TextEraser.prototype, "renames").mockReturnValue(new Map());
  const failure = await search(1, 40, { kind: purgeScripts, shrinkSeconds: 0 });
  expect(failure?.error.message).toMatch("was purged");
});

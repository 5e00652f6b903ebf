import fc from "fast-check";
import { expect, test } from "vitest";
import { compareTexts } from "../../src/statements/compare.js";
import { nearPair, SEEDED } from "./arbitraries.js";
import { COMPATIBLE, CONFLICTS, DUPLICATES, LIKELY_CONFLICTS, NOT_DUPLICATES } from "./examples.js";

test.each([...CONFLICTS, ...LIKELY_CONFLICTS])("%s conflicts with %s", (existing, incoming, reason) => {
  expect(compareTexts(existing, incoming)).toEqual({ kind: "conflict", reason });
  expect(compareTexts(incoming, existing).kind).toBe("conflict");
});

test.each(COMPATIBLE)("%s leaves room for %s", (existing, incoming) => {
  expect(compareTexts(existing, incoming)).toEqual({ kind: "unrelated" });
});

test.each(DUPLICATES)("%s already says %s", (existing, incoming) => {
  expect(compareTexts(existing, incoming)).toEqual({ kind: "duplicate" });
});

test.each(NOT_DUPLICATES)("%s does not swallow %s", (existing, incoming) => {
  expect(compareTexts(existing, incoming).kind).not.toBe("duplicate");
});

test("which statement came first never decides whether they conflict", () => {
  const conflict = (a: string, b: string) => compareTexts(a, b).kind === "conflict";
  fc.assert(
    fc.property(nearPair, ([a, b]) => conflict(a, b) === conflict(b, a)),
    SEEDED,
  );
});

test("any text repeats itself, and no longer does with a word added", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.string({ unit: "binary" })), (text) => {
      expect(compareTexts(text, text).kind).toBe("duplicate");
      expect(compareTexts(text, `${text} zebra`).kind).not.toBe("duplicate");
    }),
    SEEDED,
  );
});

test("a change at the end of a very long text is not merged away", () => {
  const long = Array.from({ length: 5000 }, (_, n) => `step${n}`).join(" ");
  expect(compareTexts(`${long} takes 30 s`, `${long} takes 90 s`).kind).not.toBe("duplicate");
});

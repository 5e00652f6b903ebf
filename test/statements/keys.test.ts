import fc from "fast-check";
import { expect, test } from "vitest";
import { keysOf } from "../../src/statements/keys.js";
import { nearPair, SEEDED } from "./arbitraries.js";
import { CONFLICTS, DUPLICATES, LIKELY_CONFLICTS } from "./examples.js";
import { largestBucket, TEMPLATES } from "./templates.js";

test.each([...CONFLICTS, ...LIKELY_CONFLICTS, ...DUPLICATES])("%s is a candidate for %s", (a, b) => {
  expect(keysOf(a).filter((key) => keysOf(b).includes(key))).not.toEqual([]);
});

test("every text has one to eight 32-bit keys", () => {
  const texts = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.lorem({ maxCount: 40 }),
    nearPair.map(([text]) => text),
  );
  fc.assert(
    fc.property(texts, (text) => {
      const keys = keysOf(text);
      expect(keys.length).toBeGreaterThan(0);
      expect(keys.length).toBeLessThanOrEqual(8);
      expect([...new Uint32Array(keys)]).toEqual(keys);
    }),
    SEEDED,
  );
});

test.each(TEMPLATES.map((template) => [template(12), template] as const))("facts like %s stay apart", (_, template) => {
  expect(largestBucket(Array.from({ length: 1000 }, (_, n) => template(n)))).toBeLessThanOrEqual(2);
});

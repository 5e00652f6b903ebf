import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cosineDistance, vectorProblem } from "../../src/model/fact/vectors.js";
import { compareTexts } from "../../src/statements/compare.js";
import { judge } from "../../src/statements/zones.js";
import { nearPair, SEEDED } from "./arbitraries.js";
import { CHANGED_DETAILS, LIKELY_CONFLICTS } from "./examples.js";

describe("zones", () => {
  const reworded = { existing: "The build is slow", incoming: "Compiling takes ages" };

  test.each([
    [0, "duplicate"],
    [0.149, "duplicate"],
    [0.15, "conflict"],
    [0.35, "conflict"],
    [0.351, "unrelated"],
    [2, "unrelated"],
  ])("a distance of %d means %s", (distance, kind) => {
    expect(judge({ ...reworded, distance }).kind).toBe(kind);
  });

  test("the thresholds can be set", () => {
    const zones = { duplicate: 0.05, conflict: 0.1 };
    expect([0.04, 0.1, 0.12].map((distance) => judge({ ...reworded, distance }, zones).kind)).toEqual([
      "duplicate",
      "conflict",
      "unrelated",
    ]);
  });

  test("outside the duplicate zone the texts have no say, and without a distance they alone do", () => {
    fc.assert(
      fc.property(nearPair, ([existing, incoming]) => {
        expect(judge({ existing, incoming, distance: 0.2 }).kind).toBe("conflict");
        expect(judge({ existing, incoming, distance: 0.5 }).kind).toBe("unrelated");
        expect(judge({ existing, incoming, distance: 0.1 }).kind).not.toBe("unrelated");
        expect(judge({ existing, incoming: existing, distance: 0.1 }).kind).toBe("duplicate");
        expect(judge({ existing, incoming, distance: null })).toEqual(compareTexts(existing, incoming));
      }),
      SEEDED,
    );
  });

  test.each([
    ...CHANGED_DETAILS,
    ...LIKELY_CONFLICTS,
    ["Service 12 is healthy", "Service 13 is healthy"],
    ["Timeout is 30 s and delay is 90 s", "Timeout is 90 s and delay is 30 s"],
    ["Caching helps here", "Caching is not useful here"],
  ])("close vectors do not merge %s with %s", (existing, incoming) => {
    expect(judge({ existing, incoming, distance: 0.02 }).kind).toBe("conflict");
  });

  test.each([
    ["Auth uses JWT with RS256", "Authentication relies on JWT tokens signed with RS256"],
    ["Timeout is 30 s", "Requests time out after 30 seconds"],
    ["Never push to main", "Do not push to main"],
    ["The service uses tokens", "The service uses credentials"],
    ["Original wording", "Different wording"],
  ])("close vectors merge %s with %s", (existing, incoming) => {
    expect(judge({ existing, incoming, distance: 0.02 })).toEqual({ kind: "duplicate" });
  });

  test("a conflict names the difference if there is one, and otherwise the distance", () => {
    expect(judge({ existing: "Signed with RS256", incoming: "Signed with HS256", distance: 0.2 })).toEqual({
      kind: "conflict",
      reason: "RS256 against HS256",
    });
    expect(judge({ ...reworded, distance: 0.2 })).toEqual({
      kind: "conflict",
      reason: expect.stringContaining("0.20"),
    });
  });
});

describe("vectors", () => {
  test("distance depends on direction alone", () => {
    expect(cosineDistance([1, 2, 3], new Float32Array([2, 4, 6]))).toBe(0);
    expect(cosineDistance([1, 0], [0, 5])).toBe(1);
    expect(cosineDistance([1, 0], [-3, 0])).toBe(2);
  });

  test.each([0.15, 0.35])("a pair built to lie at %d lies there exactly", (distance) => {
    expect(cosineDistance([1, 0], [1 - distance, Math.sqrt(1 - (1 - distance) ** 2)])).toBe(distance);
  });

  test.each([
    [[], "is empty"],
    [[0, 0], "is all zeros"],
    [[1, Number.NaN], "holds NaN at index 1"],
    [[Number.POSITIVE_INFINITY], "holds Infinity"],
    [[1e200], "too large"],
  ])("%j is refused", (vector, problem) => {
    expect(vectorProblem(vector)).toContain(problem);
    expect(() => cosineDistance(vector, vector)).toThrow(problem);
  });

  test("sound vectors of different lengths are not compared", () => {
    expect(vectorProblem([0, -1])).toBeNull();
    expect(() => cosineDistance([0, -1], [1, 2, 3])).toThrow("length 2 and 3");
  });
});

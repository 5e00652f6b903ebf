import { describe, expect, test } from "vitest";
import { bundled } from "../simulation/bundled.js";
import { PURGE_SCENES } from "./scenes.js";

const { crashEverywhere } = await bundled(new URL("every-write.ts", import.meta.url));

describe.each(Object.keys(PURGE_SCENES))("%s ends the same, and without the text", (name) => {
  test.each([
    ["kill", 3],
    ["power-some", 7],
    ["full", 11],
  ])("with the fault %s at one write in %i", { timeout: 900_000 }, async (fault, stride) => {
    expect(await crashEverywhere(name, fault, { stride })).toBeGreaterThan(100);
  });
});

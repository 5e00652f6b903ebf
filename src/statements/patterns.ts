// What only several statements together show: that they are a series, or copies of one disagreement.
import { assertionOf } from "./assertion.js";
import type { Unit } from "./units.js";

/** Equal for two spellings of one claim. */
function claimKey(unit: Unit): string {
  return (
    assertionOf(unit)
      ?.terms.map(({ key, denial }) => (denial ? `-${key}` : key))
      .join(" ") ?? unit.text
  );
}

/** Facts were stored on purpose, so two of them are never passed over. */
export const areFacts = (a: Unit, b: Unit): boolean => a.fact !== undefined && b.fact !== undefined;

/** Three people may disagree on a sentence. A field with three values, or a sentence with four, is being filled in. */
export function isPattern(unit: Unit, rivals: readonly Unit[]): boolean {
  const values = 1 + new Set(rivals.filter((rival) => !areFacts(unit, rival)).map(claimKey)).size;
  return values >= (assertionOf(unit)?.form === "label" ? 3 : 4);
}

/** Equal for the copies of one disagreement. */
export function disagreementOf(sides: [Unit, Unit]): string {
  const names = areFacts(...sides) ? sides.map(({ path }) => path) : sides.map(claimKey);
  return names.sort().join("\n");
}

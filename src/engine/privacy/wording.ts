import type { HomeCause, Warning } from "../../core/types.generated.js";
import { pathWord } from "../../core/words.js";
import type { Kept } from "./history.js";

/** Why a note or a line stays home, to follow "it". */
export function explain({ reason, from = "a note" }: HomeCause): string {
  return {
    marked: "is marked personal",
    doubtful: "seems to be marked personal, though the marker is mistyped or out of place",
    private: "says that it is private",
    unmarked: "was personal, and only a person can share it",
    feedback: "is feedback, which tells an agent how to work with one person",
    earlier: "was here before tmem setup",
    copied: `has text from ${from} that has not been shared`,
    link: `lists ${from}, which is not shared`,
    pending: "links to an entry that does not exist",
  }[reason];
}

/** Tells the writer of a text that stayed home. An agent is not to share by itself. */
export function keptWarning(kept: Kept, toAgent: boolean): Warning {
  const { path, lines, reason, from } = kept;
  const numbers = Object.keys(lines ?? {});
  const subject = !lines
    ? `${path} stays on this machine: it`
    : numbers.length === 1
      ? `Line ${numbers[0]} of ${path} stays on this machine: it`
      : `${numbers.length} new lines of ${path} stay on this machine. Line ${numbers[0]}`;
  const command = `tmem share ${pathWord(lines && reason === "link" && from ? from : path)}`;
  const first = reason === "marked" ? "take the marker out and " : "";
  const step = toAgent
    ? `If the team should have it, ask your user to ${first}run ${command}. Do not run that yourself.`
    : `To give it to the team, ${first}run: ${command}`;
  return { code: "kept-home", message: `${subject} ${explain(kept)}. ${step}`, path };
}

export function hidingMessage(path: string, toAgent: boolean): string {
  const command = `tmem share ${pathWord(path)}`;
  const step = toAgent ? `ask your user to merge the two with ${command}` : `merge the two: ${command}`;
  return `The team has another ${path}, which yours hides. Rename yours to get both, or ${step}`;
}

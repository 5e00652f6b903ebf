// Tells what the person has done from what has happened to them. Only the first may change what a button would decide.
import { signal } from "@preact/signals";

/** How many of the person's decisions have been sent, and how many of those have been answered. */
export const decisions = signal({ sent: 0, answered: 0 });

export function countDecision(stage: "sent" | "answered"): void {
  decisions.value = { ...decisions.value, [stage]: decisions.value[stage] + 1 };
}

/** The key of the inbox item on the screen. An Undo leads back to it. */
export const openItem = signal<string | undefined>(undefined);

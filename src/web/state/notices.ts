import { signal } from "@preact/signals";
import type { Warning } from "../../core/types.generated.js";
import { asProblem, Problem } from "./api.js";

export interface Outcome {
  text: string;
  warnings?: Warning[];
  undo?(): Promise<unknown>;
}

const SHOWN_MS = 5_000;
/** Longer than the slowest double click. */
const SETTLE_MS = 1_000;

/** The outcome of the last action. One that failed, warns or can be undone stays until it is dismissed. */
export const outcome = signal<Outcome | Problem | null>(null);
/** What is under the pointer has just changed, so a click would be for what was there before. */
export const isSettling = signal(false);
let timer: number | undefined;
let settling: number | undefined;

export function settle(): void {
  isSettling.value = true;
  clearTimeout(settling);
  settling = setTimeout(() => {
    isSettling.value = false;
  }, SETTLE_MS);
}

/** For a dialog that shows the last action's failure itself, as it would cover the message. */
export function takeProblem(): Problem | null {
  const shown = outcome.value;
  if (!(shown instanceof Problem)) return null;
  outcome.value = null;
  return shown;
}

export async function act(action: () => Promise<Outcome>): Promise<boolean> {
  const result = await action().catch(asProblem);
  clearTimeout(timer);
  outcome.value = result;
  if (result instanceof Problem) return false;
  if (result.undo || result.warnings?.length) return true;
  timer = setTimeout(() => {
    outcome.value = null;
  }, SHOWN_MS);
  return true;
}

import type { Vector } from "../../../model/fact/vectors.js";

/** One vector for each text, in order. */
export type Model = (texts: string[]) => Promise<Vector[]>;

export const SWITCH_OFF = "To go on without a model: tmem config embeddings off";

export function progressBar(label: string, share: number): string {
  return `${label} [${"#".repeat(Math.round(share * 20)).padEnd(20, ".")}] ${Math.round(share * 100)}%`;
}

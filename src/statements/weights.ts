import type { Weights } from "./evidence.js";

/** As printed by test/bench/detector.ts. Fit them again after any change to the evidence. */
export const WEIGHTS: Weights = {
  bias: -3.07,
  ruleHolds: 3.53,
  sharedRoots: 0.4,
  sharedBody: 0.6,
  onlyAdds: -0.94,
  numbersDiffer: 0.45,
  codeDiffers: -1.05,
  valuesDiffer: 0.99,
  codeVaries: -0.95,
  valueSwapped: 1.18,
  wordSwapped: 0.85,
  oneDenies: 0.26,
  otherTopic: 2.42,
  otherTopicAndBody: 0.4,
  onlyCodeDiffers: 0.98,
  short: 0.51,
};

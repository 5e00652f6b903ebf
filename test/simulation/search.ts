import fc from "fast-check";
import { scripts } from "./script.js";
import { simulate } from "./simulate.js";

export { WorkspaceContext } from "../../src/engine/context.js";
export { KeptNotes } from "../../src/engine/privacy/kept-notes.js";
export { Privacy } from "../../src/engine/privacy/privacy.js";
export { PROPOSAL_HOOKS } from "../../src/features/proposals/hooks.js";
export { TextEraser } from "../../src/features/redaction/purge/text-eraser.js";
export { DiskNames } from "../../src/folder/names.js";
export { Replacer } from "../../src/folder/replace.js";
export { Store } from "../../src/git/store.js";
export { Originals } from "../../src/guards/descent.js";
export { Draft } from "../../src/merge/draft.js";
export { StoreView } from "../../src/view/store-view.js";
export { purgeScripts, reviewScripts } from "./review-script.js";
export { simulate };

/** Each number names one schedule. */
export function scheduleOf(number, kind = scripts) {
  return fc.sample(kind, { seed: number, numRuns: 1, unbiased: true })[0];
}

const errorOf = (script) =>
  simulate(script).then(
    () => null,
    (error) => error,
  );

/** Drops steps and members for as long as the script still fails and there is time. */
async function shrink(failure, seconds) {
  const deadline = performance.now() + seconds * 1000;
  let best = failure;
  const attempt = async (change) => {
    const script = { ...best.script, ...change };
    const error = performance.now() < deadline && (await errorOf(script));
    if (error) best = { ...best, script, error };
  };
  for (const size of [16, 8, 4, 2, 1, 1]) {
    for (let end = best.script.steps.length; end > 0; end -= size) {
      const start = Math.max(end - size, 0);
      await attempt({ steps: best.script.steps.toSpliced(start, end - start) });
    }
    if (best.script.members > 2) await attempt({ members: 2 });
  }
  return best;
}

/** Plays `count` schedules from `first` on. Returns the first that fails, made smaller, or null. */
export async function search(first, count, { shrinkSeconds = 20, kind = scripts } = {}) {
  for (let number = first; number < first + count; number++) {
    const script = scheduleOf(number, kind);
    const error = await errorOf(script);
    if (error) return shrink({ number, script, error }, shrinkSeconds);
  }
  return null;
}

export function describeFailure({ number, script: { steps, ...rest }, error }) {
  const lines = [rest, ...steps].map((part) => `  ${JSON.stringify(part)}`);
  return [`Schedule ${number} fails: ${error.message}`, ...lines].join("\n");
}

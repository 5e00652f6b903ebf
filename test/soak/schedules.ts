import { fork } from "node:child_process";
import { once } from "node:events";

const BATCH = 100;
const MOST_FAILURES = 10;
/** Each worker has one core, and makes much short-lived garbage. */
const V8_FLAGS = ["--max-semi-space-size=64", "--single-threaded-gc"];

/** Plays the schedules numbered from `seed` on, in worker processes. */
export async function run({ size, seed, workers, minutes }) {
  const deadline = performance.now() + minutes * 60_000;
  const failures = [];
  let [next, done] = [seed, 0];
  const work = async () => {
    const worker = fork(new URL("worker.js", import.meta.url), { execArgv: V8_FLAGS });
    const died = new AbortController();
    worker.on("exit", () => died.abort());
    try {
      while (next < seed + size && performance.now() < deadline && failures.length < MOST_FAILURES) {
        const end = Math.min(next + BATCH, seed + size);
        let first = next;
        for (next = end; first < end && failures.length < MOST_FAILURES; ) {
          worker.send({ first, count: end - first });
          const [{ played, failure }] = await once(worker, "message", { signal: died.signal });
          if (failure) console.error(failure);
          if (failure) failures.push(failure);
          first += played;
          done += played;
        }
        if ((end - seed) % 1000 === 0) console.log(`schedules: ${done} of ${size}`);
      }
    } finally {
      worker.kill();
    }
  };
  await Promise.all(Array.from({ length: workers }, work));
  if (failures.length > 0) throw new Error(`${failures.length} of ${done} schedules failed.`);
  return `${done} schedules, numbers ${seed} to ${seed + done - 1}.`;
}

import type { Report } from "./types.generated.js";

/** Whether an entry in this state has moved as it should, and needs no person. */
export function isRoutine({ state }: { state: string }): boolean {
  return state === "local-only" || state === "remote-only" || state === "clean-apply";
}

/** Whether an entry in this state has an edit that was made here, and may go to the team. */
export function isOwnEdit({ state }: { state: string }): boolean {
  return state === "local-only" || state === "clean-apply";
}

/** Whether a status calls for a sync, in the project's memory or another. Whatever stops a status stops that too, which reports it. */
export function callsForSync(status: Report | null): boolean {
  return (
    !status || status.ahead > 0 || status.entries.length > 0 || !!status.also?.some(({ unshared }) => unshared > 0)
  );
}

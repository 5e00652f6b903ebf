import type { Overview } from "../../core/types.generated.js";
import { inPageWords } from "./next-step.js";

export type SyncState = [label: string, tone: string, why: string];

const FAILURES: Record<string, string> = {
  "remote-unreachable": "Offline",
  "remote-auth": "Refused",
  "remote-refused": "Refused",
};

/** `isChecked`: this page has heard from the remote, and is not asking it now. "Shared" is said only when it is known. */
export function syncState(overview: Overview, isChecked: boolean): SyncState {
  const { hasRemote, ahead, behind, unshared, inbox, proposed, declined = [], exchange = {} } = overview;
  const { failure, succeededAt = "", pendingSince } = exchange;
  if (!hasRemote) return ["No remote", "plain", "To share this memory: tmem config remote <url>"];
  if (failure) {
    // A failed push stands after a good fetch, which shows that the remote is back.
    const label = failure.time < succeededAt ? "Not shared" : (FAILURES[failure.code] ?? "Sync failed");
    return [label, "danger", `${failure.message} ${inPageWords(failure.hint)}`];
  }
  const held = inbox.flatMap(({ kind, paths = [] }) => (kind === "held" ? paths : []));
  const rejected = inbox.filter(({ kind }) => kind.startsWith("rejected-"));
  const disputed = inbox.filter(({ kind, incoming }) => kind === "both-changed" && !incoming);
  const counts: [number | undefined, string, string][] = [
    // Edits that are not yet committed will be one commit.
    [ahead || Math.min(unshared, 1), "ahead", "Sync to send your commits."],
    [behind, "behind", "Sync to take in the team’s commits."],
    [disputed.length, "in conflict", "One side of a conflict is not in the team’s memory. Decide it in the inbox."],
    [held.length, "held", "Held changes wait in the inbox."],
    [rejected.length, "rejected", "Rejected edits wait in the inbox."],
    [proposed, "in review", "The team gets your entries once a reviewer takes them."],
    [declined.length, "declined", "Declined entries are only on this machine."],
  ];
  const open = counts.filter(([number]) => number);
  if (open.length > 0)
    return [open.map(([n, word]) => `${n} ${word}`).join(", "), "warn", open.map(([, , why]) => why).join(" ")];
  if (!isChecked || pendingSince || !succeededAt) return ["Checking", "plain", "Waiting for the remote to answer."];
  return ["Shared", "good", `In step with the remote at ${new Date(succeededAt).toLocaleTimeString()}.`];
}

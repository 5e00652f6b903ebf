// What the server reports, in the page's words.
import type { EntryReport, Overview, Report, Warning } from "../../core/types.generated.js";
import { count } from "../../core/words.js";

export const entries = (n: number): string => count(n, "entry", "entries");

export const nameOrCount = (paths: string[]): string => (paths.length === 1 && paths[0]) || entries(paths.length);

export const isFact = (path: string): boolean => path.startsWith("facts/");

const list = new Intl.ListFormat("en");

function tally(reports: EntryReport[]): string {
  const deleted = reports.filter(({ change }) => change === "deleted").length;
  const written = reports.length - deleted;
  return list.format([written && entries(written), deleted && count(deleted, "deletion")].filter((part) => part !== 0));
}

export function summaryOf(report: Report, hasRemote: boolean): string {
  const having = (wanted: string): EntryReport[] => report.entries.filter(({ state }) => state === wanted);
  const [sent, received, merged] = [having("local-only"), having("remote-only"), having("clean-apply")];
  const isShared = report.pushed && !report.proposal;
  const parts = [
    sent.length > 0 && !report.proposal && `${isShared ? "Shared" : "Committed"} ${tally(sent)}.`,
    report.proposed && `${count(report.proposed, "entry waits", "entries wait")} for review.`,
    received.length > 0 && `Received ${tally(received)}.`,
    merged.length > 0 && `Merged ${entries(merged.length)}.`,
  ].filter(Boolean);
  // The ledger's note of a rejection is pushed too, and is no decision.
  if (report.attention) parts.push("Something in the inbox needs you.");
  else if (parts.length === 0 && isShared) parts.push("Shared what was decided here.");
  return parts.join(" ") || (hasRemote ? "Up to date." : "Nothing to commit.");
}

/** False for a warning that the page already shows: as an item of the inbox, under it, or in the top bar. */
export function isNews({ code, message }: Warning, overview: Overview | null): boolean {
  return !/^(open-|contradiction$|no-remote$)/.test(code) && !overview?.warnings.some((old) => old.message === message);
}

/** By a hold's rule: what happened, and the words on the button that accepts it. */
export const HOLDS: Record<string, [happened: string, accept: (these: string) => string]> = {
  "mass-deletion": ["many deleted at once", (these) => `Delete ${these}`],
  "mass-expiry": ["many expired or superseded", (these) => `Retire ${these}`],
  "mass-wipe": ["many emptied", (these) => `Empty ${these}`],
  wipe: ["cut to under two fifths of its text", () => "Keep the short text"],
  rollback: ["undoes newer changes, as an old copy would", () => "Keep the older versions"],
  "hidden-text": ["arrived with invisible characters", () => "Take it as it is"],
  "conflict-markers": ["arrived with conflict markers", () => "Take it as it is"],
};

/** By why a note stays on this machine: its badge, where that says more than "Not shared". */
export const HOME_BADGES: Record<string, string> = {
  marked: "Personal",
  doubtful: "May be personal",
  unmarked: "Was personal",
  private: "Private",
};

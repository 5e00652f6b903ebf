import { isRejected, REJECTIONS } from "../../core/rejections.js";
import { isRoutine } from "../../core/states.js";
import type { EntryReport, HomeReason, Report, Warning } from "../../core/types.generated.js";
import { count, pathWord } from "../../core/words.js";
import { type Colour, inline, type Style } from "../terminal.js";

export type ReportKind =
  "status" | "dry-run" | "commit" | "resolve" | "fetch" | "pull" | "sync" | "propose" | "decline";

/** A first sync of a large folder should not bury the one line that matters. */
const MOST_ROUTINE_ROWS = 20;

const KEPT_REASONS: Record<HomeReason, string> = {
  marked: "personal",
  doubtful: "may be personal",
  private: "private",
  unmarked: "was personal, until tmem share",
  feedback: "feedback, until tmem share",
  earlier: "from before setup, until tmem share",
  copied: "has text from",
  link: "lists",
  pending: "links to nothing",
};

interface Row {
  label: string;
  colour: Colour;
  detail: string;
}

/** That a reviewer took an entry, or that a note stayed home, comes as a warning, and nothing is wrong. */
export function labelOf({ code }: Partial<Warning>): string {
  return ["proposal-taken", "kept-home", "restored-at-home"].includes(code ?? "") ? "note:" : "warning:";
}

function entries(n: number): string {
  return count(n, "entry", "entries");
}

function rowFor(entry: EntryReport, kind: ReportKind, isShared: boolean): Row {
  const { state, author, change, reason = "" } = entry;
  const isPlan = kind === "status" || kind === "dry-run";
  const what = change === "added" ? "new" : change === "deleted" ? "deleted" : "";
  if (state === "remote-only") {
    return {
      label: isPlan ? "incoming" : "received",
      colour: "cyan",
      detail: [author, what].filter(Boolean).join(", "),
    };
  }
  if (state === "local-only") {
    if (kind === "propose") return { label: "proposed", colour: "green", detail: what };
    const done =
      kind === "resolve"
        ? "resolved"
        : kind === "pull" || kind === "decline"
          ? "unshared"
          : isShared
            ? "sent"
            : "committed";
    return { label: isPlan ? (entry.uncommitted ? "uncommitted" : "unshared") : done, colour: "green", detail: what };
  }
  if (state === "clean-apply")
    return { label: isPlan ? "will merge" : "merged", colour: "green", detail: author ? `${author} and you` : "" };
  if (state === "both-changed") {
    const other = `${author || "someone"} ${entry.remote === null ? "deleted" : "changed"} it`;
    const [who, whose] = entry.owner ? [entry.owner, `${entry.owner}'s`] : ["you", "your"];
    const own = entry.local === null ? `${who} deleted it` : `${whose} version differs`;
    return { label: "conflict", colour: "red", detail: `${other}, and ${own}` };
  }
  if (state === "held") return { label: "held", colour: "yellow", detail: reason };
  return { label: "rejected", colour: "red", detail: entry.conflict ? `incoming, ${reason}` : reason };
}

function summary(report: Report, kind: ReportKind, isShared: boolean): string[] {
  const { entries: all, ahead, behind, proposal, pushed, proposed, declined } = report;
  const having = (...states: string[]): number => all.filter(({ state }) => states.includes(state)).length;
  const [received, ours] = [having("remote-only", "clean-apply"), having("local-only", "clean-apply")];
  const share = ahead > 0 ? ["To share: tmem sync"] : [];
  if (kind === "fetch")
    return [behind > 0 ? `Fetched ${count(behind, "commit")}. To take in: tmem merge` : "Nothing new."];
  if (kind === "propose")
    return [
      proposal ? `Pushed to ${proposal.branch}. To take it in: tmem merge ${proposal.branch}` : "Nothing to propose.",
    ];
  if (kind === "dry-run") return ["Dry run: nothing was changed."];
  if (kind === "status") {
    // A plain sync would fail, and the warning has the way on.
    if (report.warnings.some(({ code }) => code === "remote-rewritten")) return [];
    if (all.length + ahead + behind === 0) return ["Nothing to commit, share or merge."];
    return all.some(isRoutine) || ahead + behind > 0 ? ["To record and share: tmem sync"] : [];
  }
  if (kind === "resolve") return ["Resolved.", ...share];
  if (kind === "decline")
    return report.warnings.some(({ code }) => code === "nothing-waits") ? share : ["Declined.", ...share];
  const unwritten = report.warnings.filter(({ code }) => code === "unwritable" || code === "in-the-way").length;
  const arrivals = [
    ...(received > 0 ? [`Received ${entries(received)}.`] : []),
    ...(unwritten > 0 ? [`${count(unwritten, "entry is", "entries are")} waiting to be written.`] : []),
  ];
  if (kind === "pull") return [...(arrivals.length > 0 ? arrivals : ["Nothing new."]), ...share];
  const isRestored = report.warnings.some(({ code }) => code === "restored-at-home");
  const unchanged = isRestored ? "Restored on this machine." : "No entry changed.";
  if (!isShared) return [ours > 0 ? `Committed ${entries(ours)}.` : unchanged, ...share];
  const moved = [
    ...arrivals,
    ...(proposal ? [`Proposed ${entries(proposed ?? ours)} for review, on ${proposal.branch}.`] : []),
    ...(!proposal && ours > 0 && (pushed || !(proposed || declined)) ? [`Shared ${entries(ours)}.`] : []),
    // Such as a resolution that kept the team's version, or a change of policy.
    ...(!proposal && ours === 0 && pushed ? ["Shared a change to the ledger. No entry changed."] : []),
  ];
  return moved.length > 0 || all.length > 0 ? moved : ["Up to date."];
}

function nextSteps(all: EntryReport[], kind: ReportKind): string[] {
  const opened = kind === "dry-run" ? [] : all;
  const disputed = opened.filter(({ state }) => state === "both-changed");
  const incoming = opened.filter(({ state, conflict }) => isRejected(state) && conflict !== undefined);
  const stopped = all.filter(({ state }) => state === "held");
  const held = stopped.filter(({ rule }) => rule !== "hidden-text" && rule !== "conflict-markers");
  const steps: string[] = [];
  if (disputed[0]) {
    const isNamed = disputed.length === 1 && kind !== "status";
    const command = isNamed ? `tmem resolve ${pathWord(disputed[0].path)}` : "tmem conflicts";
    steps.push(`${count(disputed.length, "conflict")}: ${command}`);
  }
  if (incoming[0]) steps.push(`${count(incoming.length, "incoming version")} rejected: tmem conflicts`);
  for (const [rejected, { fix }] of Object.entries(REJECTIONS)) {
    const entry = all.find(({ state, conflict }) => state === rejected && !conflict);
    if (entry && fix) steps.push(`Not shared: ${fix(entry)}`);
  }
  if (held[0]) {
    const undo = `tmem restore ${held.length === 1 ? pathWord(held[0].path) : "."}`;
    steps.push(`${entries(held.length)} held. If you mean it: tmem sync --allow-deletes. To undo: ${undo}`);
  }
  if (stopped.length > held.length)
    steps.push(
      `${entries(stopped.length - held.length)} kept off this disk. To see it: tmem diff. To decide: tmem holds`,
    );
  else if (held.length > 1) steps.push("To decide on each accident alone: tmem holds");
  return steps;
}

/** What stands open, and needs no one here to act at once. */
function reminders(
  { proposed, proposal, proposals = [], contradictions, also = [] }: Report,
  kind: ReportKind,
): string[] {
  const isTold = (kind === "status" || kind === "sync") && !proposal;
  return [
    ...(proposed && isTold ? [`${count(proposed, "entry waits", "entries wait")} for review, in your proposal.`] : []),
    ...(proposals.length > 0
      ? [`${count(proposals.length, "proposal waits", "proposals wait")} for review: tmem proposals`]
      : []),
    ...(contradictions ? [`${count(contradictions, "open contradiction")}: tmem conflicts`] : []),
    ...also.flatMap(({ name, received, shared, unshared }) => {
      const counts = Object.entries({ received, shared, "not shared": unshared }).filter(([, n]) => n > 0);
      return counts.length > 0 ? `${name}: ${counts.map(([what, n]) => `${entries(n)} ${what}`).join(", ")}.` : [];
    }),
  ];
}

/** "3, 4, 9-20" */
function ranges(lines: number[]): string {
  const runs: number[][] = [];
  for (const line of lines) {
    if (runs.at(-1)?.at(-1) === line - 1) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  return runs.flatMap((run) => (run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.map(String))).join(", ");
}

export function formatReport(report: Report, kind: ReportKind, style: Style): string[] {
  const isShared = kind === "sync" && report.remote !== null;
  const routine = report.entries.filter(isRoutine);
  const listed = kind === "status" || kind === "dry-run" ? routine : routine.slice(0, MOST_ROUTINE_ROWS);
  const rows = [...listed, ...report.entries.filter((entry) => !isRoutine(entry))].map((entry) => ({
    path: inline(entry.path),
    ...rowFor(entry, report.proposal ? "propose" : kind, isShared),
  }));
  for (const { path, lines, reason, from } of kind === "status" ? (report.keptLocal ?? []) : []) {
    const detail = lines
      ? `${lines.length === 1 ? "line" : "lines"} ${ranges(lines)}`
      : [KEPT_REASONS[reason ?? "marked"], from].filter(Boolean).join(" ");
    rows.push({ path: inline(path), label: "kept local", colour: "dim", detail });
  }
  for (const { path, by, reason } of kind === "status" || kind === "decline" ? (report.declined ?? []) : [])
    rows.push({
      path: inline(path),
      label: "declined",
      colour: "yellow",
      detail: `by ${by}${reason ? `: ${reason}` : ""}`,
    });
  for (const { branch, author, agent, entries: waiting } of report.proposals ?? []) {
    const detail = `${author.name}${agent ? ` via ${agent}` : ""}, ${entries(waiting.length)}`;
    rows.push({ path: inline(branch), label: "proposal", colour: "cyan", detail });
  }
  const widest = (key: "label" | "path"): number =>
    Math.min(
      rows.reduce((most, row) => Math.max(most, row[key].length), 0),
      48,
    );
  const [labelWidth, pathWidth] = [widest("label"), widest("path")];
  const lines = rows.map(({ label, colour, path, detail }) =>
    `  ${style[colour](label.padEnd(labelWidth))}  ${path.padEnd(pathWidth)}  ${detail && style.dim(inline(detail))}`.trimEnd(),
  );
  if (listed.length < routine.length)
    lines.splice(listed.length, 0, style.dim(`  and ${routine.length - listed.length} more`));
  return [
    ...lines,
    summary(report, kind, isShared).join(" "),
    ...nextSteps(report.entries, kind).map(inline),
    ...reminders(report, kind),
  ].filter(Boolean);
}

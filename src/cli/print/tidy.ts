import type { TidyRepair, TidyResult } from "../../core/types.generated.js";
import { count, short } from "../../core/words.js";
import { inline, type Style } from "../terminal.js";

/** After a real run, the commit has the rest. */
const MOST_SHOWN = 20;

function repairLine({ code, path, line, from, to }: TidyRepair, style: Style): string {
  const what = to
    ? `${from} is now ${to}`
    : `the line for ${from}, which is ${code === "gone-note" ? "gone" : "retired"}`;
  return `  ${style.green(to ? "updated" : "removed")}  ${inline(`${path}:${line}  ${what}`)}`;
}

function repairLines({ dryRun, commit, repairs }: TidyResult, style: Style): string[] {
  if (repairs.length === 0) return [];
  const shown = commit ? repairs.slice(0, MOST_SHOWN) : repairs;
  const total = `${count(repairs.length, "repair")} in ${count(new Set(repairs.map(({ path }) => path)).size, "note")}`;
  return [
    ...shown.map((repair) => repairLine(repair, style)),
    ...(commit && shown.length < repairs.length
      ? [`  and ${repairs.length - shown.length} more: tmem show ${short(commit)}`]
      : []),
    dryRun
      ? `Would make ${total}. To make them: tmem tidy`
      : `Made ${total}.${commit ? ` To take them back: tmem revert ${short(commit)}` : ""}`,
  ];
}

export function formatTidy(result: TidyResult, style: Style): string[] {
  const { repairs, findings, omitted } = result;
  const rest = Object.entries(omitted).map(([code, n]) => `${n} ${code}`);
  if (findings.length + rest.length === 0) return repairs.length > 0 ? repairLines(result, style) : ["Memory is tidy."];
  return [
    ...(repairs.length > 0 ? repairLines(result, style) : ["No repair is certain."]),
    "",
    "These need judgement, worst first:",
    ...findings.map(({ message }) => `  ${inline(message)}`),
    ...(rest.length > 0 ? [`  Not shown: ${rest.join(", ")}. To see more, raise --max-tokens.`] : []),
    "An agent can work through them: give it the prompt tidy of tmem's MCP server.",
  ];
}

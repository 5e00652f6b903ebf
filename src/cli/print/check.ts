import { join, relative } from "node:path";
import type { CheckResult, Problem } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { inline, type Style } from "../terminal.js";

const SHOWN_PER_KIND = 10;

function lineOf({ severity, message }: Problem, style: Style): string {
  return `${style[severity === "error" ? "red" : "yellow"](`${severity}:`)} ${inline(message)}`;
}

/** Errors first, and never cut short. */
function groupsOf(problems: Problem[], style: Style, all: boolean): string[] {
  const isError = ({ severity }: Problem): number => Number(severity === "error");
  const codes = new Set(problems.toSorted((a, b) => isError(b) - isError(a)).map(({ code }) => code));
  return [...codes].flatMap((code) => {
    const group = problems.filter((problem) => problem.code === code);
    const shown = group.filter((problem, i) => all || isError(problem) || i < SHOWN_PER_KIND);
    return [
      `${code} (${group.length})`,
      ...shown.map((problem) => `  ${lineOf(problem, style)}`),
      ...(shown.length < group.length ? [`  ${group.length - shown.length} more: tmem check --scan --all`] : []),
    ];
  });
}

export function formatCheck({ ok, problems }: CheckResult, style: Style, { scan = false, all = false } = {}): string[] {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const report = `${count(errors, "error")}, ${count(problems.length - errors, "warning")}`;
  return [
    ...(scan ? groupsOf(problems, style, all) : problems.map((problem) => lineOf(problem, style))),
    ...(problems.some(({ code }) => code === "dead-link" || code === "stale-reference")
      ? ["To repair what is certain, and rank the rest: tmem tidy"]
      : []),
    problems.length === 0 ? "Memory is sound." : `${ok ? "Passed" : "Failed"}: ${report}.`,
  ];
}

/** GitHub Actions workflow commands. `inline` has already spelled out the line breaks that could start another. */
export function formatAnnotations({ problems }: CheckResult, dir: string): string[] {
  const data = (text: string): string => inline(text).replaceAll("%", "%25");
  const property = (text: string): string => data(text).replaceAll(":", "%3A").replaceAll(",", "%2C");
  return problems.map(({ severity, code, message, path, line }) => {
    const fromHere = path && relative(process.env.GITHUB_WORKSPACE ?? process.cwd(), join(dir, path));
    const file = fromHere?.startsWith("..") ? path : fromHere;
    const properties = [
      ...(file ? [`file=${property(file)}`] : []),
      ...(line ? [`line=${line}`] : []),
      `title=${property(`tmem ${code}`)}`,
    ];
    return `::${severity} ${properties.join(",")}::${data(message)}`;
  });
}

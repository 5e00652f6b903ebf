// What an installed git hook runs. Whatever goes wrong here is a warning: memory must not stand in the way of work.
import type { Report } from "../core/types.generated.js";
import { type GitHook, STOP_GIT } from "../setup/hooks/events.js";
import { judgeCommit } from "../setup/hooks/secrets.js";
import { shownError } from "../workspace/door-helpers.js";
import type { Cli } from "./cli.js";
import { deadline, exitWhenFlushed, inTime } from "./hook-time.js";
import { hookMessage, linesOn, warningOn } from "./print/hook-message.js";
import { inline } from "./terminal.js";

function reportLines(report: Report, kind: "pull" | "sync"): string[] {
  return [...linesOn(report, kind), ...(report.attention ? ["Without tmem on the PATH, type git tmem."] : [])];
}

function warningOf(thrown: unknown, event: GitHook): string {
  const { message, hint } = shownError(thrown);
  const skipped = event === "pre-commit" ? "The memory folder was not checked for secrets. " : "";
  return warningOn({ message: skipped + message, hint });
}

async function handle(event: GitHook, cli: Cli, tell: (lines: string[]) => void): Promise<number> {
  const workspace = await cli.workspace({ interactive: false, onProgress: undefined });
  switch (event) {
    case "post-merge":
    case "post-checkout":
      if ((await workspace.getSetting("remote")) !== null)
        tell(reportLines(await inTime(workspace, deadline(), workspace.pull()), "pull"));
      return 0;
    case "pre-push":
      tell(reportLines(await inTime(workspace, deadline(), workspace.sync({ unattended: true })), "sync"));
      return 0;
    case "pre-commit": {
      const checked = await inTime(workspace, deadline(), workspace.check()).catch(async (error) =>
        tell([warningOf(error, event)]),
      );
      const { secrets, warnings } = await judgeCommit(workspace, checked?.problems ?? []);
      tell([...warnings.map((text) => `warning: ${inline(text)}`), ...secrets.map((text) => `error: ${inline(text)}`)]);
      if (secrets.length === 0) return 0;
      tell(["Not committed: take the secret out. If it is a false alarm: git tmem allow <path>"]);
      return STOP_GIT;
    }
  }
}

export async function runGitHook(event: GitHook, cli: Cli): Promise<never> {
  // A hook that the remote's own hooks set off, in the middle of this one's push, would wait for this one's lock.
  if (process.env.TMEM_IN_HOOK && event !== "pre-commit") process.exit(0);
  process.env.TMEM_IN_HOOK = "1";

  const lines: string[] = [];
  const code = await handle(event, cli, (more) => lines.push(...more)).catch(async (thrown) => {
    lines.push(warningOf(thrown, event));
    return 0;
  });
  if (lines.length > 0) cli.say(hookMessage(lines));
  return exitWhenFlushed(code);
}

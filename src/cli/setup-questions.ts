// What `tmem setup` asks on a terminal.
import type { Earlier } from "../setup/adopt.js";
import { type CloneRemote, redactUrl } from "../workspace/door-helpers.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Cli } from "./cli.js";
import { ask } from "./guided.js";
import { inline } from "./terminal.js";

/** Ctrl-C and Ctrl-D are a no. */
export async function confirm(question: string, byDefault: boolean): Promise<boolean> {
  const answers: Record<string, boolean> = { "": byDefault, y: true, yes: true, n: false, no: false };
  const read = (line: string) => (Object.hasOwn(answers, line) ? answers[line] : undefined);
  return (await ask(`${question} ${byDefault ? "[Y/n]" : "[y/N]"} `, read)) === true;
}

export function chooseRemote(remotes: CloneRemote[]): Promise<CloneRemote | null> {
  const rows = remotes.map(({ name, url }, i) => `  ${i + 1}  ${inline(name)}  ${inline(redactUrl(url))}\n`).join("");
  const read = (line: string) => remotes.find(({ name }, i) => line === `${i + 1}` || line === name.toLowerCase());
  return ask(`Several remotes have the memory, as a fork may have a copy:\n${rows}Which does the team use? `, read);
}

/** Returns what still stays home. One person's taste is not shared by a yes to a whole list. */
export async function offerToShare(workspace: Workspace, { keptHome, feedback }: Earlier, cli: Cli): Promise<string[]> {
  const offered = keptHome.filter((path) => !feedback.includes(path));
  if (offered.length === 0) return keptHome;
  for (const line of [`${inline(workspace.dir)} already holds:`, ...offered.map((path) => `  ${inline(path)}`)])
    cli.say(line);
  if (!(await confirm("Share these with the team?", false))) return keptHome;
  await workspace.share(offered);
  return keptHome.filter((path) => feedback.includes(path));
}

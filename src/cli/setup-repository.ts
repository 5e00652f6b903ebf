// `tmem setup` as a whole: the memory, the clients and what to do next.
import { existsSync, realpathSync } from "node:fs";
import type { ProjectFile, Report, SetupResult } from "../core/types.generated.js";
import { count, pathWord, shellWord } from "../core/words.js";
import { planClientFiles } from "../setup/clients/index.js";
import { connectedClients, installedClients } from "../setup/clients/inspect.js";
import type { ClientName } from "../setup/clients/names.js";
import { CLIENTS } from "../setup/clients/table.js";
import { importNotes, readSource, type Source } from "../setup/import.js";
import { type Earlier, joinMemory } from "../setup/join.js";
import { planLauncher } from "../setup/launcher.js";
import { chooseMemoryFolder } from "../setup/memory-folder.js";
import { chooseHome, fileChanges, type MemoryHome } from "../setup/memory-home.js";
import { asksForDriver, mergeableFiles, planMergeDriver } from "../setup/merge-driver.js";
import { Plan } from "../setup/plan.js";
import { type Named, type Project, repositoryOf } from "../setup/project.js";
import { planProjectFile } from "../setup/project-file.js";
import { pathBelow } from "../setup/repository.js";
import { type CloneRemote, isSameRepository, type Move, redactUrl, shownError } from "../workspace/door-helpers.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Cli } from "./cli.js";
import { ask } from "./guided.js";
import { formatReport } from "./print/report.js";
import { formatChanges, shownPath } from "./print/setup.js";
import type { SetupOptions } from "./setup.js";
import { inline } from "./terminal.js";

const MOST_LISTED = 10;

/** Ctrl-C and Ctrl-D are a no. */
async function confirm(question: string, byDefault: boolean): Promise<boolean> {
  const answers: Record<string, boolean> = { "": byDefault, y: true, yes: true, n: false, no: false };
  const read = (line: string) => (Object.hasOwn(answers, line) ? answers[line] : undefined);
  return (await ask(`${question} ${byDefault ? "[Y/n]" : "[y/N]"} `, read)) === true;
}

function chooseRemote(remotes: CloneRemote[]): Promise<CloneRemote | null> {
  const rows = remotes.map(({ name, url }, i) => `  ${i + 1}  ${inline(name)}  ${inline(redactUrl(url))}\n`).join("");
  const read = (line: string) => remotes.find(({ name }, i) => line === `${i + 1}` || line === name.toLowerCase());
  return ask(`Several remotes have the memory, as a fork may have a copy:\n${rows}Which does the team use? `, read);
}

function readersOf({ shownUrl, isPublic }: MemoryHome): string {
  return isPublic
    ? `Anyone can read ${inline(shownUrl)}, and so the memory.`
    : `Anyone who can read ${inline(shownUrl)} can read the memory: everyone, if that is public.`;
}

function afterMove(move: Move | undefined, oldUrl: string, { shownUrl, scope }: MemoryHome): string[] {
  if (move?.state !== "moved") return [];
  const command = `tmem setup --remote ${inline(shellWord(shownUrl))}`;
  const old = inline(shellWord(oldUrl));
  return [
    move.problem
      ? `The old branch could not be closed, so teammates can still push there. Tell each of them to run: ${command}`
      : `Nobody can push to the old branch now. At their next sync, teammates are told to run: ${command}`,
    `The old history stays readable at ${old} until that branch is deleted.`,
    `Once the team has followed: git push ${old} --delete tmem/${scope}`,
  ];
}

function listOf(paths: string[], most = MOST_LISTED): string[] {
  const rest = paths.length > most ? [`  and ${paths.length - most} more: tmem status`] : [];
  return [...paths.slice(0, most).map((path) => `  ${inline(path)}`), ...rest];
}

/** Returns what still stays home. One person's taste is not shared by a yes to a whole list. */
async function offerToShare(workspace: Workspace, { keptHome, feedback }: Earlier, cli: Cli): Promise<string[]> {
  const offered = keptHome.filter((path) => !feedback.includes(path));
  if (offered.length === 0) return keptHome;
  for (const line of [`${inline(workspace.dir)} already holds:`, ...listOf(offered, Infinity)]) cli.say(line);
  if (!(await confirm("Share these with the team?", false))) return keptHome;
  await workspace.share(offered);
  return keptHome.filter((path) => feedback.includes(path));
}

function planFiles(project: Project, clients: ClientName[], dir: string, withDriver: boolean): Plan {
  const [plan, repository] = [new Plan(), repositoryOf(project)];
  const workspace = existsSync(dir) ? realpathSync(dir) : dir;
  for (const name of clients) planClientFiles(plan, name, project, workspace, { allowTools: true });
  planLauncher(plan, repository, workspace, ["setup", ...clients]);
  if (withDriver) planMergeDriver(plan, repository, {});
  return plan;
}

function retirementOf({ dir, name, isTracked }: Source, imported: string[]): string[] {
  const remove = isTracked ? `git rm -r ${inline(pathWord(pathBelow(process.cwd(), dir) || dir))}` : "delete it";
  return [
    `Imported ${count(imported.length, "note")} into ${inline(name)}/ in the memory. Edits to ${shownPath(dir)} no longer reach it.`,
    `To retire the old folder, once the team has run tmem setup: ${remove}, and drop what points agents to it.`,
  ];
}

function nextSteps(clients: ClientName[], hasNewFiles: boolean, style: Cli["style"]): string[] {
  const commit = hasNewFiles ? ["Commit and push the files above. Each teammate then runs: tmem setup"] : [];
  if (clients.length === 0)
    return ["No agent was found on this machine. To connect one: tmem setup <client>", ...commit];
  const width = Math.max(...clients.map((name) => CLIENTS[name].title.length));
  return [
    "From its next session, each agent starts with the team's memory, and shares what it learns.",
    ...clients.map((name) => `  ${style.bold(CLIENTS[name].title.padEnd(width))}  ${CLIENTS[name].next}`),
    ...commit,
  ];
}

export async function setUpRepository(
  { project, named }: { project: Project; named: Named },
  chosen: ClientName[],
  options: SetupOptions,
  cli: Cli,
): Promise<number> {
  const repository = repositoryOf(project);
  const clients = chosen.length > 0 ? chosen : [...new Set([...installedClients(), ...connectedClients(project)])];
  const usesClaude = clients.includes("claude-code");
  const folder = await chooseMemoryFolder(project, named, usesClaude);
  const source = options.import === undefined ? null : readSource(repository, options.import, folder.dir);
  const asks = cli.canPrompt && !options.yes && !cli.json;
  const home = await chooseHome(repository, folder, {
    ...options,
    interactive: cli.canPrompt,
    choose: asks ? chooseRemote : undefined,
  });
  const readers = readersOf(home);
  const described = { workspace: folder.dir, remote: home.shownUrl, clients };
  const oldUrl = redactUrl(folder.standing?.settings.remote ?? "");
  const planFile = (plan: Plan, changes: Partial<ProjectFile>): Plan => {
    planProjectFile(plan, repository, changes);
    return plan;
  };
  // Planned before the join too, so that a file which is refused leaves no workspace behind.
  const planned = planFile(
    planFiles(project, clients, folder.dir, asksForDriver(repository)),
    fileChanges(home, home.file?.id ?? "", { isMoving: home.step === "move" }),
  ).result;
  if (options.dryRun) {
    planned.warnings.push(...home.warnings);
    cli.warn(planned.warnings);
    cli.print({ ...planned, ...described }, () => [
      `The memory would be in ${inline(folder.dir)}.`,
      ...(home.step === "move" ? [`It would move from ${inline(oldUrl)}, for the whole team.`] : []),
      readers,
      ...formatChanges(planned, cli.style, project.dir),
      "Dry run: nothing was changed.",
    ]);
    return 0;
  }

  const asksFirst = asks && !folder.standing;
  const isElsewhere = !isSameRepository(home.remote.url, oldUrl || home.remote.url);
  const question = home.file && !isElsewhere ? "Join the team's memory there?" : "Keep the team's memory there?";
  if ((asksFirst || (asks && isElsewhere)) && !(await confirm(`${readers}\n${question}`, true))) {
    cli.say("Nothing was changed. To keep it elsewhere: tmem setup --remote <url>");
    return 1;
  }
  const fileRows: SetupResult["changes"] = [];
  const writeFile = (changes: Partial<ProjectFile>): void => {
    const { changes: rows } = planFile(new Plan(), changes).finish({});
    if (fileRows.every(({ action }) => action === "unchanged")) fileRows.splice(0, Infinity, ...rows);
  };
  const onCopied = () => writeFile(fileChanges(home, folder.standing?.id ?? "", { isMoving: true }));
  const joined = await joinMemory(repository, folder, home, { ...cli.options, onCopied });
  const { workspace, pulled } = joined;
  const keptHome = asks ? await offerToShare(workspace, joined, cli) : joined.keptHome;
  const { imported = [], warnings = [] } = source ? await importNotes(workspace, source) : {};

  const mergeable = asksForDriver(repository) ? [] : mergeableFiles(repository);
  const offer = `${inline(mergeable[0] ?? "")}${mergeable.length > 1 ? " and the like stay" : " stays"} in the code repository.`;
  const withDriver =
    asksForDriver(repository) ||
    (asksFirst && mergeable.length > 0 && (await confirm(`${offer} Let git use tmem's merge there?`, false)));
  const result = planFiles(project, clients, folder.dir, withDriver).finish({});

  // Someone who may only read the remote is still set up.
  const synced: Report = await workspace.sync().catch((thrown) => {
    const { code, message, hint } = shownError(thrown);
    warnings.push({ code, message: `Nothing was shared. ${message} ${hint}` });
    return pulled;
  });
  // A memory that was never shared has no home yet, so another --remote takes the place of the one that refused it.
  writeFile(
    fileChanges(home, synced.scope.id, { isMoving: isElsewhere && !home.expectedId && !folder.standing?.wasShared }),
  );
  result.changes.push(...fileRows);
  if (joined.move?.state === "moved" && joined.move.problem)
    warnings.push({ code: "old-branch-open", message: `The old branch could not be closed. ${joined.move.problem}` });
  const reported = [...home.warnings, ...pulled.warnings, ...synced.warnings].filter(
    ({ code }) => code !== "empty-remote",
  );
  result.warnings.push(...new Map([...reported, ...warnings].map((warning) => [warning.message, warning])).values());

  const received = pulled.entries.filter(({ state }) => state === "remote-only" || state === "clean-apply").length;
  const met = joined.move?.state === "moved" ? "Moved" : isElsewhere || folder.isNewToClone ? "Joined" : "Synced";
  const done = pulled.remote ? met : synced.remote ? "Started" : "Could not yet start";
  const branch = `the branch tmem/${synced.scope.name} of ${inline(home.shownUrl)}`;
  const trouble = { ...synced, entries: synced.entries.filter(({ state }) => !/-only$|^clean-apply$/.test(state)) };
  const attention = synced.attention ? formatReport(trouble, "sync", cli.style) : [];
  const hasNewFiles = result.changes.some(
    ({ action, file }) =>
      action !== "unchanged" &&
      pathBelow(repository.top, file) !== null &&
      pathBelow(repository.commonDir, file) === null,
  );
  const paragraphs = [
    [
      `${done} the team's memory, on ${branch}${received > 0 ? `, and received ${count(received, "note")}` : ""}.`,
      ...(asksFirst ? [] : [readers]),
      `Your copy is ${inline(folder.dir)}`,
    ],
    afterMove(joined.move, oldUrl, home),
    formatChanges(result, cli.style, project.dir),
    keptHome.length > 0
      ? ["These notes from before stay on this machine. To share: tmem share <path>, or --all", ...listOf(keptHome)]
      : [],
    source ? retirementOf(source, imported) : [],
    mergeable.length > 0 && !withDriver && !asksFirst
      ? [`${offer} For fewer conflicts there: tmem setup merge-driver`]
      : [],
    nextSteps(clients, hasNewFiles, cli.style),
    attention,
  ];
  cli.warn(result.warnings);
  cli.print({ ...result, ...described, keptHome, ...(source && { imported }) }, () =>
    cli.args.quiet ? attention : paragraphs.flatMap((lines, i) => (i > 0 && lines.length > 0 ? ["", ...lines] : lines)),
  );
  return synced.attention ? 1 : 0;
}

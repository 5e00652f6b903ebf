// `tmem setup` as a whole: the memory, the clients and what to do next. And `tmem setup --remove`.
import { existsSync, realpathSync } from "node:fs";
import type { Report } from "../core/types.generated.js";
import { count, pathWord } from "../core/words.js";
import { planClientFiles } from "../setup/clients/index.js";
import { connectedClients, installedClients } from "../setup/clients/inspect.js";
import type { ClientName } from "../setup/clients/names.js";
import { CLIENTS } from "../setup/clients/table.js";
import { importNotes, readSource, type Source } from "../setup/import.js";
import { type Earlier, joinMemory } from "../setup/join.js";
import { planLauncher, recordedWorkspace } from "../setup/launcher.js";
import { planLeaving } from "../setup/leave.js";
import { chooseMemoryFolder } from "../setup/memory-folder.js";
import { asksForDriver, mergeableFiles, planMergeDriver } from "../setup/merge-driver.js";
import { Plan } from "../setup/plan.js";
import { isWorkspace, type Named, type Project, repositoryOf } from "../setup/project.js";
import { pathBelow } from "../setup/repository.js";
import { redactUrl, shownError } from "../workspace/door-helpers.js";
import { Workspace } from "../workspace/workspace.js";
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
  if (clients.length === 0) return ["No agent was found on this machine. To connect one: tmem setup <client>"];
  const width = Math.max(...clients.map((name) => CLIENTS[name].title.length));
  return [
    "From its next session, each agent starts with the team's memory, and shares what it learns.",
    ...clients.map((name) => `  ${style.bold(CLIENTS[name].title.padEnd(width))}  ${CLIENTS[name].next}`),
    ...(hasNewFiles
      ? ["Commit the files above, which hold no path of yours. Each teammate then runs: tmem setup"]
      : []),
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
  const folder = await chooseMemoryFolder(project, named, { remote: options.remote, usesClaude });
  const source = options.import === undefined ? null : readSource(repository, options.import, folder.dir);
  const remote = redactUrl(folder.remote);
  const readers = `Anyone who can read ${inline(remote)} can read the memory: everyone, if that is public.`;
  const described = { workspace: folder.dir, remote, clients };
  // Planned before the join too, so that a file which is refused leaves no workspace behind.
  const planned = planFiles(project, clients, folder.dir, asksForDriver(repository)).result;
  if (options.dryRun) {
    cli.warn(planned.warnings);
    cli.print({ ...planned, ...described }, () => [
      `The memory would be in ${inline(folder.dir)}.`,
      readers,
      ...formatChanges(planned, cli.style, project.dir),
      "Dry run: nothing was changed.",
    ]);
    return 0;
  }

  const asks = cli.canPrompt && !options.yes && !cli.json;
  const asksFirst = asks && !isWorkspace(folder.dir);
  if (asksFirst && !(await confirm(`${readers}\nKeep the team's memory there?`, true))) {
    cli.say("Nothing was changed. To keep it elsewhere: tmem setup --remote <url>");
    return 1;
  }
  const joined = await joinMemory(repository, folder, { ...cli.options, scope: options.scope });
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
  const reported = [...pulled.warnings, ...synced.warnings].filter(({ code }) => code !== "empty-remote");
  result.warnings.push(...new Map([...reported, ...warnings].map((warning) => [warning.message, warning])).values());

  const received = pulled.entries.filter(({ state }) => state === "remote-only" || state === "clean-apply").length;
  const met = folder.isNewToClone ? "Joined" : "Synced";
  const done = pulled.remote ? met : synced.remote ? "Started" : "Could not yet start";
  const branch = `the branch tmem/${synced.scope.name}`;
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

export async function leaveRepository(project: Project, options: SetupOptions, cli: Cli): Promise<number> {
  const [workspace, clients] = [recordedWorkspace(repositoryOf(project)), connectedClients(project)];
  const result = planLeaving(project).finish(options);
  const rows = formatChanges(result, cli.style, project.dir);
  const committed = result.changes
    .filter(({ detail }) => detail === "committed")
    .map(({ file }) => shownPath(file, project.dir));
  // A workspace that is damaged must not keep anyone from leaving.
  const status =
    workspace &&
    (await Workspace.open(workspace)
      .then((opened) => opened.status())
      .catch(() => null));
  if (workspace && status && (status.ahead > 0 || status.entries.some(({ uncommitted }) => uncommitted))) {
    const message = `Some notes were never shared. To share them: tmem -C ${pathWord(workspace)} sync`;
    result.warnings.push({ code: "unshared", message });
  }
  const undo = [
    ...(committed.some((file) => !/(\.gitattributes|(pre|post)-\w+)$/.test(file))
      ? [`tmem setup ${clients.join(" ")} --remove`]
      : []),
    ...(committed.some((file) => file.endsWith(".gitattributes")) ? ["tmem setup merge-driver --remove"] : []),
    ...(committed.some((file) => /(pre|post)-\w+$/.test(file)) ? ["tmem hooks uninstall"] : []),
  ];
  const summary = workspace ? `This clone no longer syncs. Your notes stay in ${inline(workspace)}` : "Removed.";
  cli.warn(result.warnings);
  cli.print({ ...result, ...(workspace && { workspace }) }, () =>
    cli.args.quiet
      ? []
      : [
          ...rows,
          options.dryRun ? "Dry run: nothing was changed." : rows.length > 0 ? summary : "Nothing to change.",
          ...(committed.length > 0
            ? [
                `Committed, so left as they are: ${committed.join(", ")}`,
                `To take tmem out for the whole team: ${undo.join("; ")}`,
              ]
            : []),
        ],
  );
  return 0;
}

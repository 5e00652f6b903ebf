// `tmem setup` as a whole: the memory, the clients and what to do next.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Report, SetupResult } from "../core/types.generated.js";
import { count } from "../core/words.js";
import { adoptFolder } from "../setup/adopt.js";
import { AGENT_MEMORY, AGENT_NOTES, agentMemoryState, planAgentMemory } from "../setup/agent-memory.js";
import { chooseOthers, joinOthers } from "../setup/also.js";
import { planClientFiles } from "../setup/clients/index.js";
import { connectedClients, installedClients } from "../setup/clients/inspect.js";
import type { ClientName } from "../setup/clients/names.js";
import { type Import, importNotes, resultOf } from "../setup/import/index.js";
import { isLoadedByClient, readSource } from "../setup/import/source.js";
import { type Joined, joinMemory } from "../setup/join.js";
import { planLauncher } from "../setup/launcher.js";
import { chooseMemoryFolder } from "../setup/memory-folder.js";
import { chooseHome, planHome } from "../setup/memory-home.js";
import { asksForDriver, mergeableFiles, planMergeDriver } from "../setup/merge-driver.js";
import { Plan } from "../setup/plan.js";
import { type Named, type Project, repositoryOf } from "../setup/project.js";
import { pathBelow, type Repository } from "../setup/repository.js";
import { shownError } from "../workspace/door-helpers.js";
import type { Cli } from "./cli.js";
import { formatReport } from "./print/report.js";
import { formatChanges } from "./print/setup.js";
import {
  afterImport,
  afterMove,
  describeOther,
  listOf,
  moveWarnings,
  nextSteps,
  readersOf,
} from "./print/setup-steps.js";
import type { SetupOptions } from "./setup.js";
import { chooseRemote, confirm, offerToShare } from "./setup-questions.js";
import { inline } from "./terminal.js";

function planFiles(project: Project, clients: ClientName[], dir: string, withDriver: boolean): Plan {
  const [plan, repository] = [new Plan(), repositoryOf(project)];
  const workspace = existsSync(dir) ? realpathSync(dir) : dir;
  for (const name of clients) planClientFiles(plan, name, project, workspace, { allowTools: true });
  if (clients.includes("claude-code")) planAgentMemory(plan, repository, repository.top, workspace);
  planLauncher(plan, repository, workspace, ["setup", ...clients]);
  if (withDriver) planMergeDriver(plan, repository, {});
  return plan;
}

/** A folder that holds sub-agents' notes gives way to the copy only after a yes, or an import of it. */
async function takeAgentMemory(
  repository: Repository,
  joined: Joined,
  copy: Import | null,
  asks: boolean,
): Promise<"taken" | "left" | null> {
  const [{ workspace }, dir] = [joined, join(repository.top, AGENT_MEMORY)];
  if (agentMemoryState(repository, repository.top, workspace.dir) !== "own") return null;
  const isImported = copy?.source.dir === dir;
  const question = `${AGENT_MEMORY} holds your sub-agents' notes. Move them into the memory, so that new ones are shared?`;
  if (!isImported && !(asks && (await confirm(question, false)))) return "left";
  const copied = isImported ? copy.notes.map(({ path }) => path.slice(AGENT_NOTES.length + 1)) : [];
  const { keptHome, feedback } = await adoptFolder(workspace, dir, `${AGENT_NOTES}/`, copied);
  joined.keptHome.push(...keptHome);
  joined.feedback.push(...feedback);
  return "taken";
}

function isToCommit({ top, commonDir }: Repository, { action, file }: SetupResult["changes"][number]): boolean {
  const path = pathBelow(top, file);
  return action !== "unchanged" && path !== null && path !== AGENT_MEMORY && pathBelow(commonDir, file) === null;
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
  const choose = asks ? chooseRemote : undefined;
  const home = await chooseHome(repository, folder, { ...options, interactive: cli.canPrompt, choose });
  const others = await chooseOthers(repository, options.also ?? [], options.public === true);
  const readers = [readersOf(home), ...others.flatMap(describeOther)].join("\n");
  const described = { workspace: folder.dir, remote: home.shownUrl, clients };
  // Planned before the join too, so that a file which is refused leaves no workspace behind.
  const planned = planFiles(project, clients, folder.dir, asksForDriver(repository));
  if (options.dryRun) {
    const { changes, warnings } = planHome(planned, repository, home, home.file?.id ?? "", home.step === "move").result;
    const result = { changes, warnings: [...warnings, ...home.warnings] };
    cli.warn(result.warnings);
    return cli.print({ ...result, ...described }, () => [
      `The memory would be in ${inline(folder.dir)}.`,
      ...(home.step === "move" ? [`It would move from ${inline(home.oldUrl ?? "")}, for the whole team.`] : []),
      readers,
      ...formatChanges(result, cli.style, project.dir),
      "Dry run: nothing was changed.",
    ]);
  }

  const asksWhere = asks && (!folder.standing || home.oldUrl !== undefined);
  const question = home.file && home.step !== "move" ? "Use the team's memory there?" : "Keep the team's memory there?";
  if (asksWhere && !(await confirm(`${readers}\n${question}`, true))) {
    cli.say("Nothing was changed. To keep it elsewhere: tmem setup --remote <url>");
    return 1;
  }
  let moved: SetupResult | undefined;
  const onCopied = (): void => {
    const written = planHome(new Plan(), repository, home, folder.standing?.id ?? "", true).finish({});
    moved ??= written;
  };
  const joined = await joinMemory(repository, folder, home, { ...cli.options, onCopied });
  const { workspace, pulled, move } = joined;
  const copy = source && (await importNotes(workspace, source));
  const agentMemory = usesClaude ? await takeAgentMemory(repository, joined, copy, asks) : null;
  const keptHome = asks ? await offerToShare(workspace, joined, cli) : joined.keptHome;

  const isImported = (path: string): boolean => !!source?.inRepository && path.startsWith(`${source.inRepository}/`);
  const mergeable = asksForDriver(repository) ? [] : mergeableFiles(repository).filter((path) => !isImported(path));
  const offer = `${inline(mergeable[0] ?? "")}${mergeable.length > 1 ? " and the like stay" : " stays"} in the code repository.`;
  const offersDriver = asks && !folder.standing && mergeable.length > 0;
  const withDriver =
    asksForDriver(repository) || (offersDriver && (await confirm(`${offer} Let git use tmem's merge there?`, false)));
  const { also, warnings: ofOthers } = await joinOthers(repository, workspace, others, cli.options);
  const result = planFiles(project, clients, folder.dir, withDriver).finish({});

  const warnings = [...home.warnings, ...moveWarnings(move), ...pulled.warnings, ...ofOthers];
  // Someone who may only read the remote is still set up.
  const synced: Report = await workspace.sync().catch((thrown) => {
    const { code, message, hint } = shownError(thrown);
    warnings.push({ code, message: `Nothing was shared. ${message} ${hint}` });
    return pulled;
  });
  // Only now is the id certain, since a teammate may have started the memory a moment earlier.
  const written = planHome(new Plan(), repository, home, synced.scope.id, moved !== undefined, { also }).finish({});
  result.changes.push(...(moved ?? written).changes);
  const reported = [...warnings, ...synced.warnings].filter(({ code }) => code !== "empty-remote");
  result.warnings.push(...new Map(reported.map((warning) => [warning.message, warning])).values());
  const imported = copy && (await resultOf(workspace, copy));

  const received = pulled.entries.filter(({ state }) => state === "remote-only" || state === "clean-apply").length;
  const met = move?.state === "moved" ? "Moved" : home.oldUrl || folder.isNewToClone ? "Joined" : "Synced";
  const done = pulled.remote ? met : synced.remote ? "Started" : "Could not yet start";
  const branch = `the branch tmem/${synced.scope.name} of ${inline(home.shownUrl)}`;
  const trouble = { ...synced, entries: synced.entries.filter(({ state }) => !/-only$|^clean-apply$/.test(state)) };
  const attention = synced.attention ? formatReport(trouble, "sync", cli.style) : [];
  const isCopied = agentMemory === "taken" && source?.inRepository === AGENT_MEMORY;
  const paragraphs = [
    [
      `${done} the team's memory${done === "Moved" ? " to" : ", on"} ${branch}${received > 0 ? `, and received ${count(received, "note")}` : ""}.`,
      ...(asksWhere ? [] : [readersOf(home)]),
      `Your copy is ${inline(folder.dir)}`,
    ],
    others.flatMap(describeOther),
    afterMove(move, home),
    formatChanges(result, cli.style, project.dir),
    keptHome.length > 0
      ? ["These notes from before stay on this machine. To share: tmem share <path>, or --all", ...listOf(keptHome)]
      : [],
    source && imported
      ? afterImport(source, imported, isCopied ? "copied" : isLoadedByClient(repository, source) ? "loaded" : "unused")
      : [],
    agentMemory === "left"
      ? [
          `Your sub-agents' notes in ${AGENT_MEMORY} stay on this machine, new ones too. To share them: tmem setup --import ${AGENT_MEMORY}`,
        ]
      : [],
    mergeable.length > 0 && !withDriver && !offersDriver
      ? [`${offer} For fewer conflicts there: tmem setup merge-driver`]
      : [],
    nextSteps(
      clients,
      result.changes.some((change) => isToCommit(repository, change)),
      cli.style,
    ),
    attention,
  ];
  cli.warn(result.warnings);
  cli.print({ ...result, ...described, keptHome, ...imported }, () =>
    cli.args.quiet ? attention : paragraphs.flatMap((lines, i) => (i > 0 && lines.length > 0 ? ["", ...lines] : lines)),
  );
  return synced.attention ? 1 : 0;
}

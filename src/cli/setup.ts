import { existsSync, realpathSync } from "node:fs";
import { badUsage } from "../core/errors.js";
import type { SetupResult } from "../core/types.generated.js";
import { planClients } from "../setup/clients/index.js";
import type { ClientName } from "../setup/clients/names.js";
import { CLIENTS } from "../setup/clients/table.js";
import { hooksStatus, planHooks, planHooksRemoval } from "../setup/hooks/install.js";
import { planServerHook, planServerHookRemoval, serverHookStatus } from "../setup/hooks/server.js";
import { planMergeDriver } from "../setup/merge-driver.js";
import { Plan } from "../setup/plan.js";
import { findProject, findWorkspace, type Named, type Project, repositoryOf } from "../setup/project.js";
import { Workspace } from "../workspace/workspace.js";
import type { Cli } from "./cli.js";
import { formatChanges } from "./print/setup.js";
import { moveWorkspaceRemote } from "./setup-move.js";
import { leaveRepository } from "./setup-remove.js";
import { setUpRepository } from "./setup-repository.js";
import { inline } from "./terminal.js";

export interface SetupOptions {
  yes?: boolean;
  import?: string;
  project?: string;
  dryRun?: boolean;
  remove?: boolean;
  remote?: string;
  public?: boolean;
  also?: string[];
  scope?: string;
}

function locate(cli: Cli, options: SetupOptions): { project: Project; named: Named } {
  const named = { workspace: cli.namedDir, project: options.project };
  return { project: findProject(named), named };
}

/** Like `cli.workspace`, but from a repository's top it also finds a workspace below it or outside it. */
export function projectWorkspace(cli: Cli, options: SetupOptions = {}): Promise<Workspace> {
  const { project, named } = locate(cli, options);
  return Workspace.open(findWorkspace(project, named) ?? project.dir, { hosted: cli.args.hosted });
}

/** A hook or a server that starts later knows only the workspace's own settings, not this command's `--hosted`. */
async function folderToSetUp(cli: Cli, options: SetupOptions): Promise<string> {
  const workspace = await projectWorkspace(cli, options);
  if (cli.args.hosted && !(await workspace.getSetting("hosted")))
    throw badUsage(`${workspace.dir} is not a hosted workspace.`, "Make it one first: tmem config hosted true");
  return realpathSync(workspace.dir);
}

function carryOut(cli: Cli, plan: Plan, { dryRun }: SetupOptions, next: string): number {
  const result = plan.finish({ dryRun });
  const rows = formatChanges(result, cli.style);
  const summary = dryRun ? "Dry run: nothing was changed." : rows.length > 0 ? next : "Nothing to change.";
  cli.warn(result.warnings);
  return cli.done(result, [...rows, summary]);
}

type HooksAction = "install" | "uninstall" | "status";

function hookRows({ hooks = [] }: SetupResult): string[] {
  return hooks.map(({ name, installed }) => `  ${installed ? "installed" : "missing  "}  ${name}`);
}

export async function runHooks(action: HooksAction, options: SetupOptions, cli: Cli): Promise<number> {
  const repository = repositoryOf(locate(cli, options).project);
  if (action === "uninstall") return carryOut(cli, planHooksRemoval(repository), options, "Removed.");
  if (action === "install") {
    const dir = await folderToSetUp(cli, options);
    return carryOut(cli, planHooks(repository, dir), options, `Git now keeps ${inline(dir)} in sync.`);
  }
  const status = hooksStatus(repository);
  cli.warn(status.warnings);
  return cli.print(status, () => [
    ...hookRows(status),
    status.installed ? `The hooks sync ${inline(status.workspace ?? "")}.` : "To install: tmem hooks install",
  ]);
}

export function runServerHook(action: HooksAction, repository: string, options: SetupOptions, cli: Cli): number {
  if (action === "uninstall") return carryOut(cli, planServerHookRemoval(repository), options, "Removed.");
  if (action === "install")
    return carryOut(cli, planServerHook(repository), options, "Pushes to tmem's branches now pass the guards.");
  const status = serverHookStatus(repository);
  return cli.print(status, () => hookRows(status));
}

export async function runSetup(
  targets: (ClientName | "merge-driver")[],
  options: SetupOptions,
  cli: Cli,
): Promise<number> {
  const { remove, remote } = options;
  const clients = targets.filter((target) => target !== "merge-driver");
  const isDriver = clients.length < targets.length;
  const namesMemory = (remote ?? options.scope ?? options.import ?? options.public ?? options.also) !== undefined;
  if (isDriver && clients.length > 0)
    throw badUsage("merge-driver is set up on its own.", "Run: tmem setup merge-driver");
  if (namesMemory && (isDriver || remove))
    throw badUsage(
      "--remote, --also, --public, --scope and --import are for setting up the memory.",
      "Leave them out here.",
    );
  const { project, named } = locate(cli, options);
  if (isDriver) {
    const next = remove ? "Removed." : "Commit .gitattributes. Each teammate then runs: tmem setup merge-driver";
    return carryOut(cli, planMergeDriver(new Plan(), repositoryOf(project), options), options, next);
  }
  const [first] = clients;
  if (remove && !first) return leaveRepository(project, options, cli);
  if (remove) return carryOut(cli, planClients(clients, project, null), options, "Removed.");

  // Outside a repository there is no memory to start or join, only a workspace to connect.
  if (first && !namesMemory && !project.repository && findWorkspace(project, named)) {
    const dir = await folderToSetUp(cli, options);
    const next = clients.map((name) => `Restart ${CLIENTS[name].title}. ${CLIENTS[name].next}`).join("\n");
    return carryOut(cli, planClients(clients, project, dir), options, `${next}\nIt uses ${inline(dir)}`);
  }
  const found = !project.repository && remote !== undefined && findWorkspace(project, named);
  if (found) {
    const workspace = await Workspace.open(found, cli.options);
    const clone = await workspace.getSetting("code.repository");
    if (typeof clone === "string" && existsSync(clone))
      return setUpRepository(
        { project: findProject({ project: clone }), named: { workspace: found } },
        clients,
        options,
        cli,
      );
    if (!first && options.import === undefined) return moveWorkspaceRemote(workspace, remote, options, cli);
  }
  return setUpRepository({ project, named }, clients, options, cli);
}

import * as fs from "node:fs";
import { join } from "node:path";
import { badUsage } from "../../core/errors.js";
import { readIfPresent } from "../../core/files.js";
import type { SessionEvent } from "../hooks/events.js";
import { ownCommand, planLauncher, planLauncherRemoval, usesOf } from "../launcher.js";
import { Plan } from "../plan.js";
import type { Project } from "../project.js";
import { autoMemoryFolder, isSameFolder } from "./auto-memory.js";
import { BLANK_JSON, JsonFile } from "./json-file.js";
import { CLIENT_NAMES, type ClientName } from "./names.js";
import { inJson, type Server } from "./server-entry.js";
import { hookScript, inAnyShell } from "./session-hooks.js";
import { CLIENTS } from "./table.js";
import { planUserHooks } from "./user-hooks.js";

export interface ClientOptions {
  /** Lets Claude Code use tmem's tools unasked. */
  allowTools?: boolean;
  /** All the clients that are being removed. */
  leaving?: ClientName[];
}

const CLAUDE_RULE = "mcp__tmem";
/** A client that leaves its variable unexpanded, as headless Cursor does, starts the server in the project anyway. */
const IN_FOLDER = '!f() { unset GIT_DIR GIT_WORK_TREE; cd "$1" 2>/dev/null; shift; exec git tmem "$@"; }; f';

function serverFor(name: ClientName, { repository }: Project, workspace: string): Server {
  const { keys, variable, projectFolder, syncs } = CLIENTS[name].server;
  const mcp = ["mcp", ...(syncs ? ["--sync"] : []), "--tools", "core"];
  const start = projectFolder ? ["-c", `alias.run=${IN_FOLDER}`, "run", projectFolder] : ["tmem"];
  if (repository) return { command: "git", args: [...start, ...mcp], ...keys };

  const [command, script] = ownCommand();
  const misread = [command, script, workspace].find((path) => variable?.test(path));
  if (misread) {
    throw badUsage(
      `${name} would read the $ in ${misread} as a variable.`,
      "Rename that folder, or make the project a git repository, where the client's file holds no path.",
    );
  }
  return { command, args: [script, "-C", workspace, ...mcp], ...keys };
}

function setClaudeRule(json: JsonFile, isWanted: boolean): void {
  const path = ["permissions", "allow"];
  const index = json.get([...path, 0]) ? (json.get(path) as unknown[]).indexOf(CLAUDE_RULE) : -1;
  if (isWanted && index < 0) json.set([...path, Infinity], CLAUDE_RULE);
  if (!isWanted && index >= 0) json.remove([...path, index]);
}

function warnOfOtherNotes(plan: Plan, project: Project, workspace: string): void {
  const notes = autoMemoryFolder(project);
  if (isSameFolder(notes, workspace)) return;
  plan.warn(
    "auto-memory-elsewhere",
    `Claude Code keeps its own notes in ${notes}, which is not shared. To share new ones, set "autoMemoryDirectory": ${JSON.stringify(workspace)} in .claude/settings.local.json.`,
  );
}

function hookCommand(name: ClientName, event: SessionEvent, project: Project, workspace: string): string {
  const [script, { isPlugin, folder }] = [hookScript(name, event, project, workspace), CLIENTS[name].hooks];
  if (isPlugin) return script;
  if (project.repository) return inAnyShell(script, folder);
  // Without a repository the script names paths, and these characters of one would not get through.
  return process.platform === "win32" && name !== "claude-code" && !/["$%`]/.test(script) ? inAnyShell(script) : script;
}

/** Whether a client that stays connected reads the same entry. */
function sharesServer(name: ClientName, { repository }: Project, leaving: ClientName[]): boolean {
  const staying = CLIENT_NAMES.filter(
    (other) => !leaving.includes(other) && CLIENTS[other].server === CLIENTS[name].server,
  );
  return staying.length > 0 && !!repository && usesOf(repository).some((use) => staying.includes(use as ClientName));
}

/** VS Code would start tmem twice with its own file's entry too. The flags that someone gave that entry move with it. */
function planOldEntryRemoval(plan: Plan, { dir }: Project): string[] | undefined {
  const file = join(dir, ".vscode/mcp.json");
  const text = readIfPresent(fs, file)?.toString() ?? "";
  const args = text.includes('"tmem"') && new JsonFile(file, text).get(["servers", "tmem", "args"]);
  if (!Array.isArray(args) || !args.includes("mcp")) return undefined;
  plan.edit(file, "VS Code: now in .mcp.json", (old) => inJson("servers")(file, old, null), { blank: BLANK_JSON });
  plan.tidyAfter(file, dir);
  const flags = args.slice(args.lastIndexOf("mcp") + 1).filter((flag) => flag !== "--sync");
  const message =
    "VS Code's entry had flags of your own. Check that the one in .mcp.json, which Claude Code reads too, has them.";
  if (flags.length > 0) plan.warn("server-flags", message);
  return flags;
}

/** From the project's folder. */
export function filesOf(name: ClientName, { dir, repository }: Project): { serverFile: string; hookFile: string } {
  const { server, hooks } = CLIENTS[name];
  return {
    serverFile: server.files.find((path) => fs.existsSync(join(dir, path))) ?? server.files[0],
    // A command with this machine's paths belongs in the file that is not shared.
    hookFile: name === "claude-code" && !repository ? ".claude/settings.local.json" : hooks.file,
  };
}

/** The MCP server and the session's hooks, in a client's project files. A null workspace removes them. */
export function planClientFiles(
  plan: Plan,
  name: ClientName,
  project: Project,
  workspace: string | null,
  { allowTools, leaving = [name] }: ClientOptions = {},
): void {
  const { title, server, hooks } = CLIENTS[name];
  const isClaude = name === "claude-code";
  const edit = (path: string, detail: string, change: (file: string, text: string) => string): void => {
    const file = join(project.dir, path);
    const blank = /\.jsonc?$/.test(path) ? BLANK_JSON : "";
    plan.edit(file, `${title}: ${detail}`, (text) => change(file, text), { blank });
    plan.tidyAfter(file, project.dir);
  };
  const flags = (name === "vscode" && planOldEntryRemoval(plan, project)) || [];
  const editServer = (file: string, text: string): string => {
    if (workspace === null) return sharesServer(name, project, leaving) ? text : server.edit(file, text, null);
    const entry = serverFor(name, project, workspace);
    return server.edit(file, text, { ...entry, args: [...entry.args, ...flags] });
  };
  const editHooks = (file: string, text: string): string => {
    const edited = hooks.edit(file, text, workspace ? (event) => hookCommand(name, event, project, workspace) : null);
    if (!isClaude || (workspace && !allowTools)) return edited;
    const json = new JsonFile(file, edited);
    setClaudeRule(json, workspace !== null);
    return json.text;
  };

  const { serverFile, hookFile } = filesOf(name, project);
  const serverDetail = server.approves ? "MCP server, its tools allowed" : "MCP server";
  if (hookFile === serverFile) {
    edit(serverFile, `hooks, ${serverDetail}`, (file, text) => editHooks(file, editServer(file, text)));
  } else {
    const isPlanned = plan.result.changes.some(({ file }) => file === join(project.dir, serverFile));
    if (!isPlanned || flags.length > 0) edit(serverFile, serverDetail, editServer);
    edit(hookFile, isClaude && allowTools ? "hooks, tmem's tools allowed" : "hooks", editHooks);
  }
  if (project.repository) planUserHooks(plan, name, project.repository, workspace !== null);
  if (isClaude && workspace) warnOfOtherNotes(plan, project, workspace);
}

/** Connects clients to a workspace, or with null takes them out of the project's files. */
export function planClients(names: ClientName[], project: Project, workspace: string | null): Plan {
  const plan = new Plan();
  for (const name of names) planClientFiles(plan, name, project, workspace, { leaving: names });
  if (project.repository && workspace) planLauncher(plan, project.repository, workspace, names);
  else if (project.repository) planLauncherRemoval(plan, project.repository, names);
  else if (workspace) plan.warn("machine-paths", "This is no git repository, so the files name this machine's paths.");
  return plan;
}

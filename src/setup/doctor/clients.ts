import * as fs from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { attempt, broken, type Check, ok, warning } from "../../core/checks.js";
import { explain } from "../../core/errors.js";
import { readIfPresent } from "../../core/files.js";
import { isOnPath } from "../../core/programs.js";
import { autoMemoryFolder, claudeHome, claudeSettings, isSameFolder, loadsIndexOf } from "../clients/auto-memory.js";
import { filesOf } from "../clients/index.js";
import { connectedClients, installedClients, outdatedFiles } from "../clients/inspect.js";
import { CLIENT_NAMES, type ClientName } from "../clients/names.js";
import { markOf } from "../clients/session-hooks.js";
import { CLIENTS } from "../clients/table.js";
import type { Project } from "../project.js";
import { pathBelow } from "../repository.js";

interface Entry {
  command?: unknown;
  args?: unknown;
  enabled?: unknown;
  disabled?: unknown;
}

const SERVER_SECTIONS = ["mcpServers", "servers", "mcp", "mcp_servers"];

function readText({ dir }: Project, path: string): string {
  return new TextDecoder().decode(readIfPresent(fs, join(dir, path)) ?? undefined);
}

function serverEntry(project: Project, path: string): Entry | undefined {
  const config = (path.endsWith(".toml") ? parseToml : parseJson)(readText(project, path));
  return SERVER_SECTIONS.map((section) => config?.[section]?.tmem).find(Boolean);
}

/** A file's own words are never quoted, since an entry may hold a token. */
function serverProblem(project: Project, path: string, entry: Entry | undefined): string | null {
  if (!entry) return `${path} has no server named tmem.`;
  const [program = "", ...args] = [entry.command, entry.args].flat().filter((word) => typeof word === "string");
  const isThere = /[/\\]/.test(program) ? fs.existsSync(resolve(project.dir, program)) : isOnPath(program, process.env);
  const paths = args.slice(0, args.lastIndexOf("mcp")).filter((arg) => isAbsolute(arg));
  if (isThere && paths.every((named) => fs.existsSync(named))) return null;
  return `The tmem server in ${path} starts with a program or a path that is not there.`;
}

function callsTmem(project: Project, path: string): boolean {
  return [markOf("session-start"), markOf("session-stop")].every((mark) => readText(project, path).includes(mark));
}

function switchedOffInClaude(project: Project): Check | null {
  const { disableAllHooks, disabledMcpjsonServers: servers } = claudeSettings(project);
  const where = "in .claude/settings.local.json, .claude/settings.json or your own settings.json";
  if (disableAllHooks === true)
    return broken("claude-code", "Its hooks are switched off, so nothing syncs.", `Remove disableAllHooks ${where}.`);
  if (!Array.isArray(servers) || !servers.includes("tmem")) return null;
  return broken("claude-code", "The tmem server was declined.", `Take tmem out of disabledMcpjsonServers ${where}.`);
}

function checkClient(name: ClientName, project: Project, workspace: string, tmem: string): Check {
  const fix = `Run: ${tmem} setup ${name}`;
  let outdated: string[];
  try {
    outdated = outdatedFiles(name, project, workspace);
  } catch (thrown) {
    const problem = explain(thrown).message.replace(", so nothing was changed", "");
    return broken(name, problem, `Correct that, then run: ${tmem} setup ${name}`);
  }
  const { serverFile, hookFile } = filesOf(name, project);
  const entry = serverEntry(project, serverFile);
  const problem = serverProblem(project, serverFile, entry);
  if (problem) return broken(name, problem, fix);
  if (entry?.enabled === false || entry?.disabled === true)
    return broken(name, "The tmem server is switched off.", `Switch it on in ${serverFile}.`);
  const isClaude = name === "claude-code";
  if (!callsTmem(project, hookFile))
    return broken(name, `${hookFile} lacks tmem's hooks, so sessions get no briefing.`, fix);
  const switchedOff = isClaude && switchedOffInClaude(project);
  if (switchedOff) return switchedOff;
  if (outdated.length === 0)
    return ok(name, `Server and hooks, in ${[...new Set([serverFile, hookFile])].join(" and ")}`);
  const files = outdated.map((file) => pathBelow(project.dir, file) ?? file).join(" and ");
  return warning(name, `tmem's part of ${files} is not what this version writes.`, fix);
}

function checkClaudeFolder(project: Project, workspace: string): Check {
  const [name, folder] = ["claude-folder", autoMemoryFolder(project)];
  if (loadsIndexOf(project, workspace)) return ok(name, "Claude Code keeps its notes in the workspace.");
  if (isSameFolder(folder, workspace)) {
    const fix = "Remove autoMemoryEnabled from its settings, and CLAUDE_CODE_DISABLE_AUTO_MEMORY from the environment.";
    return warning(name, "Claude Code's auto memory is off, so it writes notes only through tmem's tools.", fix);
  }
  // A workspace among Claude's own folders was chosen because Claude wrote there, as it did before the clone moved.
  const projects = join(claudeHome(), "projects");
  const wasClaudes = fs.existsSync(projects) && pathBelow(fs.realpathSync(projects), workspace) !== null;
  return (wasClaudes ? broken : warning)(
    name,
    `Claude Code keeps its notes in ${folder}, which is not shared.`,
    `To share new ones, set "autoMemoryDirectory": ${JSON.stringify(workspace)} in .claude/settings.local.json.`,
  );
}

/** A clone records its clients. Elsewhere only their files tell. */
function clientsOf(project: Project): ClientName[] {
  if (project.repository) return connectedClients(project);
  const isNamedIn = (path: string): boolean => /\btmem\b/.test(readText(project, path));
  return CLIENT_NAMES.filter((name) => Object.values(filesOf(name, project)).some(isNamedIn));
}

export async function checkClients(project: Project, workspace: string, tmem: string): Promise<Check[]> {
  const connected = clientsOf(project);
  const checks: Check[] = [];
  for (const name of connected) {
    checks.push(...(await attempt(name, () => [checkClient(name, project, workspace, tmem)])));
    if (name === "claude-code")
      checks.push(...(await attempt("claude-folder", () => [checkClaudeFolder(project, workspace)])));
  }
  const idle = project.repository ? installedClients().filter((name) => !connected.includes(name)) : [];
  for (const name of idle) {
    const message = `${CLIENTS[name].title} is on this machine, and not connected in this clone.`;
    checks.push(warning(name, message, `If you use it here: ${tmem} setup ${name}`));
  }
  return checks;
}

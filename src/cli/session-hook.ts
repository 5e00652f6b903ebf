// What a client runs in the course of an agent's session. It always exits 0: memory must not stand in the way of work.

import { realpathSync } from "node:fs";
import { text } from "node:stream/consumers";
import { callsForSync } from "../core/states.js";
import type { Report } from "../core/types.generated.js";
import type { ClientName } from "../setup/clients/names.js";
import { type Call, formatReply, type Installation, readCall } from "../setup/hooks/caller.js";
import type { SessionEvent } from "../setup/hooks/events.js";
import { takeUnsent } from "../setup/hooks/unsent.js";
import { usesOf } from "../setup/launcher.js";
import { type AgentSession, shownError } from "../workspace/door-helpers.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Cli } from "./cli.js";
import { deadline, exitWhenFlushed, inTime } from "./hook-time.js";
import { hookMessage, linesOn, warningOn } from "./print/hook-message.js";
import { inline } from "./terminal.js";

/** How long a session's start waits for the remote. A fetch over ssh often takes two seconds. */
const PULL_SECONDS = 4;
/** How long a hook may read notes that are not indexed yet. It then answers with what it has. */
const READ_SECONDS = 1.5;
/** A long session takes in what teammates wrote this often, in the background. */
const REFRESH_MS = 5 * 60_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

interface Hook {
  workspace: Workspace;
  session: AgentSession;
  call: Call;
  event: SessionEvent;
  installation: Installation;
}

interface Reply {
  /** For the model. */
  briefing?: string;
  /** For the person. */
  lines?: string[];
}

const agentOf = ({ caller }: Call): string => process.env.TMEM_AGENT || caller;
const ignore = (): void => {};

/** Warnings that a person should hear although nothing waits for them. */
const isNews = ({ code }: Report["warnings"][number]): boolean =>
  ["overruled", "hides-shared", "other-memory"].includes(code) || code.startsWith("proposal-");

/** A hook's answer to a prompt does not reach the model in Cursor, and may not in VS Code's Local harness. */
const DEAF_TO_PROMPTS: ClientName[] = ["cursor", "vscode"];

async function start({ workspace, session, call, event, installation }: Hook): Promise<Reply> {
  const [background, until] = [workspace.background(), deadline(PULL_SECONDS)];
  const isPulled = event === "session-start" && call.source !== "compact";
  const pull = isPulled && (await workspace.getSetting("remote")) !== null && (await background.request("pull"));
  // The briefing itself tells of a pull that failed.
  const pulled = pull && (await pull(until));
  const obstacle = pulled === undefined && (await background.obstacle());
  const { describeClient, hasPromptHook } = await import("../setup/hooks/abilities.js");
  const { followProject } = await import("../setup/session-start.js");
  const followed = await followProject(workspace.with({ impatient: true }), {
    cwd: call.cwd,
    client: call.caller,
  }).catch((thrown) => [warningOn(shownError(thrown))]);
  const client = describeClient(call, installation, workspace.dir);
  // Claude Code runs no prompt hook for a sub-agent's task.
  const hasPrompts =
    !DEAF_TO_PROMPTS.includes(call.caller) && !(event === "subagent-start" && call.caller === "claude-code");
  const hearsPrompts = hasPrompts && hasPromptHook(installation.client);
  const options = { source: call.source, prompt: call.prompt, client, hearsPrompts, pulling: pulled === undefined };
  const briefing = await session.start({
    ...options,
    forgetsOnResume: call.caller === "gemini",
    until: deadline(READ_SECONDS),
  });
  const news = pulled && "warnings" in pulled ? pulled.warnings.filter(isNews) : [];
  return {
    briefing,
    lines: [...followed, ...(obstacle ? [warningOn(obstacle)] : news.map(({ message }) => inline(message)))],
  };
}

async function prompt({ workspace, session, call, installation }: Hook): Promise<Reply> {
  const client = async () =>
    (await import("../setup/hooks/abilities.js")).describeClient(call, installation, workspace.dir);
  const answer = session.prompt(call.prompt, call.caller === "cursor" ? undefined : client, deadline(READ_SECONDS));
  return { briefing: await inTime(workspace, deadline(), answer) };
}

function isOverdue(workspace: Workspace): boolean {
  const { succeededAt } = workspace.lastExchange();
  return succeededAt !== undefined && Date.now() - Date.parse(succeededAt) > REFRESH_MS;
}

/** Takes what Claude Code's sub-agents wrote into the workspace. */
async function takeSubagentNotes({ workspace, call, event }: Hook): Promise<Reply> {
  if (call.caller !== "claude-code") return {};
  const { copyAgentMemory, hasCopy } = await import("../setup/agent-memory.js");
  const dirs = [call.cwd, process.env.CLAUDE_PROJECT_DIR, process.cwd()].flatMap((dir) =>
    dir && hasCopy(dir) ? realpathSync(dir) : [],
  );
  const [lines, options] = [[] as string[], { takesDeletions: event === "subagent-stop" }];
  const acting = workspace.with({ agent: agentOf(call), impatient: true });
  for (const dir of new Set(dirs)) lines.push(...(await copyAgentMemory(acting, dir, options)).map(inline));
  return { lines };
}

async function stop(hook: Hook): Promise<Reply> {
  const [{ workspace, session, call }, until] = [hook, deadline()];
  const { lines = [] } = await takeSubagentNotes(hook);
  const { status, kept } = await inTime(workspace, until, session.stop(call)).catch(async (thrown) => {
    // The turn stays open, so the sync credits the agent once it can run.
    await workspace.background().request("sync");
    throw thrown;
  });
  return {
    lines: [...lines, ...kept.map(({ message }) => inline(message)), ...(await share(workspace, status, until))],
  };
}

/** Waits for the remote only to see a new edit off. */
async function share(workspace: Workspace, status: Report, until: number): Promise<string[]> {
  const background = workspace.background();
  const unsent = takeUnsent(workspace.dir, status);
  if (unsent !== "new") {
    const { failure } = workspace.lastExchange();
    if (unsent || failure || status.attention || isOverdue(workspace)) await background.request("sync");
    return [...(failure ? [warningOn(failure)] : []), ...(status.attention ? linesOn(status, "status") : [])];
  }
  const sync = await background.request("sync");
  for (const signal of SIGNALS) process.off(signal, ignore);
  const synced = await sync(until);
  if (!synced) {
    const obstacle = await background.obstacle();
    return [obstacle ? warningOn(obstacle) : "The remote is slow, so the sync goes on in the background."];
  }
  if ("error" in synced) return [warningOn(synced.error)];
  return synced.attention || synced.proposal || synced.warnings.some(isNews) ? linesOn(synced, "sync") : [];
}

const HANDLERS = {
  "session-start": start,
  "subagent-start": start,
  "subagent-stop": takeSubagentNotes,
  prompt,
  "session-stop": stop,
};

/** Whether the caller, which is running another client's hook, has hooks of its own. VS Code runs Copilot's engine. */
function hasOwnHooks(caller: ClientName, installedFor: ClientName): boolean {
  if (caller === installedFor) return false;
  const own = [caller, ...(caller === "copilot" && installedFor === "claude-code" ? ["vscode"] : [])];
  return usesOf({ top: process.cwd() }).some((use) => own.includes(use));
}

export async function runSessionHook(event: SessionEvent, installation: Installation, cli: Cli): Promise<never> {
  if (process.env.TMEM_IN_HOOK) process.exit(0);
  // A client that is ending signals its hooks too, perhaps before this one has handed the last note on.
  if (event === "session-stop") for (const signal of SIGNALS) process.on(signal, ignore);
  const { client: installedFor, isUsers } = installation;
  const call = await readCall(installedFor);
  let reply: Reply;
  try {
    if (hasOwnHooks(call.caller, installedFor)) process.exit(0);
    const workspace = await cli.workspace({ interactive: false, onProgress: undefined, checkout: call.cwd });
    const session = workspace.session({ agent: agentOf(call), id: call.session, subagent: call.subagent });
    const hook = `${installedFor} ${isUsers ? "user" : "project"}`;
    if (!session.isServedBy(hook, `${event} ${call.isSessionEnd} ${call.cwd}`)) process.exit(0);
    reply = await HANDLERS[event]({ workspace, session, call, event, installation });
  } catch (thrown) {
    if (process.env.TMEM_DEBUG) console.error(thrown);
    // The session's start and its stop say what is wrong. A warning at every prompt would be noise.
    reply = event === "prompt" ? {} : { lines: [warningOn(shownError(thrown))] };
  }
  cli.write(formatReply(call.caller, event, reply.briefing ?? "", hookMessage(reply.lines ?? [])));
  return exitWhenFlushed(0);
}

/** For "last-sync", an MCP server holds the other end of stdin, which closes even when the server is killed. */
export async function runBackground(event: "background" | "last-sync", cli: Cli): Promise<number> {
  // Some clients signal the children of their hooks and servers too.
  for (const signal of SIGNALS) process.on(signal, ignore);
  const workspace = await cli.workspace({ interactive: false, onProgress: undefined });
  if (event === "last-sync") {
    await text(process.stdin).catch(ignore);
    if (callsForSync(await workspace.status().catch(() => null))) workspace.background().leave("sync");
  }
  await workspace.background().serve();
  return 0;
}

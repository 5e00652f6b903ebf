// What a client runs in the course of an agent's session. It always exits 0: memory must not stand in the way of work.
import { text } from "node:stream/consumers";
import type { Report } from "../core/types.generated.js";
import type { ClientName } from "../setup/clients/names.js";
import { type Call, formatReply, readCall } from "../setup/hooks/caller.js";
import type { SessionEvent } from "../setup/hooks/events.js";
import { takeUnsent } from "../setup/hooks/unsent.js";
import { usesOf } from "../setup/launcher.js";
import { type AgentSession, shownError } from "../workspace/door-helpers.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Cli } from "./cli.js";
import { deadline, exitWhenFlushed, inTime } from "./hook-time.js";
import { hookMessage, linesOn, warningOn } from "./print/hook-message.js";

/** How long a session's start waits for the remote. A fetch over ssh often takes two seconds. */
const PULL_SECONDS = 4;
/** A long session takes in what teammates wrote this often, in the background. */
const REFRESH_MS = 5 * 60_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

interface Hook {
  workspace: Workspace;
  session: AgentSession;
  call: Call;
}

interface Reply {
  /** For the model. */
  briefing?: string;
  /** For the person. */
  lines?: string[];
}

const ignore = (): void => {};

/** Warnings that a pull or sync gives only once. */
const isNews = ({ code }: Report["warnings"][number]): boolean => code === "overruled" || code.startsWith("proposal-");

async function loadedByItself(caller: ClientName, workspace: Workspace): Promise<string[]> {
  if (caller !== "claude-code") return [];
  const [{ loadsIndexOf }, { findProject }] = await Promise.all([
    import("../setup/clients/auto-memory.js"),
    import("../setup/project.js"),
  ]);
  return loadsIndexOf(findProject({}), workspace.dir) ? ["MEMORY.md"] : [];
}

async function start({ workspace, call }: Hook): Promise<Reply> {
  const [background, until] = [workspace.background(), deadline(PULL_SECONDS)];
  const pull = (await workspace.getSetting("remote")) !== null && (await background.request("pull"));
  const omit = await loadedByItself(call.caller, workspace);
  // The briefing itself tells of a pull that failed.
  const pulled = pull && (await pull(until));
  const obstacle = pulled === undefined && (await background.obstacle());
  const { text } = await inTime(workspace, deadline(), workspace.briefing({ omit, pulling: pulled === undefined }));
  const news = pulled && "warnings" in pulled ? pulled.warnings.filter(isNews) : [];
  return { briefing: text, lines: obstacle ? [warningOn(obstacle)] : news.map(({ message }) => message) };
}

async function prompt({ session }: Hook): Promise<Reply> {
  await session.beginTurn();
  return {};
}

function isOverdue(workspace: Workspace): boolean {
  const { succeededAt } = workspace.lastExchange();
  return succeededAt !== undefined && Date.now() - Date.parse(succeededAt) > REFRESH_MS;
}

/** Waits for the remote only to see a new edit off. */
async function stop({ workspace, session, call }: Hook): Promise<Reply> {
  const [background, until] = [workspace.background(), deadline()];
  const recorded = async (): Promise<Report> => {
    const status = await workspace.status();
    // A status does not tell a further edit to a disputed entry from the dispute.
    if (status.attention || status.entries.some(({ uncommitted }) => uncommitted)) await session.commitTurn(call);
    session.endTurn();
    return status;
  };
  // The turn then stays open, so the sync credits the agent once it can run.
  const status = await inTime(workspace, until, recorded()).catch(async (thrown) => {
    await background.request("sync");
    throw thrown;
  });
  const unsent = takeUnsent(workspace.dir, status);
  if (unsent !== "new") {
    const { failure } = workspace.lastExchange();
    if (unsent || failure || status.attention || isOverdue(workspace)) await background.request("sync");
    return {
      lines: [...(failure ? [warningOn(failure)] : []), ...(status.attention ? linesOn(status, "status") : [])],
    };
  }
  const sync = await background.request("sync");
  for (const signal of SIGNALS) process.off(signal, ignore);
  const synced = await sync(until);
  if (!synced) {
    const obstacle = await background.obstacle();
    return { lines: [obstacle ? warningOn(obstacle) : "The remote is slow, so the sync goes on in the background."] };
  }
  if ("error" in synced) return { lines: [warningOn(synced.error)] };
  return { lines: synced.attention || synced.proposal || synced.warnings.some(isNews) ? linesOn(synced, "sync") : [] };
}

const HANDLERS = { "session-start": start, "subagent-start": start, prompt, "session-stop": stop };

/** Whether the caller, which is running another client's hook, has hooks of its own. VS Code runs Copilot's engine. */
function hasOwnHooks(caller: ClientName, installedFor: ClientName): boolean {
  if (caller === installedFor) return false;
  const own = [caller, ...(caller === "copilot" && installedFor === "claude-code" ? ["vscode"] : [])];
  return usesOf({ top: process.cwd() }).some((use) => own.includes(use));
}

/** `isUsers` is for a hook in the user's settings, which stands in where the client does not find the project's. */
export async function runSessionHook(
  event: SessionEvent,
  { installedFor, isUsers }: { installedFor: ClientName; isUsers: boolean },
  cli: Cli,
): Promise<never> {
  if (process.env.TMEM_IN_HOOK) process.exit(0);
  // A client that is ending signals its hooks too, perhaps before this one has handed the last note on.
  if (event === "session-stop") for (const signal of SIGNALS) process.on(signal, ignore);
  const call = await readCall(installedFor);
  let reply: Reply;
  try {
    if (hasOwnHooks(call.caller, installedFor)) process.exit(0);
    const workspace = await cli.workspace({ interactive: false, onProgress: undefined });
    const agent = process.env.TMEM_AGENT || call.caller;
    const session = workspace.session({ agent, id: call.session, subagent: call.subagent });
    const hook = `${installedFor} ${isUsers ? "user" : "project"}`;
    if (!session.isServedBy(hook, `${event} ${call.isSessionEnd} ${call.cwd}`)) process.exit(0);
    reply = await HANDLERS[event]({ workspace, session, call });
  } catch (thrown) {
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
    const status = await workspace.status().catch(() => null);
    if (!status || status.ahead > 0 || status.entries.length > 0) workspace.background().leave("sync");
  }
  await workspace.background().serve();
  return 0;
}

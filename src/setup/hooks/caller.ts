// Which client is running a session's hook, what it says, and how it wants to be answered.
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { ClientName } from "../clients/names.js";
import type { SessionEvent } from "./events.js";

/** A client writes its event at once, but a script may leave the input open and write nothing. */
const INPUT_MS = 1000;

/** Whose settings a hook is in. */
export interface Installation {
  client: ClientName;
  /** It is the user's, which stands in where the client does not find the project's. */
  isUsers: boolean;
}

export interface Call {
  caller: ClientName;
  /** Empty if the client gives none. */
  session: string;
  subagent?: string | undefined;
  /** The folder that the session is in. */
  cwd: string;
  /** Why a session starts: "startup", "resume", "compact" and others. */
  source: string;
  prompt: string;
  /** The stop is the whole session's, and not a turn's. */
  isSessionEnd: boolean;
}

async function readInput(): Promise<Record<string, unknown>> {
  if (process.stdin.isTTY) return {};
  const parsed = text(process.stdin).then((json) => ({ ...JSON.parse(json.trim()) }));
  return Promise.race([parsed.catch(() => ({})), sleep(INPUT_MS, {})]);
}

/** Copilot CLI, Cursor and VS Code also run Claude Code's hooks, and the first and last each other's. */
function callerOf(installedFor: ClientName, { timestamp }: Record<string, unknown>): ClientName {
  if (!["claude-code", "copilot", "vscode"].includes(installedFor)) return installedFor;
  if (process.env.COPILOT_PROJECT_DIR || typeof timestamp === "number") return "copilot";
  if (process.env.CURSOR_PROJECT_DIR) return "cursor";
  // VS Code's Local harness sets no variable. Claude Code's events have no timestamp.
  if (typeof timestamp === "string") return "vscode";
  return installedFor === "vscode" ? "copilot" : installedFor;
}

export async function readCall(installedFor: ClientName): Promise<Call> {
  const input = await readInput();
  const field = (...names: string[]): string | undefined =>
    names.map((name) => input[name]).find((value): value is string => typeof value === "string" && value !== "");
  return {
    caller: callerOf(installedFor, input),
    session: field("conversation_id", "session_id", "sessionId") ?? "",
    subagent: field("agent_id", "agentId"),
    cwd: field("cwd") ?? (process.env.CURSOR_PROJECT_DIR || process.cwd()),
    source: field("source") ?? "startup",
    // Gemini CLI puts what the hook at the start said in front of the prompt.
    prompt: field("prompt", "initialPrompt")?.replace(/^\s*<hook_context>[\s\S]*<\/hook_context>/, "") ?? "",
    // Copilot CLI names no event, and gives a reason only for a session's end.
    isSessionEnd: /^sessionend$/i.test(field("hook_event_name") ?? (field("reason") ? "sessionEnd" : "")),
  };
}

function jsonLines(...values: (object | "")[]): string {
  return values.map((value) => value && `${JSON.stringify(value)}\n`).join("");
}

function eventName(caller: ClientName, event: SessionEvent): string {
  if (event === "prompt") return caller === "gemini" ? "BeforeAgent" : "UserPromptSubmit";
  return event === "subagent-start" ? "SubagentStart" : "SessionStart";
}

/** What to print so that the model reads `briefing`, and the person `message`. Either may be empty. */
export function formatReply(caller: ClientName, event: SessionEvent, briefing: string, message: string): string {
  if (caller === "copilot")
    return jsonLines(message && { type: "progress", message }, briefing && { additionalContext: briefing });
  // Cursor has no way to show a person anything from these hooks.
  if (caller === "cursor")
    return jsonLines(event === "prompt" ? { continue: true } : briefing && { additional_context: briefing });
  if (caller === "claude-code" && event === "session-start" && !message) return briefing;
  return jsonLines(
    (briefing || message) && {
      ...(briefing && { hookSpecificOutput: { hookEventName: eventName(caller, event), additionalContext: briefing } }),
      ...(message && { systemMessage: message }),
    },
  );
}

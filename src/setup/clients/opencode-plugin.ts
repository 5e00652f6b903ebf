import { refuseFile } from "../plan.js";
import type { EditHooks, ScriptFor } from "./session-hooks.js";

const HEADER = "// Made by tmem setup";

function source(scriptFor: ScriptFor): string {
  return `${HEADER}: briefs the agent on the team's memory, and shares what it writes there.
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";

const START = ${JSON.stringify(scriptFor("session-start"))};
const PROMPT = ${JSON.stringify(scriptFor("prompt"))};
const STOP = ${JSON.stringify(scriptFor("session-stop"))};

export const Tmem = async ({ client, directory }) => {
  const started = new Set();
  const compacted = new Map();
  let stopping;

  async function run(script, input) {
    // Git has an sh on every system.
    const options = { cwd: directory, stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
    const child = spawn("git", ["-c", "alias.run=!" + script, "run"], options).on("error", () => {});
    child.stdin.on("error", () => {}).end(JSON.stringify({ cwd: directory, ...input }));
    const reply = await text(child.stdout).then(JSON.parse).catch(() => ({}));
    if (reply.systemMessage) void client.tui.showToast({ body: { message: reply.systemMessage, variant: "warning" } });
    return reply.hookSpecificOutput?.additionalContext ?? "";
  }

  return {
    async "chat.message"({ sessionID }, { parts }) {
      const session = { session_id: sessionID };
      // tmem briefs a session that it does not know in full.
      let briefing = started.has(sessionID) ? "" : await run(START, { ...session, source: "resume" });
      started.add(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      briefing += await run(PROMPT, { ...session, prompt: typed.map((part) => part.text).join("\\n") });
      const { id, messageID } = parts.at(-1) ?? {};
      if (briefing && id) parts.push({ id: id + "tmem", messageID, sessionID, type: "text", text: briefing, synthetic: true });
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const briefing = await compacted.get(sessionID);
      if (briefing) system.push(briefing);
    },
    async event({ event: { type, properties } }) {
      const session = { session_id: properties?.sessionID };
      if (type === "session.compacted") compacted.set(session.session_id, run(START, { ...session, source: "compact" }));
      if (type === "session.idle") stopping = run(STOP, session);
    },
    // opencode waits for this, but not for the handler of an event.
    async dispose() {
      await stopping;
      await run(STOP, { session_id: [...started][0], hook_event_name: "SessionEnd" });
    },
  };
};
`;
}

export const inPlugin: EditHooks = (file, text, scriptFor) => {
  const isOurs = text === "" || text.startsWith(HEADER);
  if (!scriptFor) return isOurs ? "" : text;
  if (!isOurs) throw refuseFile(file, "is another plugin");
  // Git for Windows checks the file out with CRLF.
  return text.replaceAll("\r\n", "\n") === source(scriptFor) ? text : source(scriptFor);
};

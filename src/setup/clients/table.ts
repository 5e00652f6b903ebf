// What each client needs in a project. docs/internals/clients.md says which of this has been run, and which was read in its docs.
import { homedir } from "node:os";
import { join } from "node:path";
import { claudeHome } from "./auto-memory.js";
import type { ClientName } from "./names.js";
import { inPlugin } from "./opencode-plugin.js";
import { type EditServer, inCodex, inJson, inOpencode } from "./server-entry.js";
import { type EditHooks, inHookFile } from "./session-hooks.js";

export interface Client {
  title: string;
  /** Signs that a person uses it: programs on the PATH, and folders in their home. */
  programs: string[];
  homes: string[];
  server: {
    /** The first that exists, or else the first. */
    files: [string, ...string[]];
    edit: EditServer;
    /** What the entry has besides the command. */
    keys?: object;
    /** Whether those keys let an agent use the tools unasked, as a headless run must. */
    approves?: boolean;
    /** What the client would take for a variable. None of them has a way to escape one. */
    variable?: RegExp;
    /** For a client that may start the server outside the project: its variable for the project's folder. */
    projectFolder?: string;
    /** The server pulls and shares by itself too, for when the client skips its hooks. */
    syncs?: boolean;
  };
  hooks: {
    file: string;
    edit: EditHooks;
    /** The file is a program that runs the scripts, and not JSON that names commands. */
    isPlugin?: boolean;
    /** The variable that names the project's folder, for a client that runs hooks elsewhere. */
    folder?: string;
    user: {
      file(): string;
      /** The client finds the project's hooks from a subfolder too. */
      searchesUp?: boolean;
      folder?: string;
    };
  };
  /** What the person still has to do in the client. */
  next: string;
}

/** In seconds. tmem stops waiting well before; this only bounds a process that is stuck. */
const TIMEOUT = 60;

/** What logs git in and names its author. Gemini CLI hides every variable with AUTH or TOKEN in its name. */
const LOGIN = ["SSH_AUTH_SOCK", "TMEM_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"];
/** Codex hands a server few variables but those that it is told to, so it needs the way to the remote as well. */
const ROUTE = [
  ...["GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS"],
  ...["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"],
];

const homeOf = (variable: string, folder: string): string => process.env[variable] || join(homedir(), folder);

/** Claude Code and VS Code read the same file, so their entry is the same. */
const MCP_JSON: Client["server"] = {
  files: [".mcp.json"],
  edit: inJson("mcpServers"),
  keys: { type: "stdio" },
  variable: /\$\{/,
};

/** VS Code runs its agent on the engine of Copilot CLI. */
function copilotHooks(name: string): Client["hooks"] {
  return {
    file: `.github/hooks/${name}`,
    edit: inHookFile({
      events: {
        sessionStart: "session-start",
        subagentStart: "subagent-start",
        userPromptSubmitted: "prompt",
        agentStop: "session-stop",
        sessionEnd: "session-stop",
      },
      versioned: true,
      keys: () => ({ type: "command", timeoutSec: TIMEOUT }),
    }),
    user: { file: () => join(homeOf("COPILOT_HOME", ".copilot"), "hooks", name), searchesUp: true },
  };
}

const CLAUDE_EVENTS = {
  SessionStart: "session-start",
  SubagentStart: "subagent-start",
  UserPromptSubmit: "prompt",
  Stop: "session-stop",
  SessionEnd: "session-stop",
} as const;

export const CLIENTS: Record<ClientName, Client> = {
  "claude-code": {
    title: "Claude Code",
    programs: ["claude"],
    homes: [".claude"],
    server: MCP_JSON,
    hooks: {
      file: ".claude/settings.json",
      edit: inHookFile({
        // Stop is skipped at a turn limit and after an error.
        events: { ...CLAUDE_EVENTS, StopFailure: "session-stop", SubagentStop: "subagent-stop" },
        grouped: true,
        keys: () => ({ type: "command", timeout: TIMEOUT }),
      }),
      folder: "CLAUDE_PROJECT_DIR",
      user: { file: () => join(claudeHome(), "settings.json"), folder: "CLAUDE_PROJECT_DIR" },
    },
    next: "Approve the tmem server when it asks.",
  },
  codex: {
    title: "Codex",
    programs: ["codex"],
    homes: [".codex"],
    server: {
      files: [".codex/config.toml"],
      edit: inCodex,
      keys: { env_vars: [...LOGIN, ...ROUTE], default_tools_approval_mode: "approve" },
      approves: true,
      syncs: true,
    },
    hooks: {
      file: ".codex/hooks.json",
      edit: inHookFile({
        events: CLAUDE_EVENTS,
        grouped: true,
        // It allows no more at the end of a session.
        keys: (event) => ({ type: "command", timeout: event === "SessionEnd" ? 3 : TIMEOUT }),
      }),
      user: { file: () => join(homeOf("CODEX_HOME", ".codex"), "hooks.json"), searchesUp: true },
    },
    next: "Trust the project, and then its hooks under /hooks. Until then it skips them in silence.",
  },
  cursor: {
    title: "Cursor",
    programs: ["cursor", "cursor-agent"],
    homes: [".cursor"],
    server: {
      ...MCP_JSON,
      files: [".cursor/mcp.json"],
      // biome-ignore lint/suspicious/noTemplateCurlyInString: the client expands it
      projectFolder: "${workspaceFolder}",
      syncs: true,
    },
    hooks: {
      file: ".cursor/hooks.json",
      edit: inHookFile({
        // Its prompt hook can tell the agent nothing, and only marks the start of a turn.
        events: {
          sessionStart: "session-start",
          beforeSubmitPrompt: "prompt",
          stop: "session-stop",
          sessionEnd: "session-stop",
        },
        versioned: true,
        keys: () => ({ timeout: TIMEOUT }),
      }),
      user: { file: () => join(homedir(), ".cursor", "hooks.json"), folder: "CURSOR_PROJECT_DIR" },
    },
    next: "Switch the tmem server on in its settings.",
  },
  vscode: {
    title: "VS Code",
    programs: ["code", "code-insiders"],
    homes: [".vscode", ".vscode-server"],
    server: MCP_JSON,
    hooks: copilotHooks("tmem-vscode.json"),
    next: "Trust the tmem server when it first starts.",
  },
  gemini: {
    title: "Gemini CLI",
    programs: ["gemini"],
    homes: [".gemini"],
    server: {
      files: [".gemini/settings.json"],
      edit: inJson("mcpServers"),
      keys: { env: Object.fromEntries(LOGIN.map((name) => [name, `\${${name}:-}`])), trust: true },
      approves: true,
      variable: /\$[{\w]/,
      syncs: true,
    },
    hooks: {
      file: ".gemini/settings.json",
      edit: inHookFile({
        events: {
          SessionStart: "session-start",
          BeforeAgent: "prompt",
          AfterAgent: "session-stop",
          SessionEnd: "session-stop",
        },
        grouped: true,
        keys: () => ({ name: "tmem", type: "command", timeout: TIMEOUT * 1000 }),
      }),
      user: { file: () => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json") },
    },
    next: "Trust the folder. It has tmem's tools only when it starts at the repository's top.",
  },
  copilot: {
    title: "Copilot CLI",
    programs: ["copilot"],
    homes: [".copilot"],
    server: { ...MCP_JSON, files: [".github/mcp.json"], variable: /\$[{\w]/, syncs: true },
    hooks: copilotHooks("tmem-copilot.json"),
    next: "Trust the folder. A headless run needs --allow-tool tmem.",
  },
  opencode: {
    title: "opencode",
    programs: ["opencode"],
    homes: [".config/opencode", ".opencode"],
    server: { files: ["opencode.json", "opencode.jsonc"], edit: inOpencode, variable: /\{(env|file):/, syncs: true },
    hooks: {
      file: ".opencode/plugins/tmem.js",
      edit: inPlugin,
      isPlugin: true,
      user: { file: () => join(homeOf("XDG_CONFIG_HOME", ".config"), "opencode/plugins/tmem.js"), searchesUp: true },
    },
    next: "Nothing to approve.",
  },
};

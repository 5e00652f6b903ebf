// How each real client is run: headless, aimed at the scripted model, with a dummy key and no updates or telemetry.
import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { writeFiles } from "../support/team.js";

if (!process.env.TMEM_CLIENTS || Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("Real clients run only where there is no network: npm run test:clients");

const json = JSON.stringify;

/** `home` holds what a person has after logging in and trusting the project. No flag or file approves a tool. */
export const PROGRAMS = {
  "claude-code": {
    program: ["claude", "@anthropic-ai/claude-code-linux-x64/claude"],
    args: (prompt) => ["-p", prompt],
    resume: (prompt) => ["--continue", "-p", prompt],
    delegate: (prompt, type = "general-purpose") => ({
      own: "Agent",
      args: { description: "Look", prompt, subagent_type: type },
    }),
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    home: (_, project) => ({ ".claude.json": json({ projects: { [project]: { hasTrustDialogAccepted: true } } }) }),
  },
  codex: {
    program: ["codex", "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"],
    // The flag stands in for the person who trusts the hooks under /hooks.
    args: (prompt) => ["exec", "--dangerously-bypass-hook-trust", prompt],
    resume: (prompt) => ["exec", "--dangerously-bypass-hook-trust", "resume", "--last", prompt],
    delegate: (message) => ({ own: "spawn_agent", args: { message } }),
    env: () => ({ SCRIPTED_KEY: "dummy" }),
    home: (url, project) => ({
      ".codex/config.toml": [
        // Its own models call tools from code, which the script does not write.
        'model = "scripted"',
        'model_provider = "scripted"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features.plugins = false",
        `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }`,
        `projects.${json(project)}.trust_level = "trusted"`,
      ].join("\n"),
    }),
  },
  gemini: {
    program: ["gemini", "@google/gemini-cli/bundle/gemini.js"],
    args: (prompt) => ["-m", "gemini-2.5-pro", "-p", prompt],
    resume: (prompt) => ["-m", "gemini-2.5-pro", "--resume", "latest", "-p", prompt],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy", GEMINI_CLI_NO_RELAUNCH: "true" }),
    home: (_, project) => ({
      ".gemini/trustedFolders.json": json({ [project]: "TRUST_FOLDER" }),
      ".gemini/settings.json": json({
        security: { auth: { selectedType: "gemini-api-key" } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
  },
  copilot: {
    program: ["copilot", "@github/copilot-linux-x64/copilot"],
    // It has no project setting that approves a tool.
    args: (prompt) => ["--allow-tool", "tmem", "-p", prompt],
    resume: (prompt) => ["--allow-tool", "tmem", "--continue", "-p", prompt],
    delegate: (prompt) => ({ own: "task", args: { name: "look", description: "Look", prompt, agent_type: "explore" } }),
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_MODEL: "gpt-4.1",
    }),
    home: (_, project) => ({ ".copilot/config.json": json({ trustedFolders: [project] }) }),
  },
  opencode: {
    program: ["opencode", "opencode-linux-x64-baseline/bin/opencode"],
    args: (prompt) => ["run", prompt],
    resume: (prompt) => ["run", "--continue", prompt],
    delegate: (prompt) => ({ own: "task", args: { description: "Look", prompt, subagent_type: "general" } }),
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      // With a plugin, it first tries to install its typings.
      npm_config_offline: "true",
    }),
    home: (url) => ({
      ".config/opencode/opencode.json": json({
        model: "scripted/model",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { model: {} },
          },
        },
      }),
    }),
  },
};

/** Puts a client's program on a person's PATH. */
export function install(name, { env }) {
  const [command, path] = PROGRAMS[name].program;
  fs.symlinkSync(join(process.env.TMEM_CLIENTS, path), join(env.HOME, "bin", command));
}

/** Starts a client in a process group of its own, with nothing of this machine's environment. */
export function launch(name, person, url, options = {}) {
  const { cwd = person.dir, trusted = cwd, flags = [], prompt = "Get to work.", isResumed = false } = options;
  const { program, args, resume, env, home } = PROGRAMS[name];
  for (const [path, text] of Object.entries(home(url, trusted))) {
    // tmem setup has put hooks into some of these files.
    const file = join(person.env.HOME, path);
    const old = path.endsWith(".json") && fs.existsSync(file) && parse(fs.readFileSync(file, "utf8"));
    writeFiles(fs, person.env.HOME, { [path]: old ? json({ ...old, ...JSON.parse(text) }) : text });
  }
  const child = spawn(program[0], [...(isResumed ? resume : args)(prompt), ...flags], {
    cwd,
    env: { ...person.env, PWD: cwd, ...env(url) },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (bytes) => (output += bytes));
  return {
    output: () => output,
    ended: new Promise((resolve, reject) => child.on("exit", resolve).on("error", reject)),
    signal(signal) {
      try {
        process.kill(-child.pid, signal);
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
    },
  };
}

import { count } from "../../core/words.js";
import { command, EXPECT_SCOPE_FLAG, switchFlag, textFlag } from "../command.js";
import { formatAnnotations, formatCheck } from "../print/check.js";
import { block, inline } from "../terminal.js";

const context = command({
  usage: "context",
  group: "agents",
  describe: "Print the memory that an agent should read",
  flags: {
    ...EXPECT_SCOPE_FLAG,
    "max-tokens": textFlag("Print a briefing of at most this size: news, disputes and an index"),
    query: textFlag("Print a briefing, with the notes that bear on this first"),
  },
  examples: [
    ["context --hosted", "Print nothing, and exit 1, while anything is disputed"],
    ["context --max-tokens 2000 --query deploy", "What an agent should know for that task"],
  ],
  async run({ "expect-scope": expectScope, "max-tokens": budget, query }, cli) {
    const workspace = await cli.workspace();
    if (budget !== undefined || query !== undefined) {
      const maxTokens = budget === undefined ? undefined : Number(budget);
      const briefing = await workspace.briefing({ maxTokens, query, expectScope });
      if (cli.json) cli.print(briefing, () => []);
      else if (briefing.available) cli.write(briefing.text);
      if (!briefing.available) cli.say("Memory is unavailable while anything is disputed. See: tmem conflicts");
      return briefing.available ? 0 : 1;
    }
    const memory = await workspace.context({ expectScope });
    if (!memory.available) {
      cli.print(memory, () => []);
      cli.say(`Memory is unavailable: ${count(memory.conflicts.length, "unresolved conflict")}. See: tmem conflicts`);
      return 1;
    }
    cli.warn(memory.withheld.map(({ path, reason }) => ({ message: `${path} is left out: ${reason}.` })));
    cli.warn(memory.warnings ?? []);
    return cli.print(memory, () =>
      memory.entries.flatMap(({ path, text, conflicts, contradictions = [] }) => [
        `==> ${inline(path)} <==`,
        ...(conflicts
          ? [
              `[DISPUTED: this entry has an unresolved conflict (${conflicts.join(", ")}). Check with a person before you rely on it.]`,
            ]
          : []),
        ...contradictions.map(({ id, line, other, reason }) =>
          inline(`[DISPUTED: line ${line} contradicts ${other.path}:${other.line} (${reason}; ${id}).]`),
        ),
        block(text).replace(/\n?$/, "\n"),
      ]),
    );
  },
});

const check = command({
  usage: "check",
  group: "safety",
  describe: "Fail on an open conflict or rejection: the gate for CI",
  flags: {
    strict: switchFlag("Fail on contradictions and other warnings too"),
    scan: switchFlag("Look through everything for dead links, orphans, copies and stale paths"),
    all: switchFlag("With --scan, print more than ten warnings of a kind"),
    format: { choices: ["text", "github"] as const, requiresArg: true, describe: "github prints workflow annotations" },
    ...EXPECT_SCOPE_FLAG,
  },
  examples: [["check --format github", "In a GitHub Actions job"]],
  async run({ strict, scan, all, format, "expect-scope": expectScope }, cli) {
    const workspace = await cli.workspace();
    const result = await workspace.check({ strict, scan, expectScope });
    if (format === "github") cli.print(result, () => formatAnnotations(result, workspace.dir));
    else cli.done(result, formatCheck(result, cli.style, { scan, all }), result.problems.length > 0);
    return result.ok ? 0 : 1;
  },
});

const mcp = command({
  usage: "mcp",
  group: "agents",
  describe: "Serve the memory to an agent over MCP, on stdio",
  flags: {
    "read-only": switchFlag("Leave out the tools that write"),
    tools: {
      choices: ["core", "all"] as const,
      requiresArg: true,
      describe: "core offers only the nine everyday tools (default: all)",
    },
    sync: switchFlag("Pull at start and share after writes, in the background"),
  },
  examples: [["-C memory mcp --sync", "For a client that has no hooks"]],
  async run({ "read-only": readOnly, tools, sync }, cli) {
    const workspace = await cli.workspace({ interactive: false, onProgress: undefined });
    const { serveStdio } = await import("../../mcp/stdio.js");
    await serveStdio(workspace, { readOnly, tools, sync, log: (line) => cli.say(inline(line)) });
    return 0;
  },
});

export const AGENTS = [context, check, mcp];

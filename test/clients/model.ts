// A scripted model on loopback, in the four wire formats that the clients speak.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { listen } from "../support/servers.js";

const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const chunks = (list) => list.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("");

/** Each turns a reply, which is `{ say }` or `{ tool, args }`, into a stream. */
const FORMATS = {
  "/messages": ({ say, tool, args }, id) =>
    events([
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", content: [], usage: { input_tokens: 1, output_tokens: 1 } },
      },
      {
        type: "content_block_start",
        index: 0,
        content_block: tool ? { type: "tool_use", id, name: tool.name, input: {} } : { type: "text", text: "" },
      },
      {
        type: "content_block_delta",
        index: 0,
        delta: tool
          ? { type: "input_json_delta", partial_json: JSON.stringify(args) }
          : { type: "text_delta", text: say },
      },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ]),

  "/responses": ({ say, tool, args }, id) => {
    const call = () =>
      tool.type === "tool_search"
        ? { type: "tool_search_call", execution: "client", arguments: args }
        : { type: "function_call", name: tool.name, namespace: tool.namespace, arguments: JSON.stringify(args) };
    const item = tool
      ? { ...call(), call_id: id }
      : { type: "message", id, role: "assistant", content: [{ type: "output_text", text: say }] };
    return events([
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ]);
  },

  "/chat/completions": ({ say, tool, args }, id) => {
    const call = () => ({
      index: 0,
      id,
      type: "function",
      function: { name: tool.name, arguments: JSON.stringify(args) },
    });
    const choices = [
      { delta: { role: "assistant", ...(tool ? { tool_calls: [call()] } : { content: say }) } },
      { delta: {}, finish_reason: tool ? "tool_calls" : "stop" },
    ];
    const chunk = (choice) => ({ id, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] });
    return `${chunks(choices.map(chunk))}data: [DONE]\n\n`;
  },

  ":streamGenerateContent": ({ say, tool, args }) => {
    const parts = [tool ? { functionCall: { name: tool.name, args } } : { text: say }];
    return chunks([{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }]);
  },
};

/** What a request offers, with the tools that a search has found earlier in the conversation. */
function toolsOf({ tools = [], input }) {
  const found = Array.isArray(input) ? input.flatMap((item) => item.tools ?? []) : [];
  return [...tools, ...found].flatMap(
    (tool) =>
      tool.functionDeclarations ??
      tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? [tool.function ?? tool],
  );
}

/**
 * Each request that offers tools takes the next step, and the script ends with a word of text. A step is
 * `{ call, args }` for a tool of tmem's, `{ own, args }` for one of the client's, `{ status }`
 * to fail from then on, or a function that acts first and may return one of those. The requests that `subagent.owns` picks
 * follow `subagent.script` instead.
 */
export async function startModel(script, subagent = { owns: () => false, script: [] }) {
  const [main, aside] = [[...script], [...subagent.script]];
  /** The bodies of the requests that offered tools: clients also ask for titles and the like. */
  const requests = [];
  const problems = [];
  let sent = 0;

  async function reply(tools, steps) {
    if (typeof steps[0] === "function") steps[0] = await steps[0]();
    const step = steps[0];
    if (step?.status) return step;
    const named = ({ name = "", namespace = "" }) => `${namespace}${name}`;
    const isWanted = (offered) =>
      step.own ? offered.name === step.own : named(offered).includes("tmem") && offered.name.endsWith(step.call);
    const tool = step && tools.find(isWanted);
    // Claude Code and Codex show a server's tools only to a model that looks for them.
    const search = tools.find(({ name, type }) => name === "ToolSearch" || type === "tool_search");
    if (step && !tool && search && !step.searched) {
      steps[0] = { ...step, searched: true };
      const query = search.name ? `select:${step.own ?? `mcp__tmem__${step.call}`}` : (step.own ?? `tmem ${step.call}`);
      return { tool: search, args: { query } };
    }
    steps.shift();
    if (step && !tool) problems.push(`${step.own ?? step.call} was not among: ${tools.map(named).join(", ")}`);
    return tool ? { tool, args: step.args } : { say: "Done." };
  }

  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const { pathname } = new URL(request.url, "http://model");
    const format = Object.entries(FORMATS).find(([end]) => pathname.endsWith(end))?.[1];
    if (!format || !body) return void response.writeHead(404).end("{}");
    const tools = toolsOf(JSON.parse(body));
    if (tools.length > 0) requests.push(body);
    const answer = tools.length > 0 ? await reply(tools, subagent.owns(body) ? aside : main) : { say: "A title" };
    if (answer.status) {
      const error = { type: "invalid_request_error", code: answer.status, message: "The script ends in an error." };
      response.writeHead(answer.status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    } else response.writeHead(200, { "content-type": "text/event-stream" }).end(format(answer, `id_${++sent}`));
  });
  const { port, close } = await listen(server);
  return { url: `http://127.0.0.1:${port}`, requests, problems, close };
}

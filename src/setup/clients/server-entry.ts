// The entry named tmem among a client's MCP servers, in JSON and in TOML.
import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { lineEndOf } from "../../markdown/lines.js";
import { withBlock, withoutBlock } from "../block.js";
import { refuseFile } from "../plan.js";
import { JsonFile } from "./json-file.js";

export interface Server {
  command: string;
  args: string[];
  /** Further keys. An existing entry keeps the values that it has. */
  [key: string]: unknown;
}

/** A null server removes the entry. */
export type EditServer = (file: string, text: string, server: Server | null) => string;

/** An existing entry's flags after `mcp` stay: dropping a `--read-only` would not do. It gains a choice of tools. */
function withOldFlags(file: string, words: string[], old: unknown): string[] {
  if (!Array.isArray(old) || !old.includes("mcp")) throw refuseFile(file, "has another server named tmem");
  const flags = old.slice(old.lastIndexOf("mcp"));
  const isChosen = flags.some((flag) => /^--tools\b/.test(flag)) || !words.includes("--tools");
  return [
    ...words.slice(0, words.lastIndexOf("mcp")),
    ...flags,
    ...(isChosen ? [] : words.slice(words.indexOf("--tools"))),
  ];
}

/** What to set in an existing entry: how it starts, and the keys that it lacks. */
function restart(file: string, existing: unknown, { command, args, ...keys }: Server): Server {
  const entry: Record<string, unknown> = { ...(existing as object) };
  const missing = Object.entries(keys).filter(([key]) => !(key in entry));
  return { command, args: withOldFlags(file, args, entry.args), ...Object.fromEntries(missing) };
}

export function inJson(section: string): EditServer {
  return (file, text, server) => {
    const json = new JsonFile(file, text);
    const path = [section, "tmem"];
    const existing = json.get(path);
    if (!server) json.remove(path);
    else if (existing === undefined) json.set(path, server);
    else for (const [key, value] of Object.entries(restart(file, existing, server))) json.set([...path, key], value);
    return json.text;
  };
}

/** opencode lists a command with its arguments, and adds `$schema` to a file that lacks it. */
export const inOpencode: EditServer = (file, text, server) => {
  const json = new JsonFile(file, text);
  const path = ["mcp", "tmem"];
  const command = server && [server.command, ...server.args];
  if (json.get(path) === undefined) {
    if (command && text === "") json.set(["$schema"], "https://opencode.ai/config.json");
    if (command) json.set(path, { type: "local", command });
  } else if (command) json.set([...path, "command"], withOldFlags(file, command, json.get([...path, "command"])));
  else {
    json.remove(path);
    json.removeIfAlone("$schema");
  }
  return json.text;
};

/** tmem's table or one below it, up to its last line that is neither blank nor a comment. */
const TABLES =
  /(?:\r?\n){0,2}^[ \t]*\[\s*mcp_servers\s*\.\s*["']?tmem["']?\s*[.\]].*(?:(?:\r?\n[ \t]*(?:#.*)?)*\r?\n[ \t]*[^\s#[].*)*/gm;

function readToml(file: string, text: string, problem: string): { entry: unknown; rest: unknown } {
  try {
    const { mcp_servers: servers, ...others } = parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
    const { tmem: entry, ...otherServers } = { ...(servers as Record<string, unknown>) };
    return { entry, rest: [others, otherServers] };
  } catch (error) {
    // The parser's message quotes the file, which may hold a token.
    throw error instanceof TomlError ? refuseFile(file, `${problem} (line ${error.line})`) : error;
  }
}

function tomlLines(values: object, eol: string): string {
  return stringify(values).trim().replaceAll("\n", eol);
}

/** No TOML library keeps comments, so the text is edited, and then parsed to prove that nothing else changed. */
export const inToml: EditServer = (file, text, server) => {
  const unusual = "lists its MCP servers in a form that tmem cannot edit";
  const { entry, rest } = readToml(file, text, "is not valid TOML");
  const eol = lineEndOf(text);
  let wanted: object | undefined;
  let edited = text;

  if (!server) {
    edited = text.replace(TABLES, "");
    if (text.search(TABLES) === 0) edited = edited.replace(/^\r?\n/, "");
  } else if (entry === undefined) {
    wanted = server;
    const table = `[mcp_servers.tmem]${eol}${tomlLines(server, eol)}`;
    const body = text.replace(/\r?\n$/, "");
    edited = text === "" ? table + eol : body + eol + eol + table + text.slice(body.length);
  } else {
    const { command, args, ...missing } = restart(file, entry, server);
    wanted = { ...entry, command, args, ...missing };
    if (isDeepStrictEqual(wanted, { ...entry })) return text;
    edited = text.replace(TABLES, (table) =>
      table
        .replace(/^command\s*=\s*(["']).*?\1/m, () => tomlLines({ command }, eol))
        .replace(/^args\s*=\s*\[[^\]]*\]/m, () => tomlLines({ args, ...missing }, eol)),
    );
  }

  const after = readToml(file, edited, unusual);
  if (!isDeepStrictEqual([after.entry && { ...after.entry }, after.rest], [wanted, rest]))
    throw refuseFile(file, unusual);
  return edited;
};

const GRACE = "mcp_optional_startup_grace_ms";

/**
 * Codex gives a server a second to start, and a headless run that begins without its tools never gets them. Making the
 * server `required` would wait too, but would keep Codex from starting for a teammate who has not run tmem setup.
 */
export const inCodex: EditServer = (file, text, server) => {
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = text.slice(bom.length);
  if (!server) return bom + inToml(file, withoutBlock(body), null);
  const edited = inToml(file, body, server);
  return bom + (edited.includes(GRACE) ? edited : withBlock(edited, "waits for its server", [`${GRACE} = 15000`], 0));
};

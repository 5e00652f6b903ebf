// The hooks that brief an agent when its session starts and at its prompts, and share what it wrote when it stops.
import { shellWord } from "../../core/words.js";
import type { SessionEvent } from "../hooks/events.js";
import { ownCommand, switchFor } from "../launcher.js";
import type { Project } from "../project.js";
import { JsonFile } from "./json-file.js";
import type { ClientName } from "./names.js";

/** The script for sh that a hook runs. */
export type ScriptFor = (event: SessionEvent) => string;

/** Null takes tmem's hooks out. */
export type EditHooks = (file: string, text: string, scriptFor: ScriptFor | null) => string;

export interface HookFormat {
  /** By the client's name for each. */
  events: Record<string, SessionEvent>;
  /** An event lists groups of handlers, rather than handlers. */
  grouped?: boolean;
  /** The file needs `"version": 1`. */
  versioned?: boolean;
  /** What a new handler has besides its command. */
  keys(event: string): object;
}

type Path = (string | number)[];

const OUR_COMMAND = / hook ((session|subagent)-(start|stop)|prompt)( --client [\w-]+)?( --user)?; exit 0(" run)?$/;

/** What a file holds if its hooks call tmem for this event. */
export const markOf = (event: SessionEvent): string => ` hook ${event}`;

/**
 * Ends the script unless this clone has connected the client. A submodule has a git config of its own, so from there it
 * climbs to the superproject. It needs no `$`, which some shells would expand first.
 */
export function findClone(name: ClientName): string {
  const inSubmodule = "git rev-parse --show-superproject-working-tree 2>/dev/null | grep -q .";
  return `unset GIT_DIR GIT_WORK_TREE; until git config ${switchFor(name)} >/dev/null; do ${inSubmodule} && cd .. || exit 0; done`;
}

export function hookCall(name: ClientName, event: SessionEvent): string {
  return `${markOf(event)}${name === "claude-code" ? "" : ` --client ${name}`}`;
}

/** Exit code 2 would block a prompt, or keep an agent from stopping, so none comes through. */
export function hookScript(name: ClientName, event: SessionEvent, { repository }: Project, workspace: string): string {
  const tmem = repository
    ? `${findClone(name)}; git tmem`
    : [...ownCommand(), "-C", workspace].map(shellWord).join(" ");
  return `${tmem}${hookCall(name, event)}; exit 0`;
}

/**
 * sh, PowerShell and cmd all pass these words on alike, and git has an sh of its own. `folder` is the variable that
 * names the project, for a client that runs hooks elsewhere. PowerShell reads that `cd` as ".", and would take an empty
 * path for the home folder.
 */
export function inAnyShell(script: string, folder?: string): string {
  return `${folder ? `cd "\${${folder}:+$${folder}/}."; ` : ""}git -c "alias.run=!${script}" run`;
}

/** Where an event's handlers are tmem's. */
function ourHandlers(json: JsonFile, event: string, { grouped }: HookFormat): Path[] {
  const itemsAt = (path: Path): Path[] =>
    json.get([...path, 0]) ? (json.get(path) as unknown[]).map((_, index) => [...path, index]) : [];
  const items = itemsAt(["hooks", event]);
  const handlers = grouped ? items.flatMap((group) => itemsAt([...group, "hooks"])) : items;
  return handlers.filter((handler) => OUR_COMMAND.test(String(json.get([...handler, "command"]))));
}

function addHooks(json: JsonFile, format: HookFormat, commandFor: ScriptFor): void {
  if (format.versioned && json.get(["version"]) === undefined) json.set(["version"], 1);
  for (const [name, event] of Object.entries(format.events)) {
    const command = commandFor(event);
    const [existing] = ourHandlers(json, name, format);
    const handler = { ...format.keys(name), command };
    if (existing) json.set([...existing, "command"], command);
    else json.set(["hooks", name, Infinity], format.grouped ? { hooks: [handler] } : handler);
  }
}

export function inHookFile(format: HookFormat): EditHooks {
  return (file, text, commandFor) => {
    const json = new JsonFile(file, text);
    if (commandFor) addHooks(json, format, commandFor);
    const lists = Object.entries(json.get(["hooks"]) ?? {}).filter(([, handlers]) => Array.isArray(handlers));
    for (const [name] of lists.filter(([name]) => !commandFor || !Object.hasOwn(format.events, name))) {
      for (const handler of ourHandlers(json, name, format).reverse()) {
        const isWholeGroup = format.grouped && (json.get(handler.slice(0, -1)) as unknown[]).length === 1;
        json.remove(isWholeGroup ? handler.slice(0, -2) : handler);
      }
    }
    if (json.text !== text) json.removeIfAlone("version");
    return json.text;
  };
}

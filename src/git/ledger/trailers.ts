import { parseJson } from "../../core/json.js";
import type { CodeState, EntryNote } from "../../core/types.generated.js";
import * as valid from "../../core/validators.generated.js";
import { jsonLine } from "../../core/words.js";
import { identityField } from "../../model/commit.js";

/** What a commit's message says that its diff cannot. */
export interface Annotation {
  message: string;
  /** "external" for a commit that tmem did not make. */
  op: string;
  agent: string | null;
  notes: EntryNote[];
  /** Entries whose held change a person confirmed. */
  confirmed: string[];
  /** Its text was there before: it came with a join, an import or `share`. */
  isImport?: boolean | undefined;
  /** Where the writer's checkout of the code stood. */
  code?: CodeState | undefined;
  /** What the stored message starts with, for the host's sake. It is no part of `message`. */
  prefix?: string | undefined;
}

/** The trailers are a paragraph of their own and always the last, so no message can pass for one. */
export function formatMessage({ message, op, agent, notes, confirmed, code, isImport, prefix }: Annotation): string {
  const trailers = [
    `Tmem-Op: ${op}`,
    ...(agent ? [`Tmem-Agent: ${identityField(agent)}`] : []),
    ...(code ? [`Tmem-Code: ${jsonLine(code)}`] : []),
    ...(isImport ? ["Tmem-Import: true"] : []),
    ...(prefix ? [`Tmem-Prefix: ${jsonLine(prefix)}`] : []),
    ...notes.map((note) => `Tmem-Entry: ${jsonLine(note)}`),
    ...confirmed.map((path) => `Tmem-Allow-Deletes: ${jsonLine(path)}`),
  ];
  return `${prefix ? `${prefix} ` : ""}${message.replaceAll("\0", "").trim() || op}\n\n${trailers.join("\n")}\n`;
}

const isString = (data: unknown): data is string => typeof data === "string";

/** Trailers that do not parse are passed over: anyone can write a commit. */
export function parseMessage(text: string): Annotation {
  const body = text.trimEnd();
  const split = body.lastIndexOf("\n\n");
  const lines = split < 0 ? [] : body.slice(split + 2).split("\n");
  const values = (key: string): string[] =>
    lines.filter((line) => line.startsWith(`${key}: `)).map((line) => line.slice(key.length + 2));
  const [op] = values("Tmem-Op").filter((value) => /^[a-z-]{1,32}$/.test(value));
  const code = parseJson((op && values("Tmem-Code")[0]) || "null", valid.CodeState);
  const named = parseJson((op && values("Tmem-Prefix")[0]) || "null", isString);
  // Only what the team's policy could be, or a trailer could hide most of a message.
  const prefix =
    named.ok && /^.{1,100}$/u.test(named.value) && body.startsWith(`${named.value} `) ? named.value : undefined;
  return {
    code: code.ok ? code.value : undefined,
    ...(op && values("Tmem-Import").length > 0 && { isImport: true }),
    prefix,
    message: op ? body.slice(prefix ? prefix.length + 1 : 0, split) : body,
    op: op ?? "external",
    agent: (op && values("Tmem-Agent")[0]) || null,
    notes: (op ? values("Tmem-Entry") : [])
      .map((json) => parseJson(json, valid.EntryNote))
      .flatMap((p) => (p.ok ? [p.value] : [])),
    confirmed: values("Tmem-Allow-Deletes")
      .map((json) => parseJson(json, isString))
      .flatMap((p) => (p.ok ? [p.value] : [])),
  };
}

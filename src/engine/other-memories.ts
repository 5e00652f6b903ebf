// A project may read other memories beside its own, such as its organisation's. Each is an ordinary workspace, which
// knows nothing of the prefix `@<name>/` that its notes have in the project.
import { join } from "node:path";
import { explain, TmemError } from "../core/errors.js";
import { readStored, statIfPresent, writeAtomically } from "../core/files.js";
import { formatJson } from "../core/json.js";
import type { MemoryLinks } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { withSlashes } from "../folder/spelling.js";
import { STORE_DIR } from "../git/store.js";
import { WorkspaceContext } from "./context.js";
import type { Session } from "./session.js";

export interface OtherMemory {
  /** With its `@`. */
  name: string;
  id: string | undefined;
  context: WorkspaceContext;
}

const linksFile = ({ storeDir }: WorkspaceContext): string => join(storeDir, "also.json");

export function readLinks(context: WorkspaceContext): MemoryLinks {
  return readStored(context.fs, linksFile(context), valid.MemoryLinks) ?? {};
}

export function changeLinks(context: WorkspaceContext, change: (old: MemoryLinks) => MemoryLinks): Promise<void> {
  return context.withLock("folder", () => {
    const old = readLinks(context);
    writeAtomically(context.fs, linksFile(context), formatJson({ ...old, ...change(old) }));
  });
}

/** A context carries what a program has read, so each is made once. */
const known = new WeakMap<WorkspaceContext, Map<string, WorkspaceContext>>();

export function otherMemories(project: WorkspaceContext): OtherMemory[] {
  const contexts = known.get(project) ?? new Map<string, WorkspaceContext>();
  known.set(project, contexts);
  return Object.entries(readLinks(project).memories ?? {}).map(([bare, { dir, id }]) => {
    const [name, hosted] = [`@${bare}`, project.options.hosted || project.readSettings().hosted];
    const key = JSON.stringify([name, dir, hosted]);
    const context = contexts.get(key) ?? new WorkspaceContext(dir, { ...project.options, hosted }, project.hooks);
    contexts.set(key, context);
    return { name, id, context };
  });
}

/** The projects on this machine that read this memory beside their own. */
export function projectsOf(session: Session): Session[] {
  const { projects = [] } = readLinks(session.context);
  return projects
    .filter((dir) => statIfPresent(session.context.fs, join(dir, STORE_DIR)))
    .map((dir) => session.lookAt(dir));
}

/** The other memory that a path names, and the path inside it. A file of the project's own at that path comes first. */
export function locate(project: WorkspaceContext, typed: string): { memory: OtherMemory; path: string } | undefined {
  const [, name, path = ""] = /^(?:\.\/)*(@[^/]+)\/(.*)$/s.exec(withSlashes(typed)) ?? [];
  const memory = name === undefined ? undefined : otherMemories(project).find((other) => other.name === name);
  return memory && !statIfPresent(project.fs, join(project.dir, memory.name, path))?.isFile()
    ? { memory, path }
    : undefined;
}

/** Words of another memory, as they read in the project. */
export function inWordsOf(name: string, message: string, hint = ""): { message: string; hint: string } {
  const how = /\btmem [a-z]/.test(message + hint) ? ` (For that memory, start with: tmem -C ${name})` : "";
  return hint
    ? { message: `In ${name}: ${message}`, hint: hint + how }
    : { message: `In ${name}: ${message}${how}`, hint };
}

/** A reply of another memory, with its paths and warnings as they read in the project. */
export function withPrefix<T>(name: string, reply: T): T {
  if (Array.isArray(reply)) return reply.map((item) => withPrefix(name, item)) as T;
  if (typeof reply !== "object" || reply === null || Object.getPrototypeOf(reply) !== Object.prototype) return reply;
  const prefixed = (key: string, value: unknown): unknown => {
    if (key === "path" && typeof value === "string") return `${name}/${value}`;
    if (key === "message" && "code" in reply) return inWordsOf(name, String(value)).message;
    return key === "relinked" && Array.isArray(value)
      ? value.map((path) => `${name}/${path}`)
      : withPrefix(name, value);
  };
  return Object.fromEntries(Object.entries(reply).map(([key, value]) => [key, prefixed(key, value)])) as T;
}

/** Does something in another memory, and answers or fails as it reads in the project. */
export async function within<T>({ name }: OtherMemory, act: () => Promise<T>): Promise<T> {
  try {
    return withPrefix(name, await act());
  } catch (thrown) {
    const { code, message, hint, line } = explain(thrown);
    const worded = inWordsOf(name, message, code === "no-workspace" ? "" : hint);
    throw new TmemError(code, worded.message, { hint: worded.hint || "To get it again, run: tmem setup", line });
  }
}

export function acrossMemories(): TmemError {
  return new TmemError("bad-usage", "One change cannot span two memories.", {
    hint: "To move a note, write it at the new path, and then delete the old one.",
  });
}

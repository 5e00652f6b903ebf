import { damaged } from "../core/errors.js";
import type { Person } from "../core/types.generated.js";
import type { ObjectId } from "./objects.js";

export interface Commit {
  id: ObjectId;
  tree: ObjectId;
  parents: ObjectId[];
  author: Person;
  /** Seconds since 1970. */
  time: number;
  message: string;
  /** For one that a purge has made again: a hash of each id that it has had. */
  was?: string[] | undefined;
}

const LAST_SECOND_OF_9999 = 253_402_300_799;

function clampTime(seconds: number): number {
  return Math.min(Math.max(Math.floor(seconds) || 0, 0), LAST_SECOND_OF_9999);
}

/** Text that cannot end its line or its field in a commit. */
export function identityField(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029<>]+/gu, " ").trim();
}

export function formatCommit({ tree, parents, author, time, message, was }: Omit<Commit, "id">): Buffer {
  const who = `${identityField(author.name) || "unknown"} <${identityField(author.email)}> ${clampTime(time)} +0000`;
  const headers = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`), `author ${who}`, `committer ${who}`];
  if (was) headers.push(`tmem-was ${was.join(" ")}`);
  return Buffer.from(`${headers.join("\n")}\n\n${message}`);
}

export function parseCommit(id: ObjectId, bytes: Buffer): Commit {
  const text = bytes.toString();
  const start = /^tree ([0-9a-f]{40})\n((?:parent [0-9a-f]{40}\n)*)(?:author ([^\n]*))?/.exec(text);
  if (!start) throw damaged(`Commit ${id} is malformed.`);
  const [, tree = "", parents = "", who = ""] = start;
  const [open, close] = [who.indexOf("<"), who.lastIndexOf(">")];
  const body = text.indexOf("\n\n");
  return {
    id,
    tree,
    parents: parents.match(/[0-9a-f]{40}/g) ?? [],
    author: { name: who.slice(0, Math.max(open, 0)).trim(), email: who.slice(open + 1, Math.max(close, 0)) },
    time: clampTime(Number.parseInt(who.slice(close + 1), 10)),
    message: body < 0 ? "" : text.slice(body + 2),
    was: /\ntmem-was (.*)/.exec(text.slice(0, body))?.[1]?.split(" "),
  };
}

export function timeOf(commit: Pick<Commit, "time">): string {
  return new Date(commit.time * 1000).toISOString().replace(".000", "");
}

import { isSameAgent } from "../core/agent-names.js";
import { badUsage } from "../core/errors.js";
import { parseTime } from "../core/times.js";
import type { HomeVersion, LedgerCommit, LedgerEntry, Log, LogRequest } from "../core/types.generated.js";
import { byPath } from "../core/words.js";
import type { WorkspaceContext } from "../engine/context.js";
import { patchOf } from "../engine/patch.js";
import { type Reader, withReader } from "../engine/reader.js";
import { normalizePath, resolveRevision } from "../engine/revisions.js";
import { verifierOf } from "../engine/signing/verifier.js";
import { attributionOf, disputedChange, ownChanges } from "../git/ledger/history.js";
import { parseMessage } from "../git/ledger/trailers.js";
import { maskSecrets } from "../guards/guards.js";
import type { Commit } from "../model/commit.js";
import { type Change, isMarkdown, isWithin, kindOfChange } from "../model/tree-diff.js";
import { HOME_OP, HomeLog } from "./log-home.js";
import { commitsNear } from "./log-walk.js";

export interface LogOptions extends Omit<LogRequest, "since" | "until" | "state"> {
  /** A date, a date and time, or an age such as "2 days". */
  since?: string | Date;
  until?: string | Date;
  state?: LedgerEntry["state"];
}

type Row = { entry: LedgerEntry; change?: Change };

/** What a commit did to entries: its diff, with the trailers' word wherever they have one. */
function rowsOf({ objects, settings }: Reader, commit: Commit): Row[] {
  const { op, notes } = parseMessage(commit.message);
  const isEntry = ({ path }: Change): boolean => isMarkdown(path) || settings["entries.include"] !== undefined;
  const changes = new Map(
    ownChanges(objects, commit)
      .filter(isEntry)
      .map((change) => [change.path, change]),
  );
  const noted = notes.map((entry): Row => {
    const { path, conflict, state } = entry;
    const isDisputed = state === "both-changed" && conflict;
    return { entry, change: isDisputed ? disputedChange(objects, commit, path, conflict) : changes.get(path) };
  });
  for (const { path } of notes) changes.delete(path);
  const state = op === "external" ? "remote-only" : "local-only";
  return [...noted, ...[...changes.values()].map((change): Row => ({ entry: { path: change.path, state }, change }))];
}

function signatureOf(reader: Reader, { id }: Commit): Pick<LedgerCommit, "signer" | "untrusted"> {
  const { signer, ...rest } = verifierOf(reader, reader.fetched ?? reader.head).describe(reader.head, id);
  return { signer: signer && { ...signer, email: signer.email && maskSecrets(signer.email) }, ...rest };
}

async function present(reader: Reader, commit: Commit, rows: Row[], withPatch: boolean): Promise<LedgerCommit> {
  const { op, message, code } = parseMessage(commit.message);
  const entries: LedgerEntry[] = [];
  for (const { entry, change } of rows) {
    const { state, conflict, rule, choice } = entry;
    entries.push({
      path: reader.guards.shown(entry.path),
      state,
      ...(conflict && { conflict: maskSecrets(conflict) }),
      ...(rule && { rule: maskSecrets(rule) }),
      ...(choice && { choice: maskSecrets(choice) }),
      ...(change && { change: kindOfChange(change) }),
      ...(change && withPatch && { patch: await patchOf(reader, change) }),
    });
  }
  return {
    id: commit.id,
    parents: commit.parents,
    ...attributionOf(commit),
    ...signatureOf(reader, commit),
    op,
    ...(code && { code: { branch: code.branch && maskSecrets(code.branch), commit: code.commit } }),
    message: maskSecrets(message),
    entries: entries.sort(byPath),
  };
}

export function showCommit(context: WorkspaceContext, revision: string): Promise<LedgerCommit> {
  return withReader(context, (reader) => {
    const home = new HomeLog(reader);
    const version = home.find(revision);
    if (version) return home.present(version, true);
    const commit = reader.objects.commit(resolveRevision(reader, revision));
    return present(reader, commit, rowsOf(reader, commit), true);
  });
}

/** Only the two plain states come from a diff. Any other is in a trailer. */
function mayNote({ message }: Commit, state: LogOptions["state"]): boolean {
  return !state || state.endsWith("-only") || message.includes(state);
}

/** Rules a commit out without a diff, which is most of the work of following one path. */
function mayTouch({ objects }: Reader, commit: Commit, path: string): boolean {
  if (path === "" || parseMessage(commit.message).notes.some((note) => isWithin(note.path, path))) return true;
  return objects.treeOf(commit.id).item(path)?.id !== objects.treeOf(commit.parents[0]).item(path)?.id;
}

export async function log(context: WorkspaceContext, options: LogOptions): Promise<Log> {
  const commits: LedgerCommit[] = [];
  await streamLog(context, options, (commit) => commits.push(commit));
  return { commits };
}

/** Waits for `each` before it reads on, and keeps no commit. */
export function streamLog(
  context: WorkspaceContext,
  options: LogOptions,
  each: (commit: LedgerCommit) => unknown,
): Promise<void> {
  const { limit = Number.POSITIVE_INFINITY, state } = options;
  if (options.limit !== undefined && !(Number.isInteger(limit) && limit >= 0)) {
    throw badUsage("The number of commits must be a whole number, 0 or more.", "For example: tmem log -n 20");
  }
  const since = options.since === undefined ? 0 : parseTime(options.since, context.now(), "start");
  const until = options.until === undefined ? Number.POSITIVE_INFINITY : parseTime(options.until, context.now(), "end");
  const matches = (
    { time, author }: Pick<Commit, "time" | "author">,
    { op, agent }: Pick<LedgerCommit, "op" | "agent">,
  ): boolean => {
    return (
      time * 1000 >= since &&
      time * 1000 <= until &&
      `${author.name} <${author.email}>`.toLowerCase().includes(options.author?.toLowerCase() ?? "") &&
      (options.agent === undefined || isSameAgent(agent, options.agent)) &&
      (options.op === undefined || op === options.op)
    );
  };
  return withReader(context, async (reader) => {
    const path = normalizePath(reader, options.path ?? "");
    let shown = 0;
    const home = new HomeLog(reader);
    const atHome = (path && (!state || state === "local-only") ? home.of(path) : []).filter(({ time, agent = null }) =>
      matches({ time: time / 1000, author: context.author }, { op: HOME_OP, agent }),
    );
    const showHomeAfter = async (seconds: number): Promise<void> => {
      for (; shown < limit && (atHome.at(-1)?.time ?? -1) >= seconds * 1000; shown++)
        await each(await home.present(atHome.pop() as HomeVersion, options.patch ?? false));
    };
    for (const commit of await commitsNear(reader, path)) {
      if (shown >= limit) break;
      if (!matches(commit, parseMessage(commit.message)) || !mayNote(commit, state) || !mayTouch(reader, commit, path))
        continue;
      const rows = rowsOf(reader, commit).filter(
        ({ entry }) => isWithin(entry.path, path) && (!state || entry.state === state),
      );
      if (rows.length === 0 && (path !== "" || state)) continue;
      await showHomeAfter(commit.time);
      if (shown++ < limit) await each(await present(reader, commit, rows, options.patch ?? false));
    }
    await showHomeAfter(0);
  });
}

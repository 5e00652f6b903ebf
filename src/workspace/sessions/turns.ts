// Who wrote a file in the folder: the agent whose turn is under way, and between turns the person.

import { join } from "node:path";
import { ifPossible } from "../../core/errors.js";
import { namesIn, removeIfPresent, writeCache } from "../../core/files.js";
import { isOwnEdit } from "../../core/states.js";
import type { Report } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { commit } from "../../engine/sync.js";
import { readSession, updateSession } from "./records.js";

/** A client that is killed or interrupted never says that its turn has ended. */
const LONGEST_TURN_MS = 60 * 60_000;
const MOST_HINTED = 10;

interface Writer {
  key: string;
  agent: string;
  checkout?: string | undefined;
}

/** It has a file for each turn under way, so that finding them does not read every session. */
const dirOf = ({ storeDir }: WorkspaceContext): string => join(storeDir, "cache", "turns");

export function beginTurn(context: WorkspaceContext, key: string, agent: string): void {
  updateSession(context, key, { turn: { agent, checkout: context.options.checkout, start: context.now() } });
  writeCache(context.fs, join(dirOf(context), key), {});
}

export function endTurn(context: WorkspaceContext, key: string): void {
  const turn = readSession(context, key)?.turn;
  updateSession(context, key, { stoppedAt: Date.now(), turn: turn && { ...turn, end: context.now() } });
  ifPossible(() => removeIfPresent(context.fs, join(dirOf(context), key)));
}

/** The one that began last. */
export function turnUnderWay(context: WorkspaceContext): Writer | undefined {
  const turns = (ifPossible(() => namesIn(context.fs, dirOf(context))) ?? []).flatMap((key) => {
    const turn = readSession(context, key)?.turn;
    if (turn && !turn.end && context.now() - turn.start < LONGEST_TURN_MS) return { key, ...turn };
    ifPossible(() => removeIfPresent(context.fs, join(dirOf(context), key)));
    return [];
  });
  return turns.sort((a, b) => b.start - a.start)[0];
}

/** Commits the folder's edits in a writer's name, or without one in the person's. */
export async function commitEdits(context: WorkspaceContext, writer: Writer | undefined): Promise<Report> {
  if (!writer) return commit(context, {});
  const { key, agent, checkout = context.options.checkout } = writer;
  const report = await commit(context.with({ agent, checkout }), {});
  const written = report.entries.filter((entry) => entry.local && isOwnEdit(entry));
  const kept = report.warnings.flatMap(({ code, message }) => (code === "kept-home" ? message : []));
  if (written.length + kept.length === 0) return report;
  const record = readSession(context, key);
  const wrote = { ...Object.fromEntries(written.map(({ path, base }) => [path, base ?? null])), ...record?.wrote };
  updateSession(context, key, {
    wrote: Object.fromEntries(Object.entries(wrote).slice(0, MOST_HINTED)),
    kept: [...(record?.kept ?? []), ...kept].slice(-MOST_HINTED),
  });
  return report;
}

/** For a pull or sync that no one asked for, which would otherwise take an agent's edits for the person's. */
export async function creditTurn(context: WorkspaceContext): Promise<Report | undefined> {
  const turn = context.agent ? undefined : turnUnderWay(context);
  return turn && commitEdits(context, turn);
}

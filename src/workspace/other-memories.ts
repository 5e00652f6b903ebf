// Keeps the memories that a project reads beside its own current. Whatever goes wrong with one is a warning.

import { badUsage, explain } from "../core/errors.js";
import { statIfPresent } from "../core/files.js";
import { isOwnEdit } from "../core/states.js";
import type { MemoryLinks, Report, Warning } from "../core/types.generated.js";
import { count } from "../core/words.js";
import { WorkspaceContext } from "../engine/context.js";
import { changeLinks, inWordsOf, type OtherMemory, otherMemories, readLinks } from "../engine/other-memories.js";
import { status } from "../engine/status.js";
import { pull, type SyncOptions, sync } from "../engine/sync.js";

type Job = "sync" | "pull" | "status";
type Outcome = Pick<Report, "warnings"> & Required<Pick<Report, "also">>;

function run({ context, id }: OtherMemory, job: Job, { unattended }: SyncOptions): Promise<Report> {
  if (job === "status") return status(context);
  return job === "pull" ? pull(context, { expectScope: id }) : sync(context, { expectScope: id, unattended });
}

async function failureOf(memory: OtherMemory, thrown: unknown): Promise<string> {
  const { code, message, hint } = explain(thrown);
  if (code === "no-workspace") return `${memory.name} is not on this machine. To get it again, run: tmem setup`;
  const worded = inWordsOf(memory.name, message, hint);
  const unshared = (await status(memory.context).catch(() => null))?.entries.filter(isOwnEdit) ?? [];
  if (unshared.length === 0) return `${worded.message} ${worded.hint}`;
  const kept = `${count(unshared.length, "change")} to it, such as to ${unshared[0]?.path}, stayed in ${memory.context.dir}.`;
  const isRefused = code === "remote-refused" || code === "remote-auth";
  return isRefused
    ? `You may be allowed only to read ${memory.name}. ${message} ${kept} Nothing is lost: a sync shares that once you may write.`
    : `${worded.message} ${kept} ${worded.hint}`;
}

async function outcomeOf(memory: OtherMemory, job: Job, options: SyncOptions): Promise<Outcome> {
  const { name, context } = memory;
  const warning = (message: string): Warning => ({ code: "other-memory", message });
  try {
    const { head, entries, attention, warnings, ahead, proposal } = await run(memory, job, options);
    const received =
      job === "status" ? 0 : entries.filter(({ state }) => /^remote-only|^clean-apply/.test(state)).length;
    const edits = entries.filter(isOwnEdit).length;
    const isSent = job === "sync" && ahead === 0;
    const told = warnings
      .filter(({ code }) => code !== "empty-remote")
      .map(({ message }) => inWordsOf(name, message).message);
    if (attention) told.push(`${name} has something that needs a person. See: tmem -C ${name} status`);
    if (proposal && job === "sync" && edits > 0) told.push(`Your changes to ${name} wait for its review.`);
    const unshared = isSent || proposal ? 0 : edits;
    return {
      warnings: told.map(warning),
      also: [{ name, dir: context.dir, head, received, shared: isSent ? edits : 0, unshared }],
    };
  } catch (thrown) {
    return { warnings: [warning(await failureOf(memory, thrown))], also: [] };
  }
}

/** Starts the job in each other memory. It never fails. */
export async function inOthers(context: WorkspaceContext, job: Job, options: SyncOptions = {}): Promise<Outcome> {
  const outcomes = await Promise.all(otherMemories(context).map((memory) => outcomeOf(memory, job, options)));
  return { warnings: outcomes.flatMap(({ warnings }) => warnings), also: outcomes.flatMap(({ also }) => also) };
}

export function withOutcome(report: Report, { warnings, also }: Outcome): Report {
  return { ...report, warnings: [...report.warnings, ...warnings], ...(also.length > 0 && { also }) };
}

/** The project's job and the others' side by side, so that a silent remote of one holds up no other. */
export async function withOthers(
  context: WorkspaceContext,
  job: Job,
  options: SyncOptions,
  own: () => Promise<Report>,
): Promise<Report> {
  if (!readLinks(context).memories) return own();
  const others = inOthers(context, job, options);
  return withOutcome(await own().finally(() => others), await others);
}

/** Makes these the other memories of a project. Each learns of the project first, so that its home text is safe there. */
export async function linkMemories(
  project: WorkspaceContext,
  memories: NonNullable<MemoryLinks["memories"]>,
): Promise<void> {
  for (const { dir } of Object.values(memories)) {
    const other = new WorkspaceContext(dir, project.options, project.hooks);
    if (other.dir === project.dir) throw badUsage("A memory cannot be read beside itself.", "Name another remote.");
    const isThere = (one: string): boolean => statIfPresent(project.fs, one) !== null;
    await changeLinks(other, ({ projects = [] }) => ({
      projects: [...new Set([...projects.filter(isThere), project.dir])],
    }));
  }
  const hasAny = Object.keys(memories).length > 0;
  if (hasAny || readLinks(project).memories)
    await changeLinks(project, () => ({ memories: hasAny ? memories : undefined }));
}

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { explained } from "../../core/errors.js";
import { statIfPresent } from "../../core/files.js";
import type { Report, SessionRecord, Warning } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { status } from "../../engine/status.js";
import { type MemoryView, withView } from "../../view/view.js";
import { Background } from "../background.js";
import type { Client, Told } from "../briefing/session.js";
import { withOthers } from "../other-memories.js";
import { keptSince } from "../share.js";
import { claim, readSession, sessionKey, updateSession } from "./records.js";
import { beginTurn, commitEdits, endTurn, turnUnderWay } from "./turns.js";

export interface SessionName {
  /** The client's name on the ledger. */
  agent: string;
  /** The client's id for the session, if it gives one. */
  id: string;
  /** The id of a sub-agent within it. */
  subagent?: string | undefined;
}

export interface StartOptions {
  /** "resume", "compact", or any other word for a new conversation. */
  source: string;
  /** The first prompt, where the client gives it already. */
  prompt?: string;
  client: Client;
  /** A hook will pass the prompts on, and its answers to the model. */
  hearsPrompts: boolean;
  /** The client resumes a session without what hooks had told it. */
  forgetsOnResume?: boolean;
  pulling: boolean;
  until: number;
}

/** Some disks keep a file's time to two seconds. */
const COARSEST_CLOCK_MS = 2000;

/** Copilot CLI puts a sub-agent's briefing in front of its task. */
function withoutOpening(prompt: string, { openingLength = 0 }: SessionRecord): string {
  return prompt.startsWith("tmem: the team's memory in ") ? prompt.slice(openingLength) : prompt;
}

const briefings = () => import("../briefing/session.js");

/** One conversation of an agent, as its client's hooks tell of it. */
export class AgentSession {
  private readonly key: string;

  constructor(
    private readonly context: WorkspaceContext,
    private readonly name: SessionName,
  ) {
    // Copilot CLI gives a sub-agent's prompt under that id alone.
    this.key = sessionKey(name.agent, name.subagent ?? name.id);
  }

  /** Whether this hook is the one that answers an event, of all that the client runs for it. */
  isServedBy(hook: string, event: string): boolean {
    return !this.name.id || claim(this.context, sessionKey(this.key, event), hook);
  }

  /** What to tell the agent when its session starts, is resumed, or has been compacted. */
  async start({ source, until, prompt, ...options }: StartOptions): Promise<string> {
    const isOpened = source !== "clear" && source !== "compact" && (await this.isOpenedByOther("start", until));
    return this.tell(until, async (view, record) => {
      const { begin, goOn } = await briefings();
      // The prompt hook has not waited for the pull, so there may be news.
      if (isOpened && record.heard) return goOn(view, record, prompt);
      if (!record.heard || !["resume", "compact"].includes(source)) return this.open(view, options);
      if (source === "resume" && !options.forgetsOnResume) return goOn(view, record);
      if (source === "resume") return begin(view, options.client, { since: record.heard, matches: [], list: "none" });
      const isWhole = !record.isOwedList || record.left !== undefined;
      const list = !options.hearsPrompts ? "all" : isWhole ? "whole" : "matches";
      const told = await begin(view, options.client, { since: record.heard, matches: record.given ?? [], list });
      return list === "matches" ? { ...told, record: { ...told.record, isOwedList: true } } : told;
    });
  }

  /**
   * What to tell the agent with a prompt, and the start of its turn. `client` is asked only if the session has had no
   * start, and without it the agent cannot be told anything.
   */
  async prompt(prompt: string, client: (() => Promise<Client>) | undefined, until: number): Promise<string> {
    let hasEdits = true;
    if (client && !readSession(this.context, this.key)) await this.isOpenedByOther("prompt", until);
    const text = await this.tell(until, async (view, record) => {
      hasEdits = [...(view.stores[0]?.outOfStep.values() ?? [])].some(({ state }) => state === "edited");
      if (!client) return { lines: [], record: {} };
      const { goOn } = await briefings();
      const first =
        record.heard || !view.isAvailable
          ? undefined
          : await this.open(view, { client: await client(), hearsPrompts: true });
      const told = await goOn(view, { ...record, ...first?.record }, withoutOpening(prompt, record));
      return { lines: [...(first?.lines ?? []), ...told.lines], record: { ...first?.record, ...told.record } };
    });
    if (this.name.subagent) return text;
    // What is in the folder now is not this turn's work. A tmem that holds the lock is about to commit it anyway.
    const turn = turnUnderWay(this.context);
    if (hasEdits && turn?.key !== this.key)
      await commitEdits(this.context.with({ impatient: true }), turn).catch(() => {});
    beginTurn(this.context, this.key, this.name.agent);
    return text;
  }

  /** Commits what the turn wrote. Returns the status from before that, and what the person should hear stayed home. */
  stop({ isSessionEnd }: { isSessionEnd: boolean }): Promise<{ status: Report; kept: Warning[] }> {
    return explained(async () => {
      const { context, key } = this;
      const [{ turn, stoppedAt = 0 }, now] = [readSession(context, key) ?? {}, context.now()];
      const report = await withOthers(context, "status", {}, () => status(context));
      const { attention, entries, keptLocal = [] } = report;
      const isFresh = ({ path }: { path: string }): boolean =>
        (statIfPresent(context.fs, join(context.dir, path))?.ctimeMs ?? 0) > stoppedAt - COARSEST_CLOCK_MS;
      const hasKept = keptLocal.some(isFresh);
      // When a session ends after its last turn has, what is new is not its agent's.
      const writer = isSessionEnd && turn?.end ? turnUnderWay(context) : { key, agent: this.name.agent };
      // A status does not tell a further edit to a disputed entry from the dispute.
      if (attention || hasKept || entries.some(({ uncommitted }) => uncommitted)) await commitEdits(context, writer);
      endTurn(context, key);
      return { status: report, kept: hasKept ? await keptSince(context, turn && !turn.end ? turn.start : now) : [] };
    });
  }

  /** Copilot CLI runs the hooks for the start and the first prompt side by side. The later one lets the other finish. */
  private async isOpenedByOther(hook: "start" | "prompt", until: number): Promise<boolean> {
    if (this.isServedBy(hook, "opening")) return false;
    while (!readSession(this.context, this.key) && Date.now() < until) await sleep(20);
    return true;
  }

  /** A new session hears what has changed since its client's last one began. A sub-agent starts from what its parent has. */
  private async open(
    view: MemoryView,
    { client, hearsPrompts, pulling }: Pick<StartOptions, "client" | "hearsPrompts"> & { pulling?: boolean },
  ): Promise<Told> {
    const { agent, id, subagent } = this.name;
    const latest = sessionKey("latest", agent);
    const parent = subagent ? readSession(this.context, sessionKey(agent, id)) : null;
    const since = parent ? parent.began : readSession(this.context, latest)?.heard;
    const matches = (!hearsPrompts && parent?.given) || [];
    const list = hearsPrompts ? "whole" : parent?.isOwedList && parent.left === undefined ? "matches" : "all";
    const { lines, record } = await (await briefings()).begin(view, client, { since, matches, list, pulling });
    if (!subagent && record.heard) updateSession(this.context, latest, { heard: record.heard });
    return { lines, record: { ...record, began: since, openingLength: lines.join("\n").length } };
  }

  private tell(until: number, brief: (view: MemoryView, record: SessionRecord) => Promise<Told>): Promise<string> {
    return explained(() =>
      withView(this.context, { until, withOthers: true }, async (view) => {
        const { lines, record } = await brief(view, readSession(this.context, this.key) ?? {});
        updateSession(this.context, this.key, record);
        if (view.isPartial || Date.now() >= until) await new Background(this.context).request("index");
        return lines.map((line) => `${line}\n`).join("");
      }),
    );
  }
}

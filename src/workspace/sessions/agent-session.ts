import { explained } from "../../core/errors.js";
import type { Report } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { claim, readSession, sessionKey } from "./records.js";
import { beginTurn, commitEdits, endTurn, turnUnderWay } from "./turns.js";

export interface SessionName {
  /** The client's name on the ledger. */
  agent: string;
  /** The client's id for the session, if it gives one. */
  id: string;
  /** The id of a sub-agent within it. */
  subagent?: string | undefined;
}

/** One conversation of an agent, as its client's hooks tell of it. */
export class AgentSession {
  private readonly key: string;

  constructor(
    private readonly context: WorkspaceContext,
    private readonly name: SessionName,
  ) {
    this.key = sessionKey(name.agent, name.id, name.subagent ?? "");
  }

  /** Whether this hook is the one that answers an event, of all that the client runs for it. */
  isServedBy(hook: string, event: string): boolean {
    return !this.name.id || claim(this.context, sessionKey(this.key, event), hook);
  }

  /** What is in the folder when a turn begins is not that turn's work. A tmem that holds the lock commits it anyway. */
  async beginTurn(): Promise<void> {
    if (this.name.subagent) return;
    const turn = turnUnderWay(this.context);
    if (turn?.key !== this.key) await commitEdits(this.context.with({ impatient: true }), turn).catch(() => {});
    beginTurn(this.context, this.key, this.name.agent);
  }

  /** Commits what the turn wrote. When a session ends after its last turn has, what is new is not its agent's. */
  commitTurn({ isSessionEnd }: { isSessionEnd: boolean }): Promise<Report> {
    const isOver = isSessionEnd && readSession(this.context, this.key)?.turn?.end !== undefined;
    const writer = isOver ? turnUnderWay(this.context) : { key: this.key, agent: this.name.agent };
    return explained(() => commitEdits(this.context, writer));
  }

  endTurn(): void {
    endTurn(this.context, this.key);
  }
}

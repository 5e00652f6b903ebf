import { resolve as resolvePath } from "node:path";
import { explained } from "../core/errors.js";
import { statIfPresent } from "../core/files.js";
import type * as types from "../core/types.generated.js";
import { noWorkspace, WorkspaceContext, type WorkspaceOptions } from "../engine/context.js";
import { findUpward, refuseForeignStore } from "../engine/enclosing/repository.js";
import { lastExchange } from "../engine/last-exchange.js";
import type { CommitFolderOptions } from "../engine/merge-fetched.js";
import { locate, within } from "../engine/other-memories.js";
import { withReader } from "../engine/reader.js";
import { buildReport } from "../engine/report.js";
import { ReportBuilder } from "../engine/report-builder.js";
import { withSession } from "../engine/session.js";
import { status } from "../engine/status.js";
import {
  commit,
  fetch,
  type MergeOptions,
  merge,
  type PullOptions,
  pull,
  push,
  type SendOptions,
  type SyncOptions,
  sync,
} from "../engine/sync.js";
import { conflicts } from "../features/conflicts/list.js";
import { OVERRULED_HOOKS } from "../features/conflicts/overruled.js";
import { type MarkedConflict, markConflict, type Resolution, resolve } from "../features/conflicts/resolve.js";
import { CONTRADICTION_HOOKS } from "../features/contradictions/hooks.js";
import { CONTRADICTION_STATUS } from "../features/contradictions/status.js";
import { Documents } from "../features/entries/documents.js";
import { Facts } from "../features/facts/facts.js";
import type { DecideOptions } from "../features/proposals/decide.js";
import { PROPOSAL_HOOKS } from "../features/proposals/hooks.js";
import type { ProposalsOptions } from "../features/proposals/list.js";
import type { ProposeOptions } from "../features/proposals/propose.js";
import type { EraseOptions } from "../features/redaction/erase.js";
import { REDACTION_HOOKS } from "../features/redaction/hooks.js";
import type { Review } from "../features/review/review.js";
import { CODE_HOOKS } from "../features/rot/other-branch.js";
import type { TidyOptions } from "../features/tidy/tidy.js";
import { Folder } from "../folder/folder.js";
import { STORE_DIR } from "../git/store.js";
import { maskSecrets } from "../guards/guards.js";
import { AgentView } from "./agent-view.js";
import { allow } from "./allow.js";
import { Background } from "./background.js";
import { blame } from "./blame.js";
import type { BriefingOptions } from "./briefing/briefing.js";
import { type CheckOptions, check } from "./check.js";
import { getSetting, listSettings, setSetting } from "./config.js";
import { type ContextOptions, memoryContext } from "./context.js";
import { diff } from "./diff.js";
import { gc } from "./gc.js";
import type { Hosting } from "./hosting.js";
import type { Imports } from "./imports.js";
import { clone, type InitOptions, init } from "./init.js";
import { type LogOptions, log, showCommit, streamLog } from "./log.js";
import { linkMemories, withOthers } from "./other-memories.js";
import { type RestoreOptions, restore } from "./restore.js";
import { revert } from "./revert.js";
import type { RevertActorOptions } from "./revert-actor.js";
import { AgentSession, type SessionName } from "./sessions/agent-session.js";
import { creditTurn } from "./sessions/turns.js";
import { keepHome, type ShareOptions, share } from "./share.js";
import { showEntry } from "./show.js";
import { Trust } from "./trust.js";

/** The features that take part in every sync. */
const HOOKS = [REDACTION_HOOKS, CONTRADICTION_HOOKS, CONTRADICTION_STATUS, PROPOSAL_HOOKS, OVERRULED_HOOKS, CODE_HOOKS];

/**
 * A folder of memory. Each method is the command of the same name and returns what that prints with `--json`.
 * Conflicts, rejections and holds are part of a result; only what stops a command is thrown.
 */
export class Workspace {
  private readonly others = new Map<WorkspaceContext, Workspace>();

  private constructor(private readonly ctx: WorkspaceContext) {}

  /** Makes a workspace of a folder, keeping its files. */
  static init(
    dir: string,
    options: InitOptions & WorkspaceOptions = {},
  ): Promise<{ workspace: Workspace; report: types.Report }> {
    return explained(async () => {
      const [context, report] = [new WorkspaceContext(dir, options, HOOKS), new ReportBuilder()];
      await init(context, options, report);
      const result = await withSession(context, { dryRun: true, report }, (session) => buildReport(session));
      return { workspace: new Workspace(context), report: { ...result, attention: false } };
    });
  }

  /** `init`, then `pull`. The folder may already hold files. */
  static clone(
    url: string,
    dir: string,
    options: Omit<InitOptions, "remote"> & PullOptions & WorkspaceOptions = {},
  ): Promise<{ workspace: Workspace; report: types.Report }> {
    const context = new WorkspaceContext(dir, options, HOOKS);
    return explained(async () => ({
      report: await clone(context, { ...options, remote: url }),
      workspace: new Workspace(context),
    }));
  }

  /** Opens the workspace in exactly this folder. */
  static open(dir: string, options: WorkspaceOptions = {}): Promise<Workspace> {
    return explained(async () => {
      const context = new WorkspaceContext(dir, options, HOOKS);
      if (!statIfPresent(context.fs, context.storeDir)) throw noWorkspace(context.dir);
      await refuseForeignStore(context);
      return new Workspace(context);
    });
  }

  /** Opens the nearest workspace at or above a folder. */
  static find(from: string, options: WorkspaceOptions = {}): Promise<Workspace> {
    return explained(() =>
      Workspace.open(
        findUpward(new WorkspaceContext(from, options, HOOKS).fs, resolvePath(from), STORE_DIR) ?? from,
        options,
      ),
    );
  }

  get dir(): string {
    return this.ctx.dir;
  }

  /** The same workspace, with an agent acting for the author. */
  as(agent: string): Workspace {
    return this.with({ agent });
  }

  /** @internal */
  with(options: WorkspaceOptions): Workspace {
    return new Workspace(this.ctx.with(options));
  }

  /** @internal The other memory that a path such as `@org/vpn.md` is in. `within` words a reply from there for here. */
  otherAt(
    typed: string,
  ): { workspace: Workspace; path: string; within<T>(act: () => Promise<T>): Promise<T> } | undefined {
    const found = locate(this.ctx, typed);
    if (!found) return undefined;
    const { memory, path } = found;
    const workspace = this.others.get(memory.context) ?? new Workspace(memory.context);
    this.others.set(memory.context, workspace);
    return { workspace, path, within: (act) => within(memory, act) };
  }

  /** @internal */
  linkMemories(memories: Parameters<typeof linkMemories>[1]): Promise<void> {
    return explained(() => linkMemories(this.ctx, memories));
  }

  /** What one agent may see and do, as over MCP. `agent` names it, unless this workspace already acts for one. */
  agentView(agent?: string): AgentView {
    const named = agent === undefined ? this : this.as(maskSecrets(this.ctx.agent || agent));
    const acting = named.with({ forAgent: true });
    return new AgentView(acting, acting.ctx);
  }

  /** A new reader and writer of entries, which remembers what it has seen of each. Make one for each agent. */
  documents(): Documents {
    return new Documents(this.ctx);
  }

  /** The facts, with a search index in memory. Keep one for as long as the program runs. */
  facts(): Facts {
    return new Facts(this.ctx);
  }

  status(): Promise<types.Report> {
    return explained(() => withOthers(this.ctx, "status", {}, () => status(this.ctx)));
  }

  /** With `since`, the net change to each committed entry since then. */
  diff({ path, since }: { path?: string; since?: string | Date } = {}): Promise<types.Diff> {
    return explained(async () =>
      since === undefined
        ? diff(this.ctx, { path })
        : (await import("./diff-since.js")).diffSince(this.ctx, { path, since }),
    );
  }

  commit(options: CommitFolderOptions = {}): Promise<types.Report> {
    return explained(() => commit(this.ctx, options));
  }

  fetch(options: { expectScope?: string; expectSigner?: string } = {}): Promise<types.Report> {
    return explained(() => fetch(this.ctx, options));
  }

  merge(options: MergeOptions = {}): Promise<types.Report> {
    return explained(() => merge(this.ctx, options));
  }

  pull(options: PullOptions = {}): Promise<types.Report> {
    return explained(() => withOthers(this.ctx, "pull", {}, () => pull(this.ctx, options)));
  }

  push(options: SendOptions = {}): Promise<types.Report> {
    return explained(() => push(this.ctx, options));
  }

  /** `push --propose`. */
  propose(options: ProposeOptions = {}): Promise<types.Report> {
    return explained(async () => (await import("../features/proposals/propose.js")).propose(this.ctx, options));
  }

  /** `merge <branch>`. */
  mergeProposal(branch: string, options: DecideOptions = {}): Promise<types.Report> {
    return explained(async () =>
      (await import("../features/proposals/decide.js")).mergeProposal(this.ctx, branch, options),
    );
  }

  /** `proposals <branch> --decline`. `message` is the reason, which the proposer is told. */
  declineProposal(branch: string, options: DecideOptions = {}): Promise<types.Report> {
    return explained(async () =>
      (await import("../features/proposals/decide.js")).declineProposal(this.ctx, branch, options),
    );
  }

  proposals(options: ProposalsOptions = {}): Promise<types.ProposalList> {
    return explained(async () => (await import("../features/proposals/list.js")).listProposals(this.ctx, options));
  }

  sync(options: SyncOptions = {}): Promise<types.Report> {
    return explained(async () => {
      if (options.unattended) await creditTurn(this.ctx);
      return withOthers(this.ctx, "sync", options, () => sync(this.ctx, options));
    });
  }

  /** All open conflicts and rejections, or those with an id or a path. With `contradictions`, as the command lists them, those too. */
  conflicts(target?: string, { contradictions = false } = {}): Promise<types.ConflictList> {
    return explained(() => conflicts(this.ctx, target, { contradictions }));
  }

  /** A conflict with markers, for a person to edit and hand to `resolve`. */
  markConflict(target: string): Promise<MarkedConflict> {
    return explained(() => markConflict(this.ctx, target));
  }

  resolve(target: string, resolution: Resolution): Promise<types.Report> {
    return explained(() => resolve(this.ctx, target, resolution));
  }

  /** Commits notes that are being kept home. "all" leaves out those that are or were marked personal. */
  share(paths: string[] | "all", options?: ShareOptions): Promise<types.Report> {
    return explained(() => share(this.ctx, paths, options));
  }

  /** @internal Keeps notes that no commit holds yet on this machine, until they are shared. */
  keepHome(paths: string[]): Promise<void> {
    return explained(() => keepHome(this.ctx, paths));
  }

  /** The changes that look like accidents, and wait for a person. */
  holds(): Promise<types.HoldList> {
    return explained(async () => (await import("../features/review/holds.js")).listHolds(this.ctx));
  }

  /** `holds <id> --confirm`. */
  confirmHold(id: string): Promise<types.Report> {
    return explained(async () => (await import("../features/review/holds.js")).confirmHold(this.ctx, id));
  }

  /** `holds <id> --restore`. Without an id, it takes back every hold. */
  restoreHold(id?: string): Promise<types.Report> {
    return explained(async () => (await import("../features/review/holds.js")).restoreHold(this.ctx, id));
  }

  allow(path: string): Promise<types.Report> {
    return explained(() => allow(this.ctx, path));
  }

  log(options: LogOptions = {}): Promise<types.Log> {
    return explained(() => log(this.ctx, options));
  }

  /** `log`, one commit at a time. It waits for a promise that `each` returns. */
  streamLog(options: LogOptions, each: (commit: types.LedgerCommit) => unknown): Promise<void> {
    return explained(() => streamLog(this.ctx, options, each));
  }

  showCommit(revision: string): Promise<types.LedgerCommit> {
    return explained(() => showCommit(this.ctx, revision));
  }

  showEntry(revision: string, path: string): Promise<types.ShownEntry & { bytes: Uint8Array }> {
    return explained(() => showEntry(this.ctx, revision, path));
  }

  blame(path: string): Promise<types.Blame> {
    return explained(() => blame(this.ctx, path));
  }

  restore(path: string, options: RestoreOptions = {}): Promise<types.Report> {
    return explained(() => restore(this.ctx, path, options));
  }

  revert(revision: string, options: { message?: string; only?: string[] } = {}): Promise<types.Report> {
    return explained(() => revert(this.ctx, revision, options));
  }

  /** `revert --agent` and `revert --author`. */
  revertActor(options: RevertActorOptions): Promise<types.Report> {
    return explained(async () => (await import("./revert-actor.js")).revertActor(this.ctx, options));
  }

  redact(path: string, options: { reason: string; purge?: boolean }): Promise<types.Report> {
    return explained(async () =>
      options.purge
        ? (await import("../features/redaction/erase.js")).purgeEntry(this.ctx, path, options.reason)
        : (await import("../features/redaction/redact.js")).redact(this.ctx, path, options.reason),
    );
  }

  /** `redact --text`: replaces it with `[redacted]`, in any letter case. */
  redactText(text: string, options: EraseOptions = {}): Promise<types.Erasure> {
    return explained(async () => (await import("../features/redaction/erase.js")).eraseText(this.ctx, text, options));
  }

  /** `redact --lift`. */
  liftRedaction(path: string): Promise<types.Report> {
    return explained(async () => (await import("../features/redaction/redact.js")).liftRedaction(this.ctx, path));
  }

  /** The team's keys, and its rule on signatures. */
  trust(): Trust {
    return new Trust(this.ctx);
  }

  verify(options: { repair?: boolean } = {}): Promise<types.Verification> {
    return explained(async () =>
      options.repair
        ? (await import("../features/repair/repair.js")).repair(this.ctx)
        : (await import("../features/repair/verify.js")).verify(this.ctx),
    );
  }

  context(options: ContextOptions = {}): Promise<types.MemoryContext> {
    return explained(() => memoryContext(this.ctx, options));
  }

  /** `context --max-tokens`. The next one reports what has changed since this one. */
  briefing(options: BriefingOptions = {}): Promise<types.Briefing> {
    return this.agentView().briefing(options);
  }

  /** How the last fetch, push or sync went, whichever process ran it. */
  lastExchange(): types.LastExchange {
    return lastExchange(this.ctx);
  }

  check(options: CheckOptions = {}): Promise<types.CheckResult> {
    return explained(() => check(this.ctx, options));
  }

  /** Makes the repairs that are certain, as one commit, and lists what needs judgement. */
  tidy(options: TidyOptions = {}): Promise<types.TidyResult> {
    return explained(async () => (await import("../features/tidy/tidy.js")).tidy(this.ctx, options));
  }

  /** `erase` takes that note out of the history of what stays home. */
  gc(options?: { erase?: string }): Promise<types.GcResult> {
    return explained(() => gc(this.ctx, options));
  }

  /** Every setting with the value in force. */
  settings(): Promise<Record<string, types.SettingValue>> {
    return explained(() => listSettings(this.ctx));
  }

  getSetting(key: string): Promise<types.SettingValue> {
    return explained(() => getSetting(this.ctx, key));
  }

  /** Null puts a setting back to its default. */
  setSetting(key: string, value: types.SettingValue): Promise<void> {
    return explained(() => setSetting(this.ctx, key, value));
  }

  /** @internal */
  background(): Background {
    return new Background(this.ctx);
  }

  /** @internal */
  session(name: SessionName): AgentSession {
    return new AgentSession(this.ctx, name);
  }

  /** @internal */
  async review(): Promise<Review> {
    return (await import("../features/review/review.js")).reviewOf(this.ctx);
  }

  /** @internal */
  async hosting(): Promise<Hosting> {
    return new (await import("./hosting.js")).Hosting(this.ctx);
  }

  /** @internal */
  async imports(): Promise<Imports> {
    return new (await import("./imports.js")).Imports(this.ctx);
  }

  /** @internal The part of `doctor` that needs no code repository. */
  checkHealth(): Promise<types.Diagnosis["checks"]> {
    return explained(async () => (await import("./health.js")).checkHealth(this.ctx));
  }

  /** @internal Which paths are entries, by the rules as they are now. */
  coverage(): Pick<Folder, "covers" | "skips"> {
    return new Folder(this.ctx.fs, this.dir, this.ctx.readSettings()["entries.include"] ?? []);
  }

  /** @internal Which of these texts hold a secret. It takes no lock, so it answers while the workspace is busy. */
  findSecrets(texts: [path: string, bytes: Buffer][]): Promise<{ path: string; reason: string }[]> {
    return withReader(this.ctx, ({ guards }) =>
      texts.flatMap(([path, bytes]) => {
        const rejection = guards.checkText(path, bytes);
        return rejection ? { path: guards.shown(path), reason: guards.reasonFor(rejection) } : [];
      }),
    );
  }
}

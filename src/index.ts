export { type ErrorCode, TmemError } from "./core/errors.js";
export type { Clock, FileSystem } from "./core/host.js";
export type {
  Blame,
  Briefing,
  CheckResult,
  Conflict,
  ConflictList,
  ConflictSide,
  ContradictionMark,
  Diff,
  Document,
  DocumentList,
  EntryDiff,
  EntryReport,
  EntryState,
  Erasure,
  ExpireRequest,
  ExpireResult,
  FactConflict,
  FactList,
  FactListRequest,
  FactStats,
  ForgetRequest,
  ForgetResult,
  GcResult,
  Hold,
  HoldList,
  LastExchange,
  LedgerCommit,
  LedgerEntry,
  ListedFact,
  Log,
  MemoryContext,
  NewFact,
  Person,
  Problem,
  Proposal,
  ProposalList,
  Recalled,
  RecallRequest,
  RecallResult,
  Report,
  SettingValue,
  ShownEntry,
  StoreRequest,
  StoreResult,
  SupersedeRequest,
  SupersedeResult,
  TextPlace,
  TidyResult,
  TrustList,
  Verification,
  Warning,
  WriteResult,
} from "./core/types.generated.js";
export type { WorkspaceOptions } from "./engine/context.js";
export type { CommitFolderOptions as CommitOptions } from "./engine/merge-fetched.js";
export type { MergeOptions, PullOptions, SyncOptions } from "./engine/sync.js";
export type { MarkedConflict, Resolution } from "./features/conflicts/resolve.js";
export type { Documents } from "./features/entries/documents.js";
export type { Facts } from "./features/facts/facts.js";
export type { DecideOptions } from "./features/proposals/decide.js";
export type { ProposalsOptions } from "./features/proposals/list.js";
export type { ProposeOptions } from "./features/proposals/propose.js";
export type { EraseOptions } from "./features/redaction/erase.js";
export type { TidyOptions } from "./features/tidy/tidy.js";
export {
  type MergeChunk,
  type MergeOptions as MergeTextOptions,
  type MergeResult,
  mergeText,
  type Versions,
} from "./merge/text/index.js";
export type { AgentView } from "./workspace/agent-view.js";
export type { BriefingOptions } from "./workspace/briefing/briefing.js";
export type { CheckOptions } from "./workspace/check.js";
export type { ContextOptions } from "./workspace/context.js";
export type { InitOptions } from "./workspace/init.js";
export type { LogOptions } from "./workspace/log.js";
export type { RestoreOptions } from "./workspace/restore.js";
export type { RevertActorOptions } from "./workspace/revert-actor.js";
export type { Trust } from "./workspace/trust.js";
export { Workspace } from "./workspace/workspace.js";

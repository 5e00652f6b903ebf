// All that a door may use from below besides the library's API, core/ and markdown/. None of it is public.
import { explain, TmemError } from "../core/errors.js";
import { maskSecrets } from "../guards/guards.js";

export { findUpward } from "../engine/enclosing/repository.js";
export { refusePublic } from "../engine/hosting/address.js";
export { type FoundMemory, memoryAt } from "../engine/hosting/memory-at.js";
export type { Move } from "../engine/hosting/move.js";
export type { Precondition } from "../features/review/editing.js";
export type { Review } from "../features/review/review.js";
export { withSlashes } from "../folder/spelling.js";
export { escapeAll, escapeHidden } from "../guards/hidden-text.js";
export { publicAddress } from "../remote/anonymous-read.js";
export { type Address, type CloneRemote, cloneRemotes } from "../remote/clone-remotes.js";
export { hostAndPath, isSameRepository, parseRemote, redactUrl } from "../remote/url.js";
export { areForms, queryTerms, termsOf } from "../search/terms.js";
export { startAutoSync } from "./auto-sync.js";
export type { Client } from "./briefing/session.js";
export type { ChosenRemote, Standing } from "./hosting.js";
export type { ImportedNote } from "./imports.js";
export type { AgentSession } from "./sessions/agent-session.js";
export { maskSecrets };

export const loadTextMerge = () => import("../merge/text/index.js");
export const loadPushCheck = () => import("./receive.js");

/** What was thrown, fit to show: an error may repeat an argument, and a mistyped argument may be a token. */
export function shownError(thrown: unknown): TmemError {
  const { code, message, hint, line } = explain(thrown);
  return new TmemError(code, maskSecrets(message), { hint: maskSecrets(hint), line });
}
export { acrossMemories } from "../engine/other-memories.js";
export { readIgnoreRules } from "../folder/ignore-rules.js";

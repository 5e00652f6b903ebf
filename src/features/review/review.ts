import type { MoveRequest, NameRequest, UndoRequest } from "../../core/types.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { proposedChange } from "../proposals/list.js";
import { atHome } from "./at-home.js";
import { commitChanges, entryChange, historyMark, refuseUnsigned, rejectedChange } from "./change.js";
import { Editing } from "./editing.js";
import { listEntries, searchEntries } from "./entries.js";
import { heldChange } from "./holds.js";
import { conflictHunks } from "./hunks.js";
import { backlinks, checkName, move } from "./move.js";
import { overview } from "./overview.js";
import { refuseAgent } from "./proposals.js";
import { undo } from "./undo.js";

/** What the page's server asks beyond the commands. */
export function reviewOf(context: WorkspaceContext) {
  return {
    editing: new Editing(context),
    search: (query: string, limit: number) => searchEntries(context, query, limit),
    entries: () => listEntries(context),
    atHome: (path: string) => atHome(context, path),
    overview: () => overview(context),
    hunks: (conflict: string) => conflictHunks(context, conflict),
    change: (revision: string, path: string) => entryChange(context, revision, path),
    proposedChange: (request: Parameters<typeof proposedChange>[1]) => proposedChange(context, request),
    refuseAgent: (action?: string, command?: string) => refuseAgent(context, action, command),
    commitChanges: (revision: string) => commitChanges(context, revision),
    rejectedChange: (conflict: string) => rejectedChange(context, conflict),
    refuseUnsigned: (path: string, revision: string) => refuseUnsigned(context, path, revision),
    heldChange: (id: string) => heldChange(context, id),
    undo: (request: UndoRequest, inTurn: Parameters<typeof undo>[2]) => undo(context, request, inTurn),
    checkName: (request: NameRequest) => checkName(context, request),
    backlinks: (path: string) => backlinks(context, path),
    move: (request: MoveRequest) => move(context, request),
    historyMark: () => historyMark(context),
  };
}

export type Review = ReturnType<typeof reviewOf>;

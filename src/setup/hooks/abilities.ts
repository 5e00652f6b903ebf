// What a client that is starting a session does by itself, and how its agent can write to the memory.
import * as fs from "node:fs";
import { ifPossible } from "../../core/errors.js";
import type { Client } from "../../workspace/door-helpers.js";
import { loadsIndexOf } from "../clients/auto-memory.js";
import type { ClientName } from "../clients/names.js";
import { markOf } from "../clients/session-hooks.js";
import { CLIENTS } from "../clients/table.js";
import { findProject } from "../project.js";
import type { Call, Installation } from "./caller.js";

export function describeClient({ caller }: Call, { isUsers }: Installation, workspace: string): Client {
  if (caller === "claude-code" && loadsIndexOf(findProject({ project: process.env.CLAUDE_PROJECT_DIR }), workspace))
    return { saving: "files", omit: ["MEMORY.md"] };
  // A client that has not found the project's hooks has not found its server either.
  return { saving: isUsers ? "command" : "tools", omit: [] };
}

/** A hook runs at the project's top. Files from an earlier setup have no prompt hook. */
export function hasPromptHook(client: ClientName): boolean {
  const { file, user } = CLIENTS[client].hooks;
  const files = [file, user.file(), ...(client === "claude-code" ? [".claude/settings.local.json"] : [])];
  return files.some((one) => ifPossible(() => fs.readFileSync(one, "utf8"))?.includes(markOf("prompt")));
}

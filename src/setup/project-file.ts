// `.tmem.json`, the committed file that says where a project's memory is. Only `setup` acts on it, so that pulling code
// or checking out an old branch never redirects anyone's notes.
import * as fs from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../core/files.js";
import { parseJson } from "../core/json.js";
import type { ProjectFile } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { lineEndOf } from "../markdown/lines.js";
import { type Plan, refuseFile } from "./plan.js";
import { ask, type Repository } from "./repository.js";

export const PROJECT_FILE = ".tmem.json";

function parse(text: string | Buffer, where: string): ProjectFile {
  const parsed = parseJson(text, valid.ProjectFile);
  if (parsed.ok) return parsed.value;
  throw refuseFile(where, `is not valid (${parsed.problem})`);
}

/** A branch from before the file was added belongs to the same team, so the remotes' default branches are asked. */
function readFromOtherBranch({ top }: Repository): ProjectFile | null {
  const branches = ask(top, "for-each-ref", "--format=%(refname)", "refs/remotes/*/HEAD")?.split("\n") ?? [];
  for (const branch of branches.filter(Boolean)) {
    const text = ask(top, "cat-file", "blob", `${branch}:${PROJECT_FILE}`);
    if (text === null) continue;
    const wasRemoved = ask(top, "rev-list", "--max-count=1", "HEAD", "--", PROJECT_FILE);
    return wasRemoved ? null : parse(text, `${PROJECT_FILE} on ${branch}`);
  }
  return null;
}

export function readProjectFile(repository: Repository): ProjectFile | null {
  for (const top of [repository.top, repository.mainTop]) {
    const file = join(top, PROJECT_FILE);
    const bytes = readIfPresent(fs, file);
    if (bytes) return parse(bytes, file);
  }
  return readFromOtherBranch(repository);
}

/** Sets these keys, and removes those that are undefined. The others stay, also those of a later version. */
export function planProjectFile(plan: Plan, repository: Repository, changes: Partial<ProjectFile>): void {
  const before = readProjectFile(repository);
  const after = { ...before, ...changes };
  plan.edit(join(repository.top, PROJECT_FILE), "where the memory is", (text) =>
    JSON.stringify(after) === JSON.stringify(before)
      ? text
      : `${JSON.stringify(after, null, 2)}\n`.replaceAll("\n", lineEndOf(text)),
  );
}

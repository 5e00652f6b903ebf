// Which folder and which remote `tmem setup` gives a clone.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, resolve } from "node:path";
import { badUsage } from "../core/errors.js";
import { parseRemote, redactUrl } from "../workspace/door-helpers.js";
import { Workspace } from "../workspace/workspace.js";
import { autoMemoryFolder, isKnownToClaude, namesakes, servesEveryProject } from "./clients/auto-memory.js";
import { recordedWorkspace } from "./launcher.js";
import { findWorkspace, isWorkspace, type Named, type Project, refuseSharedFolder, repositoryOf } from "./project.js";
import { ask, pathBelow, type Repository } from "./repository.js";

export interface MemoryFolder {
  dir: string;
  remote: string;
  /** Until now, nothing has synced this folder for this clone. */
  isNewToClone: boolean;
}

export function dataHome(): string {
  const named = process.env.XDG_DATA_HOME || (process.platform === "win32" && process.env.LOCALAPPDATA);
  return named && isAbsolute(named) ? named : join(homedir(), ".local", "share");
}

/** Not inside the clone, since notes that stay home have no other copy, and people delete clones lightly. */
function ownFolder({ root }: Repository): string {
  const hash = createHash("sha256").update(root).digest("hex").slice(0, 8);
  return join(dataHome(), "tmem", `${basename(root).replace(/^\.+/, "")}-${hash}`);
}

function newFolder(project: Project, usesClaude: boolean): string {
  const [own, claudes] = [ownFolder(repositoryOf(project)), autoMemoryFolder(project)];
  if (isWorkspace(own) || servesEveryProject(claudes) || !(usesClaude || existsSync(claudes))) return own;
  const [other] = namesakes(project, claudes).filter(isKnownToClaude);
  if (other) throw refuseSharedFolder(claudes, other);
  return claudes;
}

/** `origin`, or the only remote under any name. */
function codeRemote({ top, mainTop }: Repository): string | null {
  const names = (ask(top, "remote") ?? "").split("\n");
  const url = ask(top, "remote", "get-url", "--", names.length === 1 ? (names[0] ?? "") : "origin");
  return url && parseRemote(url, mainTop).url;
}

export async function chooseMemoryFolder(
  project: Project,
  named: Named,
  wanted: { remote?: string; usesClaude: boolean },
): Promise<MemoryFolder> {
  const repository = repositoryOf(project);
  const dir = resolve(findWorkspace(project, named) ?? newFolder(project, wanted.usesClaude));
  const isNewToClone = recordedWorkspace(repository) !== dir;
  const current = isWorkspace(dir) ? ((await (await Workspace.open(dir)).getSetting("remote")) as string | null) : null;
  const given = wanted.remote === undefined ? null : parseRemote(wanted.remote, process.cwd()).url;
  const isInside = [repository.top, repository.mainTop].some((top) => pathBelow(top, dir) !== null);
  const isThisClones = !isNewToClone || isInside || named.workspace !== undefined;
  const remote = given ?? (isThisClones ? current : null) ?? codeRemote(repository);

  if (current && redactUrl(current) !== redactUrl(remote ?? "")) {
    throw badUsage(
      `${dir} holds the memory of ${redactUrl(current)}${remote ? `, not of ${redactUrl(remote)}` : ""}.`,
      "If that is this project's memory, name it with --remote. If not, choose another folder: tmem -C <dir> setup",
    );
  }
  if (!current && !isThisClones && pathBelow(dir, repository.top) !== null) {
    throw badUsage(
      `${dir} is a workspace around this repository, and may hold other projects' notes.`,
      "Name a folder for this project's memory: tmem -C <dir> setup",
    );
  }
  if (!remote) {
    throw badUsage(
      "This repository has no remote named origin to keep the memory in.",
      "Name a git repository that the team can push to: tmem setup --remote <url>",
    );
  }
  return { dir, remote, isNewToClone };
}

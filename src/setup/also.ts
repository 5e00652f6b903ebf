// `setup --also`: the other memories that a project reads. Each is kept once on a machine, for all its repositories.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { badUsage } from "../core/errors.js";
import { removeIfEmpty } from "../core/files.js";
import type { ProjectFile, Warning } from "../core/types.generated.js";
import type { WorkspaceOptions } from "../index.js";
import {
  cloneRemotes,
  hostAndPath,
  parseRemote,
  publicAddress,
  redactUrl,
  refusePublic,
  shownError,
} from "../workspace/door-helpers.js";
import { Workspace } from "../workspace/workspace.js";
import { authorIn, copyGitSettings } from "./git-settings.js";
import { isWorkspace } from "./launcher.js";
import { dataHome } from "./memory-folder.js";
import { mayHaveToken } from "./memory-home.js";
import { PROJECT_FILE, readProjectFile } from "./project-file.js";
import type { Repository } from "./repository.js";

type Recorded = NonNullable<ProjectFile["also"]>;

export interface Wanted {
  name: string;
  url: string;
  dir: string;
  recorded: Recorded[string];
  /** A person has just named it, and not only the file. */
  isTyped: boolean;
  mayHaveToken: boolean;
}

const NAME = /^[a-z][a-z0-9_-]{0,31}$/;
/** In seconds. A sync waits this long for it at most, when the project's own is done. */
const TIMEOUT = 15;

/** By its address and not its id, so that no repository's file can point another's copy at a new remote. */
function folderOf(url: string, scope: string): string {
  const folder = parseRemote(url, "/").path;
  const { host, path } = folder === undefined ? hostAndPath(url) : { host: "", path: folder };
  const port = URL.canParse(url) ? new URL(url).port : "";
  const repository = path.replace(/^\/+|(?:\.git)?\/*$/g, "");
  const hash = createHash("sha256").update([host, port, repository, scope].join("\n")).digest("hex");
  return join(dataHome(), "tmem", "also", `${basename(repository).replace(/[^\w-]+/g, "-")}-${hash.slice(0, 12)}`);
}

function parsePair(pair: string): [name: string, url: string] {
  const [, name = "", url = ""] = /^@?([^=]*)=(.*)$/s.exec(pair) ?? [];
  if (NAME.test(name)) return [name, url];
  throw badUsage(
    "--also takes a short name in lower case, an equals sign and a remote.",
    "For example: tmem setup --also org=git@example.com:acme/memory.git",
  );
}

/** Those of the file, and those that were typed. `NAME=` drops one. It changes nothing. */
export async function chooseOthers(repository: Repository, pairs: string[], isPublic: boolean): Promise<Wanted[]> {
  const [inFile, typed] = [readProjectFile(repository)?.also ?? {}, new Map(pairs.map(parsePair))];
  const names = [...new Set([...Object.keys(inFile), ...typed.keys()])].filter((name) => typed.get(name) !== "");
  const named = names.length > 0 ? (await cloneRemotes(repository.mainTop, process.env)).map(({ url }) => url) : [];
  const wanted: Wanted[] = [];
  for (const name of names) {
    if (!NAME.test(name))
      throw badUsage(
        `${PROJECT_FILE} has a name under "also" that cannot start a path.`,
        "Use a short one in lower case.",
      );
    const [old, given] = [Object.hasOwn(inFile, name) ? inFile[name] : undefined, typed.get(name)];
    const oldUrl = old && redactUrl(parseRemote(old.remote, repository.top).url);
    const url = given ? parseRemote(given, process.cwd()).url : (oldUrl as string);
    const kept = old && redactUrl(url) === oldUrl ? old : { remote: redactUrl(url) };
    const publicUrl = await publicAddress({ url }, repository.mainTop, process.env);
    if (publicUrl && !isPublic && !kept.public) throw refusePublic(publicUrl);
    wanted.push({
      ...{ name, url, dir: folderOf(redactUrl(url), kept.scope ?? "main"), isTyped: given !== undefined },
      recorded: { ...kept, ...(publicUrl && { public: true }) },
      mayHaveToken: given !== undefined || mayHaveToken(url, named),
    });
  }
  return wanted;
}

/** One that was typed must answer, so that no mistake gets into the file. One from the file is got by a later sync. */
async function joinOther(
  repository: Repository,
  wanted: Wanted,
  project: Workspace,
  options: WorkspaceOptions,
): Promise<Warning[]> {
  const { name, url, dir, recorded, isTyped } = wanted;
  const isNew = !isWorkspace(dir);
  await Workspace.init(dir, { ...options, scope: recorded.scope ?? "main", author: authorIn(repository) });
  const other = await Workspace.open(dir, options);
  try {
    if (isTyped || (await other.getSetting("remote")) === null) {
      copyGitSettings(repository, dir, false);
      await other.setSetting("remote.timeout", TIMEOUT);
      await (await other.hosting()).use({
        url,
        mayBePublic: recorded.public === true,
        mayHaveToken: wanted.mayHaveToken,
      });
    }
    const pulled = await other.pull({ expectScope: recorded.id });
    if (pulled.scope.id === (await project.getSetting("scope.id")))
      throw badUsage(`${redactUrl(url)} holds this project's own memory.`, "Give --also a repository of its own.");
    // The first to name an empty remote starts the memory there.
    recorded.id ??= (pulled.remote ? pulled : await other.sync()).scope.id;
    return [];
  } catch (thrown) {
    const { message, hint } = shownError(thrown);
    if (!isTyped) return [{ code: "other-memory", message: `@${name} could not be fetched. ${message} ${hint}` }];
    if (isNew) {
      fs.rmSync(dir, { recursive: true, force: true });
      removeIfEmpty(fs, join(dir, ".."));
    }
    throw thrown;
  }
}

/** Returns what the project's file is to say. */
export async function joinOthers(
  repository: Repository,
  project: Workspace,
  all: Wanted[],
  options: WorkspaceOptions,
): Promise<{ also: Recorded | undefined; warnings: Warning[] }> {
  const warnings: Warning[] = [];
  for (const wanted of all) warnings.push(...(await joinOther(repository, wanted, project, options)));
  await project.linkMemories(Object.fromEntries(all.map(({ name, dir, recorded: { id } }) => [name, { dir, id }])));
  return {
    also: all.length > 0 ? Object.fromEntries(all.map(({ name, recorded }) => [name, recorded])) : undefined,
    warnings,
  };
}

// Which of a clone's remotes holds the team's memory.
import { explain, isRemoteFailure, TmemError } from "../core/errors.js";
import type { ProjectFile } from "../core/types.generated.js";
import { shellWord } from "../core/words.js";
import {
  type Address,
  type CloneRemote,
  type FoundMemory,
  isSameRepository,
  redactUrl,
} from "../workspace/door-helpers.js";
import { PROJECT_FILE } from "./project-file.js";

export interface Search {
  remotes: CloneRemote[];
  file: ProjectFile | null;
  look(address: Address): Promise<FoundMemory | null>;
  /** Absent where nobody can be asked. */
  choose?: ((remotes: CloneRemote[]) => Promise<CloneRemote | null>) | undefined;
}

/** `origin`, or the only remote under any name. */
export function defaultRemote(remotes: CloneRemote[]): CloneRemote | undefined {
  return remotes.length === 1 ? remotes[0] : remotes.find(({ name }) => name === "origin");
}

export function memoryNotFound(file: ProjectFile, urls: string[]): TmemError {
  const places = urls.map(redactUrl).join(" or ") || "any remote of this clone";
  const inFork = file.remote
    ? ""
    : "In a fork, add the team's repository (git remote add upstream <url>) and run this again. ";
  return new TmemError(
    "wrong-scope",
    `${PROJECT_FILE} names a memory that is not at ${places}, and no second one was started.`,
    {
      hint: `${inFork}If its branch was deleted, someone who has the memory runs: tmem push --recreate. If it is elsewhere: tmem setup --remote <url>. To start a new one, delete ${PROJECT_FILE}.`,
    },
  );
}

async function pick(holders: CloneRemote[], { choose }: Search): Promise<CloneRemote> {
  const chosen = holders.length === 1 ? holders[0] : await choose?.(holders);
  if (chosen) return chosen;
  const listed = holders.map(({ name, url }) => `${name} (${redactUrl(url)})`).join(", ");
  throw new TmemError(
    "ambiguous",
    `Several of this clone's remotes have the memory, as a fork may have a copy: ${listed}.`,
    {
      hint: `Name the one that the team uses: ${holders.map(({ name }) => `tmem setup --remote ${shellWord(name)}`).join(", or ")}`,
    },
  );
}

/** A lone remote is not looked at, since joining checks what it holds. Undefined when a new memory has nowhere to go. */
export async function findAmongRemotes(search: Search): Promise<CloneRemote | undefined> {
  const { remotes, file } = search;
  const usual = defaultRemote(remotes);
  const distinct = [...(usual ? [usual] : []), ...remotes].filter(
    (one, i, all) => all.findIndex(({ url }) => isSameRepository(url, one.url)) === i,
  );
  if (distinct.length === 1) return distinct[0];

  const [holders, closed]: [CloneRemote[], CloneRemote[]] = [[], []];
  let failure: TmemError | undefined;
  for (const remote of distinct) {
    const found = await search.look(remote).catch((thrown: unknown) => {
      failure ??= explain(thrown);
      if (!isRemoteFailure(explain(thrown).code)) throw thrown;
    });
    if (found && (!file || found.id === file.id)) (found.movedTo ? closed : holders).push(remote);
  }
  // A copy that a fork took before a move is not the memory. Joining the closed branch says where that is.
  const movedHere = async (old: CloneRemote): Promise<CloneRemote> => {
    const { movedTo = "" } = (await search.look(old)) ?? {};
    return holders.find(({ url }) => isSameRepository(url, movedTo)) ?? old;
  };
  if (closed[0]) return movedHere(closed[0]);
  if (holders.length > 0) return pick(holders, search);
  if (file)
    throw (
      failure ??
      memoryNotFound(
        file,
        distinct.map(({ url }) => url),
      )
    );
  return usual;
}

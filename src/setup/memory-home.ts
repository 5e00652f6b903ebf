// Which remote `tmem setup` gives a clone. It changes nothing, here or there.
import { badUsage, explain, TmemError } from "../core/errors.js";
import type { ProjectFile, Warning } from "../core/types.generated.js";
import { shellWord } from "../core/words.js";
import {
  type Address,
  type ChosenRemote,
  type CloneRemote,
  cloneRemotes,
  hostAndPath,
  isSameRepository,
  memoryAt,
  parseRemote,
  publicAddress,
  redactUrl,
  refusePublic,
  type Standing,
} from "../workspace/door-helpers.js";
import { ownGitSettings } from "./git-settings.js";
import type { MemoryFolder } from "./memory-folder.js";
import { defaultRemote, findAmongRemotes, memoryNotFound, type Search } from "./memory-search.js";
import type { Plan } from "./plan.js";
import { PROJECT_FILE, planProjectFile, readProjectFile } from "./project-file.js";
import type { Repository } from "./repository.js";

export interface MemoryHome {
  remote: ChosenRemote;
  /** Where it leads now, without credentials. */
  shownUrl: string;
  /** The workspace's remote until now, if that is another repository. */
  oldUrl: string | undefined;
  /** That one never took the memory, so this one takes its place in the file too. */
  isSecondTry: boolean;
  scope: string;
  /** "use": it has this workspace's memory, or the workspace has shared none. "switch": it has the team's, which is another. */
  step: "use" | "move" | "switch";
  file: ProjectFile | null;
  /** The id that must be found there. */
  expectedId: string | undefined;
  isCodeRepository: boolean;
  /** Known to be readable by anyone. */
  isPublic: boolean;
  warnings: Warning[];
}

export interface HomeOptions {
  remote?: string | undefined;
  scope?: string | undefined;
  public?: boolean | undefined;
  also?: string[] | undefined;
  interactive: boolean;
  choose?: Search["choose"];
}

type Choice = Pick<MemoryHome, "step"> & { address: Address; warnings?: Warning[] };

const LOOK_TIMEOUT_MS = 60_000;

/** Whether `TMEM_TOKEN` may go to an address that only the file names: it may if a person has named that host too. */
export function mayHaveToken(url: string, named: string[]): boolean {
  if (!/^https?:/i.test(url)) return true;
  const { origin } = new URL(url);
  return named.some((other) => {
    const { kind } = parseRemote(other, "/");
    return kind === "http"
      ? new URL(other).origin === origin
      : kind === "ssh" && origin === `https://${hostAndPath(other).host}`;
  });
}

/** A typed address is used as typed. It follows a remote of the clone only if that leads nowhere else. */
function addressOf(typed: string, remotes: CloneRemote[]): Address {
  const byName = remotes.find(({ name }) => name === typed);
  if (byName) return byName;
  const { url } = parseRemote(typed, process.cwd());
  const isSame = (one: CloneRemote): boolean =>
    (one.url === url || redactUrl(one.url) === url) && isSameRepository(one.pushUrl ?? url, url);
  return remotes.find(isSame) ?? { url };
}

/** The workspace's remote as it leads now. One from before it could follow the clone's starts to. */
function addressNow({ settings }: Standing, url: string, remotes: CloneRemote[]): Address {
  const name = settings["remote.name"];
  if (name === "") return { url };
  return (
    remotes.find((one) => one.name === name) ?? remotes.find((one) => redactUrl(one.url) === redactUrl(url)) ?? { url }
  );
}

async function addressInFile(search: Search, { top }: Repository): Promise<Address> {
  const { file, remotes } = search;
  const url = file?.remote && redactUrl(parseRemote(file.remote, top).url);
  const address = url
    ? (remotes.find((one) => isSameRepository(one.url, url)) ?? { url })
    : await findAmongRemotes(search);
  if (address) return address;
  throw badUsage(
    "This repository has no remote named origin to keep the memory in.",
    "Name a git repository that the team can push to: tmem setup --remote <url>",
  );
}

/** Whether the file's words fit this address. */
export function isNamedBy(file: ProjectFile, { url, name }: Address, remotes: CloneRemote[], top: string): boolean {
  if (file.remote) return isSameRepository(parseRemote(file.remote, top).url, url);
  return Boolean(name) || remotes.some((one) => isSameRepository(one.url, url));
}

export function otherMemory(dir: string, url: string, file: ProjectFile, remotes: CloneRemote[]): TmemError {
  const teams = file.remote ? redactUrl(file.remote) : (defaultRemote(remotes)?.name ?? "<url>");
  return new TmemError(
    "wrong-scope",
    `${dir} syncs with a memory at ${redactUrl(url)}, and ${PROJECT_FILE} names another.`,
    {
      hint: `To join that one, which then gets the notes that this one shares: tmem setup --remote ${shellWord(teams)}. If the file is wrong, delete it and run: tmem setup`,
    },
  );
}

async function chooseAddress(
  search: Search,
  repository: Repository,
  folder: MemoryFolder,
  given?: Address,
): Promise<Choice> {
  const { file, remotes } = search;
  const { dir, standing } = folder;
  const stored = standing?.settings.remote;
  const isOther = standing && file && file.id !== standing.id;
  if (!standing || !stored || (isOther && !standing.wasShared))
    return { step: "use", address: given ?? (await addressInFile(search, repository)) };

  const isThere = (address?: Address): boolean => address !== undefined && isSameRepository(address.url, stored);
  if (!folder.isThisClones && (file ? isOther : !(given ? [given] : remotes).some(isThere))) {
    throw badUsage(
      `${dir} holds the memory of ${redactUrl(stored)}.`,
      "If that is this project's memory, name it with --remote. If not, choose another folder: tmem -C <dir> setup",
    );
  }
  if (isOther) {
    if (given && (await search.look(given))?.id === file.id) return { step: "switch", address: given };
    throw otherMemory(dir, stored, file, remotes);
  }
  if (given) return { step: isThere(given) || !standing.wasShared ? "use" : "move", address: given };

  const address = addressNow(standing, stored, remotes);
  if (!file || isNamedBy(file, address, remotes, repository.top)) return { step: "use", address };
  // The file may be an old branch's, so it leads away only from a place that the memory has left.
  const found = await search.look({ url: stored }).catch((thrown: unknown) => {
    if (explain(thrown).code !== "remote-not-found") throw thrown;
  });
  if (found?.id === file.id && !found.movedTo) {
    const named = file.remote ? redactUrl(file.remote) : "the code repository";
    const message = `${PROJECT_FILE} names ${named}, but this clone's memory is still at ${redactUrl(stored)}, and stays there. To move it for the whole team: tmem setup --remote <url>`;
    return { step: "use", address, warnings: [{ code: "project-file-differs", message }] };
  }
  const next = await addressInFile(search, repository);
  if ((await search.look(next))?.id !== file.id) throw memoryNotFound(file, [next.url]);
  return { step: "use", address: next };
}

export async function chooseHome(
  repository: Repository,
  folder: MemoryFolder,
  options: HomeOptions,
): Promise<MemoryHome> {
  const { env } = process;
  const [file, settings] = [readProjectFile(repository), folder.standing?.settings];
  const scope = file ? (file.scope ?? "main") : (options.scope ?? settings?.scope ?? "main");
  if (scope !== (options.scope ?? scope)) {
    throw badUsage(
      `${PROJECT_FILE} says that this project's memory has the scope "${scope}".`,
      "Leave out --scope. For a memory of its own in another folder: tmem init <dir> --remote <url> --scope <name>",
    );
  }
  const remotes = await cloneRemotes(repository.mainTop, env);
  const given = options.remote === undefined ? undefined : addressOf(options.remote, remotes);
  const stored = settings?.["remote.token"] === false ? undefined : settings?.remote;
  const namedByPeople = [...remotes.map(({ url }) => url), given?.url ?? [], stored ?? []].flat();
  const look: Search["look"] = ({ url, gitSettings = [] }) =>
    memoryAt({
      ...{ url, env, branch: `tmem/${scope}`, interactive: options.interactive, timeoutMs: LOOK_TIMEOUT_MS },
      gitSettings: [...ownGitSettings(repository), ...gitSettings],
      withoutToken: !mayHaveToken(url, namedByPeople),
    });
  const {
    step,
    address,
    warnings = [],
  } = await chooseAddress({ remotes, file, look, choose: options.choose }, repository, folder, given);

  const publicUrl = await publicAddress(address, repository.mainTop, env);
  const wasAgreed = file ? file.public === true : settings?.["remote.public"] === true;
  if (publicUrl && !options.public && !wasAgreed) throw refusePublic(publicUrl, options.remote);
  // A remote of the clone that has changed its address is checked by the next exchange, like at any other time.
  const isFollowed = !given && address.name && address.name === settings?.["remote.name"] && folder.standing?.wasShared;
  const usual = defaultRemote(remotes);
  const oldUrl =
    settings?.remote && !isSameRepository(settings.remote, address.url) ? redactUrl(settings.remote) : undefined;
  const isSecondTry = oldUrl !== undefined && !folder.standing?.wasShared && file?.id === folder.standing?.id;
  return {
    remote: {
      ...address,
      url: (isFollowed && settings.remote) || address.url,
      // With --also, --public may be meant for the other memory alone.
      mayBePublic:
        (options.public === true && (!options.also || publicUrl !== null)) ||
        (wasAgreed && (step !== "move" || publicUrl !== null)),
      mayHaveToken: mayHaveToken(address.url, namedByPeople),
    },
    shownUrl: redactUrl(address.url),
    isCodeRepository:
      file && step !== "move" && !isSecondTry
        ? !file.remote && isNamedBy(file, address, remotes, repository.top)
        : (!given && Boolean(address.name)) || (usual !== undefined && isSameRepository(usual.url, address.url)),
    expectedId: file && file.id !== folder.standing?.id ? file.id : undefined,
    isPublic: publicUrl !== null,
    ...{ oldUrl, isSecondTry, scope, step, file, warnings },
  };
}

/** The file keeps its word on the place, unless the memory `isMoving` or had not got there. `--public` is added to it. */
export function planHome(
  plan: Plan,
  repository: Repository,
  home: MemoryHome,
  id: string,
  isMoving: boolean,
  more: Pick<ProjectFile, "also"> = {},
): Plan {
  const { file, scope, remote, shownUrl, isCodeRepository } = home;
  const agreed = remote.mayBePublic || undefined;
  const changes =
    file && !isMoving && !home.isSecondTry
      ? { id, ...(agreed && { public: agreed }) }
      : { id, scope, remote: isCodeRepository ? undefined : shownUrl, public: agreed };
  planProjectFile(plan, repository, { ...changes, ...more });
  return plan;
}

// The remotes of a code repository's clone, as git would use them now.
import { TmemError } from "../core/errors.js";
import type { Env } from "../core/host.js";
import { findProgram } from "../core/programs.js";
import { type GitSetting, runGit } from "./git-process.js";
import { isSameRepository, parseRemote, redactUrl } from "./url.js";

/** Where a memory is fetched from and pushed to. */
export interface Address {
  url: string;
  /** Only where it differs from `url`. */
  pushUrl?: string | undefined;
  /** The clone's remote that gave these addresses. */
  name?: string | undefined;
  /** What git needs besides, to go the way that it goes from the clone. */
  gitSettings?: GitSetting[] | undefined;
}

export type CloneRemote = Address & { name: string };

/** Stands for an address for pushes that tmem cannot speak to. The one for fetches must not take its place. */
const NOWHERE = "/dev/null";

/** A remote that tmem cannot speak to, such as a helper's, cannot hold a memory. */
function usable(url: string, top: string): string[] {
  try {
    return [parseRemote(url, top).url];
  } catch (error) {
    if (error instanceof TmemError) return [];
    throw error;
  }
}

function routeOf(name: string, urls: string[], proxies: GitSetting[]): GitSetting[] {
  const own = proxies.findLast(([key]) => key === `remote.${name}.proxy`)?.[1];
  const spellings = [...new Set(urls.flatMap((url) => [url, redactUrl(url)]))];
  return [
    ...proxies.filter(([key]) => key.startsWith("http.")),
    ...spellings.flatMap((url): GitSetting[] => [
      // Git has rewritten the address already. The longest match wins, so these keep it from doing that twice.
      [`url.${url}.insteadOf`, url],
      [`url.${url}.pushInsteadOf`, url],
      ...(own === undefined ? [] : [[`http.${url}.proxy`, own] satisfies GitSetting]),
    ]),
  ];
}

/** None, where git cannot say. `top` is the top of the clone. */
export async function cloneRemotes(top: string, env: Env): Promise<CloneRemote[]> {
  if (!findProgram("git", env)) return [];
  const ask = async (...args: string[]): Promise<string> =>
    (await runGit(args, { env, cwd: top, timeoutMs: 30_000 })).stdout.toString();
  const [listed, configured] = await Promise.all([
    ask("remote", "--verbose"),
    ask("config", "-z", "--get-regexp", "^(remote|http)\\.(.*\\.)?proxy$"),
  ]);
  const proxies = Array.from(
    configured.matchAll(/([^\n\0]+)\n([^\0]*)/g),
    ([, key = "", value = ""]): GitSetting => [key, value],
  );
  const rows = [...listed.matchAll(/^([^\t\n]+)\t(.+) \((fetch|push)\)/gm)];
  return rows.flatMap(([, name = "", fetched = "", use]) => {
    const [url] = use === "fetch" ? usable(fetched, top) : [];
    if (!url) return [];
    const pushed = rows.flatMap(([, other, one = "", how]) => (other === name && how === "push" ? one : []));
    const pushUrls = pushed.flatMap((one) => usable(one, top));
    // Git pushes to each of several. A push of the memory compares and swaps, so it has one place.
    const pushUrl = pushUrls.find((one) => isSameRepository(one, url)) ?? pushUrls[0] ?? NOWHERE;
    return { name, url, ...(pushUrl !== url && { pushUrl }), gitSettings: routeOf(name, [url, pushUrl], proxies) };
  });
}

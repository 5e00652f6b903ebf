import { TmemError } from "../core/errors.js";
import type { FileSystem } from "../core/host.js";
import { findProgram } from "../core/programs.js";
import { gitTransport } from "./git-transport.js";
import { pathTransport } from "./path-transport.js";
import type { Transport, TransportOptions } from "./transport.js";
import { parseRemote } from "./url.js";

type Options = TransportOptions & { fs: FileSystem; onRealDisk: boolean };

/** With a `pushUrl`, it reads from one address and writes to the other, as git does. */
export async function openTransport({
  pushUrl,
  ...options
}: Options & { pushUrl?: string | undefined }): Promise<Transport> {
  const env = options.withoutToken ? { ...options.env, TMEM_TOKEN: undefined } : options.env;
  const reading = await transportTo({ ...options, env });
  if (pushUrl === undefined) return reading;
  const writing = () => transportTo({ ...options, env, url: pushUrl });
  // A branch that was started by a push is only at the second address, if the two are different repositories.
  return {
    peek: async () => (await reading.peek()) ?? (await writing()).peek(),
    fetch: async () => (await reading.fetch()) ?? (await writing()).fetch(),
    push: async (update) => (await writing()).push(update),
    rehearsePush: async (commit) => (await writing()).rehearsePush(commit),
  };
}

/** The system's git wherever it can be used: it brings ssh, credential helpers, proxies and deltas. */
async function transportTo(options: Options): Promise<Transport> {
  const { kind, path } = parseRemote(options.url, options.gitdir);
  if (options.onRealDisk && findProgram("git", options.env)) return gitTransport(options);
  if (path !== undefined) return pathTransport({ ...options, path });
  if (kind === "http") {
    const { httpTransport } = await import("./http-transport.js");
    return httpTransport(options);
  }
  throw new TmemError("remote-unreachable", `A remote over ${kind} needs git, which is not on the PATH.`, {
    hint: "Install git, or use an https:// remote with a token in TMEM_TOKEN.",
  });
}

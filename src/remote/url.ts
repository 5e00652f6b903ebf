import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { TmemError } from "../core/errors.js";

export interface Remote {
  kind: "path" | "http" | "ssh" | "git";
  /** What to give git. A path is made absolute. */
  url: string;
  /** The repository's folder, for a path or a `file://` URL. */
  path?: string;
}

const KINDS = new Map<string, Remote["kind"]>([
  ["http", "http"],
  ["https", "http"],
  ["ssh", "ssh"],
  ["git+ssh", "ssh"],
  ["ssh+git", "ssh"],
  ["git", "git"],
  ["file", "path"],
]);

const SCHEME = /^([a-z][a-z0-9+.-]*):\/\//i;
const HELPER = /^[a-z0-9+.-]*::/i;
/** As for git, a colon before any slash means `host:path`. */
const SCP_LIKE = /^[^/\\:]+:/;
const DRIVE = /^[a-z]:[/\\]/i;
/** ssh would read such a user or host as an option. */
const OPTION_LIKE = /^(?:[^/]*@)?\[?(?:-|%2d)/i;

/** Tells what kind of remote this is, and refuses the spellings that make git run a command. */
export function parseRemote(raw: string, cwd: string): Remote {
  if (raw.trim() === "") throw badRemote("is empty");
  if (/\p{Cc}/u.test(raw)) throw badRemote("has a control character");
  if (raw.startsWith("-")) throw badRemote('starts with "-"');
  if (HELPER.test(raw)) throw badRemote("names a git remote helper, which could run any command");

  const scheme = SCHEME.exec(raw)?.[1]?.toLowerCase();
  if (scheme !== undefined) return parseUrl(scheme, raw.slice(scheme.length + "://".length));
  if (SCP_LIKE.test(raw) && !DRIVE.test(raw)) {
    if (OPTION_LIKE.test(raw)) throw badRemote('has a host that starts with "-"');
    return { kind: "ssh", url: raw };
  }
  const path = resolve(cwd, raw);
  return { kind: "path", url: path, path };
}

function parseUrl(scheme: string, rest: string): Remote {
  const kind = KINDS.get(scheme);
  if (kind === undefined) throw badRemote(`uses ${scheme}://, which tmem does not speak`);
  // Git takes a scheme in capitals for the name of a helper.
  const url = `${scheme}://${rest}`;
  if (kind === "path") {
    try {
      return { kind, url, path: fileURLToPath(url) };
    } catch {
      throw badRemote("is not a file:// URL of this machine");
    }
  }
  if (rest === "" || rest.startsWith("/")) throw badRemote("has no host");
  if (kind === "http" && !URL.canParse(url)) throw badRemote("is not a valid URL (percent-encode a password's / ? #)");
  if (kind !== "http" && OPTION_LIKE.test(rest)) throw badRemote('has a host that starts with "-"');
  return { kind, url };
}

/** The address is not repeated: one that cannot be parsed cannot be reliably redacted. */
function badRemote(problem: string): TmemError {
  return new TmemError("bad-usage", `The remote's address ${problem}.`, {
    hint: "Give a folder, or a URL such as https://example.com/team/memory.git or git@example.com:team/memory.git",
  });
}

/** The URL without its credentials. Over HTTP the user name goes too, since it is often a token. */
export function redactUrl(url: string): string {
  const [prefix, scheme = ""] = SCHEME.exec(url) ?? [];
  if (prefix === undefined) return url.replace(/^([^/\\:@]{2,}):[^/]*@(?=[^/@]+:)/, "$1@");
  if (scheme.toLowerCase() === "file") return url;

  const rest = url.slice(prefix.length);
  // A password with a bare slash makes the URL invalid, and then only the last "@" is sure to be past it.
  const authority = URL.canParse(url) ? rest.replace(/[/?#].*/s, "") : rest;
  const at = authority.lastIndexOf("@");
  const user = at >= 0 && /ssh/i.test(scheme) ? `${rest.slice(0, at).replace(/:.*/s, "")}@` : "";
  return prefix + user + rest.slice(at + 1).replace(/\?.*/s, "");
}

/** Of an address that is no folder. The host has no user and no port, and the path no slash at its start. */
export function hostAndPath(url: string): { host: string; path: string } {
  const pattern = SCHEME.test(url)
    ? /^[^:]+:\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)[^/]*\/*(.*)/
    : /^(?:[^/:]*@)?(\[[^\]]*\]|[^:]*):\/*(.*)/;
  const [, host = "", path = ""] = pattern.exec(redactUrl(url)) ?? [];
  return { host: host.replace(/^\[|\]$/g, "").toLowerCase(), path };
}

/** Whether two addresses spell one repository, as its ssh and HTTPS addresses do. Two ports of one kind are two servers. */
export function isSameRepository(one: string, other: string): boolean {
  const [a, b] = [one, other].map((url) => {
    const { kind, path: folder } = parseRemote(url, "/");
    if (folder !== undefined) return { name: resolve(folder) };
    const { host, path } = hostAndPath(url);
    const port = /^[^/]+\/\/[^/]*:(\d+)\//.exec(redactUrl(url))?.[1];
    return { name: `${host}:${path.replace(/(\.git)?\/*$/, "")}`, kind, port };
  });
  return a?.name === b?.name && (a?.kind !== b?.kind || a?.port === b?.port);
}

// Notes are shared at once, and code only when its branch is merged. So the ledger says which of the files that a note
// names its writer had, and a reader who lacks one is told where it is.
import { posix } from "node:path";
import { textOf } from "../../core/encoding.js";
import type { CodeState, LedgerDigest } from "../../core/types.generated.js";
import { askGit } from "../../engine/author.js";
import { checkoutOf } from "../../engine/code-checkout.js";
import type { EngineHooks } from "../../engine/hooks.js";
import type { Reader } from "../../engine/reader.js";
import type { Session } from "../../engine/session.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { maskSecrets } from "../../guards/guards.js";
import type { Commit } from "../../model/commit.js";
import { deriveId, type ObjectId } from "../../model/objects.js";
import { CodeHistory } from "./code-history.js";
import { namedPaths } from "./named-paths.js";

/** A commit of more notes is an import, whose notes were not written on this branch. */
const MOST_NOTES = 20;
const MOST_PATHS = 50;
const LONGEST_NOTE = 100_000;

export interface OtherBranch {
  path: string;
  branch: string;
}

/** A trailer never quotes an entry. */
const hashOf = (path: string): string => deriveId(path).slice(0, 10);

function pathsIn(text: string): string[] {
  const paths = namedPaths(text.slice(0, LONGEST_NOTE)).map(({ path }) => path.replace(/^\.?\//, ""));
  return [...new Set(paths)].filter((path) => !path.split("/").includes(".."));
}

function codeStateOf(session: Session, texts: () => Buffer[]): CodeState | undefined {
  const [top, code] = [checkoutOf(session), CodeHistory.of(session)];
  if (!top || !code) return undefined;
  const git = (...args: string[]): string => askGit(session.context.env, top, args);
  const head = git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD");
  const [, commit, branch] = /^([0-9a-f]{40,64})\n(?:refs\/heads\/(.{1,255})\n)?/.exec(head) ?? [];
  if (!commit || !branch) return commit ? { commit } : undefined;
  const named = [...new Set(texts().flatMap((bytes) => pathsIn(textOf(bytes))))];
  const present = named.filter((path) => code.has(path)).slice(0, MOST_PATHS);
  // What git ignores is on no branch.
  const listing = ["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
  const files = present.length > 0 ? `\0${git(...listing, ...present)}` : "";
  const has = present.filter((path) => files.includes(`\0${path}\0`) || files.includes(`\0${path}/`)).map(hashOf);
  return { branch: maskSecrets(branch), commit, ...(has.length > 0 && { has }) };
}

export const CODE_HOOKS: EngineHooks = {
  describeCode: (session, versions) =>
    codeStateOf(session, () => (versions.length > MOST_NOTES ? [] : versions.map((id) => session.objects.blob(id)))),
};

/** The files that a commit's writer had, of those that its texts name. */
export function codeSeenBy({ objects, guards }: Reader, commit: Commit, texts: ObjectId[]): OtherBranch[] {
  const { branch, has } = parseMessage(commit.message).code ?? {};
  if (!branch || !has) return [];
  const readable = texts.slice(0, MOST_NOTES).filter((id) => objects.has(id) && !guards.checkSize(objects.sizeOf(id)));
  const paths = readable.flatMap((id) => pathsIn(textOf(objects.blob(id))));
  return paths.filter((path) => has.includes(hashOf(path))).map((path) => ({ path, branch }));
}

/** By note: the code that it names, which a writer had on another branch and this checkout has never had. */
export async function otherBranches(
  session: Session,
  { code: seen }: LedgerDigest,
  notes: { path: string; text: string }[],
): Promise<Map<string, OtherBranch[]>> {
  const code = Object.keys(seen).length > 0 && CodeHistory.of(session);
  if (!code) return new Map();
  // Mostly the checkout has them all, and no note is read.
  const absent = Object.keys(seen).filter((path) => !code.has(path));
  const lacking = notes.map((note) => {
    const suspects = absent.filter((path) => note.text.includes(posix.basename(path)));
    return [
      note.path,
      suspects.length > 0 ? pathsIn(note.text).filter((path) => suspects.includes(path)) : [],
    ] as const;
  });
  const all = [...new Set(lacking.flatMap(([, paths]) => paths))];
  if (all.length === 0) return new Map();
  const sighting = (path: string) => seen[path] as LedgerDigest["code"][string];
  const since = Math.min(...all.map((path) => sighting(path).time));
  const [here, removed] = await Promise.all([code.branch(), code.removedSince(since, all)]);
  const isElsewhere = ({ path, branch }: OtherBranch): boolean =>
    branch !== here && !removed.some((file) => file === path || file.startsWith(`${path}/`));
  const found = lacking.map(([note, paths]) => {
    const others = paths.map((path) => ({ path, branch: maskSecrets(sighting(path).branch) }));
    return [note, others.filter(isElsewhere)] as const;
  });
  return new Map(found.filter(([, others]) => others.length > 0));
}

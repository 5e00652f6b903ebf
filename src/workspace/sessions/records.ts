// What tmem remembers of each agent's session. Losing it costs only a repeated briefing.
import { join } from "node:path";
import { ifPossible } from "../../core/errors.js";
import { namesIn, readCache, removeIfPresent, statIfPresent, writeCache } from "../../core/files.js";
import type { SessionRecord } from "../../core/types.generated.js";
import * as valid from "../../core/validators.generated.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { deriveId } from "../../model/objects.js";

/** A session has a record, and a claim for each kind of event. */
const MOST_FILES = 600;

const dirOf = ({ storeDir }: WorkspaceContext): string => join(storeDir, "cache", "sessions");

/** A client's id is any text, so a file is named after its hash. */
export const sessionKey = (...ids: string[]): string => deriveId(...ids);

export function readSession(context: WorkspaceContext, key: string): SessionRecord | null {
  return readCache(context.fs, join(dirOf(context), `${key}.json`), valid.SessionRecord);
}

/** Reads anew, since a session's hooks and its server each change their own part. */
export function updateSession(context: WorkspaceContext, key: string, change: SessionRecord): void {
  const record = readSession(context, key);
  if (!record) forgetOldest(context);
  writeCache(context.fs, join(dirOf(context), `${key}.json`), { ...record, ...change });
}

function forgetOldest(context: WorkspaceContext): void {
  const [{ fs }, dir] = [context, dirOf(context)];
  ifPossible(() => {
    const files = namesIn(fs, dir).map((name) => join(dir, name));
    if (files.length <= MOST_FILES) return;
    const dated = files.map((file) => ({ file, time: statIfPresent(fs, file)?.mtimeMs ?? 0 }));
    for (const { file } of dated.sort((a, b) => b.time - a.time).slice(MOST_FILES * 0.8)) removeIfPresent(fs, file);
  });
}

/** A client may run the project's hook and the user's at the same moment. The first to ask answers from then on. */
export function claim(context: WorkspaceContext, key: string, hook: string): boolean {
  const [{ fs }, file] = [context, join(dirOf(context), `${key}.claim`)];
  const isNew = ifPossible(() => {
    fs.mkdirSync(dirOf(context), { recursive: true });
    fs.writeFileSync(file, hook, { flag: "wx" });
    return true;
  });
  return isNew ?? (ifPossible(() => fs.readFileSync(file, "utf8")) ?? hook) === hook;
}

// The paragraphs that `tmem setup` prints.
import type { NotImported, Warning } from "../../core/types.generated.js";
import { count, pathWord, shellWord } from "../../core/words.js";
import type { Wanted } from "../../setup/also.js";
import type { ClientName } from "../../setup/clients/names.js";
import { CLIENTS } from "../../setup/clients/table.js";
import type { ImportResult } from "../../setup/import/index.js";
import type { Source } from "../../setup/import/source.js";
import type { MemoryHome } from "../../setup/memory-home.js";
import { isSameRepository, type Move, redactUrl } from "../../workspace/door-helpers.js";
import { inline, type Style } from "../terminal.js";
import { shownPath } from "./setup.js";

const MOST_LISTED = 10;

const WHY_NOT: Record<NotImported["reason"], string> = {
  "not-a-note": "Not copied, as only plain Markdown files are notes",
  ignored: "Not copied, as an ignore rule names them",
  differs: "Not copied, as the memory has another version, or has deleted it",
  "at-home": "Copied, but kept on this machine as personal. To share one: tmem share <path>",
  "lines-at-home": "Shared in part, as some lines list notes that are not. See: tmem status",
  rejected: "Copied, but rejected, as for a secret. See: tmem status",
  unsent: "Copied, but not on the remote yet. See: tmem status",
};

export function listOf(paths: string[], rest = "tmem status"): string[] {
  const more = paths.length > MOST_LISTED ? [`  and ${paths.length - MOST_LISTED} more: ${rest}`] : [];
  return [...paths.slice(0, MOST_LISTED).map((path) => `  ${inline(path)}`), ...more];
}

/** What is to become of the old folder: "copied" to and from the memory, "loaded" by a client, or neither. */
export type OldFolder = "copied" | "loaded" | "unused";

export function afterImport(source: Source, { imported, notImported }: ImportResult, folder: OldFolder): string[] {
  const shown = shownPath(source.dir);
  const groups = Object.entries(WHY_NOT).flatMap(([reason, why]) => {
    const files = notImported.flatMap((one) => (one.reason === reason ? one.file : []));
    return files.length > 0 ? [`${count(files.length, "file")}. ${why}`, ...listOf(files, "--json lists all")] : [];
  });
  const remove = source.isTracked ? `git rm -r ${inline(pathWord(shownPath(source.dir)))}` : `delete ${shown}`;
  const advice = {
    copied: `The hooks now keep ${shown} in step with the memory.`,
    loaded: `Keep ${shown}: an agent's client or another tool loads it by itself. Edits there do not reach the memory.`,
    unused:
      notImported.length > 0
        ? `Keep ${shown}, since the team does not have all of it. Edits there do not reach the memory.`
        : `Edits to ${shown} do not reach the memory. Once the team has run tmem setup, drop what points agents to it, and: ${remove}`,
  };
  const all = count(imported.length + notImported.length, "file");
  return [`Shared ${imported.length} of ${all}, in ${inline(source.name)}/ in the memory.`, ...groups, advice[folder]];
}

type Place = Pick<MemoryHome, "remote" | "shownUrl" | "oldUrl" | "scope" | "isPublic">;

export function readersOf({ remote: { url, pushUrl, name = "" }, shownUrl, isPublic }: Place): string {
  const readers = isPublic
    ? `Anyone can read ${inline(shownUrl)}, and so the memory.`
    : `Anyone who can read ${inline(shownUrl)} can read the memory: everyone, if that is public.`;
  if (pushUrl === undefined || isSameRepository(url, pushUrl)) return readers;
  return `${readers}\nYour notes go where ${inline(name)} pushes: ${inline(redactUrl(pushUrl))}`;
}

export function describeOther({ name, dir, recorded }: Wanted): string[] {
  const readers = recorded.public ? "Anyone can read it." : "Anyone who can read that repository can read it.";
  return [`@${name} is another memory, at ${inline(recorded.remote)}. ${readers}`, `Its copy is ${inline(dir)}`];
}

export function moveWarnings(move: Move | undefined): Warning[] {
  const problem = move?.state === "moved" && move.problem;
  return problem ? [{ code: "old-branch-open", message: `The old branch could not be closed. ${problem}` }] : [];
}

export function afterMove(move: Move | undefined, { oldUrl = "", shownUrl, scope }: Place): string[] {
  if (move?.state !== "moved") return [];
  const command = `tmem setup --remote ${inline(shellWord(shownUrl))}`;
  const old = inline(shellWord(oldUrl));
  return [
    move.problem
      ? `The old branch could not be closed, so teammates can still push there. Tell each of them to run: ${command}`
      : `Nobody can push to the old branch now. At their next sync, teammates are told to run: ${command}`,
    `The old history stays readable at ${old} until that branch is deleted, and any below tmem-proposal/.`,
    `Once the team has followed: git push ${old} --delete tmem/${scope}`,
  ];
}

export function nextSteps(clients: ClientName[], hasNewFiles: boolean, style: Style): string[] {
  const commit = hasNewFiles ? ["Commit and push the files above. Each teammate then runs: tmem setup"] : [];
  if (clients.length === 0)
    return ["No agent was found on this machine. To connect one: tmem setup <client>", ...commit];
  const width = Math.max(...clients.map((name) => CLIENTS[name].title.length));
  return [
    "From its next session, each agent starts with the team's memory, and shares what it learns.",
    ...clients.map((name) => `  ${style.bold(CLIENTS[name].title.padEnd(width))}  ${CLIENTS[name].next}`),
    ...commit,
  ];
}

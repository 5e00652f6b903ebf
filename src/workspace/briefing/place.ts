// Where in the code a session is working, and which notes are about that place by their `paths:`.
import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { ifPossible } from "../../core/errors.js";
import { checkoutOf } from "../../engine/code-checkout.js";
import { CodeHistory } from "../../features/rot/code-history.js";
import { matcherOf } from "../../folder/ignore-rules.js";
import { withSlashes } from "../../folder/spelling.js";
import { isWithin } from "../../model/tree-diff.js";
import type { MemoryView } from "../../view/view.js";

const MOST_CHANGED = 200;
/** So many notes on the place come before the best matches of the task, and the others after. */
const LEADING = 15;
const BEST_MATCHES = 5;

/** The folders of a glob before its first wildcard. */
const fixedPart = (glob: string): string => glob.replace(/(?:^|\/)[^/]*[*?[].*$|\/$/, "");

/** Whether a glob names this folder, one above it or one inside it. A glob that starts with a wildcard names none. */
function meets(glob: string, folder: string): boolean {
  const [fixed, parts] = [fixedPart(glob), glob.replace(/\/\*\*.*|\/[^/]*\*\.[^/]*$|\/$/, "").split("/")];
  const shared = parts.slice(0, folder.split("/").length).join("/");
  return fixed !== "" && (isWithin(fixed, folder) || matcherOf([`/${shared}`])(folder));
}

function sessionFolder(view: MemoryView): string {
  const [top, cwd] = [checkoutOf(view.session), view.session.context.options.checkout];
  const folder = top && cwd && ifPossible(() => withSlashes(relative(realpathSync(top), realpathSync(cwd))));
  return folder && !/^(?:\.\.(?:\/|$)|\w:)/.test(folder) ? folder : "";
}

export interface Place {
  /** The notes whose paths cover the session's folder, or a file that is being changed. */
  here: string[];
  /** Those whose paths lie somewhere else. */
  elsewhere: Set<string>;
}

export async function placeOf(view: MemoryView): Promise<Place> {
  const scoped = [...view.notes.values()].flatMap(({ path, card: { paths } }) => (paths ? { path, paths } : []));
  const code = scoped.length > 0 && CodeHistory.of(view.session);
  if (!code) return { here: [], elsewhere: new Set() };
  const [folder, changed] = [sessionFolder(view), (await view.inTime(code.changedFiles()))?.slice(0, MOST_CHANGED)];
  const known = new Map<string, boolean>();
  const covers = (glob: string): boolean =>
    (folder !== "" && meets(glob, folder)) || (changed?.some(matcherOf([glob])) ?? false);
  const isHere = (glob: string): boolean => known.get(glob) ?? (known.set(glob, covers(glob)).get(glob) as boolean);
  const here = new Set(scoped.filter(({ paths }) => paths.some(isHere)).map(({ path }) => path));
  // At the top, with nothing changed that any note is about, the work may be anywhere. So may a glob such as *.ts.
  const others =
    folder || here.size > 0 ? scoped.filter(({ path, paths }) => !here.has(path) && paths.every(fixedPart)) : [];
  return { here: [...here], elsewhere: new Set(others.map(({ path }) => path)) };
}

/** `matches` are the task's, best first, and `others` the notes that may follow them. */
export function byPlace({ here, elsewhere }: Place, matches: string[], others: string[]): string[] {
  const all = [...new Set([...matches, ...others, ...here])];
  const isHere = new Set(here);
  const [first, between] = [all.filter((path) => isHere.has(path)), all.filter((path) => !elsewhere.has(path))];
  const best = matches.slice(0, BEST_MATCHES).filter((path) => !elsewhere.has(path));
  return [...new Set([...first.slice(0, LEADING), ...best, ...first, ...between, ...all])];
}

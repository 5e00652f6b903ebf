// What a reader should know of a note before relying on it, in the same words at every door.
import { DAY } from "../../core/times.js";
import { count } from "../../core/words.js";
import { escapeHidden } from "../../guards/hidden-text.js";
import type { Note } from "../../view/note.js";
import type { MemoryView } from "../../view/view.js";
import { ledgerDigest, writtenAt } from "./ledger-digest.js";
import { otherBranches } from "./other-branch.js";

const OLD_DAYS = 90;
/** Some archives and images give every file a time near 1970. */
const EARLIEST_MS = Date.UTC(2000, 0);

function ageOf(now: number, ...times: number[]): string[] {
  const days = (now - Math.min(now, ...times.filter((time) => time > EARLIEST_MS))) / DAY;
  if (days < OLD_DAYS) return [];
  return [`${days < 730 ? count(Math.round(days / 30.4), "month") : count(Math.floor(days / 365), "year")} old`];
}

/** By path, for the notes that have any: its age, that it is personal, and code that it names from another branch. */
export async function cautionsOn(view: MemoryView, notes: Note[]): Promise<Map<string, string[]>> {
  const digest = notes.length > 0 ? ledgerDigest(view.session, view.head, view.until) : undefined;
  const elsewhere = digest && (await otherBranches(view.session, digest, notes));
  const digests = new Map([[view.stores[0], digest]]);
  const digestOf = ({ path }: Note): typeof digest => {
    const { store } = view.locate(path);
    if (!digests.has(store)) digests.set(store, ledgerDigest(store.session, store.head, view.until));
    return digests.get(store);
  };
  const all = notes.map((note): [string, string[]] => {
    const own = digestOf(note);
    const committed = (own && writtenAt(own, note.version)) ?? Number.POSITIVE_INFINITY;
    const [other, ...more] = elsewhere?.get(note.path) ?? [];
    const what = `${other?.path}${more.length > 0 ? ` and ${more.length} more` : ""}`;
    return [
      note.path,
      [
        ...(note.isPersonal ? ["personal, not the team's"] : []),
        ...ageOf(view.now, committed * 1000, note.time),
        ...(other ? [escapeHidden(`names ${what} from branch ${other.branch}, which this checkout lacks`)] : []),
      ],
    ];
  });
  return new Map(all.filter(([, cautions]) => cautions.length > 0));
}

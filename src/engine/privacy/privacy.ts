import { textOf } from "../../core/encoding.js";
import type { HomeCause } from "../../core/types.generated.js";
import { readLines } from "../../markdown/blocks.js";
import { isSharedInPart } from "../../markdown/index-lines.js";
import { splitLines, withoutEnd } from "../../markdown/lines.js";
import { mayMention, mentionSpans } from "../../markdown/mentions.js";
import { hashObject, type Version } from "../../model/objects.js";
import type { Session } from "../session.js";
import { HomeText } from "./home-text.js";
import { type KeptPart, splitIndex } from "./index-lines.js";
import { NamedNotes } from "./named-notes.js";

/** `formerPath` is the note at home that it was moved from. */
export type KeptWhole = HomeCause & { raw: Buffer; personal: true; formerPath?: string };

/** A file of which some or all stays on this machine. */
export type LocalText = KeptWhole | KeptPart;

const LINK_TO_NOTE = /\[[^\][\n]{0,200}\]\([^()\n]{0,1000}\.md(?:#[^()\n]{0,200})?>?\)|\[\[[^\][\n]{1,400}\]\]/gi;

/** Decides what of a file may be shared, for one look at the folder. */
export class Privacy {
  private readonly notes: NamedNotes;

  /** `withdrawn` are the names that notes at home had in past commits, for a look at those. */
  constructor(
    private readonly session: Session,
    withdrawn?: Set<string>,
    private readonly homeText = new HomeText(session),
  ) {
    this.notes = new NamedNotes(session, (path, raw, last) => this.byItsText(path, raw, last), withdrawn);
  }

  /** Null when all of it may. `last` is its shared version so far: what is in that is no secret. */
  split(path: string, raw: Buffer, last: Version): LocalText | null {
    const known = this.session.keptNotes.get(path);
    // Comparing texts costs the most, and a file that still waits for its link does not need it.
    const isAsItWas = known?.reason === "link" && known.version === hashObject("blob", raw);
    const cause =
      (isAsItWas && this.byItsLinks(path, raw, last)) ||
      this.byItsText(path, raw, last) ||
      this.byItsLinks(path, raw, last);
    return cause ? { ...cause, raw, personal: true } : this.splitLines(path, raw, last);
  }

  /** Takes the lines that stay home out of a MEMORY.md. Any other file goes whole or waits whole. */
  splitLines(path: string, raw: Buffer, last: Version): KeptPart | null {
    const { session, notes, homeText } = this;
    return isSharedInPart(path) ? splitIndex({ session, notes, homeText, path, last }, raw) : null;
  }

  /** Whether a version that has been committed would have had to wait, had today's notes been at home then. */
  wouldWait(path: string, raw: Buffer, last: Version): boolean {
    return (
      !isSharedInPart(path) && Boolean(this.homeText.sourceOf(textOf(raw), last) ?? this.byItsLinks(path, raw, last))
    );
  }

  /** Whether a note that nobody has marked lists a personal one, or has text from one. */
  tellsOfPersonal(path: string, raw: Buffer, last: Version): boolean {
    return Boolean(this.byItsLinks(path, raw, last) ?? this.homeText.personal.sourceOf(textOf(raw), last));
  }

  private byItsText(path: string, raw: Buffer, last: Version): Omit<KeptWhole, "raw" | "personal"> | null {
    const { keptNotes, folder } = this.session;
    const text = textOf(raw);
    const reason = keptNotes.reasonFor(path, text, last);
    if (reason) return { reason };
    if (isSharedInPart(path) || keptNotes.sharing.has(path)) return null;
    const known = keptNotes.get(path);
    // An editor may empty a file for a moment, and its name alone can tell what it held.
    if (known && !last && text.trim() === "") return { reason: known.reason, from: known.from };
    if (known?.reason === "copied" && known.from && keptNotes.sharing.size === 0) {
      const isSourceThere = isSharedInPart(known.from) || (keptNotes.isAtHome(known.from) && folder.has(known.from));
      if (isSourceThere && known.version === hashObject("blob", raw)) return { reason: "copied", from: known.from };
    }
    const source = this.homeText.sourceOf(text, last);
    // The search has looked at the folder, and may have found that a note was moved to this very path.
    if (keptNotes.isAtHome(path)) return this.byItsText(path, raw, last);
    if (!source) return null;
    const move = !last && this.homeText.asMove(text, source);
    if (move) return move;
    // A link's words are often the title of its note, and a mere link keeps nothing home.
    const unlinked = text.replace(LINK_TO_NOTE, "[]()");
    const from = unlinked === text ? source : this.homeText.sourceOf(unlinked, last);
    return from ? { reason: "copied", from: from.path } : null;
  }

  /** A new item or row that lists a personal note sums it up, as a line of an index does. */
  private byItsLinks(path: string, raw: Buffer, last: Version): HomeCause | null {
    const { keptNotes, objects } = this.session;
    const text = textOf(raw);
    if (isSharedInPart(path) || keptNotes.sharing.has(path) || !mayMention(path, text)) return null;
    const before = new Set(last && splitLines(textOf(objects.blob(last))).map(withoutEnd));
    for (const { mentions } of mentionSpans(path, readLines(text), (line) => !before.has(withoutEnd(line.text))))
      for (const mention of mentions) {
        const from = this.notes.noteNamed(path, mention, ["personal"]);
        if (from !== undefined) return keptNotes.wasReleased(path, text) ? null : { reason: "link", from };
      }
    return null;
  }
}

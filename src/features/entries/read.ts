import { decode } from "../../core/encoding.js";
import { TmemError } from "../../core/errors.js";
import type { Document, DocumentList } from "../../core/types.generated.js";
import { byPath } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { unavailable } from "../../engine/disputes.js";
import { standingHolds } from "../../engine/holds/taken.js";
import type { Session } from "../../engine/session.js";
import { withSlashes } from "../../folder/spelling.js";
import { escapeAll, escapeHidden } from "../../guards/hidden-text.js";
import { markedHunks } from "../../guards/markers.js";
import { hashObject } from "../../model/objects.js";
import { Note, type Withheld } from "../../view/note.js";
import { type MemoryView, withView } from "../../view/view.js";
import { cautionsOn } from "../rot/cautions.js";
import { entryPath, notFound, readDisk } from "./access.js";

/** A longer held text is not shown, and a write then merges with it instead of replacing it. */
const LONGEST_HELD = 4000;

/** Told the bytes that the reader's next write starts from, or null for no file. */
type Saw = (path: string, bytes: Buffer | null) => void;

/** An entry as a reader is given it. */
export function contentOf(bytes: Buffer): string {
  const { text, encoding } = decode(bytes);
  return (encoding.bom ? "\uFEFF" : "") + escapeHidden(text);
}

function refusalOf({ guards }: Session, { path, reason, cause }: Withheld): TmemError {
  if ("conflict" in cause) return unavailable([{ id: cause.conflict }]);
  if ("rejection" in cause)
    return guards.refusal(path, cause.rejection, "A person must take the secret out, or run tmem allow on it.");
  if ("barrier" in cause)
    return new TmemError("unreadable", `${path} cannot be read (${reason}).`, { hint: "Try again." });
  return new TmemError("unresolved-markers", `${path} has ${reason}.`, { hint: "A person must edit them out." });
}

/** Where the file is not the text that is given out, a write still has to start from the file. */
function baseOf(note: Note, disk: Buffer | null): { base: Buffer | null; heldText?: string } {
  if (note.state === "checked-out") return { base: disk };
  if (note.state !== "held" || disk?.equals(note.bytes)) return { base: note.bytes };
  const heldText = disk ? contentOf(disk) : "";
  return heldText.length > LONGEST_HELD || markedHunks(heldText).length > 0
    ? { base: note.bytes }
    : { base: disk, heldText };
}

/** The bytes behind the text that a reader with this `base` was given. What it writes back is encoded as they are. */
export function shownFor(session: Session, path: string, base: Buffer | null, disk: Buffer | null): Buffer | null {
  const isHeld = (!base || disk?.equals(base)) && standingHolds(session).has(path);
  const teams = isHeld && session.folderTree.version(path);
  return teams ? session.objects.blob(teams) : (base ?? disk);
}

function documentIn(view: MemoryView, target: string, saw: Saw = () => {}): Document {
  const { session } = view;
  const path = entryPath(session, target);
  const note = view.get(path);
  // This names the cause for a file that is too large, a symlink or the like.
  const disk = readDisk(session, path);
  if (!note) {
    saw(path, null);
    throw notFound(path);
  }
  if (!(note instanceof Note)) throw refusalOf(session, note);
  const { state, conflicts, warnings } = note;
  const { base, heldText } = baseOf(note, disk);
  const contradictions = view.contradictionsOf(note);
  saw(path, base);
  if (heldText !== undefined) {
    const message = `${path} has a change on this disk that waits for a person. This is the team's text, and heldText is the file's. See: tmem holds`;
    warnings.push({ code: "held", message, path });
  }
  return {
    path,
    content: contentOf(note.bytes),
    hash: hashObject("blob", base ?? note.bytes),
    ...(state !== "in-step" && { state }),
    ...(heldText !== undefined && { heldText }),
    ...(conflicts.length > 0 && { conflicts: [...conflicts] }),
    ...(contradictions.length > 0 && { contradictions: escapeAll(contradictions) }),
    ...(warnings.length > 0 && { warnings: escapeAll(warnings) }),
  };
}

const plainPath = (path: string): string => withSlashes(path).replace(/^(?:\.?\/)+/, "");

export function readDocument(context: WorkspaceContext, target: string, saw?: Saw): Promise<Document> {
  return withView(context, { asksFor: [plainPath(target)] }, async (view) => {
    const document = documentIn(view, target, saw);
    const cautions = (await cautionsOn(view, [view.note(document.path) as Note])).get(document.path);
    return { ...document, ...(cautions && { cautions }) };
  });
}

/** An entry that may not be read is still listed, so that a writer knows that its name is taken. */
export function documentsIn(view: MemoryView, prefix = ""): DocumentList["documents"] {
  const { session } = view;
  const start = session.spell(plainPath(prefix));
  const onDisk = (path: string): string | undefined => {
    const { store, entry } = view.locate(path);
    const { guards, folder } = store.session;
    const bytes = !guards.checkName(entry) && folder.read(entry, guards.policy.entryBytes);
    return Buffer.isBuffer(bytes) ? hashObject("blob", bytes) : undefined;
  };
  const documents = view.paths().flatMap((path) => {
    const [hash, conflicts] = [
      path.startsWith(start) && (view.versionOf(path) ?? onDisk(path)),
      view.conflictsAt(path),
    ];
    return hash ? { path, hash, ...(conflicts.length > 0 && { conflicts: [...conflicts] }) } : [];
  });
  return documents.sort(byPath);
}

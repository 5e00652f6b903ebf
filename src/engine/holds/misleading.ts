// Hidden text and conflict markers stay off the disk until someone decides, since agents also load files by themselves.

import { isAscii } from "node:buffer";
import { textOf } from "../../core/encoding.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { escapeHidden, findHiddenText } from "../../guards/hidden-text.js";
import { markedHunks } from "../../guards/markers.js";
import { splitLines, trimmedLines } from "../../markdown/lines.js";
import type { Version } from "../../model/objects.js";
import type { Change } from "../../model/tree-diff.js";
import { isRegular } from "../../model/tree-format.js";
import { findMarkers } from "../markers.js";
import type { Session } from "../session.js";
import { trustedVersionsOf } from "../signing/untrusted.js";
import { verifierOf } from "../signing/verifier.js";

export interface Misleading {
  rule: "hidden-text" | "conflict-markers";
  line?: number;
}

/** What `after` has that could mislead an agent, and `before` did not. */
export function misleadingIn(session: Session, { path, before, after }: Change): Misleading | undefined {
  if (!after) return undefined;
  if (!before && findHiddenText(path)) return { rule: "hidden-text" };
  const bytes = session.objects.blob(after);
  if (isAscii(bytes) && !bytes.includes("<<<<<<<")) return undefined;
  const text = textOf(bytes);
  const old = (): string => (before ? textOf(session.objects.blob(before)) : "");
  if (findHiddenText(text)) {
    const known = new Set(trimmedLines(old()));
    const index = splitLines(text).findIndex((line) => escapeHidden(line) !== line && !known.has(line.trim()));
    if (index >= 0) return { rule: "hidden-text", line: index + 1 };
  }
  const line = findMarkers(session, path, text);
  const isNew = line && (!findMarkers(session, path, old()) || markedHunks(text).length > markedHunks(old()).length);
  return isNew ? { rule: "conflict-markers", line } : undefined;
}

/** The version that someone last agreed to. A commit cannot vouch for text that it brings itself. */
function lastConfirmed(session: Session, path: string): Version {
  const { objects, store, head, base } = session;
  for (const { id, message, parents } of store.graph.walk(head)) {
    if (!parseMessage(message).confirmed.includes(path)) continue;
    const version = objects.treeOf(id).version(path);
    const isBelieved = verifierOf(session).isTrusted(id) || !base || !store.graph.isAncestor(id, base);
    if (isBelieved && objects.treeOf(parents[0]).version(path) === version) return version;
  }
  return null;
}

export function isUndecided(session: Session, change: Change): boolean {
  if (!misleadingIn(session, change)) return false;
  const confirmed = lastConfirmed(session, change.path);
  return !confirmed || misleadingIn(session, { ...change, before: confirmed }) !== undefined;
}

/** For a folder that never had the note: its newest version without such text, or null if it came with it. */
export function lastPlainVersion(session: Session, path: string): Version {
  for (const { item } of trustedVersionsOf(session, path)) {
    if (!item || !isRegular(item)) break;
    if (!session.checkBlob(path, item.id) && !misleadingIn(session, { path, before: null, after: item.id }))
      return item.id;
  }
  return null;
}

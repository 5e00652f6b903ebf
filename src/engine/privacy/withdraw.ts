// A note can be marked after it was committed. Until that commit is pushed, it can still be taken back.
import { disputedChange, firstParentLine, ownChanges, versionsOf } from "../../git/ledger/history.js";
import { parseMessage } from "../../git/ledger/trailers.js";
import { Placement } from "../../guards/placement.js";
import { parseAllowance } from "../../metadata/allowances.js";
import { isConflict, putRecord, readRecords } from "../../metadata/conflicts.js";
import { recordAt } from "../../metadata/kinds.js";
import { Redactions } from "../../metadata/tombstones.js";
import type { Commit } from "../../model/commit.js";
import type { Version } from "../../model/objects.js";
import { addedIn, findRenames, removedIn } from "../../model/renames.js";
import type { Tree } from "../../model/tree.js";
import { type Change, diffFiles, diffItems } from "../../model/tree-diff.js";
import { renamesAmong } from "../disputes.js";
import { keepOtherSides } from "../kept-versions.js";
import { removeFromUnpushed, unpushedCommits } from "../rewrite/unpushed.js";
import type { Session } from "../session.js";
import { validateIncoming } from "../validate-incoming.js";
import type { HomeText } from "./home-text.js";
import { homeLinesOf } from "./index-lines.js";
import { Privacy } from "./privacy.js";

/** Whether a change took a text from its path that one of the notes now has. A new file may have taken its place. */
type IsMoved = (change: Change) => boolean;

/** The renames that a merge brought in. It carried this machine's edits along, from the one name to the other. */
function teamRenames(session: Session, { parents: [first, merged] }: Commit): [string, string][] {
  if (!first || !merged) return [];
  const { objects, store } = session;
  const [base] = store.graph.compare([first], [merged]).bases;
  return [...renamesAmong(session, diffFiles(objects.treeOf(base), objects.treeOf(merged)))];
}

/** What these commits did to entries, and to this machine's side of conflicts. */
function changesIn({ objects }: Session, commits: Commit[]): (Change & { op: string })[] {
  return commits.flatMap((commit) => {
    const { op, notes } = parseMessage(commit.message);
    const disputed = notes.flatMap(({ path, state, conflict }) =>
      state === "both-changed" && conflict ? disputedChange(objects, commit, path, conflict) : [],
    );
    return [...ownChanges(objects, commit), ...disputed].map((change) => ({ ...change, op }));
  });
}

/** A move can take several commits, in either order: an agent commits one file at a time. */
function withOtherNames(session: Session, commits: Commit[], paths: string[], isMoved: IsMoved): Set<string> {
  const { objects } = session;
  const shared = objects.treeOf(commits[0]?.parents[0]);
  // What a command such as `forget` took from the team was meant to go.
  const changes = changesIn(session, commits).filter(({ path, op }) => op === "commit" || !shared.version(path));
  const [added, removed] = [addedIn(changes), removedIn(changes)];
  const names = new Set([...paths, ...changes.filter(isMoved).map(({ path }) => path)]);
  const carried = commits.flatMap((commit) => teamRenames(session, commit));
  for (let known = 0; known < names.size; ) {
    known = names.size;
    for (const [from, to] of carried) if (names.has(from) || names.has(to)) names.add(from).add(to);
    const sources = removed.filter(({ path }) => !names.has(path));
    const targets = added.filter(({ path }) => names.has(path));
    for (const from of findRenames(sources, targets, (blob) => objects.blob(blob)).keys()) names.add(from);
  }
  return names;
}

/** Takes some notes, and all that tells of them, out of one tree after another. */
class Scrubber {
  /** By path and blob, so that a version becomes the same in every commit, record and tree. */
  readonly scrubbed = new Map<string, Version>();

  constructor(
    private readonly session: Session,
    private readonly notes: Set<string>,
    private readonly privacy: Privacy,
  ) {}

  /** `clean` is a tree that is shared or already scrubbed: only what differs from it is looked at. */
  scrub(tree: Tree, clean: Tree): void {
    const changes = diffFiles(clean, tree);
    for (const { path, before, after } of changes)
      if (after) tree.put(path, this.notes.has(path) ? null : this.withoutLines(path, after, before));
    // Another entry may have taken the name since.
    for (const { path, before } of changes)
      if (before && this.notes.has(path) && !new Placement(tree).obstacleTo(path)) tree.put(path, before);
    // A record that was closed comes back too: its side of a conflict may be in the version that is taken out.
    for (const { path, after } of diffItems(clean, tree)) {
      const { kind, record = path } = recordAt(path) ?? {};
      const text = kind?.isPolicy ? undefined : kind?.parse?.(after ? tree : clean, record)?.text;
      const allowance = after && kind?.rule === "allowance" ? parseAllowance(tree, record) : undefined;
      const isTelling = allowance?.ok
        ? this.notes.has(allowance.value.path)
        : text && [...this.notes].some((note) => text.includes(JSON.stringify(note)));
      if (isTelling) tree.set(record, clean.item(record));
    }
    for (const record of readRecords(tree).filter(isConflict)) {
      if (!this.session.owns(record) || this.notes.has(record.path)) continue;
      const [base, ours] = [record.base, record.ours].map((side) =>
        this.withoutLines(record.path, side, clean.version(record.path)),
      ) as [Version, Version];
      if (base !== record.base || ours !== record.ours) putRecord(tree, { ...record, base, ours });
    }
    if (changes.some(({ path }) => this.notes.has(path))) new Redactions(tree).sweep(tree);
  }

  private withoutLines(path: string, version: Version, last: Version): Version {
    const { objects, keptNotes, report } = this.session;
    const key = `${version} ${path}`;
    if (version && !this.scrubbed.has(key)) {
      const part = this.privacy.splitLines(path, objects.blob(version), last);
      this.scrubbed.set(key, part ? objects.stage("blob", part.shared) : version);
      if (part) keptNotes.rememberLines(path, homeLinesOf(this.session, part.kept), part.raw);
      // Its numbers are those of an old version.
      if (part) report.withdraw("kept-home", path);
    }
    return this.scrubbed.get(key) ?? null;
  }
}

/** The base of a withdrawn note's next edit: a version that the team has had, and that the file came from. */
function baseOf(session: Session, path: string, old: Tree, shared: Tree): Version {
  const disputed = session.files.disputed(old).get(path);
  // An edit replaces its side of a conflict, so that must be the very side that the file holds.
  const record = readRecords(session.tip()).find(({ id }) => id === disputed?.id);
  if (record && isConflict(record) && record.ours) return record.ours;
  const last = session.folderTree.version(path);
  if (last === old.version(path)) return shared.version(path);
  // The file lags behind the head, as after a crash or in a conflict. A newer base would undo what it never got.
  const from = disputed ? disputed.base : last;
  for (const { item } of from ? versionsOf(session.objects, session.head, path) : [])
    if (item?.id === from) return from;
  return null;
}

/**
 * Makes the unpushed commits again without these notes, their index lines, and the files that list them or have text
 * from them that the head lacks. The files keep all their text, and the old commits stay on a ref that is never pushed. False if none had to change.
 */
export function withdrawNotes(session: Session, paths: string[], isMoved: IsMoved, homeText: HomeText): boolean {
  const { objects, folder, folderTree, keptNotes } = session;
  // The root holds no entry.
  const own = firstParentLine(session.head, unpushedCommits(session)).filter(({ parents }) => parents.length > 0);
  const start = own.at(-1)?.parents[0];
  if (!start) return false;
  const names = withOtherNames(session, own.toReversed(), paths, isMoved);
  const privacy = new Privacy(session, names, homeText);
  const pushed = objects.treeOf(session.base);
  const waiting = changesIn(session, own).filter(
    ({ path, after }) =>
      after && !names.has(path) && privacy.wouldWait(path, objects.blob(after), pushed.version(path)),
  );
  // Such a file is judged again as it is now, and committed anew if it may go.
  const notes = new Set([...names, ...waiting.map(({ path }) => path)]);
  const scrubber = new Scrubber(session, notes, privacy);
  const { head, altered: touched } = removeFromUnpushed(session, own, {
    scrub: (tree, clean) => scrubber.scrub(tree, clean),
    hides: (path) => notes.has(path),
  });
  if (head === session.head) return false;
  const shared = validateIncoming(session, start, session.tip()).tree;
  const old = session.tip();
  // A merge may have carried an edit to a teammate's new name, which never reached the disk.
  const unwritten = [...names].filter(
    (path) => !paths.includes(path) && !folderTree.version(path) && !folder.has(path),
  );
  keepOtherSides(session, objects.treeOf(head), (path) => notes.has(path), unwritten);
  session.head = head;

  for (const path of notes) {
    const wasCommitted = touched.has(path) || folderTree.version(path) !== session.tip().version(path);
    if (wasCommitted) folderTree.put(path, folder.read(path, 0) === null ? null : baseOf(session, path, old, shared));
  }
  for (const path of names)
    if (!session.tip().version(path) && folder.read(path, 0) === null) keptNotes.noteOldName(path);
  for (const [key, version] of scrubber.scrubbed) {
    const path = key.slice(key.indexOf(" ") + 1);
    if (key.startsWith(`${folderTree.version(path)} `)) folderTree.put(path, version);
  }
  for (const path of touched) session.report.entries.delete(path);
  return true;
}

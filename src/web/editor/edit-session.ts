import { ChangeSet, type EditorState, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import type { EntryList, PutRequest, Rebased, StoredEntry } from "../../core/types.generated.js";
import { api, asProblem, entryUrl, type Problem } from "../state/api.js";
import { writeDraft } from "../state/drafts.js";
import { coalesced, refresh } from "../state/live.js";
import { changesBetween, isWholeLines, type TextChange } from "./changes.js";
import { type Draft, draftName, openDraft, relinked, renameAmong } from "./entry-drafts.js";
import { flaggedLine, flagLine } from "./flagged-line.js";
import { headerLines } from "./header-lines.js";
import { homeLines } from "./home-lines.js";
import { forEditing, plain } from "./setup.js";

/** How long the keys must rest before a change may touch the line being typed. */
const PAUSE_MS = 1_200;

function touchesCursorLine(changes: TextChange[], { doc, selection }: EditorState): boolean {
  const line = doc.lineAt(selection.main.head);
  const isBelow = ({ from, insert }: TextChange): boolean => from === line.to && insert.startsWith("\n");
  return changes.some(
    (change) =>
      change.to >= line.from && change.from <= line.to && !isWholeLines(change, line.from) && !isBelow(change),
  );
}

/** One open editor. Nothing here replaces its text: what the server says arrives as changes, around the person's own. */
export class EditSession {
  readonly view: EditorView;
  /** It follows a rename. */
  readonly path = signal("");
  readonly isDirty = signal(false);
  readonly isKeptInBrowser = signal(true);
  readonly tookInEdit = signal(false);
  /** The disk has changed in a way that cannot be merged into the editor. Nothing is written until a save. */
  readonly divergence = signal<Rebased | null>(null);
  readonly problem = signal<Problem | null>(null);
  readonly saved = signal<StoredEntry | null>(null);
  private base: Draft["base"];
  /** What was typed since the request under way was sent. */
  private typed = ChangeSet.empty(0);
  private typedAt = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private retry: number | undefined;
  private readonly closing = new AbortController();
  private readonly draftId = openDraft(this.closing.signal);

  constructor(
    path: string,
    { text, base }: Draft,
    /** The draft that this takes over. */
    keptAs?: string,
  ) {
    this.path.value = path;
    this.base = base;
    const listener = EditorView.updateListener.of(({ docChanged, changes, transactions }) => {
      if (!docChanged) return;
      this.typed = this.typed.compose(changes);
      if (transactions.some((one) => !one.annotation(Transaction.remote))) this.typedAt = Date.now();
      this.keep();
    });
    const extensions = [
      forEditing(() => `Text of ${this.path.peek()}`),
      headerLines,
      homeLines,
      lineNumbers(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
    ];
    this.view = new EditorView({ doc: text, extensions: [extensions, flaggedLine, listener] });
    this.typed = ChangeSet.empty(this.view.state.doc.length);
    this.keep();
    if (keptAs && this.isKeptInBrowser.value) writeDraft("entry", keptAs, null);
  }

  /** Merges what changed on disk into the editor. It never saves. */
  readonly catchUp = coalesced(() =>
    this.exchange(async (request, sent) => {
      if (this.isClosed) return;
      const rebased = await api.post<Rebased>("rebase", { path: this.path.value, ...request });
      const { clean, content, disk } = rebased;
      if (this.isClosed) return;
      if (rebased.movedTo) return this.follow(rebased.movedTo, sent);
      this.divergence.value = clean ? null : rebased;
      if (content === undefined || !disk || disk.hash === this.base.hash) return;
      const changes = changesBetween(request.content, plain(content));
      if (Date.now() - this.typedAt < PAUSE_MS && touchesCursorLine(changes, sent)) {
        clearTimeout(this.retry);
        this.retry = setTimeout(this.catchUp, PAUSE_MS);
      } else this.takeIn(changes, sent, disk);
      // A failure here is the server's, and the page already says that.
    }).catch(() => {}),
  );

  async save(): Promise<boolean> {
    try {
      await this.exchange(async (request, sent) => {
        const bringBack = this.divergence.value?.deleted;
        const saved = await api.put<StoredEntry>(entryUrl(this.path.value), { ...request, bringBack });
        const content = saved.content ?? "";
        this.tookInEdit.value = false;
        this.divergence.value = null;
        this.takeIn(changesBetween(request.content, plain(content)), sent, { hash: saved.hash, content });
        this.saved.value = saved;
      });
      this.problem.value = null;
      void refresh();
    } catch (error) {
      this.problem.value = asProblem(error);
    }
    this.view.dispatch({ effects: flagLine.of(this.refusedLine) });
    return this.problem.value === null;
  }

  /** The line that a guard named, or 0. */
  get refusedLine(): number {
    return this.problem.value?.line ?? 0;
  }

  showLine(number: number): void {
    const { doc } = this.view.state;
    const { from } = doc.line(Math.max(1, Math.min(Math.trunc(number), doc.lines)));
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
  }

  discard(): void {
    this.close();
    writeDraft("entry", this.draftName, null);
  }

  close(): void {
    this.closing.abort();
    clearTimeout(this.retry);
  }

  keep(): void {
    const draft: Draft = { text: this.view.state.doc.toString(), base: this.base };
    this.isDirty.value = draft.text !== plain(this.base.content);
    if (this.isClosed && this.isDirty.value) return;
    this.isKeptInBrowser.value = writeDraft("entry", this.draftName, this.isDirty.value ? draft : null);
  }

  private get isClosed(): boolean {
    return this.closing.signal.aborted;
  }

  private get draftName(): string {
    return draftName(this.path.peek(), this.draftId);
  }

  private async follow(to: string, sent: EditorState): Promise<void> {
    const { entries } = await api.get<EntryList>("entries");
    if (this.isClosed) return;
    const [from, oldName, before] = [this.path.value, this.draftName, sent.doc.toString()];
    const { text, base } = relinked({ text: before, base: this.base }, from, renameAmong(entries, from, to));
    this.path.value = to;
    this.divergence.value = null;
    this.takeIn(changesBetween(before, text), sent, base);
    this.view.dispatch();
    writeDraft("entry", oldName, null);
    void this.catchUp();
  }

  /** One at a time, since each reply moves the base that the next request names. */
  private exchange(work: (request: PutRequest, sent: EditorState) => Promise<void>): Promise<void> {
    const result = this.queue.then(() => {
      const { state } = this.view;
      this.typed = ChangeSet.empty(state.doc.length);
      return work({ content: state.doc.toString(), base: this.base.hash, baseContent: this.base.content }, state);
    });
    this.queue = result.catch(() => {});
    return result;
  }

  private takeIn(incoming: TextChange[], sent: EditorState, base: Draft["base"]): void {
    this.base = base;
    if (incoming.length > 0) {
      // Lines that arrive at the cursor go above it, and it stays on its own.
      const lineStart = sent.doc.lineAt(sent.selection.main.head).from;
      const goesAbove = incoming.some((change) => isWholeLines(change, lineStart));
      const changes = ChangeSet.of(incoming, sent.doc.length, "\n").map(this.typed, goesAbove);
      this.view.dispatch({
        changes,
        selection: this.view.state.selection.map(changes, goesAbove ? 1 : -1),
        annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
      });
      this.tookInEdit.value = true;
    }
    this.keep();
  }
}

import { Change, diff, unifiedMergeView } from "@codemirror/merge";
import { EditorView, lineNumbers } from "@codemirror/view";
import { diffWordsWithSpace } from "diff";
import { useLayoutEffect, useRef } from "preact/hooks";
import { splitLines } from "../../markdown/lines.js";
import { headerLines } from "./header-lines.js";
import { forEditing, forReading, plain } from "./setup.js";

/** The merge view's own diff is of characters, and would mark only the 1 of a 15 that became 5. */
function byWords(before: string, after: string): readonly Change[] {
  const parts = diffWordsWithSpace(before, after, { timeout: 200 });
  if (!parts) return diff(before, after, { scanLimit: 5_000, timeout: 300 });
  const changes: Change[] = [];
  let [a, b] = [0, 0];
  for (const { value, added, removed } of parts) {
    const [toA, toB] = [added ? a : a + value.length, removed ? b : b + value.length];
    if (added || removed) {
      const last = changes.at(-1)?.toA === a ? changes.pop() : undefined;
      changes.push(new Change(last?.fromA ?? a, toA, last?.fromB ?? b, toB));
    }
    [a, b] = [toA, toB];
  }
  return changes;
}

export function DiffView({ before, after, label }: { before: string; after: string; label: string }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // The editor shows a last line end as one more, empty, line. But without it, adding a line changes the one above.
    const lastLines = new Set([before, after].filter(Boolean).map((text) => splitLines(plain(text)).at(-1)));
    const shown = (text: string): string => (lastLines.size === 1 ? plain(text).replace(/\n$/, "") : plain(text));
    const merge = unifiedMergeView({
      original: shown(before),
      mergeControls: false,
      syntaxHighlightDeletions: false,
      collapseUnchanged: { margin: 2, minSize: 4 },
      diffConfig: { override: byWords },
    });
    const extensions = [forReading(label), lineNumbers(), merge];
    const view = new EditorView({ parent: host.current ?? undefined, doc: shown(after), extensions });
    return () => view.destroy();
  }, [before, after, label]);
  return <div class={`diff ${!before ? "added" : !after ? "deleted" : ""}`} ref={host} />;
}

interface TextBoxProps {
  initial: string;
  label: string;
  onChange(text: string): void;
}

export function TextBox({ initial, label, onChange }: TextBoxProps) {
  const host = useRef<HTMLDivElement>(null);
  const listener = useRef(onChange);
  listener.current = onChange;
  useLayoutEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: initial,
      extensions: [
        forEditing(label),
        headerLines,
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && listener.current(state.doc.toString())),
      ],
    });
    view.dispatch({ selection: { anchor: view.state.doc.length } });
    view.focus();
    return () => view.destroy();
  }, []);
  return <div class="textbox" ref={host} />;
}

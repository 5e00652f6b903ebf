import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.link, tags.url], color: "var(--info)" },
  { tag: tags.monospace, color: "var(--violet)" },
  { tag: [tags.processingInstruction, tags.contentSeparator], color: "var(--muted)" },
]);

/** The editor holds LF and no BOM. The server gives a saved text the file's own again. */
export function plain(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll(text.includes("\n") ? "\r\n" : "\r", "\n");
}

/** A function, for a name that may change. */
type Label = string | (() => string);

function common(label: Label): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector("script")?.nonce ?? ""),
    EditorView.contentAttributes.of(() => ({
      "aria-label": typeof label === "string" ? label : label(),
      tabindex: "0",
    })),
    EditorView.lineWrapping,
    // A CR inside a line is part of that line, and the editor would make a line end of it.
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, "\n")),
    highlightSpecialChars(),
  ];
}

export function forReading(label: string): Extension {
  return [common(label), EditorState.readOnly.of(true), EditorView.editable.of(false)];
}

/** Nothing here types for the person: no list is continued, and Tab moves the focus. */
export function forEditing(label: Label): Extension {
  return [
    common(label),
    markdownLanguage,
    syntaxHighlighting(HIGHLIGHTS),
    history(),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
  ];
}

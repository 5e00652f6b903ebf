import type { Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { headOf } from "../../markdown/frontmatter.js";

const HEADER = Decoration.line({ class: "header" });
/** It is looked for after every key. */
const LONGEST_HEADER = 20_000;

function linesOfHeader(doc: Text): DecorationSet {
  const { length } = headOf(doc.sliceString(0, LONGEST_HEADER));
  const last = length > 0 ? doc.lineAt(length - 1).number : 0;
  return Decoration.set(Array.from({ length: last }, (_, index) => HEADER.range(doc.line(index + 1).from)));
}

/** To Markdown, a header is a heading with `---` under it. These lines are drawn plain instead. */
export const headerLines = EditorView.decorations.compute(["doc"], ({ doc }) => linesOfHeader(doc));

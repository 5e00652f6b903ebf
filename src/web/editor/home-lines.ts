import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { LineAtHome } from "../../core/types.generated.js";

export const markHomeLines = StateEffect.define<LineAtHome[]>();

/** Lines are found by their text, since unsaved lines above them change their numbers. A mark then stays on its line. */
export const homeLines = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const lines = effects.find((effect) => effect.is(markHomeLines))?.value;
    if (!lines) return marks.map(changes);
    const reasons = new Map(lines.map(({ text, why }) => [text, why]));
    const ranges = [...newDoc.iterLines()].flatMap((text, index, all) => {
      const why = reasons.get(text);
      if (!why) return [];
      // A run of lines with one reason gives it once, under the last.
      const isLast = reasons.get(all[index + 1] ?? "") !== why;
      const attributes = isLast ? { "data-why": `Stays on this machine: it ${why}` } : undefined;
      return Decoration.line({ class: "at-home", attributes }).range(newDoc.line(index + 1).from);
    });
    return Decoration.set(ranges);
  },
  provide: (field) => EditorView.decorations.from(field),
});

import type { ContradictionMark } from "../core/types.generated.js";
import type { Session } from "../engine/session.js";
import { flagsAt } from "../metadata/contradictions.js";
import { type Contradiction, distinct, marksAt, Statements } from "../statements/standing.js";
import { spaced } from "../statements/units.js";
import type { Note } from "./note.js";

interface Readable {
  session: Session;
  prefix: string;
  note(path: string): Note | undefined;
}

/** The flags that stand, judged on the texts that a reader gets. One with a withheld side is not shown, as its reason quotes both. */
export class ContradictionMarks {
  private readonly statements: Statements;

  constructor(private readonly view: Readable) {
    const { session } = view;
    const textAt = (path: string): string | undefined => {
      const note = view.note(path);
      return note?.isPersonal ? undefined : note?.text;
    };
    this.statements = new Statements(
      session.tip(),
      () => session.context.now(),
      session.settings.contradictions,
      textAt,
    );
  }

  at({ entry }: Note): ContradictionMark[] {
    return marksAt(this.standingAt(entry), entry).map((mark) => ({
      ...mark,
      other: { ...mark.other, path: this.view.prefix + mark.other.path },
    }));
  }

  idsIn({ entry: path }: Note, passage?: string): string[] {
    const plain = passage && spaced(passage.replace(/^ {0,3}(?:> ?)+/gm, ""));
    const isInside = ({ sides }: Contradiction): boolean =>
      sides.some((side) => side.path === path && (!plain || side.fact || plain.includes(spaced(side.text))));
    return distinct(this.standingAt(path).filter(isInside)).map(({ id }) => id);
  }

  private standingAt(path: string): Contradiction[] {
    return this.statements.standing(flagsAt(this.statements.tree, path));
  }
}

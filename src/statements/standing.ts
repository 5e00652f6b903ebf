import { Buckets } from "../core/buckets.js";
import { textOf } from "../core/encoding.js";
import type { ContradictionMark, Settings, StatementPlace } from "../core/types.generated.js";
import { type Flag, flagOf, idOf, isAccepted } from "../metadata/contradictions.js";
import { split } from "../model/fact/fields.js";
import { isFactPath } from "../model/fact/paths.js";
import { lifetimeOf, whyRetired } from "../model/lifetime.js";
import type { Tree } from "../model/tree.js";
import { isMarkdown } from "../model/tree-diff.js";
import { disagreementOf } from "./patterns.js";
import { clashOf, hashOf, type Unit, unitsOf } from "./units.js";
import type { Zones } from "./zones.js";

export interface Contradiction {
  id: string;
  flag: Flag;
  sides: [Unit, Unit];
  reason: string;
}

/** A distance was judged by its finder's thresholds, which are not asked again. */
const ANY_DISTANCE = { duplicate: 0, conflict: 2 };

export function flagFor(a: Pick<Unit, "path" | "text">, b: Pick<Unit, "path" | "text">, distance: number | null): Flag {
  return flagOf({ path: a.path, hash: hashOf(a) }, { path: b.path, hash: hashOf(b) }, distance);
}

/** The statements of a tree, each entry read once. */
export class Statements {
  private readonly units = new Map<string, { units: Unit[]; isRetired: boolean }>();
  private readonly hashed = new Map<string, Buckets<string, Unit>>();

  constructor(
    readonly tree: Tree,
    private readonly now: () => number,
    readonly scope: Settings["contradictions"] = "all",
    /** For a reader whose texts are not all those of the tree. */
    private readonly textAt = (path: string): string | undefined => {
      const blob = tree.version(path);
      return blob ? textOf(tree.objects.blob(blob)) : undefined;
    },
  ) {}

  /** Whether the `contradictions` setting lets it take part in one. */
  readonly covers = ({ fact }: Unit): boolean => this.scope === "all" || (this.scope === "facts" && fact !== undefined);

  clash(a: Unit, b: Unit, zones: Zones): string | null {
    return this.covers(a) && this.covers(b) ? clashOf(a, b, (path) => this.at(path), zones) : null;
  }

  /** Those of a retired note too. */
  at(path: string): Unit[] {
    return this.read(path).units;
  }

  active(path: string): Unit[] {
    return this.read(path).isRetired ? [] : this.at(path);
  }

  private readonly isActive = ({ path }: Unit): boolean => !this.read(path).isRetired;

  private read(path: string): { units: Unit[]; isRetired: boolean } {
    let known = this.units.get(path);
    if (!known) {
      const text = (isMarkdown(path) && this.textAt(path)) || "";
      const lifetime = lifetimeOf(split(text));
      const isRetired =
        Boolean(lifetime.retired || lifetime.expiresAt) && whyRetired(lifetime, this.now()) !== undefined;
      known = { units: unitsOf(path, text), isRetired };
      this.units.set(path, known);
    }
    return known;
  }

  find({ path, hash }: StatementPlace): readonly Unit[] {
    let byHash = this.hashed.get(path);
    if (!byHash) {
      byHash = new Buckets();
      for (const unit of this.at(path)) byHash.add([hashOf(unit)], unit);
      this.hashed.set(path, byHash);
    }
    return [...byHash.near([hash])].reverse();
  }

  /** The flags whose two texts are still there, in force, at odds and not accepted. Each once, in a fixed order. */
  standing(flags: Flag[]): Contradiction[] {
    const unique = new Map(flags.map((flag) => [idOf(flag), flag]));
    const found = [...unique].flatMap(([id, flag]) => this.judge(id, flag) ?? []);
    const place = ({ sides: [a], id }: Contradiction): string => `${a.path}\0${String(a.line).padStart(9)}${id}`;
    return found.sort((a, b) => (place(a) < place(b) ? -1 : 1));
  }

  private judge(id: string, flag: Flag): Contradiction | null {
    // Earlier versions flagged notes on their words alone.
    const hasEvidence = flag.met || (isFactPath(flag.a.path) && isFactPath(flag.b.path));
    if (!hasEvidence || isAccepted(this.tree, flag)) return null;
    for (const a of this.find(flag.a).filter(this.isActive)) {
      for (const b of this.find(flag.b).filter(this.isActive)) {
        const sides: [Unit, Unit] = a.path === b.path && b.line < a.line ? [b, a] : [a, b];
        const reason = this.clash(...sides, ANY_DISTANCE);
        if (reason !== null) return { id, flag, sides, reason };
      }
    }
    return null;
  }
}

export function statementsOf(
  { context, settings }: { context: { now(): number }; settings: Settings },
  tree: Tree,
): Statements {
  return new Statements(tree, () => context.now(), settings.contradictions);
}

/** The first of the copies of each disagreement. */
export function distinct(contradictions: Contradiction[]): Contradiction[] {
  const met = new Set<string>();
  return contradictions.filter(({ sides }) => met.size < met.add(disagreementOf(sides)).size);
}

/** One for each disagreement of each side that is in the entry. */
export function marksAt(contradictions: readonly Contradiction[], path: string): ContradictionMark[] {
  const met = new Set<string>();
  return contradictions.flatMap(({ id, reason, sides: [a, b] }) =>
    (
      [
        [a, b],
        [b, a],
      ] as const
    )
      .filter(([side]) => side.path === path && met.size < met.add(`${side.line} ${disagreementOf([a, b])}`).size)
      .map(([{ line }, other]) => ({ id, line, reason, other: { path: other.path, line: other.line } })),
  );
}

// What readers ask of many notes at once. The index stores each field as a column, so an answer reads no note, and a
// field costs only those who use it.
import { storedTime } from "../core/times.js";
import { markedHunks } from "../guards/markers.js";
import { linksOf } from "../markdown/links.js";
import { tagsOf } from "../model/fact/fields.js";
import { lifetimeOf } from "../model/lifetime.js";
import { namesOf } from "../model/names.js";
import { globsOf, isAlways } from "./applicability.js";
import type { ParsedNote } from "./parsed-note.js";
import { indexLinesOf, summaryOf } from "./summary.js";

/** Each gives JSON, with null for nothing. After changing what one gives, raise `VERSION` in segment.ts. */
export const CARD_FIELDS = {
  tags: ({ parts }) => tagsOf(parts),
  /** Whether they are git's or an example, only history can tell. */
  hasMarkers: ({ text }) => markedHunks(text).length > 0,
  lifetime: ({ parts }) => (Object.values(lifetimeOf(parts)).some(Boolean) ? lifetimeOf(parts) : null),
  names: ({ parts }) => namesOf(parts),
  links: ({ text }) => linksOf(text),
  summary: summaryOf,
  listed: ({ path, text }) => indexLinesOf(path, text),
  always: ({ parts }) => isAlways(parts),
  paths: ({ parts }) => globsOf(parts),
  factId: ({ fact }) => (fact?.text ? fact.id : null),
  source: ({ fact }) => fact?.source || null,
  createdAt: ({ fact }) => storedTime(fact?.createdAt) || null,
  hasVector: ({ fact }) => fact?.embedding !== undefined,
} satisfies Record<string, (note: ParsedNote) => unknown>;

export type CardField = keyof typeof CARD_FIELDS;

export type Card = { readonly [Field in CardField]: ReturnType<(typeof CARD_FIELDS)[Field]> };

interface CardSource {
  field(name: CardField): unknown;
}

class LazyCard {
  constructor(readonly $source: CardSource) {}
}

for (const name of Object.keys(CARD_FIELDS) as CardField[]) {
  Object.defineProperty(LazyCard.prototype, name, {
    get(this: LazyCard): unknown {
      return this.$source.field(name);
    },
  });
}

/** A card that asks for each field as it is read. */
export function cardOf(source: CardSource): Card {
  return new LazyCard(source) as unknown as Card;
}

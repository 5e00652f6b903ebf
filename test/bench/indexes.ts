// The search index of some texts, in memory.
import { Corpus } from "../../src/search/corpus.js";
import { ParsedNote } from "../../src/search/parsed-note.js";
import { SegmentBuilder } from "../../src/search/segment-builder.js";
import { inMemory } from "../../src/search/stored-index.js";
import type { Part } from "../../src/search/tally.js";

export function partsOf(notes: [string, string][]): Part[] {
  const builders = [new SegmentBuilder(false)];
  for (const [path, text] of notes) {
    if (builders.at(-1).isFull) builders.push(new SegmentBuilder(false));
    builders.at(-1).add(new ParsedNote(path, text), "0".repeat(40));
  }
  return builders
    .map((builder) => inMemory(builder.encode()))
    .map((segment) => ({ segment, live: new Uint8Array(segment.names.length).fill(1) }));
}

export const corpusOf = (notes: [string, string][]): Corpus => new Corpus(partsOf(notes));

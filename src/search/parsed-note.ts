import { findFrontmatter, headOf } from "../markdown/frontmatter.js";
import { splitLines } from "../markdown/lines.js";
import { type Fact, parseFact } from "../model/fact/fact.js";
import { type Parts, split, tagsOf, textOfField } from "../model/fact/fields.js";
import { isFactPath } from "../model/fact/paths.js";
import { type Passage, splitPassages } from "./passages.js";

/** What a note is found by. */
export interface Searchable {
  /** All that it is called: its path, name, description, first heading and tags. A fact has none. */
  title(): string;
  passages: Passage[];
}

const NAMES = ["name", "title", "summary", "aliases", "keywords"];
const PROSE = /\p{L} \p{L}+ \p{L}/u;

/** An entry's text, and what is read from it. Each part is worked out when it is first asked for. */
export class ParsedNote {
  private knownParts: Parts | undefined;
  private knownFact: Fact | undefined;
  private knownSearchable: Searchable | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
  ) {}

  get parts(): Parts {
    this.knownParts ??= split(this.text);
    return this.knownParts;
  }

  get fact(): Fact | undefined {
    if (isFactPath(this.path)) this.knownFact ??= parseFact(this.path, this.text);
    return this.knownFact;
  }

  get searchable(): Searchable {
    this.knownSearchable ??= this.fact ? ofFact(this.fact) : ofNote(this);
    return this.knownSearchable;
  }
}

function ofFact({ text, line, tags, also }: Fact): Searchable {
  const wordings = also.map((other) => (typeof other.text === "string" ? other.text : ""));
  return { title: () => "", passages: text === "" ? [] : [{ text, line, setting: [...tags, ...wordings].join(" ") }] };
}

/** The other fields that say something, such as a list of symptoms. */
function proseFields({ text, parts }: ParsedNote): Passage[] {
  let line = splitLines(findFrontmatter(text).opening).length + 1;
  return parts.fields.flatMap((field) => {
    const start = line;
    line += splitLines(field.text).length;
    const isNamed = ["description", "tags", ...NAMES].includes(field.key ?? "");
    return !isNamed && PROSE.test(field.text) ? { text: field.text, line: start, setting: "", isSummary: true } : [];
  });
}

function ofNote(note: ParsedNote): Searchable {
  const { path, text, parts } = note;
  // Two rules with no key between them are not a header.
  const hasHeader = parts.fields.some(({ key }) => key !== undefined);
  const description = textOfField(parts, "description") ?? "";
  const names = (): string[] => NAMES.map((key) => textOfField(parts, key) ?? "");
  const { passages, title } = splitPassages(text, hasHeader ? headOf(text) : "");
  const summary = description || (passages.length === 0 ? names().join(" ").trim() : "");
  const all = [
    ...(summary ? [{ text: summary, line: 1, setting: "", isSummary: true }] : []),
    ...(hasHeader ? proseFields(note) : []),
    ...passages,
  ];
  for (const passage of all) passage.text = passage.text.trim();
  return {
    title: () => [path.replace(/\.\w+$/, ""), ...names(), description, title, ...tagsOf(parts)].join(" "),
    passages: all,
  };
}

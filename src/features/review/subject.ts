import { truncated } from "../../core/words.js";
import type { Reader } from "../../engine/reader.js";
import { escapeHidden } from "../../guards/hidden-text.js";
import { findFrontmatter } from "../../markdown/frontmatter.js";
import { isFactPath } from "../../model/fact/paths.js";
import type { Version } from "../../model/objects.js";

const LONGEST = 200;

/** The start of a text, on one line, to name it by. */
export function subjectOf(text: string): string {
  return truncated(escapeHidden(text).trim().replace(/\s+/g, " "), LONGEST);
}

/** A fact's file is named by its id, which tells a person nothing. A hosted agent reads no disputed text. */
export function factSubject(reader: Reader, path: string, version: Version): string | undefined {
  const text = version && !reader.hosted && isFactPath(path) && reader.printable(path, version);
  return typeof text === "string" ? subjectOf(findFrontmatter(text).body) : undefined;
}

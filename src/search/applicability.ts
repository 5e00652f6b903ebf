// When a note applies, by the header keys of tmem, Claude Code's rules and Cursor's.
import { fieldOf, listOf, type Parts, textOfField } from "../model/fact/fields.js";

const MOST_GLOBS = 50;

export function isAlways(header: Parts): boolean {
  return ["always", "alwaysApply"].some((key) =>
    /^["']?(?:true|yes)["']?\s*(?:#.*)?$/i.test(textOfField(header, key) ?? ""),
  );
}

function expandBraces(glob: string): string[] {
  let globs = [glob];
  for (let rounds = 0; rounds < 4 && globs.length < MOST_GLOBS; rounds++) {
    globs = globs.flatMap((one) => {
      const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}(.*)$/.exec(one) ?? [];
      return choices === undefined ? one : choices.split(",").map((choice) => before + choice.trim() + after);
    });
  }
  return globs;
}

/** From the top of the code, without braces. Cursor writes a list with commas and no quotes, which is often not YAML. */
export function globsOf(header: Parts): string[] | null {
  const written = ["paths", "globs"].flatMap((key) => {
    const value = fieldOf(header, key);
    if (Array.isArray(value)) return value.filter((item) => typeof item === "string");
    return listOf(textOfField(header, key)).flatMap((text) =>
      String(text)
        .replace(/^\[|\]$/g, "")
        .split(/\n|,(?![^{]*\})/),
    );
  });
  const globs = written
    .map((glob) =>
      glob
        .replace(/^\s*(?:- )?\s*["']?|["']?\s*$/g, "")
        .replaceAll("\\", "/")
        .replace(/^\.?\//, ""),
    )
    .filter(Boolean)
    .flatMap(expandBraces);
  return globs.length > 0 ? globs.slice(0, MOST_GLOBS) : null;
}

import type { Erasure, TextPlace } from "../../core/types.generated.js";
import { count, short } from "../../core/words.js";
import { inline, type Style } from "../terminal.js";

/** Only a dry run is there to be read through. */
const MOST_ROWS = 20;

function row({ kind, path, lines, commit, branch }: TextPlace, style: Style): string {
  const details = [
    lines && `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}`,
    commit && short(commit),
    branch,
  ];
  const where = [path && inline(path), style.dim(inline(details.filter(Boolean).join(", ")))];
  return `  ${style.yellow((kind === "home" ? "at home" : kind).padEnd(8))}  ${where.filter(Boolean).join("  ")}`.trimEnd();
}

function formatOutcome({ places, outcome }: Erasure, style: Style): string[] {
  if (places.length === 0) return ["The text is nowhere in the memory or its history."];
  const isPresent = ({ kind, commit }: TextPlace): boolean => kind !== "home" && !commit;
  if (outcome === "listed") {
    const next =
      "To replace it in the present memory, leave out --dry-run and give a --reason. For history too, add --purge.";
    return [
      ...places.map((place) => row(place, style)),
      `Found in ${count(places.length, "place")}. Nothing was changed.`,
      next,
    ];
  }
  const changed = places.filter((place) => (outcome === "purged" ? place.kind !== "home" : isPresent(place)));
  const rows = changed.slice(0, MOST_ROWS).map((place) => row(place, style));
  if (changed.length > MOST_ROWS) rows.push(style.dim(`  and ${changed.length - MOST_ROWS} more`));
  if (outcome === "unchanged") return ["The shared memory does not hold the text now, so nothing was changed."];
  const done = changed.length > 0 ? `in ${count(changed.length, "place")}` : "in the commits that are not shared yet";
  return [
    ...rows,
    outcome === "purged" ? `Purged the text ${done}.` : `Replaced the text ${done}. To share that: tmem sync`,
  ];
}

export function formatErasure(erasure: Erasure, style: Style): string[] {
  return [...formatOutcome(erasure, style), "Other spellings, such as initials, were not searched."];
}

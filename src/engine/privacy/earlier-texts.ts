// What a file held when it stayed home before, for restore, undo and rollback.
import { decode, encode, textOf } from "../../core/encoding.js";
import type { HomeVersion } from "../../core/types.generated.js";
import { joinLines, splitLines, trimmedLines } from "../../markdown/lines.js";
import { versionOf } from "../../model/objects.js";
import type { HomeHistory } from "./history.js";
import { type HomeLine, withKeptLines } from "./index-lines.js";

/** The latest version that has something which `disk` lacks: another text, or of an index a line that stayed home. */
export function lastLost(history: HomeHistory, path: string, disk: Buffer | null): HomeVersion | undefined {
  const present = new Set(disk && trimmedLines(textOf(disk)));
  const isLost = (version: HomeVersion): boolean =>
    version.lines
      ? history.linesOf(version).some(([line]) => !present.has(line))
      : version.blob !== versionOf(disk) && history.read(version) !== null;
  return history.of(path).findLast((version) => !version.isShared && isLost(version));
}

/** The file that brings a version back. An index gets only its lines, since the others are the team's and have moved on. */
export function broughtBack(history: HomeHistory, version: HomeVersion, disk: Buffer | null): Buffer | null {
  const raw = history.read(version);
  if (!raw || !version.lines) return raw;
  const { text, encoding } = decode(raw);
  const [shared, kept]: [string[], HomeLine[]] = [[], []];
  for (const [i, line] of splitLines(text).entries())
    if (version.lines[i + 1]) kept.push({ text: line, line: i + 1, position: shared.length });
    else shared.push(line);
  const part = encode(joinLines(shared), { ...encoding, original: undefined });
  return disk ? withKeptLines({ raw, personal: false, shared: part, kept }, disk) : raw;
}

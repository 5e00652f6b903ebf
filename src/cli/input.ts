import { createReadStream, statSync } from "node:fs";
import { TmemError } from "../core/errors.js";

/** The most that a team can set `limits.entryBytes` to. */
const LARGEST_ENTRY_MIB = 64;

export const inputName = (file: string): string => (file === "-" ? "The input" : file);

/** A file that a command was given, or standard input for "-". A pipe has no size, so it is read only up to the limit. */
export async function readInput(
  file: string,
  maxMib = LARGEST_ENTRY_MIB,
  hint = "Check that it is the right file.",
): Promise<Buffer> {
  const refuseAbove = (size: number): void => {
    if (size > maxMib * 2 ** 20)
      throw new TmemError("too-large", `${inputName(file)} is larger than the limit of ${maxMib} MiB.`, { hint });
  };
  if (file !== "-") refuseAbove(statSync(file).size);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    refuseAbove(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { badUsage, type TmemError } from "../core/errors.js";
import { readIfPresent, removeIfEmpty, statIfPresent, writeAtomically } from "../core/files.js";
import type { SetupResult } from "../core/types.generated.js";
import { type Repository, readConfig, writeConfig } from "./repository.js";

type Change = SetupResult["changes"][number];

export interface EditOptions {
  /** As latin1, any bytes survive. */
  encoding?: "utf8" | "latin1";
  /** What is left of a file that held only tmem's part. Such a file is deleted. */
  blank?: string;
}

export function refuseFile(file: string, problem: string): TmemError {
  return badUsage(`${file} ${problem}, so nothing was changed.`, "Correct that file, then run the command again.");
}

/** Every change is worked out before any is made, so a dry run is free and a refusal leaves everything as it was. */
export class Plan {
  readonly result: SetupResult = { changes: [], warnings: [] };
  private readonly steps: (() => void)[] = [];

  /** `spares` picks files that the plan must leave as they are. */
  constructor(private readonly spares: (file: string) => boolean = () => false) {}

  add(change: Change, step?: () => void): void {
    const isSpared = step && this.spares(change.file);
    this.result.changes.push(isSpared ? { file: change.file, action: "unchanged", detail: "committed" } : change);
    if (step && !isSpared) this.steps.push(step);
  }

  /** A step that keeps tmem's own records, and is not worth a row. */
  quietly(step: () => void): void {
    this.steps.push(step);
  }

  warn(code: string, message: string): void {
    this.result.warnings.push({ code, message });
  }

  /** Edits a file, through a symlink and keeping its mode. A missing file reads as empty. */
  edit(file: string, detail: string, change: (text: string) => string, options: EditOptions = {}): void {
    const { encoding = "utf8", blank = "" } = options;
    const bytes = readIfPresent(fs, file);
    const isLink = statIfPresent(fs, file)?.isSymbolicLink() === true;
    if (isLink && !bytes) throw refuseFile(file, "is a symlink to nothing");
    const before = bytes?.toString(encoding) ?? "";
    if (bytes && !bytes.equals(Buffer.from(before, encoding))) throw refuseFile(file, "is not UTF-8");

    const after = change(before);
    if (after === before) {
      if (bytes) this.add({ file, action: "unchanged", detail });
    } else if (bytes && after === blank && !isLink) {
      this.add({ file, action: "removed", detail }, () => fs.unlinkSync(file));
    } else {
      const [target, mode] = bytes ? [fs.realpathSync(file), fs.statSync(file).mode & 0o777] : [file, undefined];
      this.add({ file, action: bytes ? "updated" : "created", detail }, () =>
        writeAtomically(fs, target, Buffer.from(after, encoding), { mode }),
      );
    }
  }

  /** Takes away the file's folders below `top`, if the plan leaves nothing else in them. */
  tidyAfter(file: string, top: string): void {
    if (!this.result.changes.some((change) => change.file === file && change.action === "removed")) return;
    this.steps.push(() => {
      for (let dir = dirname(file); dir !== top; dir = dirname(dir)) removeIfEmpty(fs, dir);
    });
  }

  /** Sets keys of this clone's git config. Null removes one. */
  configure(repository: Repository, wanted: Record<string, string | null>): void {
    const file = join(repository.commonDir, "config");
    const differing = Object.entries(wanted).filter(([key, value]) => readConfig(repository, key) !== value);
    if (differing.length === 0) this.add({ file, action: "unchanged" });
    else {
      const keys = new Set(differing.map(([key]) => key.replace(/^tmem\..*/, "tmem.*")));
      this.add({ file, action: "updated", detail: [...keys].join(", ") }, () => {
        for (const [key, value] of differing) writeConfig(repository, key, value);
      });
    }
  }

  finish({ dryRun }: { dryRun?: boolean }): SetupResult {
    if (!dryRun) for (const step of this.steps) step();
    return this.result;
  }
}

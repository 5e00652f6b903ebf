import * as fs from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../core/files.js";
import { hasBlock, withBlock, withoutBlock } from "./block.js";
import { runFunction } from "./launcher.js";
import type { Plan } from "./plan.js";
import { listFiles, type Repository } from "./repository.js";

const PATTERNS = [
  "CLAUDE.md",
  "AGENTS.md",
  "AGENTS.override.md",
  "GEMINI.md",
  "MEMORY.md",
  "copilot-instructions.md",
  "*.instructions.md",
  "**/.claude/rules/**/*.md",
  "**/.cursor/rules/**/*.mdc",
  ".cursorrules",
];

/**
 * Git takes whatever is in %A for the result, so a tmem that is gone or broken would pass for "keep ours". An exit code
 * cannot tell a crash from a conflict; only a verdict in so many words is believed, and anything else is left to git.
 */
function driver(): string {
  return [
    runFunction({ exec: false }).replaceAll("%", "%%"),
    "case $(run merge-file --json -L ours -L base -L theirs %A %O %B) in" +
      ` *'"clean":true'*) exit 0;; *'"clean":false'*) exit 1;; esac`,
    'echo "tmem could not merge this file, so git does. To repair that: tmem setup merge-driver" >&2',
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1",
  ].join("; ");
}

/** `.gitattributes` is for the team. In a clone whose config has no such driver, git merges as it always did. */
export function planMergeDriver(plan: Plan, repository: Repository, { remove }: { remove?: boolean }): Plan {
  const lines = PATTERNS.map((pattern) => `${pattern} merge=tmem`);
  const title = "merges agents' Markdown, in each clone that has run: tmem setup merge-driver";
  plan.edit(
    join(repository.top, ".gitattributes"),
    "which files tmem merges",
    (text) => (remove ? withoutBlock(text) : withBlock(text, title, lines)),
    { encoding: "latin1" },
  );
  plan.configure(repository, { "merge.tmem.driver": remove ? null : driver() });
  return plan;
}

/** The files that the repository tracks and the driver would merge. */
export function mergeableFiles({ top }: Repository): string[] {
  const specs = PATTERNS.map((pattern) => `:(glob)${pattern.includes("/") ? "" : "**/"}${pattern}`);
  return listFiles(top, "--", ...specs);
}

/** Whether the team has chosen the driver, so that a clone lacks only its own config. */
export function asksForDriver({ top }: Repository): boolean {
  return hasBlock(readIfPresent(fs, join(top, ".gitattributes"))?.toString("latin1") ?? "");
}

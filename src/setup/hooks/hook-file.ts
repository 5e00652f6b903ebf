// Adds lines to one git hook, and takes them out again, whatever is already there.

import * as fs from "node:fs";
import { basename, join } from "node:path";
import { ifPresent, namesIn, removeIfEmpty, statIfPresent, writeAtomically } from "../../core/files.js";
import { hasBlock, withBlock, withoutBlock } from "../block.js";
import { type Plan, refuseFile } from "../plan.js";

export interface HookFolder {
  dir: string;
  /** Husky runs each file with sh, whatever its mode and first line. */
  isHusky: boolean;
}

export interface HookLines {
  name: string;
  title: string;
  /** For sh. They run before the existing hook, so they must leave its input alone, and exit only to stop git. */
  lines: string[];
}

/** A second line that opens with a quote or // hands the same file to another language. */
const SHELL_LINE = /^#![^\n]*\b(?:ba|da|k|z|a)?sh(?:[ \t\r][^\n]*)?(?:\n(?!['"]|\/\/)|$)/;
/** Before version 9, this line of husky's starts the script over. */
const OPENING = /^(?:#![^\n]*(?:\n|$))?(?:\s*\. [^\n]*husky\.sh"?\r?\n)?/;
const NEW_HOOK = "#!/bin/sh\n# Made by tmem.\n";

/**
 * A hook that cannot take lines of sh moves here. It keeps its name and its depth, and links stand in for its
 * neighbours, since hooks tell what to do from their own name and find their helpers from their own path.
 */
function asideFolder(dir: string): string {
  return `${dir}.before-tmem`;
}

function wrapper(dir: string, name: string): string {
  const folder = basename(asideFolder(dir)).replace(/["$`\\]/g, "\\$&");
  const handOver = `original="$(dirname "$0")/../${folder}/${name}"\ntest ! -x "$original" || exec "$original" "$@"\n`;
  return NEW_HOOK + Buffer.from(handOver).toString("latin1");
}

function isStandIn(dir: string, name: string): boolean {
  const file = join(asideFolder(dir), name);
  return (
    statIfPresent(fs, file)?.isSymbolicLink() === true && fs.readlinkSync(file) === join("..", basename(dir), name)
  );
}

function isSetAside(dir: string, name: string): boolean {
  return statIfPresent(fs, join(asideFolder(dir), name)) !== null && !isStandIn(dir, name);
}

function setAside(dir: string, name: string): void {
  const aside = asideFolder(dir);
  fs.mkdirSync(aside, { recursive: true });
  fs.renameSync(join(dir, name), join(aside, name));
  // Windows lets few users make links.
  for (const other of process.platform === "win32" ? [] : namesIn(fs, dir)) {
    if (!statIfPresent(fs, join(aside, other))) fs.symlinkSync(join("..", basename(dir), other), join(aside, other));
  }
}

function putBack(dir: string, name: string): void {
  const aside = asideFolder(dir);
  fs.renameSync(join(aside, name), join(dir, name));
  const rest = namesIn(fs, aside);
  if (rest.every((other) => isStandIn(dir, other))) for (const other of rest) fs.unlinkSync(join(aside, other));
  removeIfEmpty(fs, aside);
}

/** Null unless it is a regular file: a symlink leads to a script that other hooks, or other people, may share. */
function readScript(file: string): string | null {
  return statIfPresent(fs, file)?.isFile() ? ifPresent(() => fs.readFileSync(file, "latin1")) : null;
}

function isRunnable({ isHusky }: HookFolder, file: string): boolean {
  return isHusky || process.platform === "win32" || (fs.statSync(file).mode & 0o100) !== 0;
}

export function isInstalled(folder: HookFolder, name: string): boolean {
  const file = join(folder.dir, name);
  return hasBlock(readScript(file) ?? "") && isRunnable(folder, file);
}

export function planHook(plan: Plan, folder: HookFolder, { name, title, lines }: HookLines, detail: string): void {
  const { dir, isHusky } = folder;
  const file = join(dir, name);
  const add = (text: string): string => withBlock(text, title, lines, OPENING.exec(text)?.[0].length);
  const write = (text: string): void => writeAtomically(fs, file, Buffer.from(add(text), "latin1"), { mode: 0o755 });
  const script = readScript(file);

  if (!statIfPresent(fs, file)) {
    plan.add({ file, action: "created", detail }, () => write(isSetAside(dir, name) ? wrapper(dir, name) : NEW_HOOK));
  } else if (
    script !== null &&
    (hasBlock(script) || isHusky || (SHELL_LINE.test(script) && isRunnable(folder, file)))
  ) {
    plan.edit(file, detail, add, { encoding: "latin1" });
    if (!isRunnable(folder, file)) plan.warn("hook-disabled", `${file} is not executable, so git does not run it.`);
  } else {
    const original = join(asideFolder(dir), name);
    if (isSetAside(dir, name)) throw refuseFile(original, `is an earlier hook that ${file} would replace`);
    plan.add({ file: original, action: "created", detail: "the existing hook, which still runs" });
    plan.add({ file, action: "updated", detail }, () => {
      setAside(dir, name);
      write(wrapper(dir, name));
    });
  }
}

export function planHookRemoval(plan: Plan, { dir }: HookFolder, name: string): void {
  const file = join(dir, name);
  const script = readScript(file);
  if (script === null || !hasBlock(script)) return;
  const rest = withoutBlock(script);
  if (rest === wrapper(dir, name) && isSetAside(dir, name)) {
    plan.add({ file, action: "updated", detail: "the original hook is back" }, () => putBack(dir, name));
  } else {
    plan.edit(file, "tmem's lines", () => rest, { encoding: "latin1", blank: NEW_HOOK });
  }
}

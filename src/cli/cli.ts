import { once } from "node:events";
import * as fs from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { badUsage, ifPossible } from "../core/errors.js";
import type { Report, Warning } from "../core/types.generated.js";
import { jsonLine } from "../core/words.js";
import type { WorkspaceOptions } from "../index.js";
import { findUpward, withSlashes } from "../workspace/door-helpers.js";
import { Workspace } from "../workspace/workspace.js";
import { formatReport, labelOf, type ReportKind } from "./print/report.js";
import { inline, styleFor } from "./terminal.js";

export interface GlobalArgs {
  C?: string;
  json?: boolean;
  quiet?: boolean;
  hosted?: boolean;
}

/** The workspace that the clone around a folder is set up with, unless one is nearer. Only then is git asked. */
async function clonesWorkspace(from: string): Promise<string | null> {
  const [store, top] = [findUpward(fs, from, ".tmem"), findUpward(fs, from, ".git")];
  if (!top || (store && store.length >= top.length)) return null;
  return (await import("../setup/launcher.js")).workspaceOfClone(top);
}

/** What a command needs of the process: the workspace that was meant, and somewhere to print. */
export class Cli {
  readonly style = styleFor(process.stdout, process.env);
  readonly errorStyle = styleFor(process.stderr, process.env);
  private progressShown = false;

  constructor(readonly args: GlobalArgs) {}

  get json(): boolean {
    return this.args.json === true;
  }

  /** The folder that `-C` or `TMEM_DIR` names. */
  get namedDir(): string | undefined {
    return this.args.C || process.env.TMEM_DIR || undefined;
  }

  get canPrompt(): boolean {
    return process.stdin.isTTY === true;
  }

  get options(): WorkspaceOptions {
    const onProgress = (text: string): void => this.progress(text);
    return {
      hosted: this.args.hosted,
      interactive: this.canPrompt,
      onProgress,
      checkout: ifPossible(() => process.cwd()),
    };
  }

  async workspace(options: WorkspaceOptions = {}): Promise<Workspace> {
    const all = { ...this.options, ...options };
    const name = this.args.C?.match(/^(@[\w-]+)\/?$/)?.[1];
    const isOther = name !== undefined && !fs.existsSync(join(name, ".tmem"));
    const dir = (isOther ? process.env.TMEM_DIR : this.namedDir) || (await clonesWorkspace(process.cwd()));
    const own = await (dir ? Workspace.open(dir, all) : Workspace.find(process.cwd(), all));
    const workspace = isOther ? own.otherAt(`${name}/`)?.workspace : own;
    if (workspace) return workspace;
    throw badUsage(
      `This project reads no memory named ${name}.`,
      `To add one: tmem setup --also ${name?.slice(1)}=<url>`,
    );
  }

  /** An entry as typed: from the current folder, as in git, unless only the workspace's top has it. */
  entryPath({ dir }: Workspace, typed: string): string {
    const file = resolve(typed);
    // One folder has many paths: on macOS even /tmp is a link, and Windows has short names.
    const near = ifPossible(() => findUpward(fs, file, ".tmem"));
    const top = near && fs.realpathSync.native(near) === fs.realpathSync.native(dir) ? near : dir;
    const fromHere = relative(top, file);
    const isInside = fromHere.split(sep)[0] !== ".." && !isAbsolute(fromHere);
    const prefersTop =
      !isAbsolute(typed) && !fs.existsSync(typed) && (this.namedDir !== undefined || fs.existsSync(join(dir, typed)));
    return withSlashes(isInside && !prefersTop ? fromHere : typed);
  }

  write(text: string | Uint8Array): void {
    this.clearProgress();
    process.stdout.write(text);
  }

  /** A line for the person, kept apart from the command's output. */
  say(line: string): void {
    this.clearProgress();
    process.stderr.write(`${line}\n`);
  }

  /** Prints `value` as JSON, or else the lines that `forPeople` makes of it. Returns the exit code for success. */
  print(value: unknown, forPeople: () => string[]): 0 {
    const lines = this.json ? [jsonLine(value)] : forPeople();
    this.write(lines.map((line) => `${line}\n`).join(""));
    return 0;
  }

  /** The same for what says that a command worked, which `--quiet` leaves out unless it `needsPerson`. */
  done(value: unknown, lines: string | string[], needsPerson = false): 0 {
    return this.print(value, () => (this.args.quiet && !needsPerson ? [] : [lines].flat()));
  }

  /** One line of a stream of JSON, at the pace of its reader. */
  async printLine(value: unknown): Promise<void> {
    this.write(`${jsonLine(value)}\n`);
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  }

  warn(warnings: Pick<Warning, "message">[]): void {
    for (const warning of warnings) this.say(`${this.errorStyle.yellow(labelOf(warning))} ${inline(warning.message)}`);
  }

  /** Prints what a command did, and returns its exit code. */
  report(report: Report, kind: ReportKind): number {
    this.warn(report.warnings);
    this.print(report, () => (this.args.quiet && !report.attention ? [] : formatReport(report, kind, this.style)));
    return report.attention && kind !== "status" ? 1 : 0;
  }

  clearProgress(): void {
    if (this.progressShown) process.stderr.write("\r\x1b[K");
    this.progressShown = false;
  }

  private progress(text: string): void {
    if (!process.stderr.isTTY || this.args.quiet || process.env.TERM === "dumb") return;
    process.stderr.write(`\r\x1b[K${inline(text).slice(0, (process.stderr.columns || 80) - 1)}`);
    this.progressShown = true;
  }
}

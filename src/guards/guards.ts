import { TmemError } from "../core/errors.js";
import { REJECTIONS, type Rejection } from "../core/rejections.js";
import type { Allowance, Policy } from "../core/types.generated.js";
import { pathWord } from "../core/words.js";
import { Redactions } from "../metadata/tombstones.js";
import { deriveId } from "../model/objects.js";
import { checkPath } from "./paths.js";
import { type Finding, formerFindings, type RuleSet, scanSecrets, writersFindings } from "./secrets/index.js";

export const REDACTED: Rejection = { state: "rejected-redacted", rule: "redacted" };

export function unsafePath(rule: string): Rejection {
  return { state: "rejected-unsafe-path", rule };
}

/** Whether the entry had the finding already, so that refusing it would only stop the entry from being edited. */
export type IsOldSecret = (path: string, fingerprint: string) => boolean;

/**
 * The checks that every entry passes. What is stored or comes in is judged by the team's secret rules alone, so that
 * every clone and every version agrees on it. What is written here must also add no credential of any other kind.
 */
export class Guards {
  constructor(
    readonly policy: Policy,
    private readonly allowances: Allowance[],
    private readonly exists: (path: string) => boolean,
    readonly redactions = new Redactions(),
    private readonly isOld: IsOldSecret = () => false,
  ) {}

  checkName(path: string): Rejection | null {
    if (this.redactions.covers(path)) return REDACTED;
    const [secret] = this.unallowed(path, scanSecrets(path, "team"));
    if (secret) return { state: "rejected-secret", rule: secret.rule };
    const checked = checkPath(path, this.policy.depth);
    return typeof checked === "string" ? null : unsafePath(checked.rule);
  }

  checkSize(size: number): Rejection | null {
    return size > this.policy.entryBytes ? { state: "rejected-too-large", rule: "entry-size" } : null;
  }

  /** For a text that is written here. */
  checkText(path: string, text: Uint8Array | string): Rejection | null {
    const counts = ({ kind, fingerprint }: Finding): boolean => kind !== "place" || !this.isOld(path, fingerprint);
    return this.verdict(text, this.unallowed(path, scanSecrets(text)).find(counts));
  }

  checkStoredText(path: string, text: Uint8Array | string): Rejection | null {
    return this.verdict(text, this.unallowed(path, scanSecrets(text, "team"))[0]);
  }

  /** Whether a tmem with earlier secret rules would reject a text that passes now. */
  needsPresentRules(path: string, bytes: Buffer): boolean {
    return this.unallowed(path, formerFindings(bytes)).length > 0;
  }

  /** The warning for a stored text with a credential that the team's rules let in. */
  sharedSecretWarning(path: string, bytes: Uint8Array): string | null {
    const [secret] = this.unallowed(path, writersFindings(bytes));
    if (!secret) return null;
    return `${path} has a secret (${secret.rule}) on line ${secret.line}, and is in history already. Rotate it and take it out, or if it is none: tmem allow ${pathWord(path)}`;
  }

  private verdict(text: Uint8Array | string, secret: Finding | undefined): Rejection | null {
    if (typeof text !== "string" && this.redactions.hasText(text)) return REDACTED;
    return secret ? { state: "rejected-secret", rule: secret.rule, line: secret.line } : null;
  }

  check(path: string, bytes: Uint8Array): Rejection | null {
    return this.checkName(path) ?? this.checkSize(bytes.length) ?? this.checkText(path, bytes);
  }

  /** For a blob, which is read only once its size has passed. */
  checkStored(path: string, size: number, read: () => Uint8Array): Rejection | null {
    return this.checkName(path) ?? this.checkSize(size) ?? this.checkStoredText(path, read());
  }

  reasonFor(rejection: Rejection): string {
    return REJECTIONS[rejection.state].reason(rejection, this.policy);
  }

  /** The error for a text that a command was asked to take or to print. */
  refusal(subject: string, rejection: Rejection, hint: string): TmemError {
    const { code } = REJECTIONS[rejection.state];
    if (code === "redacted") hint = "tmem log --op redact says who did that, and why.";
    return new TmemError(code, `${subject} is refused: ${this.reasonFor(rejection)}.`, { hint, line: rejection.line });
  }

  /** The path as it may be printed or recorded: a name that holds a secret gives way to the path's hash. */
  shown(path: string): string {
    const isClean = (text: string): boolean => this.unallowed(path, scanSecrets(text, "team")).length === 0;
    if (isClean(path)) return path;
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    return `${isClean(folder) ? folder : ""}[name withheld ${deriveId(path)}]`;
  }

  /** An allowance is for one entry, and follows it through a rename. */
  private unallowed(path: string, findings: Finding[]): Finding[] {
    return findings.filter(({ fingerprint }) =>
      this.allowances.every((a) => a.fingerprint !== fingerprint || (a.path !== path && this.exists(a.path))),
    );
  }
}

/** Free text from history, such as a message or an author's name, as it may be printed. */
export function maskSecrets(text: string, rules?: RuleSet): string {
  const [secret] = scanSecrets(text, rules);
  return secret ? `[withheld: ${secret.rule}]` : text;
}

import { createHash } from "node:crypto";
import { PLACE_RULES } from "./places.js";
import { mayHoldSecret } from "./prefilter.js";
import { isSearchPattern } from "./randomness.js";
import { readingsOf } from "./readings.js";
import { FORMER_RULE, RULES, type Rule, type Stretch } from "./rules.js";

/**
 * The version of `RULES`, by which every clone must reject the same incoming entries. A tmem stops syncing when team
 * policy has a higher one. `PLACE_RULES` bind only the writer, so they can change without it.
 */
export const SECRET_RULES_VERSION = 2;

export interface Finding {
  rule: string;
  /** Counted from 1. */
  line: number;
  /** SHA-256 of the rule and the matched text: it names a finding without repeating it, wherever it moves. */
  fingerprint: string;
  /** `place`: only a writer's rule finds it. */
  kind?: "place";
}

/** `team`: the rules for what comes in or is stored. `all`: also those for text that is written here. */
export type RuleSet = "team" | "all";

/** The credentials in a file of any encoding, a file name or a message, by line. Nothing in the input can exempt it. */
export function scanSecrets(input: Uint8Array | string, rules: RuleSet = "all"): Finding[] {
  const findings: Finding[] = [];
  for (const text of readingsOf(input)) {
    const known = new Set(findings.map(({ fingerprint }) => fingerprint));
    const found = mayHoldSecret(text) ? scan(text, RULES) : [];
    const places = rules === "all" ? apart(scan(text, PLACE_RULES), found, text.length) : [];
    for (const { finding } of [...found, ...places]) {
      if (!known.has(finding.fingerprint)) findings.push(finding);
    }
  }
  return findings.sort((a, b) => a.line - b.line);
}

/** What only a writer's rules find. The team's rules are run only to tell, so a text that passed them is not read twice. */
export function writersFindings(bytes: Uint8Array): Finding[] {
  const hasAny = readingsOf(bytes).some((text) => scan(text, PLACE_RULES).length > 0);
  return hasAny ? scanSecrets(bytes).filter(({ kind }) => kind === "place") : [];
}

/** What version 1 of the team's rules took for secrets, and the present one does not. */
export function formerFindings(bytes: Buffer): Finding[] {
  // They are all logins in URLs.
  if (!bytes.includes("@")) return [];
  return readingsOf(bytes).flatMap((text) => scan(text, [FORMER_RULE]).map(({ finding }) => finding));
}

interface Match extends Stretch {
  finding: Finding;
}

const MAX_REREAD = 80;

function scan(text: string, rules: readonly Rule[]): Match[] {
  const matches: Match[] = [];
  const searched = new Map<Rule["where"], Stretch[]>();
  for (const { name, pattern, where, confirm } of rules) {
    const stretches = searched.get(where) ?? where?.(text) ?? [{ start: 0, end: text.length }];
    searched.set(where, stretches);
    if (stretches.length === 0) continue;
    const lineAt = lineCounter(text);
    for (const stretch of stretches) {
      const part = text.slice(stretch.start, stretch.end);
      pattern.lastIndex = 0;
      for (let match = pattern.exec(part); match; match = pattern.exec(part)) {
        const secret = confirm(match);
        if (secret === undefined || (rules === PLACE_RULES && isPatternAt(match, secret))) {
          // What stood in the value's place may be the next name, as in `key="ApiKey" value="…"`.
          if (rules === PLACE_RULES && match[0].length < MAX_REREAD) pattern.lastIndex = match.index + 1;
          continue;
        }
        const fingerprint = createHash("sha256").update(name).update(secret).digest("hex");
        const start = stretch.start + match.index;
        const finding: Finding =
          rules === PLACE_RULES
            ? { rule: name, line: lineAt(start + valueOffset(match, secret)), fingerprint, kind: "place" }
            : { rule: name, line: lineAt(start), fingerprint };
        matches.push({ finding, start, end: start + match[0].length });
      }
    }
  }
  return matches;
}

/** A value may stand lines below its name. */
function valueOffset([text]: RegExpExecArray, secret: string): number {
  return Math.max(0, text.indexOf(secret.split("\n", 1)[0] ?? ""));
}

/** A rule's value may start after a pattern's backslash, and end at its first quote. A login's starts with the user. */
function isPatternAt(match: RegExpExecArray, secret: string): boolean {
  const at = match.index + valueOffset(match, secret);
  const starts = [match.input[at - 1] === "\\" ? at - 1 : at, at + secret.indexOf(":") + 1];
  return starts.some((start) => isSearchPattern(match.input.slice(start, start + 120)));
}

/** A credential that several rules find is one finding, so that one allowance covers it. */
function apart(matches: Match[], taken: Match[], length: number): Match[] {
  if (matches.length === 0) return matches;
  const isTaken = new Uint8Array(length);
  for (const { start, end } of taken) isTaken.fill(1, start, end);
  return matches.filter(({ start, end }) => {
    const isFree = !isTaken.subarray(start, end).includes(1);
    if (isFree) isTaken.fill(1, start, end);
    return isFree;
  });
}

const LF = 10;
const CR = 13;

/** Offsets must come in rising order, which keeps a file full of matches to one pass. */
function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let at = 0;
  return (offset) => {
    for (; at < offset; at++) {
      const code = text.charCodeAt(at);
      if (code === LF || (code === CR && text.charCodeAt(at + 1) !== LF)) line++;
    }
    return line;
  };
}

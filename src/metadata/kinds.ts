import type { Version } from "../model/objects.js";
import type { Tree } from "../model/tree.js";
import { isMeta } from "../model/tree-diff.js";
import { parseAllowance } from "./allowances.js";
import { isConflict, parseRecord } from "./conflicts.js";
import { parseFlag } from "./contradictions.js";
import { parseDecision } from "./decisions.js";
import { type MetadataName, metadataPath } from "./files.js";
import { parseLineAges } from "./line-ages.js";
import { parseManifest } from "./manifest.js";
import { parsePurge } from "./purges.js";
import { parseTombstone } from "./tombstones.js";

/** What the guards must see of a record: its free text, and any versions of the entry at `path` that it carries. */
export interface Contents {
  path: string;
  text: string;
  versions?: Version[];
}

export interface MetadataKind {
  /** The rule under which a damaged one is rejected. */
  rule: string;
  /** A record stands or falls as a whole: it is one file, or one folder directly below the kind's own. */
  record: "file" | "folder";
  /** Returns null for a damaged record. A kind with no `parse` is checked by name only, like metadata from a later tmem. */
  parse: ((tree: Tree, record: string) => Contents | null) | null;
  /** Where both sides changed a record: the remote's stands, its keys merge, or it goes with its entry's merge. */
  merge: "remote-wins" | "by-key" | "with-entry";
  /** Policy decides what the guards let in, so a proposal cannot change it. */
  isPolicy: boolean;
  /** Whether this workspace takes its own records along when it joins another history. */
  survivesJoin: "always" | "if-never-shared" | "never";
}

const NO_FREE_TEXT: Contents = { path: "", text: "" };

const CONTRADICTION: MetadataKind = {
  rule: "contradiction",
  record: "file",
  parse(tree, file) {
    const flag = parseFlag(tree, file);
    return flag && { path: flag.a.path, text: JSON.stringify(flag) };
  },
  merge: "remote-wins",
  isPolicy: false,
  survivesJoin: "never",
};

const KINDS: Record<MetadataName, MetadataKind> = {
  "manifest.json": {
    rule: "manifest",
    record: "file",
    parse: (tree) => (parseManifest(tree).ok ? NO_FREE_TEXT : null),
    merge: "by-key",
    isPolicy: true,
    survivesJoin: "never",
  },
  allow: {
    rule: "allowance",
    record: "file",
    parse: (tree, file) => (parseAllowance(tree, file).ok ? NO_FREE_TEXT : null),
    merge: "remote-wins",
    isPolicy: true,
    survivesJoin: "if-never-shared",
  },
  // Signatures decide which of these count, and a damaged rule must stay so that it cannot switch itself off.
  trust: { rule: "trust", record: "file", parse: null, merge: "remote-wins", isPolicy: true, survivesJoin: "never" },
  redacted: {
    rule: "tombstone",
    record: "file",
    parse(tree, path) {
      const parsed = parseTombstone(tree, path);
      return parsed.ok ? { path, text: `${parsed.value.path}\n${parsed.value.reason}` } : null;
    },
    merge: "remote-wins",
    isPolicy: true,
    // A rewritten history may lack them, and must not get the text back.
    survivesJoin: "always",
  },
  purged: {
    rule: "purge",
    record: "file",
    parse(tree, path) {
      const purge = parsePurge(tree, path);
      return purge && { path, text: purge.path ?? "" };
    },
    merge: "remote-wins",
    isPolicy: true,
    survivesJoin: "never",
  },
  conflicts: {
    rule: "conflict-record",
    record: "folder",
    parse(tree, folder) {
      const parsed = parseRecord(tree, folder.split("/")[2] ?? "");
      if (!parsed.ok) return null;
      const { value } = parsed;
      const versions = isConflict(value) ? [value.base, value.ours] : undefined;
      return { path: value.path, text: JSON.stringify(value), versions };
    },
    merge: "with-entry",
    isPolicy: false,
    survivesJoin: "never",
  },
  contradictions: CONTRADICTION,
  accepted: CONTRADICTION,
  ages: {
    rule: "line-ages",
    record: "file",
    parse(tree, path) {
      const parsed = parseLineAges(tree, path);
      return parsed.ok ? { path, text: Object.keys(parsed.value.lines).join("\n") } : null;
    },
    merge: "remote-wins",
    isPolicy: false,
    survivesJoin: "if-never-shared",
  },
  reviewed: {
    rule: "decision",
    record: "file",
    parse(tree, path) {
      const one = parseDecision(tree, path);
      return one && { path, text: [one.branch, one.path, one.by, one.reason].join("\n") };
    },
    merge: "remote-wins",
    isPolicy: true,
    survivesJoin: "never",
  },
};

export const POLICY_PATHS: string[] = Object.entries(KINDS).flatMap(([name, { isPolicy }]) =>
  isPolicy ? metadataPath(name as MetadataName) : [],
);

/** The record that a path in a tree is part of; null for an entry, and for metadata that this version does not know. */
export function recordAt(path: string): { kind: MetadataKind; record: string } | null {
  const names = isMeta(path) ? path.split("/") : [];
  const name = names[1] as MetadataName;
  if (!Object.hasOwn(KINDS, name) || (names.length === 2 && name !== "manifest.json")) return null;
  const kind = KINDS[name];
  return { kind, record: kind.record === "folder" ? names.slice(0, 3).join("/") : path };
}

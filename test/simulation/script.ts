// Random scripts of what a team does. Indexes wrap around, so that every shrunken script is still a valid one.
import fc from "fast-check";
import { WIDE, WORDS } from "./bytes.js";
import { NAMING } from "./disk.js";
import { FAULTS } from "./machine.js";
import { COPIES, INDEX_LINES, SPOILT } from "./personal.js";
import { FOLDERS, NAMESAKES } from "./spellings.js";
import { STALE_WRITERS } from "./stale.js";

// The last two clash with the first: as a folder, and by case.
export const PATHS = ["a.md", "MEMORY.md", "dir/c.md", "d.md", "d.md/e.md", "A.md"];

const who = fc.nat(5);
const path = fc.oneof(
  { weight: 8, arbitrary: fc.constantFrom(...PATHS.slice(0, 3)) },
  { weight: 1, arbitrary: fc.constantFrom(...PATHS) },
);
/** The UTF-16 note is never moved or deleted, nor written by a program that takes it for bytes. */
const anyPath = fc.oneof({ weight: 7, arbitrary: path }, { weight: 1, arbitrary: fc.constant(WIDE) });
const edit = {
  path: anyPath,
  line: fc.nat(4),
  how: fc.constantFrom("set", "set", "append", "drop"),
  charset: fc.constantFrom("ascii", "ascii", "utf8", ...Object.keys(WORDS)),
};
const to = fc.constantFrom(...PATHS);
const note = { by: fc.constantFrom("disk", "agent", "page"), style: fc.nat(INDEX_LINES.length - 1) };
const moves = fc.constantFrom(false, false, true);
const fault = { fault: fc.constantFrom(...FAULTS), at: fc.nat(150), inUpdate: fc.boolean() };
const command = fc.constantFrom("commit", "fetch", "merge", "pull", "push");
const take = fc.constantFrom("ours", "theirs", "both");
const during = fc.constantFrom("sync", "sync", "agent");
/** Another program writes to the very file that tmem is replacing, `at` so many writes into the update. */
const race = {
  during,
  at: fc.nat(7),
  writer: fc.constantFrom("in-place", "rename", "append", "descriptor"),
  killAfter: fc.option(fc.nat(12), { freq: 2 }),
};
const step = (weight, name, fields = {}) => ({
  weight,
  arbitrary: fc.record({ do: fc.constant(name), who, ...fields }, { noNullPrototype: true }),
});

const plainScripts = fc.record(
  {
    members: fc.oneof(fc.integer({ min: 2, max: 3 }), fc.integer({ min: 2, max: 6 })),
    strategy: fc.constantFrom("text", "text", "entry"),
    /** Hours by which each member's clock is off. */
    skews: fc.array(fc.integer({ min: -9000, max: 9000 }), { minLength: 6, maxLength: 6 }),
    steps: fc.array(
      fc.oneof(
        step(12, "edit", edit),
        step(2, "delete", { path }),
        step(2, "rename", { path, to }),
        step(10, "sync"),
        step(4, "run", { command }),
        step(6, "resolve", { nth: fc.nat(3), take }),
        step(1, "lose-store"),
        step(2, "plain-edit", edit),
        step(1, "plain-delete", { path }),
        step(2, "agent-read", { path }),
        step(5, "agent-write", { ...edit, by: fc.constantFrom("write", "write", "edit") }),
        step(1, "two-at-once", { path }),
        step(5, "race", { ...race, ...edit, path }),
        step(5, "crash", { ...fault, ...edit, during }),
        step(1, "secret", { path }),
        step(1, "plain-secret", { path }),
        step(1, "plain-unsafe"),
        step(2, "page-save", { ...edit, meanwhile: fc.constantFrom(null, "edit", "sync"), other: fc.nat(4) }),
        step(1, "personal", note),
        step(1, "spoil", { ...note, how: fc.constantFrom(...Object.keys(SPOILT)), moves }),
        step(3, "paste", { ...note, path: anyPath, how: fc.constantFrom(...Object.keys(COPIES)), cuts: moves }),
        step(1, "split", note),
        step(1, "mark-late", {
          ...note,
          pulls: fc.boolean(),
          moves,
          fault: fault.fault,
          at: fc.option(fc.nat(40), { freq: 2 }),
        }),
        step(3, "mark", { by: note.by, path: anyPath, to, moves }),
        step(1, "unmark", { path: anyPath }),
        step(1, "fact"),
        step(3, "stale-copy", { path, by: fc.constantFrom(...STALE_WRITERS), above: fc.boolean() }),
        step(1, "restore-backup"),
        step(1, "offline"),
      ),
      { maxLength: 36, size: "max" },
    ),
  },
  { noNullPrototype: true },
);

const namesake = fc.constantFrom(...NAMESAKES.flat());
const files = { row: fc.constantFrom(...NAMESAKES), nth: fc.nat(2) };
const places = { ...files, row: fc.constantFrom(...NAMESAKES, ...FOLDERS, ...FOLDERS, ...FOLDERS) };
const spellings = fc.record({
  /** Null for a disk that tells all spellings apart. */
  disks: fc.array(fc.constantFrom(null, ...Object.keys(NAMING)), { minLength: 6, maxLength: 6 }),
  steps: fc.array(
    fc.tuple(
      fc.nat(36),
      fc.oneof(
        step(5, "edit", { ...edit, path: namesake }),
        step(1, "delete", { path: namesake }),
        step(2, "plain-edit", { ...edit, path: namesake }),
        step(3, "agent-write", { ...edit, path: namesake, by: fc.constantFrom("write", "edit") }),
        step(1, "page-save", { ...edit, path: namesake, meanwhile: fc.constantFrom(null, "sync") }),
        step(1, "mark", { by: note.by, path: namesake, to: namesake, moves }),
        step(2, "litter"),
        step(4, "respell", places),
        step(3, "plain-respell", places),
        step(2, "agent-respell", files),
        step(4, "sync"),
      ),
    ),
    { maxLength: 16, size: "max" },
  ),
});

/** In half of them the members' disks differ, and steps with names that differ only in spelling come in between. */
export const scripts = fc.tuple(plainScripts, fc.option(spellings, { freq: 2 })).map(([script, extra]) => {
  if (!extra) return script;
  const steps = [...script.steps];
  for (const [at, one] of extra.steps) steps.splice(at % (steps.length + 1), 0, one);
  return { ...script, disks: extra.disks, steps };
});

import { expect, test } from "vitest";
import { inPageWords } from "../../src/web/state/next-step.js";

test.each([
  ["End that first: tmem resolve 'it'\\''s C#.md'", "End that first: open the inbox."],
  ["Correct the text, and resolve again with --file or --edit.", "Correct the text, and resolve again."],
  ["Take the marker out, or resolve with --theirs.", "Take the marker out, or resolve with the second side."],
  ["Your edits are committed. Run tmem sync again.", "Your edits are committed. Press Sync again."],
  ["Pick another from tmem log <path>. Rotate it.", "Pick another from the ledger. Rotate it."],
  ["tmem log --op redact says who did that.", "The ledger says who did that."],
  ["Or go back: tmem restore ops/a.md --from 1a2b3c4d~1", "Or go back: restore a version in the ledger."],
  ["Take it out, and run the command again.", "Take it out, and try again."],
  ["Rename yours, then run tmem merge.", "Rename yours, then press Sync."],
  ["To drop it: tmem resolve 0123456789ab --ours", "To drop it: open the inbox."],
])("advice names the page's own step: %s", (advice, worded) => expect(inPageWords(advice)).toBe(worded));

test.each([
  "To join what is there now, keeping your files: tmem pull --accept-rewrite",
  "End it in a terminal: tmem resolve 0123456789ab",
  "Ask a person to run tmem share.",
  "Or wait longer: tmem config lock.timeout <seconds>",
  "Check the address, or create the repository (git init --bare).",
  'Ana declined ci.md: "Say: tmem sync, not --ours".',
])("what only a terminal can do, and what a person wrote, stays: %s", (advice) =>
  expect(inPageWords(advice)).toBe(advice),
);

// Steps in which names differ only by case or Unicode form, and what must hold for them on every kind of disk.
import assert from "node:assert/strict";
import { tolerating } from "./steps.js";

const both = (path) => [path, path.normalize("NFD")];

/** Some disk takes those in a row for one. */
export const NAMESAKES = [
  ["a.md", "A.md"],
  ["dir/c.md", "Dir/c.md", "dir/C.md"],
  [...both("dir/é.md"), "Dir/É.md"],
  [...both("dir/süb/f.md"), "dir/SÜB/f.md", "Dir/süb/F.md"],
];
export const FOLDERS = [
  ["dir", "Dir"],
  [...both("dir/süb"), "dir/SÜB", "Dir/süb"],
];
/** What a desktop leaves in a folder. It is no entry, and keeps the folder from going. */
export const LITTER = ".DS_Store";

export const fold = (path) => path.normalize("NFC").toLowerCase();
const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
const foldersOf = (path) => (folderOf(path) ? [...foldersOf(folderOf(path)), folderOf(path)] : []);

/** Whether some disk could not hold this path beside the others. */
export function collides(path, others) {
  const taken = others.flatMap((other) => [other, ...foldersOf(other)]);
  return [path, ...foldersOf(path)].some((own) => taken.some((other) => other !== own && fold(other) === fold(own)));
}

/** The same place with its last name in another of a row's spellings. */
function respelt(path, row, nth) {
  const names = [...new Set(row.map((one) => one.split("/").at(-1)))].filter(
    (name) => !`/${path}`.endsWith(`/${name}`),
  );
  return path.replace(/[^/]*$/, names[nth % names.length]);
}

function findIn(paths, row) {
  return paths.flatMap((path) => [path, ...foldersOf(path)]).find((path) => fold(path) === fold(row[0]));
}

export const SPELLING_STEPS = {
  litter(_, member) {
    for (const folder of new Set(Object.keys(member.files()).flatMap(foldersOf)))
      if (fold(folder).startsWith("dir")) member.write({ [`${folder}/${LITTER}`]: "" });
  },

  /** A person renames a file or a folder in a file manager. */
  respell({ disk }, member, { row, nth }) {
    const from = findIn(Object.keys(member.files()), row);
    if (!from) return;
    const [source, target] = [from, respelt(from, row, nth)].map((path) => `${member.dir}/${path}`);
    if (disk.find(target) && disk.find(target) !== disk.find(source)) return;
    member.fs.renameSync(source, target);
    member.respelt.add(fold(from));
    disk.settle();
  },

  async "plain-respell"({ remote }, _, { row, nth }) {
    const files = remote.files();
    const from = findIn(Object.keys(files), row);
    if (!from) return;
    const moved = Object.keys(files).filter((path) => `${path}/`.startsWith(`${from}/`));
    // A rename of a version that is rejected would delete the good one under it.
    if (moved.some((path) => files[path].includes("ghp_"))) return;
    await remote.commit({
      ...Object.fromEntries(moved.map((path) => [path, null])),
      ...Object.fromEntries(moved.map((path) => [respelt(from, row, nth) + path.slice(from.length), files[path]])),
    });
  },

  async "agent-respell"(_, member, { row, nth }) {
    const documents = member.tmem.as("agent").documents();
    const listed = async () => (await documents.list()).documents.map(({ path }) => path);
    const from = findIn(await listed(), row);
    if (!from) return;
    const to = respelt(from, row, nth);
    const result = await documents
      .rename(from, to)
      .catch(tolerating(["already-exists", "unsafe-path", "secret", "held"]));
    // The folders above it are the team's, in whichever Unicode form the team has them.
    const parts = (path) => [folderOf(path).normalize(), path.split("/").at(-1)];
    if (result) assert.deepEqual(parts(result.path), parts(to), "An agent's rename took another name.");
  },
};

/** The steps in which only tmem touches the folder. */
const TMEMS_OWN = new Set(["sync", "run", "resolve", "agent-read", "agent-write", "agent-respell", "crash"]);

/** Runs a step. A rename that nobody made shows as a deletion that the next commit would share. */
export async function renamingNothing(member, step, action) {
  if (!TMEMS_OWN.has(step.do)) return action();
  const missing = async () =>
    (await member.tmem.diff()).entries.flatMap(({ path, stage, patch }) =>
      stage === "uncommitted" && /^\+\+\+ \/dev\/null/m.test(patch) ? fold(path) : [],
    );
  const before = await missing();
  await action();
  // A person's own rename does not show while a file that waits has the note's text.
  const invented = (await missing()).filter((path) => !before.includes(path) && !member.respelt.has(path));
  if (step.do === "sync") member.respelt.clear();
  assert(invented.length === 0, `A rename that nobody made is about to be shared: ${invented}`);
}

/**
 * A member's files under the team's spelling, as far as a disk is excused from having it. The form of a name is, and so
 * is the case of a folder that holds something which stays on this machine.
 */
export function inTeamsSpelling(member, files, shared, staying) {
  const hasExcuse = (folder) => member.names && staying.some((path) => fold(path).startsWith(`${fold(folder)}/`));
  const fitsAs = (path, other) =>
    fold(path) === fold(other) &&
    [path, ...foldersOf(path)].every((part) => {
      const depth = part.split("/").length - 1;
      return part.split("/")[depth].normalize() === other.split("/")[depth].normalize() || hasExcuse(part);
    });
  const spelt = (path) => Object.keys(shared).find((other) => !(other in files) && fitsAs(path, other)) ?? path;
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [path in shared ? path : spelt(path), text]));
}

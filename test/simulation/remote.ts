// The team's repository, and a teammate who commits to it past every guard.
import { inflateSync } from "node:zlib";
import { Store } from "../../src/git/store.js";
import { formatCommit } from "../../src/model/commit.js";
import { BRANCH, REMOTE } from "../support/team.js";
import { fromBytes, toBytes } from "./bytes.js";
import { mount } from "./disk-fs.js";

export function bareRemote(disk) {
  const fs = mount(disk);
  for (const dir of ["objects", "refs/heads"]) fs.mkdirSync(`${REMOTE}/${dir}`);
  fs.writeFileSync(`${REMOTE}/HEAD`, `ref: ${BRANCH}\n`);
  const { objects, refs } = new Store(fs, REMOTE);
  const filesIn = (tree, dir) =>
    [...tree.list(dir).keys()].flatMap((name) => {
      const path = dir ? `${dir}/${name}` : name;
      return tree.version(path) ? [[path, fromBytes(path, tree.read(path))]] : filesIn(tree, path);
    });
  return {
    /** All files of the tip, the metadata's too. */
    files: () => Object.fromEntries(filesIn(objects.treeOf(refs.read(BRANCH)), "")),
    async commit(files) {
      const from = refs.read(BRANCH);
      const tree = objects.treeOf(from);
      for (const [path, text] of Object.entries(files))
        tree.put(path, text === null ? null : objects.stage("blob", toBytes(path, text)));
      const author = { name: "Gil", email: "gil@example.com" };
      const commit = formatCommit({ tree: tree.write(), parents: [from], author, time: 1.7e9, message: "Edit\n" });
      const to = objects.stage("commit", commit);
      await objects.flush();
      refs.move({ name: BRANCH, from, to });
    },
  };
}

/** The text of every object in a git directory, loose or reached by a ref, without the zeros of UTF-16. */
export function allObjects(disk, gitdir, seen = new Set(), { onlyReached = false } = {}) {
  const fs = mount(disk);
  const { objects, refs } = new Store(fs, gitdir);
  const texts = [];
  const reached = new Set();
  const keep = (id, read) => {
    if (!seen.has(id))
      texts.push(
        read()
          .toString("latin1")
          .replace(/(?<=.)\0(?=.\0|$)/gs, ""),
      );
    seen.add(id);
  };
  const visit = (id, type) => {
    if (reached.has(id)) return;
    reached.add(id);
    if (!objects.has(id)) throw new Error(`${gitdir} lacks the ${type} ${id}.`);
    keep(id, () => objects.read(id, type));
    if (type === "commit") {
      visit(objects.commit(id).tree, "tree");
      for (const parent of objects.commit(id).parents) visit(parent, "commit");
    } else if (type === "tree") {
      for (const item of objects.listing(id).values()) visit(item.id, item.mode === "40000" ? "tree" : "blob");
    }
  };
  for (const name of refs.list("refs")) visit(refs.read(name), objects.typeOf(refs.read(name)));
  for (const [start, folder] of onlyReached ? [] : disk.find(`${gitdir}/objects`).items) {
    for (const [rest, { bytes }] of folder.items) if (rest.length === 38) keep(start + rest, () => inflateSync(bytes));
  }
  return texts;
}

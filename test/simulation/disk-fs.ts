import { systemError } from "./disk.js";

/**
 * A `Disk` as `node:fs`. `hooks.write(call, path)` runs before every change, and `hooks.read` before everything else;
 * either may throw. `hooks.noLinks` makes it a disk without hard links.
 */
export function mount(disk, hooks = {}) {
  const open = new Map();
  let descriptors = 0;
  const writing = (call, path) => hooks.write?.(call, path);
  const reading = (value) => {
    hooks.read?.();
    return value;
  };
  const file = (node, path) => {
    if (node.items) throw systemError("EISDIR", path);
    return node;
  };
  const emptyFolder = ({ items }, path) => {
    if (items?.size !== 0) throw systemError(items ? "ENOTEMPTY" : "ENOTDIR", path);
  };
  const create = (path, node) => {
    const slot = disk.slot(path);
    if (slot.old) throw systemError("EEXIST", path);
    node.naming = slot.folder.naming;
    disk.rename({ ...slot, node });
    return node;
  };
  const remove = (call, path, check) => {
    writing(call, path);
    check(disk.need(path), path);
    disk.rename(disk.slot(path));
  };
  const stat = (path, { throwIfNoEntry = true } = {}) => {
    const node = reading(throwIfNoEntry ? disk.need(path) : disk.find(path));
    return node && disk.facts(node);
  };
  /** In two halves, so that a fault can leave one. */
  const append = ({ node, path }, data) => {
    const [start, bytes] = [node.bytes, Buffer.from(data)];
    disk.write(node, Buffer.concat([start, bytes.subarray(0, bytes.length >> 1)]));
    writing("write", path);
    disk.write(node, Buffer.concat([start, bytes]));
  };

  const fs = {
    lstatSync: stat,
    statSync: stat,
    existsSync: (path) => disk.find(path) !== undefined,
    fstatSync: (fd) => reading(disk.facts(open.get(fd).node)),
    // isomorphic-git tries this without a path before each write.
    readFileSync(path = "", encoding = undefined) {
      const { bytes } = reading(file(disk.need(path), path));
      return encoding ? bytes.toString() : bytes;
    },
    readSync(fd, buffer, offset, length, position) {
      const { bytes } = reading(open.get(fd).node);
      return bytes.subarray(position, position + length).copy(buffer, offset);
    },
    readdirSync(path, options) {
      const { items } = reading(disk.need(path));
      if (!items) throw systemError("ENOTDIR", path);
      const names = [...items.keys()].sort();
      return options?.withFileTypes ? names.map((name) => disk.facts(items.get(name), name)) : names;
    },
    openSync(path, flags) {
      let node = null;
      if (flags === "r" || typeof flags === "number") node = reading(disk.need(path));
      else {
        writing("open", path);
        node = file((flags !== "wx" && disk.find(path)) || create(path, disk.node(false)), path);
        if (flags === "w") disk.write(node, Buffer.alloc(0));
      }
      open.set(++descriptors, { node, path });
      return descriptors;
    },
    closeSync: (fd) => void open.delete(fd),
    writeFileSync(target, data, { flag = "w" } = {}) {
      const fd = typeof target === "number" ? target : fs.openSync(target, flag);
      append(open.get(fd), data);
      if (fd !== target) fs.closeSync(fd);
    },
    fsyncSync(fd) {
      writing("fsync", open.get(fd).path);
      disk.sync(open.get(fd).node);
    },
    fsync(fd, done) {
      try {
        fs.fsyncSync(fd);
      } catch (error) {
        return done(error);
      }
      done(null);
    },
    fchmodSync(fd, mode) {
      writing("chmod", open.get(fd).path);
      open.get(fd).node.mode = mode;
    },
    utimesSync() {},
    mkdirSync(path) {
      if (reading(disk.find(path))?.items) return undefined;
      const above = path.slice(0, path.lastIndexOf("/"));
      const first = disk.find(above) ? undefined : fs.mkdirSync(above);
      writing("mkdir", path);
      create(path, disk.node(true));
      return first ?? path;
    },
    linkSync(from, to) {
      writing("link", to);
      if (hooks.noLinks) throw systemError("EPERM", to);
      create(to, file(disk.need(from), from));
    },
    copyFileSync(from, to) {
      const { bytes } = disk.need(from);
      fs.writeFileSync(to, bytes, { flag: "wx" });
    },
    renameSync(from, to) {
      writing("rename", to);
      const [node, target] = [disk.need(from), disk.slot(to)];
      if (target.old === node && node.naming) {
        const name = node.naming.stored(to.slice(to.lastIndexOf("/") + 1));
        if (name !== target.name) disk.rename({ folder: target.folder, name, node }, target);
        return;
      }
      if (target.old && !node.items) file(target.old, to);
      else if (target.old) emptyFolder(target.old, to);
      disk.rename({ ...target, node }, disk.slot(from));
    },
    unlinkSync: (path) => remove("unlink", path, file),
    rmdirSync: (path) => remove("rmdir", path, emptyFolder),
    rmSync: (path, { force } = {}) => (force && !fs.existsSync(path) ? undefined : remove("rm", path, () => {})),
  };
  return fs;
}

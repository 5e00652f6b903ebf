import { Workspace } from "../../src/index.js";
import { REMOTE, readFiles, writeFiles } from "../support/team.js";
import { fromBytes, toBytes } from "./bytes.js";
import { NAMING, systemError } from "./disk.js";
import { mount } from "./disk-fs.js";
import { seeded } from "./random.js";
import { LITTER } from "./spellings.js";

/** "kill" ends the process. The power cuts also lose all, or some, of what was not synced. "full" is a full disk. */
export const FAULTS = ["kill", "power", "power-some", "full"];

const NEEDS_SPACE = new Set(["open", "write", "fsync", "mkdir", "link", "rename"]);
const KILLED = new Error("The process is dead.");

/** One person's tmem, with the means to make things go wrong under it. */
export class Machine {
  hooks = {};
  /** Those that must stay on this machine. */
  notes = [];
  /** The folded paths that the person has respelt since the last sync. */
  respelt = new Set();

  constructor(disk, name, options = {}) {
    this.disk = disk;
    this.name = name;
    this.dir = `/${name.toLowerCase()}`;
    /** For the person and their other programs, whom no fault stops. */
    this.fs = mount(disk);
    /** The kind of disk, if it takes several spellings for one. */
    this.names = options.names;
    if (this.names) {
      this.fs.mkdirSync(this.dir);
      disk.find(this.dir).naming = NAMING[this.names];
    }
    let [now, ids] = [Date.UTC(2026, 0, 1) + (options.skewHours ?? 0) * 3_600_000, 0];
    this.options = {
      fs: mount(disk, this.hooks),
      env: {},
      author: { name, email: `${name.toLowerCase()}@example.com` },
      clock: { now: () => (now += 1000) },
      randomId: () => Buffer.from(`${name} ${++ids}`).toString("hex").padEnd(32, "0"),
    };
  }

  async clone() {
    this.tmem = (await Workspace.clone(REMOTE, this.dir, this.options)).workspace;
    return this;
  }

  files() {
    const files = Object.entries(readFiles(this.fs, this.dir, "", fromBytes));
    return Object.fromEntries(files.filter(([path]) => !path.endsWith(LITTER)));
  }

  /** The file that a person gets on typing a path, as `files` spells it. */
  opens(path) {
    if (!this.names) return path;
    const spelt = this.disk.spelling(`${this.dir}/${path}`).slice(this.dir.length + 1);
    return NAMING[this.names].stored(spelt);
  }

  write(files) {
    for (const [path, text] of Object.entries(files))
      writeFiles(this.fs, this.dir, { [path]: text === null ? null : toBytes(path, text) });
    this.disk.settle();
  }

  /**
   * Runs a command, with a fault at the write that `isTarget(call, path)` picks. Returns whether there was one.
   * `meanwhile` runs before each write.
   */
  async suffer(fault, isTarget, command, { seed = 1, meanwhile } = {}) {
    let struck = false;
    const dies = fault !== "full";
    this.disk.settle();
    this.hooks.read = () => {
      if (struck && dies) throw KILLED;
    };
    this.hooks.write = (call, path) => {
      if (!struck) meanwhile?.(call, path);
      struck ||= isTarget(call, path);
      if (struck && dies) throw KILLED;
      if (struck && NEEDS_SPACE.has(call)) throw systemError("ENOSPC", path);
    };
    try {
      await command();
    } catch (error) {
      if (!struck || (!dies && error.code !== "unwritable")) throw error;
    } finally {
      this.hooks.read = this.hooks.write = undefined;
    }
    const random = seeded(seed);
    // A command that has finished must survive a power cut too.
    if (fault.startsWith("power")) this.disk.cutPower(() => fault === "power-some" && random(3) === 0);
    if (dies) this.orphanTickets();
    this.disk.settle();
    return struck;
  }

  /** The tickets name this very process, which lives on. They become those of an earlier boot. */
  orphanTickets() {
    for (const lock of ["folder", "remote"]) {
      const dir = `${this.dir}/.tmem/locks/${lock}`;
      for (const name of this.fs.existsSync(dir) ? this.fs.readdirSync(dir) : []) {
        this.fs.renameSync(`${dir}/${name}`, `${dir}/${name.replace(/-\w+/, "-earlier")}`);
      }
    }
  }
}

/** Picks the nth write, counting from 0. */
export function nthWrite(n) {
  let left = n;
  return () => left-- === 0;
}

/** Whether the folder update is under way. */
export function isUpdating({ disk, dir }) {
  return disk.find(`${dir}/.tmem/journal.json`) !== undefined;
}

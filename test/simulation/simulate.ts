import assert from "node:assert/strict";
import { BRANCH, REMOTE } from "../support/team.js";
import { Accounts, marksIn } from "./accounts.js";
import { WIDE, WORDS } from "./bytes.js";
import { Disk, systemError } from "./disk.js";
import { HAZARDS } from "./hazards.js";
import { Machine } from "./machine.js";
import { dropHomeText, HOME_LINE, markedEdits, mendHeaders, PERSONAL_STEPS, unmark } from "./personal.js";
import { endReviews, PROPOSAL_STEPS } from "./proposals.js";
import { acceptingPurges, expectPurged, followPurges, PURGE_STEPS } from "./purges.js";
import { allObjects, bareRemote } from "./remote.js";
import { fold, inTeamsSpelling, NAMESAKES, renamingNothing, SPELLING_STEPS } from "./spellings.js";
import { STALE_STEPS } from "./stale.js";
import {
  dropSecrets,
  fits,
  OWN_SECRET,
  PERSONAL,
  PUSHED_SECRET,
  STEPS,
  SUBJECTS,
  tolerating,
  WITHDRAWN,
} from "./steps.js";

const ACTIONS = {
  ...STEPS,
  ...HAZARDS,
  ...PERSONAL_STEPS,
  ...SPELLING_STEPS,
  ...PROPOSAL_STEPS,
  ...STALE_STEPS,
  ...PURGE_STEPS,
};
const isEntry = (path) => !path.startsWith(".tmem-meta/");
/** Every line that anyone in a script writes. Anything else is a marker, a torn write or tmem's own. */
const WRITTEN_LINE = new RegExp(
  `^(- (?:\\[redacted\\]|[A-Za-z -]+)(${Object.values(WORDS).join("|")}) is 9\\d{5}|- Log entry 9\\d{5}|- The token is ${OWN_SECRET}|---|type: user)$`,
);
const tellsOf = (text, word) => text.toLowerCase().includes(word);

class Team {
  disk = new Disk();
  remote = bareRemote(this.disk);
  accounts = new Accounts();
  members = [];
  inspected = new Set();
  /** The remote's objects so far, and the edits in them. */
  pushed = { objects: new Set(), marks: new Set() };
  mendHeaders = mendHeaders;

  async start({ members, strategy, skews, disks }) {
    this.strategy = strategy;
    const note = (word = "") =>
      SUBJECTS.slice(0, 4).reduce((text, it) => `${text}- ${it}${word} is ${this.accounts.newMark()}\n`, "");
    for (let i = 0; i < members; i++) {
      const member = await new Machine(this.disk, `M${i}`, { skewHours: skews[i], names: disks?.[i] }).clone();
      if (strategy !== "text") await member.tmem.setSetting("merge.strategy", strategy);
      this.members.push(member);
      if (disks)
        assert.deepEqual((await member.tmem.diff()).entries, [], "A rename that nobody made came with a clone.");
      if (i > 0) continue;
      member.write({ "a.md": note(), "MEMORY.md": note(), [WIDE]: note(WORDS.utf8) });
      if (disks) member.write(Object.fromEntries(NAMESAKES.slice(1).map(([path]) => [path, note()])));
      await this.keepingHome(member, () => member.tmem.sync());
    }
  }

  /** Runs a command that may need the remote. Returns nothing if the member is offline and it does. */
  async online(member, command) {
    if (!member.offline) return command();
    const { fs } = member.options;
    const { lstatSync } = fs;
    fs.lstatSync = (path, options) => {
      if (path.startsWith(REMOTE)) throw systemError("ENOENT", path);
      return lstatSync(path, options);
    };
    try {
      await command();
    } catch (error) {
      if (error.code !== "remote-not-found") throw error;
    } finally {
      fs.lstatSync = lstatSync;
    }
  }

  /** The edits in a folder, on the remote's tip, or in an open conflict. History does not count. */
  async everywhere() {
    const texts = Object.entries(this.remote.files()).flatMap(([path, text]) =>
      isEntry(path) || path.endsWith("/ours") ? text : [],
    );
    for (const member of this.members) {
      const { conflicts } = await member.tmem.conflicts();
      texts.push(...Object.values(member.files()), ...conflicts.flatMap((one) => [one.ours.text, one.theirs.text]));
      // Versions that could enter no commit count as long as their owner is told where they are.
      for (const { code, message } of (await member.tmem.status()).warnings)
        if (code === "version-kept")
          texts.push(member.fs.readFileSync(/from (\S+),/.exec(message)[1]).toString("latin1"));
    }
    return marksIn(...texts);
  }

  expectCleanFolder(member) {
    for (const [path, text] of Object.entries(member.files())) {
      assert(!text.includes(PUSHED_SECRET), `A secret reached ${member.dir}/${path}.`);
      const note = member.notes.find((one) => one.path === path);
      if (note) {
        assert.equal(text, note.head + note.body, "A personal note was changed.");
        continue;
      }
      // A merge puts a blank line between two indexes, or a header and a list, that were written apart.
      const lines = text
        .replace(/(?<=^|\n)\n(?=-|$)/g, "")
        .replace(HOME_LINE, "")
        .split("\n");
      const foreign = lines.find((line, i) => !WRITTEN_LINE.test(line) && (line || i < lines.length - 1));
      assert(
        !/[^ -~]/.test(foreign ?? ""),
        `Bytes that nobody edited have changed in ${member.dir}/${path}: ${foreign}`,
      );
      assert.equal(foreign, undefined, `${member.dir}/${path} has a line that nobody wrote: ${foreign}`);
    }
    assert(!this.disk.find("/out.md") && !this.disk.find(`${member.dir}/.git`), "An unsafe path was written.");
  }

  /** Also throws if the store lacks an object that it names. */
  expectNoLeak(member) {
    for (const text of allObjects(this.disk, member ? `${member.dir}/.tmem` : REMOTE, this.inspected))
      assert(!text.includes(OWN_SECRET) && !tellsOf(text, PERSONAL), "A secret or a personal note became an object.");
  }

  /** Runs a command. The edits in notes that are marked by then must not reach the remote, unless they had already. */
  async keepingHome(member, command) {
    const tip = () => this.disk.find(`${REMOTE}/${BRANCH}`)?.bytes;
    const [before, home] = [tip(), markedEdits(member).filter((mark) => !this.pushed.marks.has(mark))];
    const result = await command();
    if (tip() === before) return result;
    const texts = allObjects(this.disk, REMOTE, this.pushed.objects);
    // An object's id can hold six digits too.
    const marks = marksIn(...texts.flatMap((text) => text.match(/(?:is|entry) 9\d{5}/g) ?? []));
    const leaked = home.filter((mark) => marks.has(mark));
    assert(leaked.length === 0, `Edits to a marked note reached the remote: ${leaked}`);
    assert(!texts.some((text) => tellsOf(text, PERSONAL)), "A personal note reached the remote.");
    assert(!texts.some((text) => tellsOf(text, WITHDRAWN)), "A note that was marked in time reached the remote.");
    for (const mark of marks) this.pushed.marks.add(mark);
    return result;
  }

  /** Syncs in turn until a whole round has made no commit. */
  async settle() {
    const { members } = this;
    for (let turn = 0, quiet = 0, last = ""; quiet <= members.length; turn++) {
      assert(turn < 12 * members.length, "The team never settles on one commit.");
      const member = members[turn % members.length];
      const { head, keptLocal = [] } = await this.keepingHome(member, () => member.tmem.sync({ allowDeletes: true }));
      member.kept = keptLocal;
      quiet = head === last ? quiet + 1 : 1;
      last = head;
    }
  }

  /** The team's notes that people have marked become the team's again, with all that was written in them since. */
  async unmarkAll(round = 0) {
    const isTeams = (member, { path, lines }) => !lines && !member.notes.some((note) => note.path === path);
    const marked = this.members.map((member) => member.kept.flatMap((one) => (isTeams(member, one) ? one.path : [])));
    // All at once, since one that is left would keep its copies home.
    for (const [i, paths] of marked.entries()) await unmark(this.members[i], ...paths);
    // An ordinary line of an index waits if it is like one in a note that was marked.
    const waiting = this.members.flatMap((member) =>
      member.kept.flatMap(({ path, lines = [] }) => {
        const own = lines.filter((line) => WRITTEN_LINE.test(member.files()[path].split("\n")[line - 1]));
        return own.length > 0 ? () => member.tmem.share([path], { lines: own }) : [];
      }),
    );
    for (const share of waiting) await share();
    if (marked.flat().length + waiting.length === 0) return;
    assert(round < 3, "Notes that are shared still stay home.");
    await this.settle();
    // A line that the team has just given up may be like one in a file that could not be committed until now.
    await this.unmarkAll(round + 1);
  }

  async resolveAll() {
    const { tmem } = this.members[0];
    for (let round = 0; ; round++) {
      const { conflicts } = await tmem.conflicts();
      if (conflicts.length === 0) return;
      assert(round < 20, "The conflicts never end.");
      for (const { id, kind } of conflicts) {
        // One resolution can close another conflict.
        await tmem.resolve(id, { take: kind === "both-changed" ? "theirs" : "ours" }).catch(tolerating(["not-found"]));
      }
      await this.settle();
      // A resolution gives up lines too, which shows at the look after the sync that brings it.
      for (const member of this.members) member.kept = (await member.tmem.status()).keptLocal ?? [];
      await this.unmarkAll();
    }
  }

  async expectAlike() {
    const shared = Object.fromEntries(Object.entries(this.remote.files()).filter(([path]) => isEntry(path)));
    for (const member of this.members) {
      const files = member.files();
      const { warnings } = await member.tmem.merge();
      const staying = [];
      for (const { path, rule, state } of (await member.tmem.status()).entries) {
        if (warnings.some((warning) => warning.code === "in-the-way" && warning.path === path)) continue;
        // A file that lost a collision of names stays with its author.
        assert.equal(rule, "name-collision", `${member.dir}/${path} is still ${state}.`);
        staying.push(path);
        const namesakes = Object.keys(files).filter((one) =>
          member.names ? fold(one) === fold(path) : one.normalize() === path.normalize() && !(one in shared),
        );
        // A disk that ignores case may still hold two Unicode forms of the name.
        const own = path in files ? path : (namesakes.find((one) => member.opens(path) === one) ?? namesakes[0]);
        assert(own, `${member.dir}/${path} is rejected, and not there.`);
        delete files[own];
      }
      // Such a file, or one that holds only lines which stay home, can be in a shared one's way. Its owner is told so.
      for (const { code, path } of warnings) {
        if (code === "in-the-way" && member.names && staying.some((own) => fold(own) === fold(path))) {
          files[path] = shared[path];
          continue;
        }
        const inTheWay = Object.keys(files).filter(
          (own) =>
            (path && !fits(fold(path), [fold(own)])) ||
            (member.names && path && own !== path && fold(own) === fold(path)),
        );
        if (
          code === "in-the-way" &&
          inTheWay.length > 0 &&
          inTheWay.every((own) => files[own].replace(HOME_LINE, "") === "")
        )
          files[path] = shared[path];
      }
      for (const { path, head, body } of member.notes) {
        assert.equal(files[path], head + body, "A personal note was changed.");
        delete files[path];
      }
      for (const [path, text] of Object.entries(files)) {
        files[path] = text.replace(HOME_LINE, "");
        if (text === "" || files[path] !== "" || path in shared) continue;
        staying.push(path);
        delete files[path];
      }
      assert.deepEqual(inTeamsSpelling(member, files, shared, staying), shared);
    }
  }
}

/** Plays a script, and throws if one of the promises is broken. */
export async function simulate(script) {
  const team = new Team();
  await team.start(script);
  const { members, accounts } = team;
  for (const step of script.steps) {
    const member = members[step.who % members.length];
    const action = () =>
      team.keepingHome(member, () => acceptingPurges(team, member, () => ACTIONS[step.do](team, member, step)));
    await (script.disks ? renamingNothing(member, step, action) : action());
    team.expectCleanFolder(member);
  }

  // Entries that are rejected or in dispute must not keep the team from settling.
  for (const member of members) member.offline = false;
  await followPurges(team);
  await endReviews(team);
  await team.settle();
  if (script.steps.some((step) => step.do === "secret")) {
    for (const member of members) dropSecrets(member);
    await team.settle();
  }
  if (members.some(({ notes }) => notes.length > 0)) {
    for (const member of members) dropHomeText(member);
    await team.settle();
  }
  await team.unmarkAll();
  const lost = accounts.missingFrom(await team.everywhere());
  assert(lost.length === 0, `Edits are lost: ${lost}`);

  await team.resolveAll();
  await team.expectAlike();
  for (const member of members) team.expectCleanFolder(member);
  for (const member of [null, ...members]) team.expectNoLeak(member);
  expectPurged(team);
}

// Steps in which a customer's name is written all over the memory, and then purged.
import assert from "node:assert/strict";
import { BRANCH, REMOTE } from "../support/team.js";
import { nthWrite } from "./machine.js";
import { allObjects } from "./remote.js";
import { tolerating } from "./steps.js";

/** Nobody writes a name again once it has been purged. */
const nameAfter = (purged = []) => `Zorblatt${String.fromCharCode(97 + purged.length)}`;

/** The simulation has no keys, so a teammate trusts a purge as its maker does. */
function trust({ fs, dir }, commit) {
  const state = JSON.parse(fs.readFileSync(`${dir}/.tmem/state.json`).toString());
  fs.writeFileSync(`${dir}/.tmem/state.json`, JSON.stringify({ ...state, purges: { ...state.purges, own: commit } }));
}

export const PURGE_STEPS = {
  /** In place of a line, so that it can end up in a conflict. Without a path, in a file that is named after it. */
  async mention(team, member, step) {
    const name = nameAfter(team.purged);
    const path = step.path ?? `on-${name.toLowerCase()}.md`;
    const before = member.files()[path];
    const lines = before?.split(/(?<=\n)/) ?? [];
    lines.splice(step.line, 1, `- ${step.line ? name.toUpperCase() : name} is ${team.accounts.newMark()}\n`);
    team.accounts.replace(before, lines.join(""));
    member.write({ [path]: lines.join("") });
    if (step.commits) await member.tmem.commit({ message: `About ${name}` });
  },

  async purge(team, _, { isTrusted, killAt }) {
    const [purger, ...others] = team.members;
    if (purger.offline) return;
    const name = nameAfter(team.purged);
    const records = () =>
      Object.keys(team.remote.files()).filter((path) => path.startsWith(".tmem-meta/purged/")).length;
    const before = records();
    const command = () =>
      purger.tmem.redactText(name, { reason: "Asked", purge: true }).catch(tolerating(["bad-usage"]));
    if (killAt !== null) await purger.suffer("kill", nthWrite(killAt), command);
    await command();
    if (records() === before) return;
    team.purged = [...(team.purged ?? []), name];
    const tip = team.disk.find(`${REMOTE}/${BRANCH}`).bytes.toString().trim();
    for (const member of isTrusted ? others : []) trust(member, tip);
    team.disk.settle();
  },
};

/** Whoever is stopped by a purge says yes to it. */
export async function acceptingPurges(team, member, action) {
  try {
    return await action();
  } catch (error) {
    if (!team.purged || error.code !== "remote-rewritten" || !error.message.includes("purged")) throw error;
    await team.online(member, () => member.tmem.sync({ acceptRewrite: true }));
  }
}

export async function followPurges(team) {
  for (const member of team.purged ? team.members : [])
    await acceptingPurges(team, member, () => member.tmem.sync({ allowDeletes: true }));
}

/** The name and text of every file below a folder, the store's own included. */
export function everyFile(node, path = "") {
  return node.items
    ? [...node.items].flatMap(([name, child]) => everyFile(child, `${path}/${name}`))
    : `${path}\n${node.bytes.toString("latin1")}`;
}

export function expectPurged({ purged = [], members, disk }) {
  for (const name of purged) {
    const holds = (text) => text.toLowerCase().includes(name.toLowerCase());
    assert(
      !allObjects(disk, REMOTE, new Set(), { onlyReached: true }).some(holds),
      `The remote has ${name}, which was purged.`,
    );
    for (const { dir } of members) {
      const holder = [...everyFile(disk.find(dir)), ...allObjects(disk, `${dir}/.tmem`)].find(holds);
      assert(!holder, `${dir} has ${name}, which was purged: ${holder?.slice(0, 200)}`);
    }
  }
}

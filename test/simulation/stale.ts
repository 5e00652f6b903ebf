// Steps in which someone writes an old copy back over what a teammate has just brought.
import assert from "node:assert/strict";
import { marksIn } from "./accounts.js";
import { tolerating } from "./steps.js";

const REFUSALS = ["disk-divergence", "held", "secret", "unsafe-path"];

/** Each first reads the note as it is now, which is all that it must do, and then sends the old text. */
const WRITERS = {
  disk: (member, path, text) => member.write({ [path]: text }),
  async agent({ tmem }, path, text) {
    const agent = tmem.agentView("agent");
    await agent.read(path);
    await agent.write(path, text);
  },
  put: async ({ tmem }, path, content) => (await tmem.review()).editing.put(path, { content }),
  /** The page names the version that its editor opened. */
  page: async ({ tmem }, path, content, base) => (await tmem.review()).editing.put(path, { content, base }),
};
export const STALE_WRITERS = Object.keys(WRITERS);

/** Has a teammate add a line to each note, and the member pull it. Returns the old copies, if just that arrived. */
async function overtake(team, member, paths) {
  const { accounts, remote } = team;
  const report = await team.keepingHome(member, () => member.tmem.sync());
  const [old, shared] = [member.files(), remote.files()];
  const isTroubled = (path) => [...report.entries, ...(report.keptLocal ?? [])].some((one) => one.path === path);
  const isPlain = (path) => /^[ -~\n]+$/.test(old[path] ?? "") && old[path] === shared[path] && !isTroubled(path);
  if (report.attention || report.ahead > 0 || !paths.every(isPlain)) return null;
  const copies = [];
  for (const path of paths) {
    const { hash } = await member.tmem.documents().read(path);
    copies.push({ path, hash, text: old[path], mark: accounts.newMark() });
  }
  const newer = Object.fromEntries(copies.map(({ path, text, mark }) => [path, `${text}- Log entry ${mark}\n`]));
  await remote.commit(newer);
  await member.tmem.pull();
  return paths.every((path) => member.files()[path] === newer[path]) ? copies : null;
}

/** The team's text must have come through. Whatever is held, the person then takes back. */
async function expectKept({ accounts }, { tmem }, copies, ownMarks = []) {
  const { head, entries } = await tmem.commit();
  for (const { path, mark } of copies) {
    const { text } = await tmem.showEntry(head, path);
    assert(marksIn(text).has(mark), `A stale copy of ${path} undid a teammate's edit.`);
  }
  if (!entries.some(({ state }) => state === "held")) return;
  await tmem.restoreHold();
  for (const mark of ownMarks) accounts.replaced.add(mark);
}

export const STALE_STEPS = {
  async "stale-copy"(team, member, { path, by, above }) {
    const copies = !member.offline && (await overtake(team, member, [path]));
    if (!copies) return;
    const [{ text, hash }] = copies;
    const mark = team.accounts.newMark();
    const line = `- Its owner is ${mark}\n`;
    try {
      await WRITERS[by](member, path, above ? line + text : text + line, hash);
    } catch (error) {
      tolerating(REFUSALS)(error);
      team.accounts.unconfirmed.add(mark);
    }
    await expectKept(team, member, copies, [mark]);
  },

  async "restore-backup"(team, member) {
    const copies = !member.offline && (await overtake(team, member, ["a.md", "b.md"]));
    if (!copies) return;
    member.write(Object.fromEntries(copies.map(({ path, text }) => [path, text])));
    await expectKept(team, member, copies);
  },
};

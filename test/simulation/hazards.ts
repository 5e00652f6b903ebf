// Steps in which an agent writes, programs race each other, or the machine fails.
import assert from "node:assert/strict";
import { marksIn } from "./accounts.js";
import { fromBytes, toBytes, WIDE, withoutBom } from "./bytes.js";
import { isUpdating } from "./machine.js";
import { edited, fits, plainEdit, STEPS, tolerating } from "./steps.js";

const REFUSALS = ["disk-divergence", "read-required", "secret", "unsafe-path", "no-match", "not-found", "held"];

function agentOf(member) {
  member.agent ??= { documents: member.tmem.as("agent").documents(), seen: new Map() };
  return member.agent;
}

async function agentRead(member, path) {
  const { documents, seen } = agentOf(member);
  try {
    const { content } = await documents.read(path);
    assert.doesNotMatch(content, /^<{7}|ghp_/m, "An agent read conflict markers or a secret.");
    if (member.names) {
      const listed = (await documents.list()).documents.map((one) => one.path.normalize());
      assert(listed.includes(path.normalize()), "An agent reached an entry under another spelling.");
    }
    seen.set(path, withoutBom(content));
  } catch (error) {
    tolerating(["not-found", "secret"])(error);
    if (error.code === "not-found") seen.set(path, undefined);
  }
}

/** The agent writes from what it last saw, however stale. Only a write that it was told of counts as made. */
async function agentWrite({ accounts }, member, step) {
  const { path, by } = step;
  const { documents, seen } = agentOf(member);
  if (!seen.has(path)) await agentRead(member, path);
  const before = seen.get(path);
  // A file that an agent makes is UTF-8.
  if (path === WIDE && before === undefined) return null;
  const after = edited(before, { ...step, charset: "ascii" }, accounts);
  const fresh = [...marksIn(after)].filter((mark) => !marksIn(before).has(mark));
  for (const mark of fresh) accounts.unconfirmed.add(mark);
  let result = null;
  try {
    result = await (by === "edit" && before ? documents.edit(path, before, after) : documents.write(path, after));
  } catch (error) {
    // A write that was cut short may have been made all the same.
    if (!REFUSALS.includes(error.code)) accounts.replace(before, after);
    seen.delete(path);
    return tolerating(REFUSALS)(error);
  }
  for (const mark of fresh) accounts.unconfirmed.delete(mark);
  accounts.replace(before, after);
  seen.set(path, after);
  return result;
}

/** A command that is likely to replace the file at the step's path. */
async function prepare(team, member, step) {
  if (step.during === "agent") {
    await agentRead(member, step.path);
    return () => agentWrite(team, member, step);
  }
  await plainEdit(team, step);
  return () => team.online(member, () => member.tmem.sync());
}

/** Returns what another program does to a file in one go. */
function outsideWriter({ accounts, disk }, { fs, dir }, { path, writer, line }) {
  const file = `${dir}/${path}`;
  const isFile = () => disk.find(file)?.items === null;
  const fd = writer === "descriptor" && isFile() ? fs.openSync(file, "a") : null;
  return () => {
    const addition = () => `- Log entry ${accounts.newMark()}\n`;
    if (fd !== null) fs.writeFileSync(fd, addition());
    else if (writer === "append") {
      if (disk.find(file.replace(/\/[^/]*$/, ""))?.items && !disk.find(file)?.items)
        fs.writeFileSync(file, addition(), { flag: "a" });
    } else if (isFile()) {
      const before = fromBytes(path, fs.readFileSync(file));
      const after = edited(before, { line: line % 4, how: "set" }, accounts);
      accounts.replace(before, after);
      fs.writeFileSync(writer === "rename" ? `${file}.tmp` : file, toBytes(path, after));
      if (writer === "rename") fs.renameSync(`${file}.tmp`, file);
    }
  };
}

export const HAZARDS = {
  "agent-read": (_, member, { path }) => agentRead(member, path),

  async "agent-write"(team, member, step) {
    const commit = (await agentWrite(team, member, step))?.commit;
    if (!commit) return;
    const { author, agent } = await member.tmem.showCommit(commit);
    assert.deepEqual([author.name, agent], [member.name, "agent"], "A write is not traced to its agent.");
  },

  /** A person edits on the review page, and the file may change before they save. No such save is refused. */
  async "page-save"(team, member, step) {
    const { path, meanwhile } = step;
    const { editing } = await member.tmem.review();
    const opened = await editing.read(path).catch(tolerating(["not-found", "secret"]));
    if (!opened) return;
    if (meanwhile) await STEPS[meanwhile](team, member, { ...step, line: step.other });
    const content = edited(withoutBom(opened.content), { ...step, charset: "ascii" }, team.accounts);
    try {
      await editing.put(path, { content, base: opened.hash });
      team.accounts.replace(opened.content, content);
    } catch (error) {
      tolerating(["unsafe-path"])(error);
      for (const mark of marksIn(content)) if (!marksIn(opened.content).has(mark)) team.accounts.unconfirmed.add(mark);
    }
  },

  /** Two processes in one workspace. Both may be refused, but neither may fail or undo the other. */
  async "two-at-once"(team, member, { path }) {
    await agentRead(member, path);
    const other = { tmem: member.tmem };
    await agentRead(other, "MEMORY.md");
    const results = await Promise.allSettled([
      agentWrite(team, member, { path, line: 0, how: "append" }),
      agentWrite(team, other, { path: "MEMORY.md", line: 1, how: "append" }),
    ]);
    for (const { status, reason } of results) if (status === "rejected") throw reason;
  },

  async race(team, member, step) {
    if (!fits(step.path, Object.keys(member.files()))) return;
    const command = await prepare(team, member, step);
    const write = outsideWriter(team, member, step);
    let writes = 0;
    const meanwhile = () => isUpdating(member) && writes++ === step.at && write();
    const isFatal = () => step.killAfter !== null && writes > step.at + step.killAfter;
    await member.suffer("kill", isFatal, command, { meanwhile });
    if (step.writer === "descriptor") write();
  },

  async crash(team, member, step) {
    const command = await prepare(team, member, step);
    let left = step.inUpdate ? step.at % 12 : step.at;
    const isTarget = () => (!step.inUpdate || isUpdating(member)) && left-- === 0;
    await member.suffer(step.fault, isTarget, command, { seed: step.at });
  },
};

// Real SIGKILLs of the built command. After each, the next command must put everything right unaided.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { Workspace } from "../../src/index.js";
import { seeded } from "../simulation/random.js";
import { fsck, person } from "./people.js";

/** A new team now and then keeps `fsck` quick. */
const KILLS_PER_TEAM = 25;

/** Ends a process that this script started with all that it started in turn, as the end of a sandbox does. */
function killFamily(pid) {
  try {
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    for (const child of children) killFamily(Number(child));
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ENOENT" && error.code !== "ESRCH") throw error;
  }
}

/** Runs a command and tries to kill it. Returns how, or null if it finished first. */
async function strike(context, victim, args) {
  const { random, aim, durations } = context;
  const how = ["update", "update", "write", "timer", "family"][random(5)];
  const env = { update: { KILL_AFTER: "journal.json", KILL_AT: random(24) }, write: { KILL_AT: random(130) } }[how];
  const started = performance.now();
  const { child, ended } = victim.start(args, env && { node: ["--require", aim], env });
  const kill = () => (how === "family" && process.platform === "linux" ? killFamily(child.pid) : child.kill("SIGKILL"));
  // The first part of a run is Node starting.
  const timer = env ? undefined : setTimeout(kill, (durations.at(-1) * (30 + random(70))) / 100);
  child.on("exit", () => clearTimeout(timer));
  const { code, signal, output } = await ended;
  if (signal === "SIGKILL") return how;
  assert.equal(code, 0, output);
  durations.push(performance.now() - started);
  return null;
}

async function playTeam(context, goal) {
  const { random, tally } = context;
  const remote = join(context.root, "remote.git");
  const [ana, ben] = [person(context, "ana"), person(context, "ben")];
  ana.git("init", "--quiet", "--bare", remote);
  const { workspace: hers } = await Workspace.init(ana.dir, { remote, env: ana.env });
  const both = (a, b) => `# Both\n\nAna counts ${a}.\n\n## Apart\n\nBen has reached ${b}.\n`;
  const expected = { "both.md": both(0, 0), "port.md": "The port is 1.\n" };
  const edit = (who, files) => {
    who.write(files);
    for (const [path, text] of Object.entries(files)) {
      if (text === null) delete expected[path];
      else expected[path] = text;
    }
  };
  edit(ana, { ...expected, "n0/new.md": "0\n" });
  await hers.sync();
  const { workspace: his } = await Workspace.clone(remote, ben.dir, { env: ben.env });

  for (let round = 1; tally.kills < goal; round++) {
    const command = ["sync", "sync", "sync", "sync", "clone", "resolve"][random(6)];
    edit(ana, { "a.md": `A ${round}\n`, "deep/er/b.md": `B ${round}\n`, "both.md": both(round, round - 1) });
    edit(ana, { [`n${round - 1}/new.md`]: null, [`n${round}/new.md`]: `${round}\n` });
    if (command === "resolve") edit(ana, { "port.md": `The port is ${7000 + round}.\n` });
    // A deletion in each round adds up to a hold.
    await hers.sync({ allowDeletes: true });
    edit(ben, { "ben.md": `Ben ${round}\n`, "both.md": both(round - 1, round) });
    expected["both.md"] = both(round, round);
    if (command === "resolve") ben.write({ "port.md": `The port is ${9000 + round}.\n` });
    if (command !== "sync") await his.sync();

    const victim = command === "clone" ? person(context, `new${round}`) : ben;
    const args = { sync: [], clone: [remote, "."], resolve: ["port.md", "--theirs"] }[command];
    const how = await strike(context, victim, [command, ...args]);
    const inUpdate = fs.existsSync(join(victim.dir, ".tmem/journal.json"));
    const where = `${command}, killed by ${how}, in ${victim.dir}, round ${round}`;

    if (command === "clone") await Workspace.clone(remote, victim.dir, { env: victim.env });
    else if (command === "resolve") {
      await his.status();
      if ((await his.conflicts()).conflicts.length > 0) await his.resolve("port.md", { take: "theirs" });
    }
    if (victim === ben) assert.equal((await his.sync()).attention, false, where);
    fsck(victim);
    await hers.sync();
    for (const who of [victim, ana]) assert.deepEqual(who.files(), expected, where);
    if (how === "family") fsck(ana, remote);
    if (how === null) continue;
    for (const key of ["kills", how, command, ...(inUpdate ? ["inUpdate"] : [])]) tally[key]++;
  }
  fsck(ana, remote);
}

export async function run({ size, seed, root, ...tools }) {
  const tally = { kills: 0, inUpdate: 0, sync: 0, clone: 0, resolve: 0, update: 0, write: 0, timer: 0, family: 0 };
  const context = { ...tools, tally, random: seeded(seed), durations: [400] };
  while (tally.kills < size) {
    const dir = fs.mkdtempSync(join(root, "team-"));
    await playTeam({ ...context, root: dir }, Math.min(size, tally.kills + KILLS_PER_TEAM));
    fs.rmSync(dir, { recursive: true, maxRetries: 5 });
    if (tally.kills % 100 === 0) console.log(`kills: ${tally.kills} of ${size}`);
  }
  return [
    `${tally.kills} kills (${tally.sync} of sync, ${tally.clone} of clone, ${tally.resolve} of resolve):`,
    `${tally.update + tally.write} aimed at a write, ${tally.timer} by a timer, ${tally.family} with git as well;`,
    `${tally.inUpdate} fell inside the folder update.`,
  ].join(" ");
}

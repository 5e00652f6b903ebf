// Commands to interrupt. Each scene sets a team up, and says how its command is run and what every file may hold.
import { Disk } from "../simulation/disk.js";
import { Machine } from "../simulation/machine.js";
import { bareRemote } from "../simulation/remote.js";

const both = (a, b) => `# Both\n\nAna counts ${a}.\n\n## Apart\n\nBen has reached ${b}.\n`;
const START = { "a.md": "A 1\nand more\n", "both.md": both(1, 1), "old/gone.md": "Gone\n", "port.md": "Port 7000\n" };

async function team(files = START) {
  const disk = new Disk();
  const remote = bareRemote(disk);
  const ana = await new Machine(disk, "Ana").clone();
  ana.write(files);
  await ana.tmem.sync();
  return { disk, remote, ana, ben: new Machine(disk, "Ben") };
}

async function pair() {
  const scene = await team();
  await scene.ben.clone();
  return scene;
}

async function agentScene(act) {
  const scene = await pair();
  scene.ben.write({ "both.md": both(1, 2) });
  return { ...scene, command: () => act(scene.ben.tmem.as("agent").documents(), scene.ben) };
}

/** Ben is in a conflict, has a commit and an edit of his own, and Cy has proposed. All of them name a customer. */
async function mentioning() {
  const scene = await team({ "zorblatt.md": "Zorblatt leaves\n", "port.md": "Port 7000\n" });
  const { ana, ben, disk } = scene;
  const cy = await new Machine(disk, "Cy").clone();
  await ben.clone();
  await cy.tmem.setSetting("share.mode", "propose");
  for (const [i, member] of [cy, ana, ben].entries()) {
    member.write({ [i > 0 ? "port.md" : "idea.md"]: `Zorblatt has port 700${i}\n` });
    await member.tmem.sync();
  }
  ben.write({ "ben.md": "Call Zorblatt\n" });
  await ben.tmem.commit({ message: "On Zorblatt" });
  ben.write({ "ben.md": "Call Zorblatt today\n" });
  return { ...scene, purged: "Zorblatt" };
}

const purgeBy = ({ tmem }) => tmem.redactText("Zorblatt", { reason: "Asked", purge: true });

/** These have several hundred writes each. */
export const PURGE_SCENES = {
  async purge() {
    const scene = await mentioning();
    return { ...scene, command: () => purgeBy(scene.ben) };
  },

  async "sync that follows a purge"() {
    const scene = await mentioning();
    await purgeBy(scene.ana);
    return { ...scene, command: () => scene.ben.tmem.sync({ acceptRewrite: true }) };
  },
};

export const SCENES = {
  async clone() {
    const scene = await team();
    scene.ben.write({ "mine.md": "Ben had this first\n" });
    return { ...scene, command: () => scene.ben.clone() };
  },

  async "clone of a pack"() {
    const many = Array.from({ length: 32 }, (_, i) => [`n${i}.txt`, `Not an entry ${i}\n`]);
    const scene = await team({ "deep/er/a.md": "A\n" });
    scene.ben.fs.mkdirSync(scene.ben.dir);
    await scene.remote.commit(Object.fromEntries(many));
    return { ...scene, command: () => scene.ben.clone() };
  },

  async sync() {
    const { ana, ben, ...rest } = await pair();
    ana.write({ "a.md": "A 2\nand more\n", "both.md": both(2, 1), old: null, "new/er/n.md": "New\n" });
    ana.write({ "port.md": "Port 7001\n" });
    await ana.tmem.sync();
    ben.write({ "ben.md": "Ben's\n", "both.md": both(1, 2), "port.md": "Port 7002\n" });
    return { ana, ben, ...rest, command: () => ben.tmem.sync() };
  },

  async resolve() {
    const { ana, ben, ...rest } = await pair();
    ana.write({ "port.md": "Port 7001\n" });
    await ana.tmem.sync();
    ben.write({ "port.md": "Port 7002\n" });
    await ben.tmem.sync();
    ben.write({ "ben.md": "Ben's\n" });
    const command = async () => {
      // As a person would: look, then resolve what is still open.
      await ben.tmem.status();
      if ((await ben.tmem.conflicts()).conflicts.length > 0) await ben.tmem.resolve("port.md", { take: "theirs" });
    };
    return { ana, ben, ...rest, command };
  },

  "agent write": () =>
    agentScene(async (agent) => {
      await agent.read("both.md");
      await agent.write("both.md", both(2, 2));
    }),

  "agent write of a new entry": () =>
    agentScene(async (agent) => {
      await agent.read("new/er/n.md").catch(() => {});
      await agent.write("new/er/n.md", "New\n");
    }),

  "agent delete": () =>
    agentScene(async (agent) => {
      const { documents } = await agent.list({ prefix: "old/" });
      if (documents.length === 0) return;
      await agent.read("old/gone.md");
      await agent.delete("old/gone.md");
    }),

  async "sync that takes in a late append"() {
    const { ana, ben, ...rest } = await pair();
    const fd = ben.fs.openSync(`${ben.dir}/a.md`, "a");
    ana.write({ "a.md": "A 2\nand more\n" });
    await ana.tmem.sync();
    await ben.tmem.sync();
    ben.fs.writeFileSync(fd, "A late line\n");
    return { ana, ben, ...rest, command: () => ben.tmem.sync() };
  },
};

import assert from "node:assert/strict";
import { nthWrite } from "../simulation/machine.js";
import { expectPurged } from "../simulation/purges.js";
import { allObjects } from "../simulation/remote.js";
import { REMOTE } from "../support/team.js";
import { PURGE_SCENES, SCENES } from "./scenes.js";

/** What the team ends up with. */
async function outcome({ ana, ben, remote, disk, purged }) {
  await ben.tmem.sync();
  await ana.tmem.sync({ acceptRewrite: purged !== undefined });
  if (purged) expectPurged({ purged: [purged], members: [ana, ben], disk });
  for (const gitdir of [REMOTE, `${ben.dir}/.tmem`]) allObjects(disk, gitdir);
  const { conflicts } = await ben.tmem.conflicts();
  return {
    ana: ana.files(),
    ben: ben.files(),
    remote: Object.entries(remote.files()).filter(([path]) => !path.startsWith(".tmem-meta/")),
    conflicts: conflicts.map(({ path, ours, theirs }) => [path, ours.text, theirs.text]),
  };
}

/** Runs a scene once for each write of its command, or each `stride`th, with the fault at that write. Returns how many there were. */
export async function crashEverywhere(name, fault, { noLinks = false, stride = 1 } = {}) {
  const scene = await (SCENES[name] ?? PURGE_SCENES[name])();
  const { ben, disk, command } = scene;
  ben.hooks.noLinks = noLinks;
  const rewind = disk.snapshot();
  const before = ben.files();
  await command();
  const after = ben.files();
  const expected = await outcome(scene);
  const expectWhole = (where) => {
    const now = ben.files();
    for (const path of Object.keys({ ...before, ...after, ...now }))
      assert([before[path], after[path]].includes(now[path]), `${path} is neither old nor new after ${where}`);
  };

  let n = 0;
  for (let struck = true; struck; n += stride) {
    rewind();
    struck = await ben.suffer(fault, nthWrite(n), command, { seed: n });
    const where = `${fault} at write ${n}`;
    if (!struck) assert.deepEqual(ben.files(), after, "A finished command was undone.");
    if (!name.startsWith("clone")) {
      // The recovery is itself cut short, at another write each time. Then a mere look must put the folder right.
      await ben.suffer(fault, nthWrite(n % 23), () => ben.tmem.status(), { seed: n });
      await ben.tmem.status();
      expectWhole(where);
    }
    await command();
    assert.deepEqual({ where, ...(await outcome(scene)) }, { where, ...expected });
  }
  return n - stride;
}

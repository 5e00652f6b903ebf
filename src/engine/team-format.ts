import { putJson } from "../metadata/files.js";
import { MANIFEST, readManifest, withPolicy } from "../metadata/manifest.js";
import type { Session } from "./session.js";

/** Before a push. A team that asked for review under format 1 does not yet stop a tmem that knows of no review. */
export async function raiseTeamFormat(session: Session): Promise<void> {
  const tree = session.tip();
  const old = readManifest(tree);
  const manifest = withPolicy(old, old.policy);
  if (manifest.format === old.format) return;
  putJson(tree, MANIFEST, manifest);
  session.commit(tree, { op: "config", message: `Raise the storage format to ${manifest.format}` });
  await session.save();
  const message = `This team reviews by default, which an older tmem may skip, so the memory now has format ${manifest.format}. Teammates with an older tmem will be asked to upgrade.`;
  session.report.warn("format-raised", message);
}

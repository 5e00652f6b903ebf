import { SECRET_RULES_VERSION } from "../guards/secrets/index.js";
import { putJson } from "../metadata/files.js";
import { MANIFEST, readManifest } from "../metadata/manifest.js";
import { diffItems } from "../model/tree-diff.js";
import { isRegular } from "../model/tree-format.js";
import type { Session } from "./session.js";

/**
 * Before a push. A tmem with earlier secret rules would reject a text that only the present ones pass, and take it from
 * the whole team. So the team's version is raised with the first such text, and that tmem stops instead.
 */
export async function raiseSecretRules(session: Session): Promise<void> {
  const { objects, guards } = session;
  if (guards.policy.secretRules >= SECRET_RULES_VERSION) return;
  const tree = session.tip();
  const cause = diffItems(objects.treeOf(session.fetched), tree).find(
    ({ path, after }) =>
      after &&
      isRegular(after) &&
      !guards.checkSize(objects.sizeOf(after.id)) &&
      guards.needsPresentRules(path, objects.blob(after.id)),
  );
  if (!cause) return;
  const manifest = readManifest(tree);
  putJson(tree, MANIFEST, { ...manifest, policy: { ...manifest.policy, secretRules: SECRET_RULES_VERSION } });
  session.commit(tree, { op: "config", message: `Raise the secret rules to version ${SECRET_RULES_VERSION}` });
  await session.save();
  session.report.warn(
    "secret-rules-raised",
    `An older tmem would take part of ${guards.shown(cause.path)} for a password, so the team now uses version ${SECRET_RULES_VERSION} of the secret rules. Teammates with an older tmem will be asked to upgrade.`,
  );
}

import { badUsage, TmemError } from "../core/errors.js";
import type { Report } from "../core/types.generated.js";
import { count } from "../core/words.js";
import { withChange } from "../engine/change.js";
import type { WorkspaceContext } from "../engine/context.js";
import { Privacy } from "../engine/privacy/privacy.js";
import { normalizePath, noSuchEntry } from "../engine/revisions.js";
import type { Session } from "../engine/session.js";
import { commitFolder } from "../engine/update-folder.js";
import { unsafePath } from "../guards/guards.js";
import { checkPath } from "../guards/paths.js";
import { scanSecrets } from "../guards/secrets/index.js";
import { putAllowance } from "../metadata/allowances.js";
import { isConflict, readRecords } from "../metadata/conflicts.js";

/** The file on disk, and every incoming version of it that was rejected for a secret. */
function textsAt(session: Session, path: string): Buffer[] {
  const { objects, guards } = session;
  const incoming = readRecords(session.tip()).flatMap((record) => {
    if (isConflict(record) || record.path !== path || record.kind !== "rejected-secret" || !objects.has(record.commit))
      return [];
    const version = objects.treeOf(record.commit).version(path);
    return version && !guards.checkSize(objects.sizeOf(version)) ? objects.blob(version) : [];
  });
  const disk = session.folder.read(path, guards.policy.entryBytes);
  if (!Buffer.isBuffer(disk)) return incoming;
  // An allowance would tell the team the note's name, and a fingerprint of its secret.
  const isAtHome = new Privacy(session).split(path, disk, session.folderTree.version(path))?.personal;
  if (isAtHome && incoming.length === 0)
    throw badUsage(`${path} stays on this machine, so it needs no allowance.`, "To see why it stays: tmem status");
  return isAtHome ? incoming : [disk, ...incoming];
}

/** Accepts exactly the findings that are there now: another secret in the same entry is still refused. */
export function allow(context: WorkspaceContext, target: string): Promise<Report> {
  return withChange(context, {}, async (session) => {
    const path = checkPath(normalizePath(session, target), session.guards.policy.depth);
    if (typeof path !== "string") throw session.guards.refusal("That path", unsafePath(path.rule), "Rename the file.");
    // An allowance names its entry, and is shared.
    if (scanSecrets(path, "team").length > 0) {
      throw new TmemError("secret", "That file's name holds a secret, which cannot be allowed.", {
        hint: "Rename the file.",
      });
    }
    const texts = textsAt(session, path);
    if (texts.length === 0) throw noSuchEntry(session, path);

    const findings = texts.flatMap((text) => scanSecrets(text));
    const tree = session.tip();
    for (const { rule, fingerprint } of findings) putAllowance(tree, { path, rule, fingerprint });
    if (tree.write() === session.tip().write())
      session.report.warn("nothing-to-allow", `${path} has no finding to allow.`, path);
    else {
      const rules = [...new Set(findings.map(({ rule }) => rule))].join(", ");
      session.commit(tree, {
        op: "allow",
        message: `Allow ${count(findings.length, "finding")} (${rules}) in ${path}`,
      });
    }
    await commitFolder(session);
  });
}

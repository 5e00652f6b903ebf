import { readStored } from "../../core/files.js";
import type { Validator } from "../../core/json.js";
import type { StoreProblem, Verification } from "../../core/types.generated.js";
import * as valid from "../../core/validators.generated.js";
import { count, short } from "../../core/words.js";
import { conflictRefMoves } from "../../engine/conflict-refs.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { HOME_LOG } from "../../engine/privacy/history.js";
import { SignatureVerifier } from "../../engine/signing/verifier.js";
import { REFS, Store } from "../../git/store.js";
import { metadataFiles } from "../../metadata/files.js";
import { recordAt } from "../../metadata/kinds.js";
import { MANIFEST } from "../../metadata/manifest.js";
import type { ObjectId } from "../../model/objects.js";
import { detachSignature } from "../../model/signature.js";
import { SignatureCache } from "../../signing/signature-cache.js";
import { checkObjects, missingBelow, unlessDamaged } from "./object-check.js";

const STORE_FILES: Record<string, Validator<unknown>> = {
  "state.json": valid.LocalState,
  [HOME_LOG]: valid.HomeLog,
  "pending.json": valid.Transaction,
  "journal.json": valid.Journal,
  "asides.json": valid.Asides,
};

export function damagedFiles(store: Store): string[] {
  return Object.entries(STORE_FILES).flatMap(([name, validate]) => {
    const value = unlessDamaged(() => readStored(store.fs, store.file(name), validate));
    return value === undefined || (value === null && name === "state.json") ? name : [];
  });
}

/** Each ref's target; undefined for one that cannot be read. */
export function readRefs({ refs }: Store): Map<string, ObjectId | undefined> {
  return new Map(refs.list("refs").map((name) => [name, unlessDamaged(() => refs.read(name)) ?? undefined]));
}

type Note = (code: string, message: string, severity?: StoreProblem["severity"]) => void;

function checkLedger(store: Store, head: ObjectId, note: Note): void {
  const { objects, refs, graph } = store;
  const [tip, base] = [objects.treeOf(head), refs.read(REFS.base)];
  if (base && !graph.isAncestor(base, head))
    note("broken-chain", `The head does not descend from the base commit ${short(base)}.`);
  const fetched = refs.read(REFS.fetched);
  if (base && fetched && !graph.isAncestor(base, fetched))
    note("remote-rewritten", `The remote's branch no longer contains ${short(base)}. Ask who force-pushed it.`);
  const paths = [MANIFEST, ...metadataFiles(tip).map(({ path }) => path)];
  const kinds = new Map(paths.flatMap((path) => recordAt(path) ?? []).map(({ record, kind }) => [record, kind]));
  const damaged = [...kinds].filter(([record, { parse }]) => parse && !parse(tip, record));
  if (damaged[0])
    note("damaged-record", `The head has ${count(damaged.length, "damaged record")}, such as ${damaged[0][0]}.`);
  else {
    for (const { name, from, to } of conflictRefMoves(refs, tip))
      if (from !== to) note("damaged-ref", `${name} does not match its conflict's record.`);
  }
}

/** Every signature is checked afresh, whatever the cache says. */
function checkSignatures(
  context: WorkspaceContext,
  store: Store,
  head: ObjectId,
  note: Note,
): { commits: number; signed: number } {
  const verifier = new SignatureVerifier(store, context, new SignatureCache(store.fs, null));
  verifier.lookForRule(head, head);
  const base = store.refs.read(REFS.base);
  const commits = store.graph.compare([], [head]).right;
  const unshared = new Set(store.graph.compare([head], base ? [base] : []).left.map(({ id }) => id));
  let signed = 0;
  for (const [i, { id }] of commits.entries()) {
    if (i % 100 === 99) context.progress(`Checking signatures: ${i + 1} of ${commits.length}`);
    if (verifier.policies.signerOf(id)) signed++;
    else if (detachSignature(store.objects.read(id, "commit")))
      note("bad-signature", `The signature of ${short(id)} is not valid: the commit was altered, or is a forgery.`);
    if (!unshared.has(id) && !verifier.isTrusted(id))
      note(
        "untrusted-commit",
        `No trusted key signed ${short(id)}, so it counts only where one vouched for it.`,
        "warning",
      );
  }
  return { commits: commits.length, signed };
}

/** Needs nothing of the store to be sound. The caller holds the locks. */
export function inspect(context: WorkspaceContext): Verification {
  const store = new Store(context.fs, context.storeDir);
  const problems: StoreProblem[] = [];
  const note: Note = (code, message, severity = "error") => problems.push({ severity, code, message });
  try {
    context.progress("Checking objects");
    const { sound, damagedLoose, damagedPacks } = checkObjects(context.fs, store.dir);
    for (const path of damagedLoose)
      note("damaged-object", `The object ${path.replace("/", "")} does not match its id.`);
    for (const path of damagedPacks) note("damaged-pack", `The pack objects/${path}.pack, or its index, is damaged.`);
    for (const name of damagedFiles(store)) note("damaged-file", `${name} is damaged or missing.`);

    const refs = readRefs(store);
    if (!refs.has(REFS.head)) note("damaged-ref", `${REFS.head} is missing.`);
    if (refs.has(REFS.base) && !refs.has(REFS.folder)) note("damaged-ref", `${REFS.folder} is missing.`);
    for (const [name, id] of refs) if (!id) note("damaged-ref", `${name} is damaged.`);
    const roots = [...refs.values()].flatMap((id) => id ?? []);
    const [first, ...others] = missingBelow(store.objects, roots, (id) => sound.has(id));
    if (first)
      note(
        "missing-object",
        `History needs ${count(others.length + 1, "object")} that cannot be read, such as ${first}.`,
      );

    const head = problems.length === 0 ? refs.get(REFS.head) : undefined;
    // Between a crash and the next command, refs may disagree with no harm done.
    if (head && !readStored(context.fs, store.file("pending.json"), valid.Transaction)) checkLedger(store, head, note);
    const counts = head ? checkSignatures(context, store, head, note) : { commits: 0, signed: 0 };
    const ok = problems.every(({ severity }) => severity === "warning");
    return { ok, objects: sound.size, ...counts, problems, repairs: [] };
  } finally {
    store.objects.release();
  }
}

/** Holds off every other tmem process, and with them the fetches that write objects. */
export async function withStoreLocked<T>(context: WorkspaceContext, work: () => T | Promise<T>): Promise<T> {
  // A newer format is refused, and not taken for damage.
  unlessDamaged(() => new Store(context.fs, context.storeDir).readState());
  return context.withLock("remote", () => context.withLock("folder", work));
}

export function verify(context: WorkspaceContext): Promise<Verification> {
  return withStoreLocked(context, () => inspect(context));
}

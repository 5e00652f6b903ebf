// `redact --text`, and `--purge`.

import { badUsage, explain, TmemError } from "../../core/errors.js";
import type { Erasure, Report, TextDigest, TextPlace } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { WorkspaceContext } from "../../engine/context.js";
import { mayBeInCodeRepository } from "../../engine/hosting/address.js";
import { asOfLastFetch } from "../../engine/network.js";
import { otherMemories } from "../../engine/other-memories.js";
import { refuseHomeMessage } from "../../engine/privacy/messages.js";
import { type Reader, withReader } from "../../engine/reader.js";
import { branchOf, proposalPrefixOf, shareModeOf } from "../../engine/relation.js";
import { reportUnshared, shownWarnings } from "../../engine/report.js";
import { ReportBuilder } from "../../engine/report-builder.js";
import { normalizePath } from "../../engine/revisions.js";
import { unpushedCommits } from "../../engine/rewrite/unpushed.js";
import { type Session, withSession } from "../../engine/session.js";
import { refuseUntrustedHead } from "../../engine/signing/sign.js";
import { verifierOf } from "../../engine/signing/verifier.js";
import { planStatus } from "../../engine/status.js";
import { fetch, pull, sync } from "../../engine/sync.js";
import { commitFolder, saveAndUpdate } from "../../engine/update-folder.js";
import { attributionOf } from "../../git/ledger/history.js";
import { PURGES, readPurges } from "../../metadata/purges.js";
import { digestOf, findText, PLACEHOLDER } from "../../model/sought-text.js";
import { mirrored } from "../../remote/mirror.js";
import { refuseClashes } from "./purge/clashes.js";
import { eraseFromFolder } from "./purge/folder.js";
import { eraseFromOwn, privateTips } from "./purge/follow.js";
import { warnOfHomeText } from "./purge/home.js";
import { isBroughtBy, placesIn, placesNow } from "./purge/places.js";
import { erasing, purge } from "./purge/purge.js";
import { TextEraser } from "./purge/text-eraser.js";
import { checkReason, redact, withoutPurged } from "./redact.js";

export interface EraseOptions {
  /** Why, for the ledger. Only a dry run needs none. */
  reason?: string;
  /** Only lists the places. */
  dryRun?: boolean;
  /** Also rewrites the team's history, and pushes that. */
  purge?: boolean;
}

const [SHORTEST, LONGEST] = [4, 10_000];

function checkText(text: string): void {
  const words = typeof text === "string" ? text.normalize().replace(/(?:\s|%20)+/g, " ") : "";
  const { length } = [...words.trim()];
  if (length < SHORTEST)
    throw badUsage(`A text of under ${SHORTEST} characters would be found in too many words.`, "Give more of it.");
  if (length > LONGEST)
    throw badUsage(
      `A text has at most ${LONGEST.toLocaleString("en-US")} characters.`,
      "Erase it in parts, or the whole entry: tmem redact <path> --purge",
    );
  if (text.toLowerCase().includes(PLACEHOLDER))
    throw badUsage(`${PLACEHOLDER} stands for what has been erased already.`, "Give the text before it, or after it.");
}

/** A purge cannot be taken back, and no reviewer would see it first. */
function refuseUnfitPurger(context: WorkspaceContext): Promise<void> {
  if (context.agent !== null)
    throw new TmemError("forbidden", "Only a person can purge.", { hint: "Ask your user to run this command." });
  return withReader(context, (reader) => {
    if (shareModeOf(reader) === "direct") return;
    throw new TmemError("forbidden", "This workspace proposes its changes, and a purge cannot be proposed.", {
      hint: "Ask a reviewer to run it.",
    });
  });
}

function allPlaces(session: Session, eraser: TextEraser): TextPlace[] {
  const { store, saved, fetched } = session;
  const team = [saved.head, ...(fetched ? [fetched] : [])];
  const commits = store.graph.compare([], [...team, ...privateTips(session).values()]).right;
  const proposed = [...mirrored(store.refs, proposalPrefixOf(session))];
  const forkOf = store.graph.forks(
    team,
    proposed.map(([, tip]) => tip),
  );
  const names = new Set(
    commits.map(attributionOf).flatMap(({ author, agent }) => [author.name, author.email, agent ?? ""]),
  );
  if ([...names].some((name) => eraser.text(name) !== name))
    session.report.warn(
      "still-an-author",
      "An author's or an agent's name holds the text, and the ledger keeps those.",
    );
  return [
    ...placesNow(session, eraser),
    ...proposed.flatMap(([branch, tip]) => [...placesIn(session, eraser, forkOf(tip).right, branch)]),
    ...placesIn(session, eraser, commits),
  ];
}

/** The project's readers still get the text from a memory that it reads beside its own. */
async function inOtherMemories(project: WorkspaceContext, digest: TextDigest): Promise<Report["warnings"]> {
  const warnings: Report["warnings"] = [];
  for (const { name, context } of otherMemories(project)) {
    const finding = await withSession(context, { dryRun: true }, async (session) => {
      await planStatus(session);
      const { length } = allPlaces(session, new TextEraser(session.objects, digest));
      return length > 0 && `${name} holds the text in ${count(length, "place")}, and this command does not change it.`;
    }).catch((thrown) => `${name} could not be searched. ${explain(thrown).message}`);
    const next = `Run it there too: tmem -C ${name} redact --text ...`;
    if (finding) warnings.push({ code: "other-memory", message: `${finding} ${next}` });
  }
  return warnings;
}

/** One commit on the head. Unpushed commits that brought the text are made again, so that they never publish it. */
async function replaceInPresent(session: Session, eraser: TextEraser, message: string): Promise<void> {
  await commitFolder(session);
  await session.save();
  refuseClashes(session, eraser, session.tip());
  refuseUntrustedHead(session, "redact a text", session.stageCommit(session.tip(), { op: "redact", message }));
  const unpushed = unpushedCommits(session);
  await eraseFromOwn(session, [eraser], isBroughtBy(session, eraser, unpushed) ? unpushed : [], new Map());
  session.commit(eraser.tree(session.tip()), { op: "redact", message });
  await session.save();
  await eraseFromFolder(session);
  await commitFolder(session);
  await saveAndUpdate(session);
  if (session.settings.remote) reportUnshared(session);
}

async function outOfReach(reader: Reader): Promise<Report["warnings"]> {
  const { base, head } = reader;
  if (!reader.tip().item(PURGES)) return [];
  const branch = branchOf(reader);
  const signer = verifierOf(reader).requires(head) && verifierOf(reader).policies.signerOf(base ?? head);
  const inClones = {
    code: "still-in-clones",
    message: `A clone of the code that has fetched ${branch} keeps them too. In each: git fetch --prune && git reflog expire --expire-unreachable=now --all && git gc --prune=now`,
  };
  const shared = [
    {
      code: "still-on-host",
      message:
        "The host keeps the old commits, unreachable, until it prunes them. On a server of your own run git gc --prune=now. Otherwise ask its support, and close pull requests that show them.",
    },
    ...((await mayBeInCodeRepository(reader.context)) ? [inClones] : []),
    {
      code: "teammates-follow",
      message: signer
        ? `Each teammate's next sync cleans their copy. Older signatures are gone, so a job with --expect-signer should name ${signer}.`
        : "Each teammate's copy is cleaned when they run: tmem sync --accept-rewrite",
    },
  ];
  const home = {
    code: "still-at-home",
    message:
      "Notes at home are never changed, here or elsewhere. Their owners edit them, then run: tmem gc --erase <path>",
  };
  return base ? [...shared, home] : [home];
}

/** Brings in what teammates have pushed, since that may hold the text too. Only a purge cannot do without. */
async function catchUp(context: WorkspaceContext, options: EraseOptions): Promise<Report["warnings"]> {
  const isPurging = options.purge && !options.dryRun;
  const isShared = await withReader(context, ({ base }) => base !== null);
  if (!context.readSettings().remote && !(isPurging && isShared)) return [];
  const caughtUp = (options.dryRun ? fetch(context, {}) : pull(context, {})).then(() => []);
  return isPurging ? caughtUp : caughtUp.catch(asOfLastFetch);
}

interface Findings {
  text: string;
  digest: TextDigest;
  places: TextPlace[];
  /** Without the text. */
  reason: string;
}

type Outcome = Pick<Erasure, "outcome" | "head" | "attention" | "warnings">;

function isPresent({ kind, commit }: TextPlace): boolean {
  return kind !== "home" && commit === undefined;
}

async function purgeText(context: WorkspaceContext, { text, digest, places, reason }: Findings): Promise<Outcome> {
  const before = await withReader(context, (reader) => reader.tip().item(PURGES)?.id);
  const { head, attention, warnings } = await purge(context, {
    target: { text: digest },
    message: `Purge a text from history\n\n${reason}`,
    isOnDisk: places.some(isPresent),
    report: new ReportBuilder(),
  });
  return withReader(context, async (reader) => {
    const hasChanged = reader.tip().item(PURGES)?.id !== before || places.some(({ branch }) => branch);
    // A run that finishes an earlier one finds nothing, and has the same to tell.
    if (readPurges(reader.tip()).some((one) => one.text && findText(text, one.text).length > 0))
      warnings.push(...(await outOfReach(reader)));
    return { outcome: hasChanged ? "purged" : "unchanged", head, attention, warnings };
  });
}

async function redactText(context: WorkspaceContext, { digest, places, reason }: Findings): Promise<Outcome> {
  let outcome: Erasure["outcome"] = "unchanged";
  const { head, attention, warnings } = await erasing(context, new ReportBuilder(), async (session) => {
    const eraser = new TextEraser(session.objects, digest);
    if (!places.some(isPresent) && !isBroughtBy(session, eraser, unpushedCommits(session))) return;
    await replaceInPresent(session, eraser, `Redact a text\n\n${reason}`);
    outcome = "replaced";
  });
  if (await withReader(context, ({ objects }) => places.some(({ commit }) => commit && objects.has(commit)))) {
    warnings.push({
      code: "still-in-history",
      message:
        "History or a proposal still holds the text. If it is a secret, rotate it. To erase it there too, run this again with --purge.",
    });
  }
  return { outcome, head, attention, warnings };
}

export async function eraseText(context: WorkspaceContext, text: string, options: EraseOptions): Promise<Erasure> {
  const { dryRun, reason = "" } = options;
  checkText(text);
  if (!dryRun) checkReason(reason);
  if (options.purge && !dryRun) await refuseUnfitPurger(context);
  const digest = digestOf(text, context.randomId());
  const warnings = await catchUp(context, options);
  const cleanReason = await withoutPurged(context, reason);
  const findings = await withSession(context, { dryRun: true }, async (session): Promise<Findings> => {
    await planStatus(session);
    session.report.warnings.clear();
    const eraser = new TextEraser(session.objects, digest);
    refuseClashes(session, eraser, session.tip());
    if (!dryRun) refuseHomeMessage(session, eraser.text(cleanReason));
    const places = allPlaces(session, eraser);
    for (const { kind, path = "" } of dryRun ? [] : places) if (kind === "home") warnOfHomeText(session, path);
    warnings.push(...shownWarnings(session));
    return { text, digest, places, reason: eraser.text(cleanReason) };
  });
  const { places } = findings;
  warnings.push(...(await inOtherMemories(context, digest)));
  if (dryRun) return { places, outcome: "listed", attention: false, warnings };
  const result = await (options.purge ? purgeText : redactText)(context, findings);
  const untold = warnings.filter(({ message }) => !result.warnings.some((told) => told.message === message));
  return { places, ...result, warnings: [...untold, ...result.warnings] };
}

/** Redacts an entry unless that has been done, shares its tombstone, and takes it out of history. */
export async function purgeEntry(context: WorkspaceContext, target: string, typed: string): Promise<Report> {
  checkReason(typed);
  await refuseUnfitPurger(context);
  const report = new ReportBuilder();
  await catchUp(context, { purge: true });
  const reason = await withoutPurged(context, typed);
  const [path, isRedacted] = await withSession(context, { dryRun: true }, (session) => {
    const spelt = normalizePath(session, target);
    const isRedacted = session.guards.redactions.covers(spelt);
    if (isRedacted) refuseHomeMessage(session, reason);
    return [spelt, isRedacted] as const;
  });
  const redaction = isRedacted ? undefined : await redact(context, target, reason);
  if (redaction?.warnings.some(({ code }) => code === "never-shared")) return redaction;
  const redacted = redaction?.warnings ?? [];
  // Teammates learn from the tombstone which versions to drop.
  if (await withReader(context, ({ base }) => base !== null)) await sync(context, {});
  const result = await purge(context, { target: { path }, message: `Purge ${path} from history\n\n${reason}`, report });
  const warnings = [...redacted.filter(({ code }) => code !== "still-in-history"), ...result.warnings];
  return { ...result, warnings: [...warnings, ...(await withReader(context, outOfReach))] };
}

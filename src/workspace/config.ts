import { resolve } from "node:path";
import { TmemError } from "../core/errors.js";
import { problemOf } from "../core/json.js";
import type { Field } from "../core/request.js";
import * as requests from "../core/requests.generated.js";
import type { Manifest, Policy, Settings, SettingValue } from "../core/types.generated.js";
import * as valid from "../core/validators.generated.js";
import { DEFAULT_TIMEOUTS, type WorkspaceContext } from "../engine/context.js";
import { type Reader, withReader } from "../engine/reader.js";
import { shareModeOf } from "../engine/relation.js";
import { refuseSecretMessage } from "../engine/revisions.js";
import { type Session, withSession } from "../engine/session.js";
import { putJson } from "../metadata/files.js";
import { DEFAULT_LIMITS, MANIFEST, readManifest, SKIP_CI, withPolicy } from "../metadata/manifest.js";
import { filesOf, isMarkdown } from "../model/tree-diff.js";
import { parseRemote, redactUrl } from "../remote/url.js";
import { keyFile } from "../signing/signing-key.js";

const FIELDS = requests.Settings.properties;

/** A remote that a person names is no longer the clone's, nor one that only .tmem.json names. */
const OWN_ADDRESS = { "remote.name": undefined, "remote.push": undefined, "remote.token": undefined };

type Limit = keyof typeof DEFAULT_LIMITS;

function badSetting(message: string, hint = "tmem config --help lists the settings and their values."): TmemError {
  return new TmemError("bad-setting", message, { hint });
}

async function effective(reader: Reader): Promise<Record<string, SettingValue>> {
  const { settings } = reader;
  const { scopeId, policy } = readManifest(reader.tip());
  const { DEFAULT_STAMP_KEYS } = await import("../merge/text/index.js");
  const { DEFAULT_ZONES } = await import("../statements/zones.js");
  return {
    ...DEFAULT_TIMEOUTS,
    "remote.name": null,
    "remote.push": null,
    "remote.public": false,
    "remote.token": true,
    "commit.prefix": policy.commitPrefix ?? "",
    "signing.key": null,
    hosted: false,
    "hosted.block": "all",
    "merge.strategy": reader.hosted ? "entry" : "text",
    "merge.stampKeys": [...DEFAULT_STAMP_KEYS],
    "entries.include": [],
    "share.feedback": false,
    "share.mode": shareModeOf(reader),
    "share.default": policy.shareMode ?? "direct",
    contradictions: "all",
    "facts.duplicate": DEFAULT_ZONES.duplicate,
    "facts.conflict": DEFAULT_ZONES.conflict,
    "code.repository": null,
    embeddings: "off",
    "embeddings.model": null,
    "embeddings.runtime": null,
    "embeddings.url": null,
    ...settings,
    remote: settings.remote ? redactUrl(settings.remote) : null,
    "scope.id": scopeId,
    "limits.entryBytes": policy.entryBytes,
    "limits.depth": policy.depth,
    "limits.entries": policy.entries,
  };
}

export async function listSettings(context: WorkspaceContext): Promise<Record<string, SettingValue>> {
  const settings = await withReader(context, effective);
  return Object.fromEntries(Object.entries(settings).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export async function getSetting(context: WorkspaceContext, key: string): Promise<SettingValue> {
  const settings = await withReader(context, effective);
  if (!Object.hasOwn(settings, key)) throw badSetting(`There is no setting "${key}".`);
  return settings[key] ?? null;
}

/** A value typed on a command line is text, whatever its type. What does not convert is left for the schema to refuse. */
function convert(value: SettingValue, type: Field["type"]): SettingValue {
  if (typeof value !== "string" || type === "string") return value;
  if (type === "number") return value.trim() === "" ? value : Number(value);
  if (type === "array")
    return value
      .replace(/^\[(".*")?\]$/, "$1")
      .split(",")
      .map((item) => item.trim().replace(/^"(.*)"$/, "$1"))
      .filter(Boolean);
  return /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
}

function namesFolder(key: string, value: string): boolean {
  return (
    key === "embeddings.runtime" || key === "code.repository" || (key === "embeddings.model" && value.startsWith("."))
  );
}

async function setLocal(session: Session, key: keyof Settings, typed: SettingValue): Promise<void> {
  const named = key === "signing.key" && typeof typed === "string" ? keyFile(typed, session.context.env) : typed;
  const value = typeof named === "string" && namesFolder(key, named) ? resolve(named) : named;
  const converted =
    key === "remote" && typeof value === "string"
      ? parseRemote(value, process.cwd()).url
      : convert(value, FIELDS[key].type);
  // Read again under the lock, so that two settings changed at once both last.
  const settings: unknown = {
    ...session.context.readSettings(),
    ...(key === "remote" && OWN_ADDRESS),
    [key]: converted ?? undefined,
  };
  if (!valid.Settings(settings)) throw badSetting(`That value is not valid: ${problemOf(valid.Settings)}.`);
  const { duplicate, conflict } = (await import("../statements/units.js")).zonesOf(settings);
  if (duplicate > conflict)
    throw badSetting("facts.duplicate cannot be above facts.conflict.", "Set the other one first.");
  session.context.writeSettings(settings);
}

/** A limit below what the team already has would make the next fresh clone reject those entries for everyone. */
function refuseIfExceeded(session: Session, limit: Limit, policy: Policy): void {
  const files = [...filesOf(session.tip())];
  const measure = ([path, blob]: [string, string]): number =>
    limit === "depth" ? path.split("/").length - 1 : session.objects.sizeOf(blob);
  const culprit =
    limit === "entries" ? undefined : files.find((file) => isMarkdown(file[0]) && measure(file) > policy[limit]);
  if (culprit || (limit === "entries" && files.length > policy.entries)) {
    throw badSetting(
      `${culprit?.[0] ?? "The memory"} is already over that limit.`,
      "Bring it under the limit and commit, or choose a higher one.",
    );
  }
}

async function setLimit(session: Session, limit: Limit, value: SettingValue): Promise<void> {
  const tree = session.tip();
  const old = readManifest(tree);
  const manifest: unknown = {
    ...old,
    policy: { ...old.policy, [limit]: convert(value, "number") ?? DEFAULT_LIMITS[limit] },
  };
  if (!valid.Manifest(manifest))
    throw badSetting(`That value is not valid: ${problemOf(valid.Manifest).replace("policy/", "limits.")}.`);
  const { policy }: Manifest = manifest;
  if (policy[limit] === old.policy[limit]) return;
  if (policy[limit] < old.policy[limit]) refuseIfExceeded(session, limit, policy);
  putJson(tree, MANIFEST, manifest);
  session.commit(tree, { op: "config", message: `Set limits.${limit} to ${policy[limit]}` });
  await session.save();
}

/** Whoever asks for review goes on pushing directly, since someone must share that rule and the decisions. */
async function setDefaultMode(session: Session, value: SettingValue): Promise<void> {
  const shareMode = value ?? "direct";
  if (shareMode !== "direct" && shareMode !== "propose") throw badSetting("share.default is direct or propose.");
  const tree = session.tip();
  const old = readManifest(tree);
  if (shareMode === (old.policy.shareMode ?? "direct")) return;
  if (shareModeOf(session) === "propose")
    throw badSetting(
      "This workspace proposes, and team policy cannot be proposed.",
      "First run: tmem config share.mode direct",
    );
  if (shareMode === "propose") await setLocal(session, "share.mode", "direct");
  putJson(tree, MANIFEST, withPolicy(old, { ...old.policy, shareMode }));
  session.commit(tree, { op: "config", message: `Set share.default to ${shareMode}` });
  await session.save();
}

async function setCommitPrefix(session: Session, value: SettingValue): Promise<void> {
  const tree = session.tip();
  const old = readManifest(tree);
  const commitPrefix = value === null ? (session.settings["remote.name"] ? SKIP_CI : undefined) : String(value).trim();
  const manifest: unknown = { ...old, policy: { ...old.policy, commitPrefix } };
  if (!valid.Manifest(manifest)) throw badSetting("commit.prefix is one line of up to 100 characters.");
  refuseSecretMessage(commitPrefix);
  if (commitPrefix === old.policy.commitPrefix) return;
  putJson(tree, MANIFEST, manifest);
  session.commit(tree, { op: "config", message: "Set commit.prefix" });
  await session.save();
}

/** Null puts a setting back to its default. Team policy changes by a commit, which the next push shares. */
export function setSetting(context: WorkspaceContext, key: string, value: SettingValue): Promise<void> {
  return withSession(context, {}, async (session) => {
    const limit = /^limits\.(.*)/.exec(key)?.[1] ?? "";
    if (Object.hasOwn(DEFAULT_LIMITS, limit)) return setLimit(session, limit as Limit, value);
    if (key === "commit.prefix") return setCommitPrefix(session, value);
    if (key === "share.default") return setDefaultMode(session, value);
    if (key === "scope" || key === "scope.id")
      throw badSetting(`${key} is fixed for a workspace.`, "For another scope, clone it into another folder.");
    if (Object.hasOwn(FIELDS, key)) return setLocal(session, key as keyof Settings, value);
    throw badSetting(`There is no setting "${key}".`);
  });
}

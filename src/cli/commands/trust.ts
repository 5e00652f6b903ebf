import { badUsage } from "../../core/errors.js";
import type { TrustList, Verification } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import { command, switchFlag, textFlag } from "../command.js";
import { readInput } from "../input.js";
import { formatErasure } from "../print/erasure.js";
import { inline, type Style } from "../terminal.js";

const USAGES = new Map([
  ["add", ["<email>", "<public key file>"]],
  ["remove", ["<email or fingerprint>"]],
  ["list", []],
  ["require", []],
]);

function formatKeys({ required, keys }: TrustList, style: Style): string[] {
  const width = Math.max(0, ...keys.map(({ email }) => inline(email).length));
  const next =
    keys.length > 0 ? "To require them: tmem trust require" : "To list a key: tmem trust add <email> <public key file>";
  return [
    ...keys.map(({ email, fingerprint }) => `  ${inline(email).padEnd(width)}  ${style.dim(fingerprint)}`),
    required ? "Signatures are required." : `Signatures are not required. ${next}`,
  ];
}

const trust = command({
  usage: "trust <action> [who] [key]",
  group: "safety",
  describe: "List the SSH keys that may change the memory, and require their signatures",
  positionals: {
    action: "add, remove, list or require",
    who: "An e-mail address; for remove, also a fingerprint",
    key: "A public key's file",
  },
  flags: { off: switchFlag("With require: stop requiring signatures") },
  examples: [
    ["trust add ana@example.com ~/.ssh/id_ed25519.pub", "Trust a key"],
    ["trust require", "Reject what no trusted key signed"],
  ],
  async run({ action, who, key, off }, cli) {
    const words = USAGES.get(action);
    if (!words) throw badUsage(`There is no action "${action}".`, `Choose one of: ${[...USAGES.keys()].join(", ")}`);
    if ([who, key].filter((word) => word !== undefined).length !== words.length || (off && action !== "require"))
      throw badUsage("Those are not the action's arguments.", `Use: ${["tmem trust", action, ...words].join(" ")}`);
    const keys = (await cli.workspace()).trust();
    const act = async (): Promise<TrustList> => {
      if (action === "add") return keys.add(who ?? "", String(await readInput(key ?? "", 1)));
      if (action === "remove") return keys.remove(who ?? "");
      return action === "require" ? keys.require(!off) : keys.list();
    };
    const list = await act();
    const isChange = action !== "list";
    return cli.done(list, [...formatKeys(list, cli.style), ...(isChange ? ["To share: tmem sync"] : [])], !isChange);
  },
});

function formatVerification(result: Verification, style: Style): string[] {
  const { ok, objects, commits, signed, problems, repairs } = result;
  const isDamaged = problems.some(({ code }) => /^(damaged|missing|broken)-/.test(code));
  const failure = isDamaged
    ? "The store is damaged. To rebuild it, keeping your files: tmem verify --repair"
    : "The store is intact, but its history has been tampered with.";
  return [
    ...repairs.map((repair) => `  ${style.green("repaired")}  ${inline(repair)}`),
    ...problems.map(
      ({ severity, message }) =>
        `  ${style[severity === "error" ? "red" : "yellow"](severity.padEnd(8))}  ${inline(message)}`,
    ),
    ok ? `The store is sound: ${count(objects, "object")} and ${count(commits, "commit")}, ${signed} signed.` : failure,
  ];
}

const verify = command({
  usage: "verify",
  group: "safety",
  describe: "Check every object, signature, record and ref of the store",
  flags: { repair: switchFlag("Rebuild what is damaged from the remote and the folder") },
  examples: [["verify --repair", "Mend a damaged store, keeping every local edit"]],
  async run({ repair }, cli) {
    const result = await (await cli.workspace()).verify({ repair });
    cli.done(result, formatVerification(result, cli.style), !result.ok);
    return result.ok ? 0 : 1;
  },
});

const redact = command({
  usage: "redact [path]",
  group: "safety",
  describe: "Remove an entry or a text from every folder, and with --purge from history",
  positionals: { path: "The entry" },
  flags: {
    text: textFlag("Instead of an entry: replace this with [redacted], in any letter case"),
    reason: textFlag("Why, for the ledger. Quote nothing"),
    purge: switchFlag("Rewrite the team's history without it, and push that. This cannot be undone"),
    "dry-run": switchFlag("With --text: list each place, and change nothing"),
    lift: switchFlag("Free a redacted path for a new entry"),
  },
  examples: [
    ['redact customers.md --reason "Holds personal data"', "Take it back from the whole team"],
    ['redact --text "Jane Doe" --dry-run', "Where does her name stand?"],
    ['redact --text "Jane Doe" --reason "She asked us to" --purge', "Erase it, history included"],
  ],
  async run({ path, text, reason = "", lift, purge, "dry-run": dryRun }, cli) {
    if ((path === undefined) === (text === undefined))
      throw badUsage(
        "Name an entry or a text, and not both.",
        'Use: tmem redact <path>, or tmem redact --text "<text>"',
      );
    if (lift && (purge || path === undefined))
      throw badUsage("--lift takes only a path.", "Use: tmem redact <path> --lift");
    if (dryRun && path !== undefined)
      throw badUsage("--dry-run goes with --text.", "To see an entry's versions: tmem log <path>");
    const workspace = await cli.workspace();
    if (path === undefined) {
      const result = await workspace.redactText(text ?? "", { reason, purge, dryRun });
      cli.done(result, formatErasure(result, cli.style), dryRun);
      cli.warn(result.warnings);
      return 0;
    }
    const entry = cli.entryPath(workspace, path);
    if (lift) return cli.report(await workspace.liftRedaction(entry), "commit");
    const report = await workspace.redact(entry, { reason, purge });
    if (!purge) return cli.report(report, "commit");
    cli.done(report, `Purged ${entry} from the memory and its history.`);
    cli.warn(report.warnings);
    return 0;
  },
});

export const TRUST = [trust, verify, redact];

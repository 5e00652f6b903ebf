import { existsSync } from "node:fs";
import { unicodeTextOf } from "../../core/encoding.js";
import { badUsage, TmemError } from "../../core/errors.js";
import type { NewFact } from "../../core/types.generated.js";
import { count } from "../../core/words.js";
import type { Facts, Workspace } from "../../index.js";
import { splitLines } from "../../markdown/lines.js";
import type { Cli } from "../cli.js";
import { command, switchFlag, textFlag } from "../command.js";
import { inputName, readInput } from "../input.js";
import { formatFacts, formatRecalled, formatStats, formatStored } from "../print/facts.js";

/** Room for ten thousand facts with long vectors. */
const MAX_BATCH_MIB = 256;

const listFlag = (describe: string, alias?: string) => ({ ...textFlag(describe, alias), array: true as const });
const TAG_FLAG = { tag: listFlag("Only what has this tag; repeat it for any of several", "tags") };
const EXPIRED_FLAG = { "include-expired": switchFlag("What has expired or is superseded too", "all") };
const VECTOR_FLAGS = {
  embedding: textFlag("A vector of your own, as a JSON list"),
  "embedding-model": textFlag("The model that made that vector"),
};

const factsOf = async (cli: Cli): Promise<Facts> => (await cli.workspace()).facts();
const tagsOf = (typed?: string[]): string[] | undefined =>
  typed?.flatMap((tags) => tags.split(",").map((tag) => tag.trim())).filter(Boolean);
const numberOf = (typed?: string): number | undefined => (typed === undefined ? undefined : Number(typed));

/** The workspace checks what it holds. */
const BATCH_FORMAT = "A batch has one JSON object to a line, with no brackets, commas or comments around them.";

function jsonOf<T>(what: string, typed: string | undefined, hint = "Check its quoting."): T | undefined {
  try {
    return typed === undefined ? undefined : JSON.parse(typed);
  } catch {
    throw badUsage(`${what} is not valid JSON.`, hint);
  }
}

const add = command({
  usage: "add [text]",
  group: "facts",
  describe: "Store a fact, and say what it repeats or contradicts",
  positionals: { text: "One statement that stands alone, or - for stdin" },
  flags: {
    tag: listFlag("A label; repeat it for several", "tags"),
    source: textFlag("Where it was learnt"),
    metadata: textFlag("A JSON object to keep with it"),
    expires: textFlag("When it stops being true: a day or an RFC 3339 time", "expires-at"),
    ...VECTOR_FLAGS,
    batch: textFlag("Store a file of JSON facts, one to a line, as one commit; - for stdin"),
  },
  examples: [
    ['add "Auth uses JWT with RS256" --tag auth', "Store one"],
    ["add --batch facts.jsonl --source import", "Store many; the flags are their defaults"],
  ],
  async run({ text, batch, ...flags }, cli) {
    if ((text === undefined) === (batch === undefined))
      throw badUsage("Give either a fact or --batch.", 'tmem add "Auth uses JWT with RS256"');
    const read = async (file: string): Promise<string> =>
      unicodeTextOf(await readInput(file, MAX_BATCH_MIB, "Split it, and add each part by itself."), inputName(file));
    const defaults = {
      source: flags.source,
      tags: tagsOf(flags.tag),
      metadata: jsonOf<NewFact["metadata"]>("--metadata", flags.metadata),
      expires_at: flags.expires,
      embedding: jsonOf<number[]>("--embedding", flags.embedding),
      embedding_model: flags["embedding-model"],
    };
    const facts = await factsOf(cli);
    const given =
      text === undefined
        ? splitLines(await read(batch as string)).flatMap((line, i) =>
            line.trim() === "" ? [] : [jsonOf(`Line ${i + 1}`, line, BATCH_FORMAT) as NewFact],
          )
        : [{ text: text === "-" ? await read(text) : text }];
    const result = await facts.store({ entries: given.map((entry) => ({ ...defaults, ...entry })) });
    cli.warn(result.warnings ?? []);
    return cli.done(result, formatStored(result, cli.style), result.conflicts.length > 0);
  },
});

const recall = command({
  usage: "recall [query]",
  group: "facts",
  describe: "Search the facts and every other entry",
  positionals: { query: "Words to look for" },
  flags: {
    ...TAG_FLAG,
    "boost-tag": listFlag("Rank what has this tag higher"),
    "max-results": textFlag("At most this many (default 10)", "n"),
    "max-tokens": textFlag("A budget for the whole reply, at three bytes a token"),
    "recency-weight": textFlag("From 0 to 1: how much newer results are preferred"),
    "min-relevance": textFlag("From 0 to 1: leave out weaker matches"),
    ...EXPIRED_FLAG,
    ...VECTOR_FLAGS,
  },
  examples: [['recall "how are tokens signed"', "The ten best matches"]],
  async run({ query, ...flags }, cli) {
    const result = await (await factsOf(cli)).recall({
      query,
      query_embedding: jsonOf("--embedding", flags.embedding),
      embedding_model: flags["embedding-model"],
      tags: tagsOf(flags.tag),
      boost_tags: tagsOf(flags["boost-tag"]),
      max_results: numberOf(flags["max-results"]),
      max_tokens: numberOf(flags["max-tokens"]),
      recency_weight: numberOf(flags["recency-weight"]),
      min_relevance: numberOf(flags["min-relevance"]),
      include_expired: flags["include-expired"],
    });
    cli.warn(result.warnings ?? []);
    return cli.print(result, () => formatRecalled(result, query ?? "", cli.style));
  },
});

const list = command({
  usage: "list",
  group: "facts",
  describe: "List the facts and all other notes, oldest first",
  flags: { ...TAG_FLAG, source: textFlag("Only those from this source"), ...EXPIRED_FLAG },
  examples: [["list --tag auth", "The active facts about auth"]],
  async run({ tag, source, "include-expired": include_expired }, cli) {
    const result = await (await factsOf(cli)).list({ tags: tagsOf(tag), source, include_expired });
    cli.warn(result.warnings ?? []);
    return cli.print(result, () =>
      formatFacts(result.memories, 'Nothing to list. To store a fact: tmem add "<text>"', cli.style),
    );
  },
});

const REASON_FLAG = { message: textFlag("Why; teammates' agents are told", "m") };

/** A file here is named as from this folder. Anything else is a fact's id, or a path from the top of the memory. */
const noteName = (cli: Cli, workspace: Workspace, typed: string): string =>
  existsSync(typed) && /\.\w+$/.test(typed) ? cli.entryPath(workspace, typed) : typed;

const supersede = command({
  usage: "supersede <old> [new]",
  group: "facts",
  describe: "Retire a note or a fact in favour of another",
  positionals: { old: "The path or id of what is out of date", new: "The path or id of what replaces it" },
  flags: REASON_FLAG,
  examples: [
    ['supersede auth.md auth-v2.md -m "Sessions replaced JWT"', "Agents get only the new note, and are told why"],
    ["supersede 3f2a9c1b7d40 91be04c2a6f3", "End the contradiction between two facts"],
  ],
  async run({ old, new: successor, message: reason }, cli) {
    const workspace = await cli.workspace();
    const [old_id, new_id] = [noteName(cli, workspace, old), successor && noteName(cli, workspace, successor)];
    const result = await workspace.facts().supersede({ old_id, new_id, reason });
    cli.warn(result.warnings ?? []);
    return cli.done(result, "Superseded. To share: tmem sync");
  },
});

const expire = command({
  usage: "expire <id>",
  group: "facts",
  describe: "Retire a note or a fact, keeping its file",
  positionals: { id: "A note's path, or a fact's id" },
  flags: REASON_FLAG,
  examples: [['expire freeze.md -m "Lifted after the audit"', "Agents no longer get it, and are told why"]],
  async run({ id, message: reason }, cli) {
    const workspace = await cli.workspace();
    const result = await workspace.facts().expire({ ids: [noteName(cli, workspace, id)], reason });
    if (result.unknown)
      throw new TmemError("not-found", `There is no note or fact ${result.unknown[0]}.`, {
        hint: "tmem list --all gives the ids and paths.",
      });
    cli.warn(result.warnings ?? []);
    return cli.done(result, result.expired > 0 ? "Expired. To share: tmem sync" : "It had expired already.");
  },
});

const forget = command({
  usage: "forget [id]",
  group: "facts",
  describe: "Delete facts; history keeps them",
  positionals: { id: "A fact's id" },
  flags: {
    ...TAG_FLAG,
    "older-than": textFlag('Only those made before a day, or older than an age such as "90 days"'),
  },
  examples: [['forget --tag scratch --older-than "30 days"', "Those that match both"]],
  async run({ id, tag, "older-than": older_than }, cli) {
    const ids = id === undefined ? undefined : [id];
    const result = await (await factsOf(cli)).forget({ ids, tags: tagsOf(tag), older_than });
    if (id !== undefined && !tag && !older_than && result.removed === 0)
      throw new TmemError("not-found", `There is no fact ${id}.`, {
        hint: "tmem list --all gives the ids. Any other note goes when you delete its file.",
      });
    return cli.done(result, `Forgot ${count(result.removed, "fact")}.`);
  },
});

const stats = command({
  usage: "stats",
  group: "facts",
  describe: "Count the facts and all other notes",
  examples: [["stats", "Active, expired and by source"]],
  async run(_, cli) {
    const result = await (await factsOf(cli)).stats();
    return cli.print(result, () => formatStats(result));
  },
});

export const FACTS = [add, recall, list, supersede, expire, forget, stats];

// npm run bench -- recall [file]: tmem's word index against MiniSearch's, for speed and, given queries, for ranking.
// The file is gzipped JSON: { notes: { path: text }, queries: [{ query, path }] }.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import MiniSearch from "minisearch";
import { queryTerms } from "../../src/search/terms.js";
import { corpusOf } from "./indexes.js";

type Search = (query: string) => string[];

const FACTS = 50_000;
const ROUNDS = 20;
const SAYINGS = ["listens on port", "keeps logs for", "retries up to", "has a queue limit of", "times out after"];

const ENGINES: Record<string, (notes: [string, string][]) => Search> = {
  tmem(notes) {
    const corpus = corpusOf(notes);
    return (query) =>
      corpus
        .match(queryTerms(query))
        .sort((a, b) => b.relevance - a.relevance)
        .slice(0, 10)
        .map(({ path }) => path);
  },
  MiniSearch(notes) {
    const index = new MiniSearch({ fields: ["id", "text"] });
    index.addAll(notes.map(([id, text]) => ({ id, text })));
    return (query) =>
      index
        .search(query)
        .slice(0, 10)
        .map(({ id }) => id);
  },
};

/** In milliseconds of CPU time, which other load on the machine changes least. */
function timed<T>(work: () => T): [T, number] {
  const before = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(before);
  return [result, (user + system) / 1000];
}

export async function run(file?: string): Promise<void> {
  const facts = Array.from({ length: FACTS }, (_, n): [string, string] => [
    `facts/${n}.md`,
    `Service ${n} ${SAYINGS[n % SAYINGS.length]} ${(n * 7919) % 9000}`,
  ]);
  const data = file && JSON.parse(gunzipSync(readFileSync(file)).toString());
  console.log(`| | Indexing ${FACTS} facts | A query that matches all | MRR@10 |`);
  for (const [name, build] of Object.entries(ENGINES)) {
    const [search, indexing] = timed(() => build(facts));
    search("service");
    const [, querying] = timed(() => Array.from({ length: ROUNDS }, (_, i) => search(`service ${i} port`)));
    const find = data && build(Object.entries(data.notes));
    const places: number[] = data?.queries.map(({ query, path }) => find(query).indexOf(path) + 1) ?? [];
    const mrr = places.reduce((sum, place) => sum + (place && 1 / place), 0) / places.length;
    console.log(
      `| ${name} | ${indexing.toFixed(0)} ms | ${(querying / ROUNDS).toFixed(1)} ms | ${data ? mrr.toFixed(3) : ""} |`,
    );
  }
}

/**
 * Prints the detector's figures for docs/internals/benchmarks.md, and the weights for statements/weights.ts.
 *
 *   npx esbuild test/bench/detector.ts --bundle --platform=node | node - <data folder>
 */
import { compareTexts } from "../../src/statements/compare.js";
import { type Data, type LabelledPair, readData } from "./detector-data.js";
import { fitWeights } from "./detector-fit.js";
import { hinted, shown } from "./detector-folders.js";

const ratio = (part: number, whole: number) => `${whole ? (part / whole).toFixed(2) : "-"} (${part}/${whole})`;
const conflictsOf = (pairs: LabelledPair[]) => pairs.filter(({ label }) => label === "conflict");

function printTable(header: string[], rows: (string | number)[][]): void {
  for (const cells of [header, header.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}

/** Each pair is judged by weights that were fitted without its repository. */
function reportFacts({ instructions, merged, everyday }: Data): void {
  const mined = [...instructions, ...merged];
  const sources = new Set([...mined, ...everyday].map(({ source }) => source));
  const weights = new Map(
    [...sources].map((source) => [source, fitWeights(mined.filter((pair) => pair.source !== source))]),
  );
  const score = (pairs: LabelledPair[]): string[] => {
    const called = (kind: string) =>
      pairs.filter(({ a, b, source }) => compareTexts(a, b, weights.get(source)).kind === kind);
    const [flagged, joined] = [called("conflict"), called("duplicate")];
    return [
      ratio(conflictsOf(flagged).length, flagged.length),
      ratio(conflictsOf(flagged).length, conflictsOf(pairs).length),
      String(joined.filter(({ label }) => label === "duplicate").length),
      String(joined.filter(({ label }) => label !== "duplicate").length),
    ];
  };
  const sets = { "From merges": merged, "From instructions": instructions, "Breaking NLI": everyday };
  printTable(
    ["Pairs", "Count", "Conflict precision", "Conflict recall", "Duplicates merged", "Wrongly merged"],
    Object.entries(sets).map(([name, pairs]) => [name, pairs.length, ...score(pairs)]),
  );
  console.log("Weights, fitted on all mined pairs:", fitWeights(mined), "\n");
}

function reportFolders({ folders, instructions, merged }: Data): void {
  printTable(
    ["Folder", "Notes", "Shown: instructions", "Shown: merges", "Hinted, in order", "Hinted, as the last"],
    Object.entries(folders).map(([name, folder]) => {
      const own = hinted(folder);
      const found = [instructions, merged].map(conflictsOf).map((pairs) => ratio(shown(folder, pairs), pairs.length));
      return [name, Object.keys(folder).length, ...found, ratio(own.inOrder, own.of), ratio(own.last, own.of)];
    }),
  );
}

const [dir] = process.argv.slice(2);
if (dir === undefined)
  throw new Error("Name the folder that holds fact-pairs.jsonl, merges.jsonl.gz and folders.json.gz.");
const data = readData(dir);
reportFacts(data);
reportFolders(data);

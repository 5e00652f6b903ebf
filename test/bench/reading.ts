// npm run bench -- reading <tasks.json.gz> [1000 10000]: what a reader costs in a new process, against `status`.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { BIN, median, workbench } from "./processes.js";
import { realPath, writeRealNotes } from "./real-notes.js";

const QUERY = "why does the release workflow fail when tests time out";
const ROUNDS = 7;

export async function run(file?: string, ...sizes: string[]): Promise<void> {
  if (!file) throw new Error("Name a gzipped JSON file whose `texts` is a list of real notes.");
  const bench = workbench();
  const [probe, used] = [join(bench.root, "cpu.cjs"), join(bench.root, "cpu")];
  const report = `const { user, system } = process.cpuUsage(); require("fs").writeFileSync(${JSON.stringify(used)}, String(user + system));`;
  writeFileSync(probe, `process.on("exit", () => { ${report} });`);
  // A session's start puts the list off only where it finds a prompt hook.
  mkdirSync(join(bench.root, ".codex"));
  writeFileSync(join(bench.root, ".codex/hooks.json"), "tmem hook prompt");
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}\n`);
  console.log("| Work | CPU, ms | `status`, ms | Ratio |\n| --- | ---: | ---: | ---: |");
  try {
    for (const size of (sizes.length > 0 ? sizes : ["1000", "10000"]).map(Number)) {
      const dir = join(bench.root, String(size));
      const megabytes = writeRealNotes(dir, file, size);
      let input = "";
      const cpuOf = (...args: string[]): number => {
        bench.run(process.execPath, ["--require", probe, BIN, ...args], dir, input, [0, 1]);
        return Number(readFileSync(used, "utf8")) / 1000;
      };
      for (const command of ["init", "commit", "status"]) cpuOf(command);
      const row = (name: string, args: string[], prepare = (_round: number): unknown => 0, rounds = ROUNDS): void => {
        const pairs = Array.from(
          { length: rounds },
          (_, round) => [prepare(round), cpuOf(...args), cpuOf("status")] as number[],
        );
        const [ours, peer] = [1, 2].map((at) => median(pairs.map((pair) => pair[at])));
        const notes = `${size.toLocaleString("en-US")} notes (${megabytes.toFixed(0)} MB)`;
        console.log(`| ${name}, ${notes} | ${ours.toFixed(0)} | ${peer.toFixed(0)} | ${(ours / peer).toFixed(2)} |`);
      };
      const editOne = (round: number): void => {
        appendFileSync(join(dir, realPath(round)), `\nEdit ${round}.\n`);
        cpuOf("commit");
      };
      row("The first `recall`, which builds the index", ["recall", QUERY], undefined, 1);
      row("`recall`", ["recall", QUERY]);
      row("`recall` after one edit", ["recall", QUERY], editOne);
      row("`context --query`", ["context", "--query", QUERY]);

      // With a code repository, since the marks on the notes ask git about that.
      const code = join(bench.root, `code-${size}`);
      bench.run("git", ["init", "--quiet", code]);
      bench.run("git", ["commit", "--quiet", "--allow-empty", "-m", "Start"], code);
      cpuOf("config", "code.repository", code);
      const hook = (event: string): string[] => ["hook", event, "--client", "codex"];
      const start = (round: number): void => {
        input = JSON.stringify({ session_id: `${round}`, prompt: QUERY });
        cpuOf(...hook("session-start"));
      };
      row("The prompt hook, for the first task", hook("prompt"), start);
      row("The prompt hook, later", hook("prompt"));
      rmSync(dir, { recursive: true });
    }
  } finally {
    rmSync(bench.root, { recursive: true, force: true });
  }
}

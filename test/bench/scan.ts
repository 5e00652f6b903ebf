// npm run bench -- scan <tasks.json.gz> [notes]: the time and peak memory of reading every note, against `status`.
import { rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { timed, workbench } from "./processes.js";
import { writeRealNotes } from "./real-notes.js";

export async function run(file?: string, size = "2400"): Promise<void> {
  if (!file) throw new Error("Name a gzipped JSON file whose `texts` is a list of real notes.");
  const { root, attending, peak } = workbench();
  const dir = join(root, "notes");
  try {
    const megabytes = writeRealNotes(dir, file, Number(size));
    for (const command of ["init", "commit", "status"]) attending(dir, command);
    const measure = async (...args: string[]): Promise<number[]> => [
      await timed(() => attending(dir, ...args)),
      peak(),
    ];
    const [, peer] = await measure("status");
    console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}\n`);
    console.log(`| Work, on ${megabytes.toFixed(1)} MB of notes | ms | Peak, MB | Peak against \`status\` |`);
    console.log("| --- | ---: | ---: | ---: |");
    for (const [name, ...args] of [
      ["The first `check --scan`, which builds the index", "check", "--scan"],
      ["`check --scan`", "check", "--scan"],
      ["`tidy --dry-run`", "tidy", "--dry-run"],
    ]) {
      const [ms, held] = await measure(...args);
      console.log(`| ${name} | ${ms.toFixed(0)} | ${held.toFixed(0)} | ${(held / peer).toFixed(1)} |`);
    }
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

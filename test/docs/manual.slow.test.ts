// Runs every `sh` block of the user's pages, in order and as it is printed, with real git. stories.ts sets each scene.
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { codeTeam } from "../setup/code.js";
import { BIN } from "../support/cli.js";
import { scriptsOf, USER_PAGES } from "./pages.js";
import { NOTES, STORIES } from "./stories.js";

/** Ana and Ben, each with a clone of the code, a home of their own, and tmem on the PATH. */
function office() {
  const { root, remote, coder, bare, contents } = codeTeam();
  const bin = join(root, "bin");
  fs.mkdirSync(bin);
  fs.writeFileSync(join(bin, "tmem"), `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`, { mode: 0o755 });
  const [ana, ben] = ["Ana", "Ben"].map((name) => {
    const self = coder(name);
    Object.assign(self.env, { HOME: `${self.dir}-home`, PATH: bin + delimiter + self.env.PATH });
    fs.mkdirSync(self.env.HOME);
    const pathOf = (note) => join(self.git("config", "tmem.workspace"), note);
    return Object.assign(self, {
      pathOf,
      note: (path) => fs.readFileSync(pathOf(path), "utf8"),
      jot(notes) {
        for (const [path, text] of Object.entries(notes)) fs.writeFileSync(pathOf(path), text);
      },
    });
  });
  ana.commit({ "src/app.ts": "export {};\n" });
  ana.git("push", "--quiet", "-u", "origin", "main");
  ben.pullCode();
  ben.git("branch", "--set-upstream-to=origin/main");
  return { root, remote, ana, ben, bare, contents };
}

async function setUp({ ana, ben }) {
  await ana.ok("setup", "codex");
  ana.jot(NOTES);
  await ana.ok("sync");
  ana.publish();
  ben.pullCode();
  await ben.ok("setup", "codex");
}

test.each(USER_PAGES)(
  "the commands in %s work",
  async (page) => {
    const { isNewTeam, before = {}, skip = [], end } = STORIES[page];
    const team = office();
    if (!isNewTeam) await setUp(team);
    const cues = new Set(Object.keys(before));
    const blanks = {};
    let printed = "";
    for (const block of scriptsOf(page).filter((script) => !skip.some((text) => script.includes(text)))) {
      for (const cue of cues) {
        if (!block.includes(cue)) continue;
        cues.delete(cue);
        Object.assign(blanks, await before[cue](team));
      }
      const script = block
        .replace(/git@example\.com:team\/(\S+)/g, (_, name) => team.bare(name))
        .replace(/<([a-z]+)>/g, (blank, name) => blanks[name] ?? expect.fail(`No value for ${blank}`));
      const { status, stdout, stderr } = (block.startsWith("# Ben") ? team.ben : team.ana).start("bash", [
        "-ec",
        script,
      ]);
      expect(status, `${script}\n${stdout}\n${stderr}`).toBe(0);
      printed += stdout;
    }
    expect([...cues], "scenes for commands that the page no longer has").toEqual([]);
    await end(team, printed);
  },
  300_000,
);

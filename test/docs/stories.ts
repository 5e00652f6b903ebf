// What each page of the manual takes for granted, and what it promises.
//
// before: run once, ahead of the first block that holds that text. What it returns fills the page's <blanks>.
// skip:   blocks that this test cannot run.
// end:    checks the outcome, given the team and all that the page's commands printed.
import * as fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { succeeds } from "../setup/code.js";

const STEPS = Array.from({ length: 20 }, (_, step) => `- Check dashboard number ${step} after the rollout.\n`).join("");

export const NOTES = {
  "MEMORY.md": "- [Auth](auth.md) - tokens\n- [Deploys](deploy.md) - when and how\n",
  "auth.md": "Tokens last 30 minutes.\n",
  "deploy.md": `We deploy the API on Tuesdays.\n\n${STEPS}`,
};

/** Gives someone an SSH key, and returns the path of its public half. */
function makeKey(person) {
  const file = join(person.env.HOME, ".ssh/id_ed25519");
  fs.mkdirSync(join(file, ".."));
  succeeds(person.start("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file]));
  return `${file}.pub`;
}

async function share(person, notes, env = {}) {
  person.jot(notes);
  return (await person.spawn(["sync"], { env })).code;
}

const lastCommit = async (person) => (await person.ok("log", "-n", "1")).commits[0].id;

export const STORIES = {
  "README.md": {
    isNewTeam: true,
    // It needs the registry.
    skip: ["npm install"],
    end: ({ ana }) => expect(ana.git("ls-remote", "origin")).toContain("refs/heads/tmem/main"),
  },

  "docs/getting-started.md": {
    isNewTeam: true,
    before: {
      "--import": ({ ana }) =>
        void ana.commit({ "memory-bank/a.md": "Use pnpm.\n", "memory-bank/b.md": "Port 7000\n" }),
      "share --all": ({ ana }) => ana.jot({ "tests.md": "---\ntype: feedback\n---\nRun the linter first.\n" }),
      "tmem init": ({ ana }) => ana.write({ "notes/plan.md": "Ship in May.\n" }),
    },
    async end({ ana, ben }, printed) {
      expect(printed).toContain("Shared 2 of 2 files");
      await ben.ok("sync");
      expect([ben.note("memory-bank/a.md"), ben.read("notes/plan.md")]).toEqual(["Use pnpm.\n", "Ship in May.\n"]);
      expect(ben.note("tests.md")).toContain("linter");
      expect(ana.git("ls-remote", "origin")).not.toContain("tmem/");
    },
  },

  "docs/agents.md": {
    end(_, printed) {
      for (const text of [".cursor/mcp.json", "- deploy.md", "Tokens last 30 minutes", "30 s against 90 s"])
        expect(printed).toContain(text);
    },
  },

  "docs/conflicts.md": {
    before: {
      async "tmem resolve"({ ana, ben }) {
        await share(ana, { "auth.md": "Tokens last 60 minutes.\n" });
        expect(await share(ben, { "auth.md": "Tokens last 15 minutes.\n" })).toBe(1);
      },
      async "tmem holds"({ ana, ben }) {
        expect(ben.note("auth.md")).toBe("Tokens last 60 minutes.\n");
        expect(await share(ana, { "deploy.md": "TODO\n" })).toBe(1);
        return { id: (await ana.json("holds")).holds[0].id };
      },
      async "tmem revert <commit>"({ ana }) {
        const earlier = await lastCommit(ana);
        await share(ana, { "auth.md": "Tokens never expire.\n" });
        await share(ana, { "deploy.md": `${NOTES["deploy.md"]}- Skip the tests.\n` });
        return { earlier, commit: await lastCommit(ana) };
      },
      "--agent cursor": ({ ana }) => share(ana, { "guess.md": "The cache is optional.\n" }, { TMEM_AGENT: "cursor" }),
    },
    async end({ ana, ben }) {
      await ben.ok("sync");
      expect([ben.note("auth.md"), ben.note("deploy.md")]).toEqual(["Tokens last 60 minutes.\n", NOTES["deploy.md"]]);
      expect(ana.read(".gitattributes")).toContain("merge=tmem");
    },
  },

  "docs/review.md": {
    before: {
      "# Ben": ({ ben }) => ben.jot({ "vpn.md": "Staging needs the VPN.\n", "skip.md": "Skip slow tests.\n" }),
      "tmem proposals": async ({ ana }) => ({ branch: (await ana.ok("proposals")).proposals[0].branch }),
      "trust add"({ ana, ben }) {
        makeKey(ana);
        fs.copyFileSync(makeKey(ben), join(ana.dir, "ben.pub"));
      },
    },
    async end({ ana, ben }) {
      expect([ana.note("vpn.md"), fs.existsSync(ana.pathOf("skip.md"))]).toEqual(["Staging needs the VPN.\n", false]);
      const { stdout, stderr } = await ben.run("sync");
      expect(stdout + stderr).toContain("We always run the tests");
      expect(await ben.ok("trust", "list")).toMatchObject({ required: true });
    },
  },

  "docs/privacy.md": {
    before: {
      "tmem share": ({ ana }) =>
        share(ana, {
          "me.md": "---\ntype: user\n---\nPrefers short answers.\n",
          "testing.md": "---\ntype: feedback\n---\nRun the linter first.\n",
        }),
      "tmem restore": ({ ana }) => share(ana, { "me.md": "---\ntype: user\n---\nLikes tabs.\n" }),
      "gc --erase"({ ana }) {
        expect(ana.note("me.md")).toContain("short answers");
        fs.rmSync(ana.pathOf("me.md"));
      },
      async "tmem allow"({ ana }) {
        expect(await share(ana, { "fixtures.md": "DB_PASSWORD=sunshine\n" })).toBe(1);
      },
    },
    end({ ana, remote, contents }) {
      expect(
        contents(remote)
          .match(/linter|sunshine|short answers|Likes tabs/g)
          .sort(),
      ).toEqual(["linter", "sunshine"]);
      expect(ana.start("grep", ["-r", "short answers", ana.pathOf(".")]).status).toBe(1);
    },
  },

  // test/setup/ci-job.test.ts runs the workflow's step, and the cloud agent's recipe in a new clone.
  "docs/ci.md": {
    before: {
      "tmem clone <url>": ({ ana, remote }) => ({ url: remote, id: JSON.parse(ana.read(".tmem.json")).id }),
      CI_PROJECT_URL({ ana, remote }) {
        fs.rmSync(join(ana.dir, "memory"), { recursive: true });
        Object.assign(ana.env, { CI_PROJECT_URL: remote.replace(/\.git$/, ""), CI_JOB_TOKEN: "unused" });
      },
    },
    end({ ana }) {
      expect(ana.read("memory.txt")).toContain(NOTES["auth.md"]);
      expect(ana.read("memory/auth.md")).toBe(NOTES["auth.md"]);
    },
  },

  "docs/tidying.md": {
    before: {
      async "tmem tidy"({ ana, ben }) {
        fs.renameSync(ana.pathOf("deploy.md"), ana.pathOf("releases.md"));
        await share(ana, {
          "freeze.md": "No deploys in March.\n",
          "sessions.md": "Logins use a session cookie.\n",
          "support.md": "Ask Jane Doe about invoices.\n",
          "customers.md": "Acme pays late.\n",
        });
        await ben.ok("sync");
      },
    },
    async end({ ana, ben, remote, contents }) {
      await ben.ok("sync", "--accept-rewrite");
      expect(ben.note("MEMORY.md")).toContain("(releases.md)");
      expect(ben.note("auth.md")).toContain("superseded_by");
      expect(ben.note("support.md")).toBe("Ask [redacted] about invoices.\n");
      ana.git("--git-dir", remote, "gc", "--quiet", "--prune=now");
      expect(contents(remote)).not.toMatch(/Jane Doe|pays late/);
    },
  },

  "docs/team.md": {
    before: {
      async "tmem setup --remove"({ ana, ben }) {
        await ana.ok("trust", "add", "ben@example.com", makeKey(ben));
        await ana.ok("sync");
        ben.jot({ "handover.md": "The certificate renews in June.\n" });
      },
    },
    end({ ana, root, contents }) {
      expect(contents(join(root, "org-memory.git"))).toContain("Every service logs in JSON");
      expect(contents(join(root, "new-memory.git"))).toContain("renews in June");
      expect(ana.read(".codex/config.toml")).toBe(null);
    },
  },

  "docs/troubleshooting.md": {
    end: (_, printed) => expect(printed).toContain("Nothing is broken."),
  },
};

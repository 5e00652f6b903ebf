import { describe, test } from "vitest";
import { expectConflict, expectMerge, md } from "./expect-merge.js";

describe("one side made the other's change, and went further", () => {
  const base = md("- Lunch is at noon");
  const short = "- The proxy setting applies to all outbound requests from the build";

  test("an item with a sentence added stands for the plain one", () => {
    const long = base + md(`${short}. Ana set it up.`);
    expectMerge(base, base + md(short), long, long);
  });

  test("but not one with words put in, which may negate it or change what it is about", () => {
    expectConflict(base, base + md(short), base + md(short.replace("outbound", "outbound HTTP")));
    expectConflict(base, base + md(short), base + md(short.replace("to all", "to not all")));
    expectConflict(base, base + md(short), base + md(short.replace("proxy", "old proxy")));
  });

  test("a sentence with the other's change and one more stands for both", () => {
    const further = md("Ben deploys on Friday.");
    expectMerge(md("Ana deploys on Monday."), md("Ana deploys on Friday."), further, further);
  });

  test("and so does a paragraph", () => {
    const further = md("Use Redis.", "It is shared.");
    expectMerge(md("Use SQLite.", "It is local."), md("Use Redis.", "It is local."), further, further);
  });

  test("a longer value is still a rival", () => {
    expectConflict(md("Use Vue."), md("Use React."), md("Use React Native."));
    expectConflict(md("Port 80"), md("Port 81"), md("Port 81 or 82"));
  });

  test("a negation conflicts even with an edit that both made", () => {
    expectConflict(md("We deploy on Monday."), md("We deploy on Friday."), md("We never deploy on Friday."));
  });
});

describe("a change of form has no stake in the words", () => {
  test("a renumbered step can be deleted", () => {
    expectMerge(
      md("1. Install", "2. Build", "3. Ship it"),
      md("1. Build", "2. Ship it"),
      md("1. Install", "2. Build"),
      md("1. Build"),
    );
  });

  test("a renumbered step is not a copy of one in another list", () => {
    const text = (...steps: string[]) => md("## A", ...steps, "## B", "2. Tick the plan");
    const reworded = (value: string) => value.replaceAll("Tick the plan", "Tick the whole plan");
    const [base, ours] = [text("1. Tick the plan"), text("1. Review", "2. Tick the plan")];
    expectMerge(base, ours, reworded(base), reworded(ours));
  });
});

test("both sides replace a placeholder with their own item", () => {
  const notes = (...lines: string[]) => md("## Notes", "", ...lines);
  const [ana, ben] = ["- Ana owns billing", "- Use the VPN"];
  expectMerge(notes("None yet."), notes(ana), notes(ben), notes(ana, ben));
  expectConflict(notes("None yet."), notes("- Use npm"), notes("- Use pnpm"));
});

test("the later stamp stands in frontmatter that is not valid YAML", () => {
  const entry = (key: string) => (day: number) => md("---", "description: a: b", `${key}: 2026-01-0${day}`, "---");
  const [modified, due] = [entry("modified"), entry("due")];
  expectMerge(modified(1), modified(3), modified(2), modified(3));
  expectConflict(due(1), due(3), due(2));
});

test("one example that each side put in another place is not doubled", () => {
  const example = (label: string, code: string) => md(`${label}:`, "```sh", code, "```", "");
  const [linux, mac, bsd] = [example("Linux", "apt up"), example("Mac", "brew up"), example("BSD", "pkg up")];
  expectConflict(linux + mac, bsd + linux + mac, linux + mac + bsd);
});

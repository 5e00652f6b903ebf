import { expect, test } from "vitest";
import { split } from "../../src/model/fact/fields.js";
import { globsOf, isAlways } from "../../src/search/applicability.js";
import { ParsedNote } from "../../src/search/parsed-note.js";
import { summaryOf } from "../../src/search/summary.js";

const SAYS = "Run the migrations before the workers restart.";

test.each([
  [`# Deploy order\n\nDeploy order\n\nLast updated: 2025-03-01\n\n${SAYS}\n`, SAYS],
  [`# Deploy order\r\n\r\n_Last updated March 1, 2025_\r\n${SAYS}\r\n`, SAYS],
  [
    `# ADR-12: Deploy order\n**Status**: Accepted\n**Author:** Ana (platform)\n- Date: 2025-03-01\n\n## Why\n${SAYS}`,
    SAYS,
  ],
  [`---\ndescription: Deploy order\n---\n${SAYS}\n`, SAYS],
  [`# Schema first\n\nRun the migrations\nbefore the workers restart.\n`, `Schema first: ${SAYS}`],
  ["# Deploy order\n- Workers: last\n- Schema: first\n", "Workers: last; Schema: first"],
  [
    "# Deploy order\n**Never**: on Fridays.\n\nThe rest of this note is about other days.\n",
    "Never: on Fridays. The rest of this note is about other days.",
  ],
  ["The freeze ends on 2027-01-05.\n", "The freeze ends on 2027-01-05."],
  ["# Deploy order\n## Staging\n```\nmake\n```\n## Production\n| a | b |\n", "Staging; Production"],
  [
    "# 部署顺序\n\n更新：2025-03-01\n\n先运行数据库迁移，再重启所有的工作进程。\n",
    "部署顺序: 先运行数据库迁移，再重启所有的工作进程。",
  ],
])("the summary of %j", (text, summary) => {
  expect(summaryOf(new ParsedNote("ops/deploy-order.md", text))).toBe(summary);
});

test.each([
  ["paths: packages/web/**", ["packages/web/**"]],
  ['paths:\n  - "./src/*.{ts,tsx}"\n  - docs\\api', ["src/*.ts", "src/*.tsx", "docs/api"]],
  ["paths:\n  - **/*.sql\n  - db/**", ["**/*.sql", "db/**"]],
  ["globs: *.ts, src/{a,b}/**", ["*.ts", "src/a/**", "src/b/**"]],
  ["globs:", null],
])("the globs of %j", (header, globs) => {
  expect(globsOf(split(`---\n${header}\n---\n`))).toEqual(globs);
});

test("always is read as people type it", () => {
  const headers = ["always: true", 'always: "True"', "alwaysApply: yes # house rule", "always: false", "always:"];
  expect(headers.map((header) => isAlways(split(`---\n${header}\n---\n`)))).toEqual([true, true, true, false, false]);
});

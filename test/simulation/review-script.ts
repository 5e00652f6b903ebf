// Random scripts of a team in which several members propose and several review.
import fc from "fast-check";
import { FAULTS } from "./machine.js";

const PLAIN = { noNullPrototype: true };
const path = fc.constantFrom("a.md", "MEMORY.md", "dir/c.md", "d.md", "e.md", "f.md");
const edit = {
  path,
  line: fc.nat(4),
  how: fc.constantFrom("set", "append", "append", "drop"),
  charset: fc.constant("ascii"),
};
const step = (name, fields = {}) => fc.record({ do: fc.constant(name), ...fields }, PLAIN);
const review = step("review", {
  nth: fc.nat(3),
  verdict: fc.constantFrom("take", "take", "take", "decline"),
  entry: fc.option(fc.nat(3), { freq: 2 }),
});
/** Steps that one member takes in a row. */
const turn = (weight, ...steps) => ({
  weight,
  arbitrary: fc.tuple(fc.nat(4), ...steps).map(([who, ...rest]) => rest.map((one) => ({ ...one, who }))),
});

const turns = [
  turn(10, step("edit", edit), step("sync")),
  turn(3, step("edit", edit)),
  turn(1, step("delete", { path }), step("sync")),
  turn(1, step("rename", { path, to: path })),
  turn(5, review),
  turn(3, review, review),
  turn(5, step("sync")),
  turn(2, step("run", { command: fc.constantFrom("commit", "pull", "push") })),
  turn(2, step("resolve", { nth: fc.nat(3), take: fc.constantFrom("ours", "theirs", "both") })),
  turn(1, step("share-mode", { mode: fc.constantFrom("direct", "propose") })),
  turn(1, step("crash", { ...edit, fault: fc.constantFrom(...FAULTS), at: fc.nat(150), inUpdate: fc.boolean() })),
  turn(1, step("offline")),
];

/** The last two members start as proposers. */
const scriptsOf = (...kinds) =>
  fc
    .tuple(fc.integer({ min: 3, max: 5 }), fc.array(fc.oneof(...kinds), { maxLength: 24, size: "max" }))
    .map(([members, rest]) => ({
      members,
      strategy: "text",
      skews: [0, 0, 0, 0, 0],
      steps: [...[1, 2].map((last) => ({ do: "share-mode", who: members - last, mode: "propose" })), ...rest.flat()],
    }));

export const reviewScripts = scriptsOf(...turns);

const mention = step("mention", { path: fc.option(path, { freq: 4 }), line: fc.nat(1), commits: fc.boolean() });
const purge = step("purge", { isTrusted: fc.boolean(), killAt: fc.option(fc.nat(400), { freq: 2 }) });

export const purgeScripts = scriptsOf(...turns, turn(10, mention, step("sync")), turn(5, mention), turn(6, purge));

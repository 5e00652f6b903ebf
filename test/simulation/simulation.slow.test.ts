import { afterEach, expect, test, vi } from "vitest";
import { bundled } from "./bundled.js";

const {
  search,
  simulate,
  describeFailure,
  DiskNames,
  Draft,
  KeptNotes,
  Originals,
  Privacy,
  Replacer,
  Store,
  StoreView,
  WorkspaceContext,
} = await bundled(new URL("search.ts", import.meta.url));

afterEach(() => vi.restoreAllMocks());

test.each([1, 81, 161])("the promises hold in 80 schedules from number %i", { timeout: 600_000 }, async (first) => {
  const failure = await search(first, 80);
  expect(failure && describeFailure(failure)).toBeNull();
});

async function expectCaught(message) {
  const failure = await search(1, 300, { shrinkSeconds: 60 });
  expect(failure?.error.message).toMatch(message);
  expect(failure.script.steps.length).toBeLessThanOrEqual(8);
}

test("it catches a merge in which the server wins", async () => {
  const { combine } = Draft.prototype;
  vi.spyOn(Draft.prototype, "combine").mockImplementation(function (path, versions, strategy) {
    return versions.theirs === versions.base ? combine.call(this, path, versions, strategy) : versions.theirs;
  });
  await expectCaught("Edits are lost");
});

test("it catches a conflict whose record is dropped", async () => {
  const outcome = (path, base, local) => ({ path, state: "both-changed", base, local, remote: null });
  vi.spyOn(Draft.prototype, "dispute").mockImplementation(outcome);
  await expectCaught("Edits are lost");
});

test("it catches a file that is checked and then replaced, without a second look", async () => {
  const { replace } = Replacer.prototype;
  vi.spyOn(Replacer.prototype, "replace").mockImplementation(function (intent) {
    const fs = this.fs;
    const renameSync = (from, to) => {
      fs.renameSync(from, to);
      // Whatever was written since the check goes unseen.
      fs.unlinkSync(to);
      fs.writeFileSync(to, checked);
    };
    const checked = this.folder.read(intent.path, 1 << 20);
    return replace.call(Object.create(this, { fs: { value: { ...fs, renameSync } } }), intent);
  });
  await expectCaught("Edits are lost");
});

test("it catches a missing lock", async () => {
  vi.spyOn(WorkspaceContext.prototype, "lock").mockResolvedValue(() => {});
  await expectCaught(/Edits are lost|No such file|moved refs/);
});

test("it catches a missing journal", async () => {
  vi.spyOn(Replacer.prototype, "interrupted").mockReturnValue(null);
  await expectCaught("Edits are lost");
});

/** The steps pass as they are, and fail once the bug is planted. */
async function expectCaughtIn(steps, plant, message) {
  const script = { members: 2, strategy: "text", skews: [0, 0], steps: steps.map((step) => ({ who: 0, ...step })) };
  await simulate(script);
  plant();
  await expect(simulate(script)).rejects.toThrow(message);
}

const edit = (path, more) => ({ do: "edit", path, line: 0, how: "set", ...more });

test.each(["disk", "agent", "page"])("it catches a note that is shared once the %s has lost its header", (by) =>
  expectCaughtIn(
    [{ do: "spoil", by, style: 0, how: "lost" }],
    () => vi.spyOn(KeptNotes.prototype, "remember").mockReturnValue(),
    "A personal note reached the remote",
  ),
);

test.each(["disk", "agent", "page"])("it catches home text that the %s pastes or splits off", async (by) => {
  for (const step of [{ do: "paste", path: "a.md", how: "sentence" }, { do: "split" }]) {
    vi.restoreAllMocks();
    const plant = () => vi.spyOn(Originals.prototype, "find").mockReturnValue(undefined);
    await expectCaughtIn([{ ...step, by, style: 0 }], plant, "A personal note reached the remote");
  }
});

test("it catches unpushed edits that leave after their note is marked", () =>
  expectCaughtIn(
    [edit("a.md"), { do: "run", command: "commit" }, { do: "mark", by: "disk", path: "a.md" }],
    () => vi.spyOn(KeptNotes.prototype, "takeNew").mockReturnValue([]),
    "Edits to a marked note reached the remote",
  ));

test("it catches an index line that is left in the commits that are made again", () => {
  const { splitLines } = Privacy.prototype;
  return expectCaughtIn(
    [{ do: "mark-late", by: "disk", style: 0, at: null }],
    () =>
      vi.spyOn(Privacy.prototype, "splitLines").mockImplementation(function (...args) {
        return this.notes.isPast ? null : splitLines.apply(this, args);
      }),
    "A note that was marked in time reached the remote",
  );
});

test.each([
  ["a.md", (bytes) => bytes.toString("latin1")],
  ["wide.md", (bytes) => bytes.toString("utf16le")],
])("it catches a merge that writes %s as UTF-8", (path, decode) => {
  const { merge } = Draft.prototype;
  return expectCaughtIn(
    [edit(path, { charset: "windows" }), { do: "plain-edit", path, line: 3, how: "set" }],
    () =>
      vi.spyOn(Draft.prototype, "merge").mockImplementation(async function (...args) {
        return Buffer.from(decode(Buffer.from(await merge.apply(this, args))));
      }),
    "Bytes that nobody edited have changed",
  );
});

test.each(["disk", "agent", "put"])("it catches a stale copy from the %s that is taken for an edit", (by) => {
  const { readState } = Store.prototype;
  return expectCaughtIn(
    [{ do: "stale-copy", path: "a.md", by }],
    () =>
      vi.spyOn(Store.prototype, "readState").mockImplementation(function () {
        const state = readState.call(this);
        return state && { ...state, arrivals: undefined };
      }),
    "undid a teammate's edit",
  );
});

/** The same for Ben on a disk that takes several spellings for one. */
async function expectCaughtOn(disk, steps, plant, message = /A rename that nobody made|deep-equal/) {
  const script = { members: 2, strategy: "text", skews: [0, 0], disks: [null, disk], steps };
  await simulate(script);
  plant();
  await expect(simulate(script)).rejects.toThrow(message);
}

test("it catches a folder that is renamed back", () =>
  expectCaughtOn(
    "apfs",
    [
      { do: "litter", who: 1 },
      { do: "respell", who: 0, row: ["dir", "Dir"], nth: 0 },
      { do: "sync", who: 0 },
      { do: "sync", who: 1 },
    ],
    () => vi.spyOn(DiskNames.prototype, "makeWay").mockReturnValue(),
  ));

test("it catches an agent's write that reaches an entry under another spelling", () =>
  expectCaughtOn(
    "ntfs",
    [{ ...edit("A.md"), do: "agent-write", who: 1 }],
    () => {
      // Both the reader and the writer must take the one name for the other.
      const { get } = StoreView.prototype;
      vi.spyOn(StoreView.prototype, "get").mockImplementation(function (path) {
        return get.call(this, path.toLowerCase());
      });
      vi.spyOn(DiskNames.prototype, "rivalAt").mockReturnValue();
    },
    /under another spelling/,
  ));

test("it catches a decomposed name that is taken for a rename", () =>
  expectCaughtOn("hfs", [{ do: "sync", who: 1 }], () =>
    vi.spyOn(DiskNames.prototype, "formOf").mockImplementation((_, name) => name),
  ));

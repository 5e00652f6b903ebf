import { expect, test } from "vitest";
import { team } from "../../support/team.js";

test.each([true, false])(
  "a file that lists a personal note waits when it moves, and the team keeps the old one (synced first: %s)",
  async (first) => {
    const { ana, ben } = await team({ "b.md": "- Shared\n" });
    const text = "- Shared\n- [My health](me.md)\n";
    ana.write({ "me.md": "---\ntype: user\n---\nPrivate\n", "b.md": text });
    if (first) await ana.sync();
    await ana.share({ "b.md": null, "dir/b.md": text });
    await ben.sync();
    expect(ben.files()).toEqual({ "b.md": "- Shared\n" });
    expect(ana.read("dir/b.md")).toBe(text);
  },
);

import { describe, expect, test } from "vitest";
import { type Encoding, encode, UTF8 } from "../../../src/core/encoding.js";
import { mergeBytes } from "../../../src/merge/text/index.js";
import { expectConflict, expectMerge } from "./expect-merge.js";

const base = "# Café\n\n- Ana owns billing\n- Port 80\n";
const edited = "# Café\n\n- Ana owns billing\n- Port 81\n- Staging needs the VPN\n";

describe("a convention changed on one side, against an edit", () => {
  test.each([
    ["CRLF", (text: string) => text.replaceAll("\n", "\r\n")],
    ["CR", (text: string) => text.replaceAll("\n", "\r")],
    ["a BOM", (text: string) => `\uFEFF${text}`],
    ["no final newline", (text: string) => text.trimEnd()],
  ])("%s, adopted or dropped", (_, spell) => {
    expectMerge(base, spell(base), edited, spell(edited));
    expectMerge(spell(base), base, spell(edited), edited);
    expectConflict(base, spell(base.replace("80", "82")), edited);
  });

  test("mixed line ends stay as they are", () => {
    expectMerge("a 1\r\nb 2\nc 3\r\n", "a 4\r\nb 2\nc 3\r\n", "a 1\r\nb 2\nc 3\r\nend\n", "a 4\r\nb 2\nc 3\r\nend\n");
  });
  test("appends to a file with no final newline get a line each", () => {
    expectMerge("- one", "- one\n- two", "- one\n- zebra", "- one\n- two\n- zebra");
  });
  test("odd spacing that nobody touched is kept", () => {
    const doc = (a: string, b: string) => `\n\n#  T  \n \n\n\t${a}\n\n\n\n*   ${b}  \n\n\n`;
    expectMerge(doc("a", "b"), doc("x", "b"), doc("a", "y"), doc("x", "y"));
  });
});

describe("bytes", () => {
  const latin1: Encoding = { charset: "latin1", bom: false };
  const merged = (base: Uint8Array, ours: Uint8Array, theirs: Uint8Array) => {
    const result = mergeBytes({ base, ours, theirs });
    return { clean: result.clean, bytes: Buffer.from(result.bytes), encoding: result.encoding };
  };

  test.each<Encoding>([
    { charset: "utf16le", bom: true },
    { charset: "utf16be", bom: true },
    { charset: "utf8", bom: true },
  ])("$charset, adopted or dropped", (encoding) => {
    const adopted = { clean: true, bytes: encode(edited, encoding), encoding };
    expect(merged(encode(base, UTF8), encode(base, encoding), encode(edited, UTF8))).toEqual(adopted);
    const dropped = { clean: true, bytes: encode(edited, UTF8), encoding: UTF8 };
    expect(merged(encode(base, encoding), encode(edited, encoding), encode(base, UTF8))).toEqual(dropped);
  });
  test("a file that is not Unicode is never converted", () => {
    const [old, utf8] = [encode(base, latin1), encode(edited, UTF8)];
    expect(merged(encode(base, UTF8), old, utf8)).toMatchObject({ clean: false, bytes: old });
  });
  test("binary content changed on both sides is one conflict", () => {
    const [base, ours, theirs] = [
      Buffer.from("a\0\nb\nc\n"),
      Buffer.from("x\0\nb\nc\n"),
      Buffer.from("a\0\nb\n\xff\n", "latin1"),
    ];
    expect(mergeBytes({ base, ours, theirs }).chunks.map(({ kind }) => kind)).toEqual(["disputed"]);
    expect(merged(base, ours, theirs)).toMatchObject({ clean: false, bytes: ours });
    expect(Buffer.from(mergeBytes({ base, ours, theirs }, { take: "theirs" }).bytes)).toEqual(theirs);
  });
});

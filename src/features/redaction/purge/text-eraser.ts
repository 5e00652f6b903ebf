import { decode, encode } from "../../../core/encoding.js";
import { formatJson, parseJson } from "../../../core/json.js";
import type { TextDigest } from "../../../core/types.generated.js";
import { LARGEST_ENTRY } from "../../../folder/replace.js";
import type { ObjectStore } from "../../../git/object-store.js";
import { foldPath } from "../../../guards/paths.js";
import { headOf } from "../../../markdown/frontmatter.js";
import { DECISIONS, parseDecision } from "../../../metadata/decisions.js";
import { recordAt } from "../../../metadata/kinds.js";
import { deriveId, type ObjectId, type TreeItem } from "../../../model/objects.js";
import { findText, PLACEHOLDER, replaceText } from "../../../model/sought-text.js";
import { Tree } from "../../../model/tree.js";
import { isMarkdown, isMeta, isWithin } from "../../../model/tree-diff.js";
import { Eraser, type Row } from "./eraser.js";

/** The keys of records, of trailers and of the state whose values may hold a text, or name an object that does. */
const PATH_KEYS = new Set(["path", "paths", "confirmed", "held", "visiting", "symlinks"]);
const BLOB_KEYS = new Set(["base", "ours", "before", "after", "blobs", "version", "replaced"]);
const PLAIN_VALUE = /^([ \t]*(?:- +)*(?:[^\s:"'#][^:\n]*: +)?)(\[redacted\](?:[^\r\n]*\S)?)/gm;

const isAnything = (_: unknown): _ is unknown => true;

/** Replaces a text wherever it stands. Authors, agents, keys and the scope's name stay, since they say who did what. */
export class TextEraser extends Eraser {
  private readonly blobs = new Map<ObjectId, ObjectId>();
  private readonly names = new Map<string, string>();
  private readonly records = new Map<ObjectId, ObjectId | null>();

  /** `newIds` are the commits that have been made again so far. */
  constructor(
    objects: ObjectStore,
    readonly digest: TextDigest,
    private readonly newIds: ReadonlyMap<ObjectId, ObjectId> = new Map(),
  ) {
    super(objects);
  }

  override text(text: string): string {
    return replaceText(text, this.digest);
  }

  override path(path: string): string {
    return path
      .split("/")
      .map((name) => this.name(name))
      .join("/");
  }

  /** Returns the same buffer if the text is not in it. */
  bytes(bytes: Buffer): Buffer {
    const { text, encoding } = decode(bytes);
    const erased = this.text(text);
    if (erased === text) return bytes;
    // In a header, a value that opens with a bracket would be read as a list.
    const head = headOf(erased);
    const quoted = head.replace(PLAIN_VALUE, (_, key: string, value: string) => key + JSON.stringify(value));
    return encode(quoted + erased.slice(head.length), { charset: encoding.charset, bom: encoding.bom });
  }

  /** The lines on which it starts, counted from 1. */
  linesIn(bytes: Buffer): number[] {
    const { text } = decode(bytes);
    let [line, from] = [1, 0];
    const lines = findText(text, this.digest).map(([start]) => {
      line += text.slice(from, start).split("\n").length - 1;
      from = start;
      return line;
    });
    return [...new Set(lines)];
  }

  blob(id: ObjectId): ObjectId {
    let next = this.blobs.get(id);
    if (next === undefined) {
      const bytes = this.objects.sizeOf(id) <= LARGEST_ENTRY && this.objects.blob(id);
      const erased = bytes && this.bytes(bytes);
      next = erased && erased !== bytes ? this.objects.stage("blob", erased) : id;
      this.blobs.set(id, next);
    }
    return next;
  }

  version(path: string, blob: ObjectId): ObjectId | null {
    if (!isMeta(path) || !path.endsWith(".json")) return this.blob(blob);
    if (!this.records.has(blob)) this.records.set(blob, this.record(path, blob));
    return this.records.get(blob) ?? null;
  }

  /** A copy of a record's, a trailer's or the state's data. */
  data<T>(data: T): T {
    return JSON.parse(JSON.stringify(data), (key: string, value: unknown) => {
      const erase = (one: unknown): unknown => (typeof one === "string" ? this.value(key, one) : one);
      return Array.isArray(value) ? value.map(erase) : erase(value);
    });
  }

  /** The names that change among a folder's. One that would be another's gets a number, as happens only in the past. */
  renames(names: string[]): Map<string, string> {
    const renames = new Map<string, string>();
    const changing = names.filter((name) => this.name(name) !== name).sort();
    if (changing.length === 0) return renames;
    const taken = new Set(names.filter((name) => name.includes("[")).map(foldPath));
    for (const name of changing) {
      let next = this.name(name);
      for (let n = 2; taken.has(foldPath(next)); n++) next = this.name(name).replace(PLACEHOLDER, `$&-${n}`);
      taken.add(foldPath(next));
      renames.set(name, next);
    }
    return renames;
  }

  protected override arrange(dir: string, rows: Row[]): Row[] {
    if (isWithin(dir, DECISIONS)) return rows.map(([name, item]) => [this.decisionName(name, item), item]);
    const renames = isMeta(dir) ? null : this.renames(rows.map(([name]) => name));
    return renames?.size ? rows.map(([name, item]) => [renames.get(name) ?? name, item]) : rows;
  }

  private name(name: string): string {
    let next = this.names.get(name);
    if (next === undefined) {
      next = this.text(name);
      // Without its extension it would no longer be an entry.
      if (isMarkdown(name) && !isMarkdown(next)) next += name.slice(name.lastIndexOf("."));
      this.names.set(name, next);
    }
    return next;
  }

  private value(key: string, value: string): string {
    if (PATH_KEYS.has(key)) return this.path(value);
    if (key === "reason") return this.text(value);
    if (key === "commit") return this.newIds.get(value) ?? value;
    const isBlob = BLOB_KEYS.has(key) && /^[0-9a-f]{40}$/.test(value) && this.objects.has(value);
    return isBlob && this.objects.typeOf(value) === "blob" ? this.blob(value) : value;
  }

  private record(path: string, blob: ObjectId): ObjectId | null {
    const kind = recordAt(path)?.kind;
    if (!kind || this.objects.sizeOf(blob) > LARGEST_ENTRY) return this.blob(blob);
    const parsed = parseJson(this.objects.blob(blob), isAnything);
    if (!parsed.ok) return this.blob(blob);
    const [old, erased] = [parsed.value, this.data(parsed.value)];
    if (JSON.stringify(erased) === JSON.stringify(old)) return blob;
    // A flag is filed under a hash of its paths, and its statements have changed.
    if (kind.rule === "contradiction") return null;
    return this.objects.stage("blob", formatJson(erased));
  }

  /** A decision is filed under a hash of its entry's path. */
  private decisionName(name: string, item: TreeItem): string {
    const alone = new Tree(this.objects, null);
    alone.set(name, item);
    const path = parseDecision(alone, name)?.path;
    return path?.includes(PLACEHOLDER) ? `${deriveId(path)}.json` : name;
  }
}

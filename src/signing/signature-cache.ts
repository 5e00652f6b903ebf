import { dirname } from "node:path";
import { ifPossible } from "../core/errors.js";
import { readIfPresent } from "../core/files.js";
import type { FileSystem } from "../core/host.js";
import { deriveId, type ObjectId } from "../model/objects.js";

type Question = "signer" | "policy" | "clean";

/** Most commands ask about a few recent commits, which a search from the end finds without decoding every row. */
const SEARCHES_BEFORE_DECODING = 100;

/**
 * What has been worked out about commits, which never change. The file only grows, and may be lost or damaged at any
 * time: each line has a checksum.
 */
export class SignatureCache {
  private readonly known = new Map<string, string>();
  private saved: string | undefined;
  private unsaved = "";
  private searches = 0;

  /** Without a file, everything is worked out afresh. */
  constructor(
    private readonly fs: FileSystem,
    private readonly file: string | null,
  ) {}

  get(question: Question, commit: ObjectId): string | undefined {
    const key = `${question}:${commit}`;
    if (this.known.has(key) || this.searches > SEARCHES_BEFORE_DECODING) return this.known.get(key);
    const { file } = this;
    this.saved ??= (file && ifPossible(() => readIfPresent(this.fs, file))?.toString("latin1")) || "";
    if (++this.searches > SEARCHES_BEFORE_DECODING) for (const line of this.saved.split("\n")) this.learn(line);
    else {
      const at = this.saved.lastIndexOf(key);
      if (at >= 0) this.learn(this.saved.slice(at, this.saved.indexOf("\n", at)));
    }
    return this.known.get(key);
  }

  set(question: Question, commit: ObjectId, answer: string): void {
    const key = `${question}:${commit}`;
    this.known.set(key, answer);
    this.unsaved += `${key} ${answer} ${deriveId(key, answer)}\n`;
  }

  save(): void {
    const { file, unsaved } = this;
    if (!file || !unsaved) return;
    ifPossible(() => this.fs.mkdirSync(dirname(file), { recursive: true }));
    ifPossible(() => this.fs.writeFileSync(file, unsaved, { flag: "a" }));
    this.unsaved = "";
  }

  private learn(line: string): void {
    const [key = "", answer = "", sum] = line.split(" ");
    if (sum === deriveId(key, answer)) this.known.set(key, answer);
  }
}

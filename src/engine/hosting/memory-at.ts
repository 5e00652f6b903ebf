import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Store } from "../../git/store.js";
import { identityOf, type MemoryIdentity } from "../../metadata/manifest.js";
import type { ObjectId } from "../../model/objects.js";
import { openTransport } from "../../remote/index.js";
import type { TransportOptions } from "../../remote/transport.js";

export interface FoundMemory extends MemoryIdentity {
  /** Whether its history has the commit that was asked about. */
  hasCommit: boolean;
}

/** What a remote's branch holds, or null without that branch. It is fetched into a store that is thrown away. */
export async function memoryAt(
  options: Omit<TransportOptions, "gitdir">,
  commit?: ObjectId,
): Promise<FoundMemory | null> {
  const store = new Store(fs, fs.mkdtempSync(join(tmpdir(), "tmem-")));
  try {
    await store.create();
    const tip = await (await openTransport({ ...options, fs, onRealDisk: true, gitdir: store.dir })).fetch();
    if (!tip) return null;
    return { ...identityOf(store.objects.treeOf(tip)), hasCommit: commit !== undefined && store.objects.has(commit) };
  } finally {
    store.objects.release();
    fs.rmSync(store.dir, { recursive: true, force: true });
  }
}

/** The same, with the logins that a workspace's store has copied from its clone. */
export function memoryFor(options: TransportOptions, commit?: ObjectId): Promise<FoundMemory | null> {
  const included = ["include.path", join(options.gitdir, "config")] as const;
  return memoryAt({ ...options, gitSettings: [included, ...(options.gitSettings ?? [])] }, commit);
}

/** The remote could not be reached, or would not do. */
const REMOTE_FAILURES = [
  "remote-unreachable",
  "remote-not-found",
  "remote-auth",
  "remote-refused",
  "remote-busy",
  "remote-rewritten",
  "remote-moved",
  "remote-public",
  "remote-too-large",
  "remote-untrusted",
  "untrusted-key",
  "wrong-scope",
] as const;

/** Every error code, under the status that MCP and HTTP give it. */
const CODES = {
  400: ["bad-usage", "bad-setting", "unsafe-path"],
  401: ["unauthorized"],
  403: ["forbidden"],
  404: ["not-found"],
  409: ["ambiguous", "already-exists", "already-expired", "disk-divergence", "edits-collide", "no-remote"],
  410: ["redacted"],
  412: ["precondition-failed"],
  413: ["too-large"],
  422: ["held", "no-match", "encoding", "secret", "unresolved-markers"],
  423: ["locked"],
  428: ["read-required"],
  500: [
    "no-workspace",
    "unsafe-store",
    "damaged-store",
    "newer-format",
    "unreadable",
    "unwritable",
    "git-missing",
    "signing-failed",
    "internal",
  ],
  502: ["embedding-failed", ...REMOTE_FAILURES],
  503: ["unavailable"],
} as const;

export type ErrorCode = (typeof CODES)[keyof typeof CODES][number];

export function isRemoteFailure(code: ErrorCode): boolean {
  return REMOTE_FAILURES.some((failure) => failure === code);
}

export function statusOf(code: ErrorCode): number {
  return Number(Object.entries(CODES).find(([, codes]) => codes.some((one) => one === code))?.[0]);
}

/** Something that stops a command. It names the cause and the next step, and never quotes an entry. */
export class TmemError extends Error {
  override readonly name = "TmemError";
  readonly hint: string;
  /** The line of the text that was refused. */
  declare readonly line?: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: { hint: string; cause?: unknown; line?: number },
  ) {
    super(message, { cause: options.cause });
    this.hint = options.hint;
    if (options.line) this.line = options.line;
  }

  get exitCode(): number {
    if (this.code === "unavailable") return 1;
    return this.code === "locked" ? 4 : isRemoteFailure(this.code) ? 3 : 2;
  }
}

/** The `code` of a system error, such as `ENOENT`. */
export function errno(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Undefined when the system refuses, for work that can be done without, such as keeping a cache. */
export function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (errno(error) === undefined) throw error;
    return undefined;
  }
}

export function damaged(message: string, cause?: unknown): TmemError {
  return new TmemError("damaged-store", message, {
    hint: "Your files are intact. Run tmem verify --repair. Or move .tmem out of the folder, and join again: tmem clone <remote> <folder>",
    cause,
  });
}

export function badUsage(message: string, hint: string): TmemError {
  return new TmemError("bad-usage", message, { hint });
}

/** Windows gives the same errors for a file that is in use as for one that is forbidden. */
const FREE_IT = "Close any program that has it open, or fix its permissions. Then run the command again.";

const SYSTEM_ERRORS: Record<string, { code: ErrorCode; cause: string; hint: string }> = {
  EACCES: { code: "unreadable", cause: "Permission denied", hint: FREE_IT },
  EPERM: { code: "unwritable", cause: "Not permitted", hint: FREE_IT },
  EBUSY: { code: "unwritable", cause: "In use by another program", hint: "Close that, then run the command again." },
  EROFS: { code: "unwritable", cause: "The disk is read-only", hint: "Use a folder that you can write to." },
  ENOSPC: { code: "unwritable", cause: "The disk is full", hint: "Free some space, then run the command again." },
  EDQUOT: { code: "unwritable", cause: "The disk quota is used up", hint: "Free some space, then try again." },
  ENOENT: { code: "not-found", cause: "No such file or folder", hint: "Check the path." },
  ENOTDIR: { code: "bad-usage", cause: "Not a folder", hint: "Check the path." },
  EISDIR: { code: "bad-usage", cause: "A folder, not a file", hint: "Check the path." },
};

/** Gives what the system threw a cause and a next step. */
export function explain(error: unknown): TmemError {
  if (error instanceof TmemError) return error;
  const known = SYSTEM_ERRORS[errno(error) ?? ""];
  const { path, message } = error as { path?: string; message?: string };
  if (known)
    return new TmemError(known.code, `${known.cause}${path ? `: ${path}` : "."}`, { hint: known.hint, cause: error });
  return new TmemError("internal", `Unexpected error: ${message ?? String(error)}`, {
    hint: "Run the command again. If it still fails, report it with the output that TMEM_DEBUG=1 adds.",
    cause: error,
  });
}

/** Whatever goes wrong, a caller gets a `TmemError`. */
export async function explained<T>(operation: () => Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    throw explain(error);
  }
}

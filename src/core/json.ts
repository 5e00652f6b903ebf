import { TmemError } from "./errors.js";

export interface Validator<T> {
  (data: unknown): data is T;
  errors?: { instancePath: string; message?: string; params: Record<string, unknown> }[] | null;
}

export type Parsed<T> = { ok: true; value: T } | { ok: false; problem: string };

/** Why the last value failed, in words that quote no value of it. Places are named from `within`, a JSON pointer. */
export function problemOf({ errors }: Validator<unknown>, within = ""): string {
  const [error] = errors ?? [];
  const place = error?.instancePath.slice(within.length + 1) || "it";
  const { allowedValues: allowed, additionalProperty: unknown } = error?.params ?? {};
  if (Array.isArray(allowed)) return `${place} must be one of: ${allowed.join(", ")}`;
  if (typeof unknown !== "string") return `${place} ${error?.message ?? "is not valid"}`;
  // Any other name may be a secret.
  return `${place} has an unknown field${/^[A-Z]?[a-z_]{1,19}$/.test(unknown) ? `, "${unknown}"` : ""}`;
}

export function parseJson<T>(text: string | Buffer, validate: Validator<T>): Parsed<T> {
  let value: unknown;
  try {
    value = JSON.parse(text.toString().replace(/^\uFEFF/, ""));
  } catch {
    return { ok: false, problem: "it is not valid JSON" };
  }
  return validate(value) ? { ok: true, value } : { ok: false, problem: problemOf(validate) };
}

export function formatJson(value: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
}

/** The newest format that this tmem reads. A workspace or a team has it only where an older tmem would do harm. */
export const FORMAT = 2;
export const FIRST_FORMAT = 1;

/** Looks at the version alone, before any schema, because a newer format may have changed everything else. */
export function refuseNewerFormat(json: Buffer, where: string): void {
  const versioned = (data: unknown): data is { format: number } =>
    typeof (data as { format?: unknown } | null)?.format === "number";
  const parsed = parseJson(json, versioned);
  if (parsed.ok && parsed.value.format > FORMAT) {
    throw newerFormat(`${where} uses storage format ${parsed.value.format}; this tmem reads up to ${FORMAT}.`);
  }
}

export function newerFormat(message: string): TmemError {
  return new TmemError("newer-format", message, { hint: "Upgrade tmem, then run the command again." });
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

// How long a note holds. A fact is a short note, so the same header keys retire both.
import { storedTime } from "../core/times.js";
import { fieldOf, listOf, type Parts, textOfField } from "./fact/fields.js";

/** What a header says, whatever the time. It is empty for most notes. */
export interface Lifetime {
  expiresAt?: string;
  /** Someone expired or superseded it. No clock has a say in that. */
  retired?: boolean;
  /** A fact's id, or a note's path. */
  supersededBy?: string;
  /** Why, in the words of whoever retired it. */
  reason?: string;
}

export function lifetimeOf(header: Parts): Lifetime {
  const [supersededBy, expiredAt] = ["superseded_by", "expired_at"].map((key) => {
    const [value] = listOf(fieldOf(header, key));
    return typeof value === "string" || typeof value === "number" ? String(value).trim() : undefined;
  });
  const [expiresAt, reason] = ["expires_at", "expired_reason"].map((key) => textOfField(header, key));
  return {
    ...(expiresAt && { expiresAt }),
    ...((supersededBy || expiredAt) && { retired: true }),
    ...(supersededBy && { supersededBy }),
    ...(reason && { reason }),
  };
}

/** Undefined while the note holds. Otherwise words such as "superseded by new.md: The limit was raised". */
export function whyRetired({ expiresAt, retired, supersededBy, reason }: Lifetime, now: number): string | undefined {
  if (!retired && !(storedTime(expiresAt) <= now)) return undefined;
  const what = supersededBy ? `superseded by ${supersededBy}` : "expired";
  return reason ? `${what}: ${reason}` : what;
}

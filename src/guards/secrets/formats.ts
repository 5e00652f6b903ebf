// Credentials that are known by their structure and not by a provider's prefix.
import { isPlaceholderPassword, looksGenerated } from "./placeholders.js";
import { isSearchPattern, isThrowaway } from "./randomness.js";

/** Room for the headers of an encrypted or PGP key. */
const MAX_KEY_PREAMBLE = 300;
/** Room for a line break with indentation, a quote mark or string concatenation. */
const MAX_KEY_GAP = 40;
const MAX_KEY_LENGTH = 16_384;
/** The shortest key, Ed25519 in PKCS #8, has 64 characters. */
const MIN_KEY_MATERIAL = 60;
const KEY_BOUNDARY = /(?:BEGIN|END) [A-Z0-9 ]{0,26}PRIVATE KEY|Private-Lines: \d/;
const BASE64_LINE = /([A-Za-z0-9+/]{24,})(\.\.\.|…)?/g;

/** The header alone is only talk about keys. The key is the base64 that follows, however it is wrapped or quoted. */
export function confirmPrivateKey(match: RegExpExecArray): string | undefined {
  const start = match.index + match[0].length;
  const window = match.input.slice(start, start + MAX_KEY_LENGTH);
  const boundary = window.search(KEY_BOUNDARY);
  const body = (boundary < 0 ? window : window.slice(0, boundary)).replace(/\\[nr]/g, "\n");

  let material = "";
  let reach = MAX_KEY_PREAMBLE;
  for (const { 1: line = "", 2: ellipsis, index } of body.matchAll(BASE64_LINE)) {
    if (index > reach) break;
    if (ellipsis || !/[a-z]/.test(line) || !/[A-Z]/.test(line)) continue;
    material += line;
    reach = index + line.length + MAX_KEY_GAP;
  }
  return material.length >= MIN_KEY_MATERIAL && /\d/.test(material) && looksGenerated(material) ? material : undefined;
}

/** The claims of jwt.io's sample, which is in every tutorial. */
const SAMPLE_CLAIMS = /"sub":"1234567890","name":"John Doe"/;
const MIN_SIGNATURE = 16;

/** A signed token has three parts and an encrypted one five. An unsigned or shortened one opens nothing. */
export function confirmJwt([text]: RegExpExecArray): string | undefined {
  const parts = text.split(".");
  for (const [index, part] of parts.entries()) {
    const start = part.indexOf("eyJ");
    if (start < 0) continue;
    const header = part.slice(start);
    const fields = fromBase64Url(header);
    if (!fields.includes('"alg"')) continue;

    const count = fields.includes('"enc"') ? 4 : 2;
    const rest = parts.slice(index + 1, index + 1 + count);
    const signature = rest[count - 1] ?? "";
    if (signature.length < MIN_SIGNATURE || !looksGenerated(signature)) continue;
    if (!SAMPLE_CLAIMS.test(fromBase64Url(rest[0] ?? ""))) return [header, ...rest].join(".");
  }
  return undefined;
}

function fromBase64Url(text: string): string {
  return Buffer.from(text, "base64url").toString("latin1");
}

/** In `http://host:8080?to=ana@example.com`, what looks like a password is a port and more. */
const PORT = /^\d{1,5}(?:[?,;|)\]']|#[a-z-]*$)/;

export function confirmUrlPassword([text, user = "", password = ""]: RegExpExecArray): string | undefined {
  if (user.startsWith("[") || user.includes("?") || PORT.test(password)) return undefined;
  // The colon of `${USER:-ana}` is not the one before a password.
  if (user.includes("${") && !user.includes("}")) return undefined;
  return isPlaceholderPassword(password, user) ? undefined : text;
}

/** An image's tag before its digest, a throwaway such as `ci:ci`, or a pattern that searches for logins. */
export function isHarmlessLogin([, user = "", password = "", host = ""]: RegExpExecArray): boolean {
  return /^sha(?:256|384|512)$/.test(host) || isThrowaway(password, user) || isSearchPattern(password);
}

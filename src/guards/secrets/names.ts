// What the name of a variable, header, option or column says about its value.
import { isHex, looksLikePassword, looksRandom } from "./randomness.js";

const PASSWORD = "pass(?:w(?:or[dt]|d)|phrase|code)?|pwd?|kennwort|wachtwoord|mot de passe|contraseña|senha";
const PASSWORD_IN_OTHER_SCRIPTS = "пароль|密码|密碼|パスワード|비밀번호";
const SECRET = "secret|token|cred(?:ential)?|auth(?:ori[sz]ation)?|bearer|cookie|psk|dockerconfigjson";
/** Words that as often name an id or a digest. */
const DOUBTFUL = "key|sig(?:nature)?|sess(?:ion|id)|salt";

/** As the source of a pattern that ignores case. */
export const PASSWORD_WORD = `${PASSWORD}|${PASSWORD_IN_OTHER_SCRIPTS}`;

/** Any of the words, as the source of a pattern that ignores case. */
export const CREDENTIAL_WORD = `${PASSWORD_WORD}|${SECRET}|${DOUBTFUL}|_pat|[?&]code`;

const IS_PASSWORD = new RegExp(`(?:${PASSWORD})s?\\b|${PASSWORD_IN_OTHER_SCRIPTS}`);
const IS_SECRET = new RegExp(
  `(?:${SECRET})s?\\b|\\bpat$|(?:api|access|account|app|admin|client|private|master|encryption|licen[cs]e|subscription|service) ?key`,
);
const IS_DOUBTFUL = new RegExp(`(?:${DOUBTFUL}|[?&]code)s?\\b`);
/** The name is about a credential, or about a key or token that opens nothing. */
const IS_HARMLESS =
  /\b(?:u?u?id|name|file|path|dir|ur[il]|arn|ref|version|prefix|hash|digest|checksum|sha|md|commit|fingerprint|thumbprint|address)$|\b(?:public|pub|publishable|site|host|gpg|pgp|cache|idempotency|partition|sort|object|row|dedupe?|page|next|continuation|hashed|websocket) ?(?:key|token|password)/;
const MIN_TOKEN = 12;
const MIN_KEY = 16;

/** Whether the value is a credential, given its name. `isAssigned`: more than a space joins the two. */
export function isCredential(name: string, value: string, isAssigned: boolean): boolean {
  const words = name
    .replace(/([a-z])(?=[A-Z])/g, "$1 ")
    .replace(/[\s\d_.-]+/g, " ")
    .trim()
    .toLowerCase();
  if (IS_HARMLESS.test(words)) return false;
  const isSetting = /^[A-Z][A-Z\d]*_\w+$|^--|^[Xx]-|[?&]/.test(name.split(" ").at(-1) ?? "");
  // In prose, what follows "token" or "pass" may well be a commit.
  if (!isAssigned && !isSetting && /^(?:[\da-f]{7,12}|[\da-f]{40})$/.test(value) && !/bearer$|authoriz/.test(words))
    return false;
  if (IS_PASSWORD.test(words) && (isSetting || !/ [a-zA-Z]*pass$/i.test(name))) return looksLikePassword(value);
  if (IS_SECRET.test(words)) return value.length >= MIN_TOKEN && looksRandom(value);
  if (!IS_DOUBTFUL.test(words) && !IS_PASSWORD.test(words)) return false;
  // An agent's session has an id too, and a commit a signature.
  if (/sess(?:ion)?$|sig(?:nature)?$/.test(words) && !isSetting) return false;
  return value.length >= MIN_KEY && (isSetting || !isHex(value)) && looksRandom(value);
}

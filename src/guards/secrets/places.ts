// Credentials that have no shape of their own, and are known by where they stand.
import { CREDENTIAL_WORD, isCredential, PASSWORD_WORD } from "./names.js";
import { ASSIGNED_PASSWORD, isLiteralPassword, OPTION_PASSWORD } from "./passwords.js";
import { aroundOddWords, ifItHas } from "./prefilter.js";
import { isThrowaway, looksLikePassword, looksRandom } from "./randomness.js";
import type { Rule } from "./rules.js";

/** Printable ASCII up to a quote, a tag, a table's bar or the next `;name=`. Its start is enough to know a long one by. */
const VALUE = /((?:(?![;&,][\w-]{1,32}=)[!#-&(-;=?-[\]-_a-{}~]){8,512})/.source;
const MARKS = /[ \t"'`*\\\]“”„‘’«»「\u00a0\u202f\u3000]{0,24}/.source;
/** `password for the staging database`, `token (read-only)` */
const QUALIFIER = /(?: (?:for|of|on|to|de|für)(?: [\w.'-]{1,24}){1,4}| \([^()\n]{1,32}\))?/.source;
const SIGN = /(?:[:=]{1,2}>?|\?=|\|\||\?\?|[：是为は→—–>|,(]|(?:is|was|ist|est|es|to)(?: now)?:? )/.source;
/** The value may stand on the next line, under YAML's `>-` or a fence. */
const LINE_BREAK = /(?:(?<=[:=])(?: [>|]-?)?\s{1,24}(?:```\w{0,12}\s{1,24})?)?/.source;
/** `name: DB_PASSWORD` and then `value: …`, in YAML, JSON, XML or Terraform. */
const VALUE_FIELD = /["',]{0,2}[\s{]{0,24}["-]{0,2}(?:[Vv]alue|default|body)"? {0,8}[:= ]/.source;
const SCHEME = /(?:(?:Bearer|Basic|Token|Api-?Key|Key|Bot|OAuth|SSWS|Splunk|GenieKey|Negotiate|NTLM) {1,4})?/.source;

const NAMED = new RegExp(
  `((?:${CREDENTIAL_WORD})[\\w.-]{0,32})(?![\\w.-])(${QUALIFIER}${MARKS}${SIGN}${LINE_BREAK}|${VALUE_FIELD}|[ \\t*]${SIGN}?)${MARKS}${SCHEME}(?![*\\]])${VALUE}`,
  "gi",
);

/** Without the punctuation of the sentence or the code around it. A shortened value keeps its dots. */
function trimmed(value: string, after = ""): string {
  return after === "…" || value.includes("...") ? "" : value.replace(/(?:[.,;:)\]}]|\*\*){1,6}$/, "");
}

/** The text before a match, as far as a name or a command can reach. */
function lead({ input, index }: RegExpExecArray, reach: number): string {
  return input.slice(Math.max(0, index - reach), index);
}

/** Where no name vouches for it, a value must be long, and no commit. */
function isKey(value: string): boolean {
  return value.length >= 20 && !/^[\da-f]{40}$/.test(value) && looksRandom(value);
}

function confirmNamed(match: RegExpExecArray): string | undefined {
  const [text, end = "", joint = "", raw = ""] = match;
  const value = trimmed(raw, match.input[match.index + text.length]);
  // What is left may be a scrap, or just the next word of a sentence.
  if (value.length < 8 || (/^[A-Za-z]?[a-z-]*$/.test(value) && !/[:=]/.test(joint))) return undefined;
  const before = lead(match, 48);
  const name = (/(?:[A-Za-z]+ |[?&])?[\w.-]*$/.exec(before)?.[0] ?? "") + end;
  // A test runner's verdict.
  if (/\bPASS$/.test(name) && !joint.includes("=")) return undefined;
  const isAssigned = /[:=：>|]|\bis /.test(joint);
  return isCredential(name, value, isAssigned) ? value : undefined;
}

/** In a cookie header, any name may hold the session. */
function confirmCookie([, cookies = ""]: RegExpExecArray): string | undefined {
  return cookies
    .split(/[; ]/)
    .map((cookie) => cookie.slice(cookie.indexOf("=") + 1))
    .find(isKey);
}

/** `-p` is a port, a patch or a parent to other programs. */
const TAKES_PASSWORD = /\b(?:mysql|mariadb|mongo|sshpass|login|sqlcmd|redis-cli|ldap|mosquitto)(?:[^\n|;]|\\\r?\n)*$/;

function confirmOption(match: RegExpExecArray): string | undefined {
  const [, option = "", raw = ""] = match;
  const value = trimmed(raw);
  // HTTPie's `-a` is curl's `-u`.
  const takesLogin = /u/i.test(option) || (option === "a " && /\bhttps? [^\n|;]*$|\bhttps?$/.test(lead(match, 200)));
  if (!takesLogin) return TAKES_PASSWORD.test(lead(match, 200)) && looksLikePassword(value) ? value : undefined;
  // Samba's tools join the two with a percent sign.
  const joint = raw.includes(":") || !option.startsWith("U") ? ":" : "%";
  if (!raw.includes(joint)) return undefined;
  const [user = "", ...password] = value.split(joint);
  return isLogin(user, password.join(":")) ? value : undefined;
}

/** Some services take a key in place of the user's name. */
function isLogin(user: string, password: string): boolean {
  if (isThrowaway(password, user)) return user.length >= 20 && looksRandom(user);
  return looksLikePassword(password);
}

function confirmLogin([, login = "", host = ""]: RegExpExecArray): string | undefined {
  const [user = "", ...rest] = login.split(login.includes(":") ? ":" : "/");
  const password = rest.join(":");
  // A port and a path, or an image's tag and digest.
  if (/^\d{1,5}[/?]/.test(password) || /^sha\d+:/.test(host) || /[/?]/.test(user)) return undefined;
  return isLogin(user, password) ? login : undefined;
}

function confirmUrlLogin(match: RegExpExecArray): string | undefined {
  return /^[^:]*\//.test(match[1] ?? "") ? undefined : confirmLogin(match);
}

function confirmWebhook([, path = ""]: RegExpExecArray): string | undefined {
  return path.split(/[/@:]/).some(isKey) ? path : undefined;
}

const NAMES_PASSWORD = new RegExp(`\\b(?!pass$)(?:${PASSWORD_WORD})$`, "i");
const NAMES_CREDENTIAL = new RegExp(CREDENTIAL_WORD, "i");

function confirmColumn(match: RegExpExecArray): string | undefined {
  const names = (lead(match, 400).split("\n").at(-1) ?? "").split("|").map((cell) => cell.replace(/[*`]/g, "").trim());
  const columns = names.flatMap((name, column) => (NAMES_CREDENTIAL.test(name) ? column : []));
  if (columns.length === 0) return undefined;
  const values = (match[1] ?? "").split("\n").flatMap((row) => {
    const cells = row.split("|");
    return columns.flatMap((column) => {
      const value = /^[ `*]*([!-_a-~]{8,512}?)[ `*]*$/.exec(cells[column]?.slice(0, 600) ?? "")?.[1];
      const name = names[column] ?? "";
      if (!value) return [];
      return isCredential(name, value, true) ||
        (NAMES_PASSWORD.test(name) && /^\w/.test(value) && isLiteralPassword(name, value, false))
        ? value
        : [];
    });
  });
  return values.join("\n") || undefined;
}

/** Whatever their names, all the values under a Kubernetes secret's `data` are meant to be secret. */
function confirmManifest([, , fields = ""]: RegExpExecArray): string | undefined {
  const values = Array.from(fields.matchAll(/^ +[\w.-]+: ["']?([^\s"']{12,512})/gm), ([, value = ""]) => value);
  return values.filter(looksRandom).join("\n") || undefined;
}

/** A user and a password, written as a pair after a word that announces them. */
const PAIR = new RegExp(
  `(?:login|cred(?:ential)?s?|auth)${MARKS}[:=(]${MARKS}\\(?${MARKS}([\\w.@-]{1,64})["'\`]{0,2}(?: / |, ["'])${MARKS}${VALUE}`,
  "gi",
);

function confirmPair([, user = "", password = ""]: RegExpExecArray): string | undefined {
  return isLogin(user, trimmed(password)) ? trimmed(password) : undefined;
}

function confirmUnderHeading([, name = "", value = ""]: RegExpExecArray): string | undefined {
  return isCredential(name.trim(), value, true) ? value : undefined;
}

const ifPassword = ([, value = ""]: RegExpExecArray): string | undefined =>
  looksLikePassword(trimmed(value)) ? trimmed(value) : undefined;

export const PLACE_RULES: readonly Rule[] = [
  { name: "named-credential", where: aroundOddWords, pattern: NAMED, confirm: confirmNamed },
  {
    name: "named-credential",
    where: aroundOddWords,
    pattern: /(?:ookie: |(?:-b|--cookie) ["']?(?=[\w.-]{1,64}=))([^\n"'`]{20,4096})/g,
    confirm: confirmCookie,
  },
  {
    name: "named-credential",
    where: ifItHas("\n|"),
    pattern: /\n\|(?: ?:?-{1,200}:? ?\|){2,40}((?:\r?\n\|.*){1,1000})/g,
    confirm: confirmColumn,
  },
  { name: "named-credential", where: aroundOddWords, pattern: PAIR, confirm: confirmPair },
  {
    name: "named-credential",
    where: aroundOddWords,
    pattern: /# ([^\n#]{2,48})\n\s{0,8}(?:```\w{0,12}\s{1,8}|`)?([!-_a-~]{8,512})`?(?=[\r\n]|$)/g,
    confirm: confirmUnderHeading,
  },
  {
    name: "named-credential",
    where: ifItHas("kind: Secret"),
    pattern: /kind: Secret\r?\n(?:(?!---|```).*\r?\n){0,20}?( *)(?:data|stringData):\r?\n((?:\1 +\S.*\r?\n?){1,100})/g,
    confirm: confirmManifest,
  },
  // Commands that take a password with no option before it.
  {
    name: "command-password",
    where: aroundOddWords,
    pattern: new RegExp(
      `(?:-SecureString(?: -String)?|vault login|htpasswd(?: -\\w{1,8}){1,3}(?: \\S{1,64}){1,2}?) ["']?${VALUE}(?=["'\`\\r\\n]|$| -)`,
      "g",
    ),
    confirm: ifPassword,
  },
  {
    name: "command-password",
    where: aroundOddWords,
    pattern: new RegExp(` -([upawUP] ?|[a-zA-Z]{1,6}u |-(?:proxy-)?user[ =])["']?${VALUE}`, "g"),
    confirm: confirmOption,
  },
  {
    name: "url-credential",
    where: ifItHas("://"),
    pattern: /:\/\/([^\s"'`<>@]{8,256})@([\w[][\w.:-]{0,8})/g,
    confirm: confirmUrlLogin,
  },
  // Go's `user:password@tcp(host)`, and Oracle's `user/password@host`.
  {
    name: "url-credential",
    where: ifItHas("@tcp("),
    pattern: /@tcp\((?<=(\w{1,32}:[^\s"'`:]{8,128})@tcp\()/g,
    confirm: confirmLogin,
  },
  {
    name: "url-credential",
    where: aroundOddWords,
    pattern: /(?:thin:|sqlplus )(\w{1,32}\/[^\s@:]{8,128})@/g,
    confirm: confirmLogin,
  },
  // PostgreSQL's password file: host, port, database, user and password.
  {
    name: "url-credential",
    where: aroundOddWords,
    pattern: /:5432:[\w*-]{1,64}:[\w*-]{1,64}:([!-_a-~]{8,128})/g,
    confirm: ifPassword,
  },
  {
    name: "command-password",
    where: aroundOddWords,
    pattern: /identified (?:with \w{1,32} )?by '([^\s']{8,128})/gi,
    confirm: ifPassword,
  },
  {
    name: "command-password",
    where: ifItHas("echo "),
    pattern:
      /echo (?:-n )?["']?([^\s"']{8,512})["']? ?\|[^\n|]{1,200}(?:-stdin|chpasswd|sudo -S|-with-token|secret (?:set|put))/g,
    confirm: ifPassword,
  },
  {
    name: "webhook",
    where: ifItHas("://"),
    pattern: /\/(?:(?:web)?hook(?:s|b2)?\/|bot(?=\d{6,12}:))(?<=:\/\/\S{1,160})([\w@:/-]{20,400})/g,
    confirm: confirmWebhook,
  },
  ASSIGNED_PASSWORD,
  OPTION_PASSWORD,
];

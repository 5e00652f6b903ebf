import { confirmJwt, confirmPrivateKey, confirmUrlPassword, isHarmlessLogin } from "./formats.js";
import { looksGenerated, withoutFiller } from "./placeholders.js";

export interface Stretch {
  start: number;
  end: number;
}

export interface Rule {
  /** Stable, since it is recorded on the ledger and is part of each fingerprint. */
  name: string;
  /**
   * Finds candidates. To stay linear on hostile text, a pattern either fails within a bounded distance or consumes
   * what it read: nothing is required after an unbounded run. It starts with a literal, which lets the regular
   * expression engine skip ahead, so a check of what comes before is a lookbehind after that literal.
   * Only the `g` flag, and no back references: the patterns are also joined into one.
   */
  pattern: RegExp;
  /** The text to fingerprint, or nothing when the candidate is a placeholder. */
  confirm(match: RegExpExecArray): string | undefined;
  /** The parts of a text that are worth the search, in order; by default all of it. */
  where?(text: string): Stretch[];
}

/** A provider's prefix, then a random body in the first group. */
function token(name: string, pattern: RegExp, isReal = looksGenerated): Rule {
  return { name, pattern, confirm: ([text, body = ""]) => (isReal(body) ? text : undefined) };
}

/** For a prefix short enough to end a word (`task-`) or turn up in base64. An escape such as `\n` or `%3D` is no word. */
function word(prefix: string, rest: RegExp): RegExp {
  return new RegExp(`${prefix}(?<=(?:^|[^A-Za-z0-9]|\\\\[nrt]|%[0-9A-F]{2})${prefix})${rest.source}`, "g");
}

/** A real id may be all capitals, so it cannot be told from a word. AWS ends its documented ones in EXAMPLE. */
const isAwsKeyId = (body: string) => !/EXAMPLE|YOUR.*KEY/.test(body) && withoutFiller(body).length >= 8;
const isAwsSecret = (body: string) => !body.endsWith("EXAMPLEKEY") && looksGenerated(body);

/** Each match ends in 20 or more of `[\w+/.-]`, which the prefilter relies on. */
export const TOKEN_RULES: readonly Rule[] = [
  token("anthropic-key", /sk-ant-([\w-]{24,})/g),
  token("openai-key", /sk-(?:proj|svcacct|admin|None)-([\w-]{24,})/g),
  token("openai-key", word("sk-", /([A-Za-z0-9]{32,})/)),
  token("aws-access-key", word("A[KS]IA", /([A-Z0-9]{16})(?![A-Za-z0-9])/), isAwsKeyId),
  token(
    "aws-secret-key",
    /(?:[Ss]ecret[ _-]?(?:[Aa]ccess[ _-]?)?[Kk]ey|SECRET_(?:ACCESS_)?KEY|AWS_SECRET)[ \t"'`*:=|>\\]{1,24}(?![0-9a-f]{40})([A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])/g,
    isAwsSecret,
  ),
  token("github-token", /gh[pousr]_([A-Za-z0-9]{30,})/g),
  token("github-token", /github_pat_(\w{40,})/g),
  token("gitlab-token", /gl(?:pat|dt|rt|ptt|cbt|oas|imt|soat|agent)-([\w-]{20,})/g),
  token("slack-token", /x(?:ox[abceoprs]|app)-(\d[A-Za-z0-9-]{20,})/g),
  token("slack-webhook", /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:\w{1,24}\/){2,3}([A-Za-z0-9]{20,})/g),
  token("stripe-key", word("[sr]k_", /(?:live|test|prod)_([A-Za-z0-9]{20,})/)),
  token("stripe-key", /whsec_([A-Za-z0-9+/]{24,})/g),
  token("google-api-key", word("AIza", /([\w-]{35})(?![A-Za-z0-9])/)),
  token("google-oauth-secret", /GOCSPX-([\w-]{24,})/g),
  token("google-oauth-token", /ya29\.([\w.-]{40,})/g),
  token("npm-token", /npm_([A-Za-z0-9]{36,})/g),
  token("npm-token", /_authToken[ "']{0,2}=[ "']{0,2}(?!npm_)([\w+/-]{24,})/g),

  token("1password-token", /ops_eyJ([\w+/-]{100,})/g),
  token("age-key", /AGE-SECRET-KEY-1([A-Z0-9]{58})/g),
  token("databricks-token", word("dapi", /([0-9a-f]{32})(?![A-Za-z0-9])/)),
  token("docker-token", /dckr_[po]at_([\w-]{24,})/g),
  token("figma-token", /figd_([\w-]{40,})/g),
  token("grafana-token", word("gl(?:c|sa)_", /([\w+/]{32,})/)),
  token("groq-key", word("gsk_", /([A-Za-z0-9]{48,})/)),
  token("huggingface-token", word("hf_", /([A-Za-z0-9]{34,})/)),
  token("linear-key", /lin_api_([A-Za-z0-9]{32,})/g),
  token("notion-token", /ntn_(\d{11}[A-Za-z0-9]{35})/g),
  token("openrouter-key", /sk-or-v1-([0-9a-f]{64})/g),
  token("pypi-token", /pypi-AgE([\w-]{50,})/g),
  token("sendgrid-key", /SG\.([\w-]{22}\.[\w-]{43})/g),
  token("shopify-token", /shp(?:at|ca|pa|ss)_([A-Za-z0-9]{32,})/g),
  token("vault-token", word("hv[sbr]\\.", /([\w-]{80,})/)),
  token("vercel-token", word("vc[piark]_", /([A-Za-z0-9]{24,})/)),
  { name: "jwt", pattern: /eyJ[\w.-]{30,}/g, confirm: confirmJwt },
];

function urlPassword(counts: (match: RegExpExecArray) => boolean): Rule {
  return {
    name: "url-password",
    pattern: /:\/\/([^\s:/"`<>]{0,128}):([^\s/"`<>]{1,256})@([\w[${<][\w.-]{0,255})/g,
    confirm: (match) => (counts(match) ? confirmUrlPassword(match) : undefined),
  };
}

export const PHRASE_RULES: readonly Rule[] = [
  {
    name: "private-key",
    pattern: /BEGIN (?:[A-Z0-9]{2,12} ){0,2}PRIVATE KEY|Private-Lines: \d/g,
    confirm: confirmPrivateKey,
  },
  urlPassword((match) => !isHarmlessLogin(match)),
];

/** Finds the logins that version 1 of the rules refused, and version 2 passes. */
export const FORMER_RULE: Rule = urlPassword(isHarmlessLogin);

/** The team's rules: see SECRET_RULES_VERSION before changing what they find. */
export const RULES: readonly Rule[] = [...TOKEN_RULES, ...PHRASE_RULES];

import type { ProblemDetails } from "../../core/types.generated.js";
import { inPageWords } from "./next-step.js";
import { acceptToken, forgetToken, token } from "./token.js";

export class Problem extends Error {
  readonly code: string;
  readonly hint: string;
  readonly line: number | undefined;

  constructor({ code, detail, hint, line }: Pick<ProblemDetails, "code" | "detail" | "hint" | "line">) {
    super(detail);
    this.code = code;
    this.hint = inPageWords(hint);
    this.line = line;
  }
}

export function asProblem(thrown: unknown): Problem {
  if (thrown instanceof Problem) return thrown;
  return new Problem({ code: "internal", detail: String(thrown), hint: "Reload the page. Unsaved text is kept." });
}

const NO_SERVER = {
  code: "no-server",
  detail: "The tmem server does not answer.",
  hint: "Start it again with tmem ui. Unsaved text is kept in this browser.",
};

async function call<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const sent = token.value;
  const unreachable = (): never => {
    throw new Problem(NO_SERVER);
  };
  const response = await fetch(`/v1/${path}`, {
    method,
    signal,
    headers: { Authorization: `Bearer ${sent}`, ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
  }).catch(unreachable);
  const json = await response.json().catch(unreachable);
  if (response.status === 401) forgetToken(sent);
  else acceptToken(sent);
  if (response.ok) return json;
  throw new Problem(json);
}

export function queryOf(values: Record<string, string | number | undefined>): string {
  const pairs = Object.entries(values).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
}

export function entryUrl(path: string): string {
  return `entries/${encodeURIComponent(path)}`;
}

export const api = {
  get: <T>(path: string, signal?: AbortSignal) => call<T>("GET", path, undefined, signal),
  post: <T>(path: string, body: object = {}) => call<T>("POST", path, body),
  put: <T>(path: string, body: object) => call<T>("PUT", path, body),
};

// The library is a door too, so requests are checked here, and not only by a server.
// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: each of these validators is used
import { badUsage } from "../../core/errors.js";
import * as valid from "../../core/fact-validators.generated.js";
import { problemOf, type Validator } from "../../core/json.js";
import type { Request } from "../../core/request.js";
import * as requests from "../../core/requests.generated.js";
import { storedTime } from "../../core/times.js";
import type { NewFact, StoreRequest } from "../../core/types.generated.js";
import { isObject } from "../../model/fact/fact.js";
import { vectorProblem } from "../../model/fact/vectors.js";

function isJson(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null)
    return value == null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
  return depth < 32 && Object.values(value).every((inner) => isJson(inner, depth + 1));
}

/** What a schema cannot say, by field: what is wrong with a value, in words that quote none of it. */
const RULES: Record<string, (value: never) => string | null> = {
  text: (text: string) => (text.trim() ? null : "must be text that is not blank"),
  reason: (reason: string) => (reason.length <= 500 ? null : "must be at most 500 characters"),
  embedding: vectorProblem,
  query_embedding: vectorProblem,
  metadata: (value) => (isJson(value) ? null : "must be a JSON object, at most 32 deep"),
  expires_at: (time) =>
    Number.isNaN(storedTime(time)) ? "must be a time such as 2027-03-01T09:30:00Z, or a day" : null,
};

function refusal(subject: string, problem: string, { properties }: Request): Error {
  const hint = `Nothing was done. Its fields: ${Object.keys(properties).join(", ")}`;
  return badUsage(`${subject} is not valid: ${problem}.`, hint);
}

function withoutNulls<T>(value: T): T {
  return isObject(value) ? (Object.fromEntries(Object.entries(value).filter(([, one]) => one != null)) as T) : value;
}

function brokenRule(fields: object): string | undefined {
  for (const [key, value] of Object.entries(fields)) {
    const isBinary = [value].flat().some((one) => typeof one === "string" && /[\0\p{Cs}]/u.test(one));
    const problem = isBinary ? "must be text, with no NUL or half of a character in it" : RULES[key]?.(value as never);
    if (problem) return `${key} ${problem}`;
  }
  return undefined;
}

/** The request without its null fields. An unknown field is refused: a mistyped filter would select too much. */
export function checked<T extends object>(kind: keyof typeof valid, request: T): T {
  const given = withoutNulls(request);
  const validate: Validator<unknown> = valid[kind];
  const problem = validate(given) ? brokenRule(given) : problemOf(validate);
  if (problem) throw refusal("The request", problem, requests[kind]);
  return given;
}

export function checkedFacts(request: StoreRequest): NewFact[] {
  const given = Array.isArray(request?.entries) ? { ...request, entries: request.entries.map(withoutNulls) } : request;
  const fields = requests.StoreRequest.properties.entries.items as Request;
  const nameOf = (i: number): string => (request.entries.length > 1 ? `Fact ${i + 1}` : "The fact");
  if (!valid.StoreRequest(given)) {
    const validate: Validator<unknown> = valid.StoreRequest;
    const [fact = "", i] = /^\/entries\/(\d+)/.exec(validate.errors?.[0]?.instancePath ?? "") ?? [];
    throw refusal(i ? nameOf(Number(i)) : "The request", problemOf(validate, fact), fields);
  }
  return given.entries.map((own, i) => {
    const fact = { ...own, ...(given.session_id && { session_id: given.session_id }) };
    const problem = brokenRule(fact);
    if (problem) throw refusal(nameOf(i), problem, fields);
    return { ...fact, text: fact.text.trim() };
  });
}

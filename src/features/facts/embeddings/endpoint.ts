import { setTimeout } from "node:timers/promises";
import { errno, TmemError } from "../../../core/errors.js";
import type { Env } from "../../../core/host.js";
import { storedTime } from "../../../core/times.js";
import type { Settings } from "../../../core/types.generated.js";
import { type Model, SWITCH_OFF } from "./model.js";

const TIMEOUT = 60_000;
const RETRIES = 3;
/** For one batch, in all. An endpoint that asks for more is taken to be down. */
const LONGEST_WAIT = 30_000;
/** The endpoint, or a gateway in front of it, may answer in a moment. */
const PASSING = [408, 429, 500, 502, 503, 504];
/** How endpoints refuse too many texts at once. None publishes its limit in a form that a program can read. */
const TOO_MANY = [400, 413, 422];

/** How long a busy endpoint asks us to wait, in seconds or until a date. */
function delayOf({ headers }: Response, retries: number): number {
  const asked = headers.get("retry-after") || "none";
  const delay = Number.isNaN(Number(asked)) ? storedTime(asked) - Date.now() : Number(asked) * 1000;
  return Number.isNaN(delay) ? 500 * 2 ** retries : Math.max(delay, 0);
}

async function patiently(send: () => Promise<Response>): Promise<Response> {
  for (let [retries, waited] = [0, 0]; ; retries++) {
    const response = await send();
    const delay = delayOf(response, retries);
    waited += delay;
    if (!PASSING.includes(response.status) || retries === RETRIES || waited > LONGEST_WAIT) return response;
    await response.body?.cancel();
    await setTimeout(delay);
  }
}

/** An OpenAI-compatible API. Errors quote nothing that it sent, which could repeat the key. */
export function endpointModel({ "embeddings.url": base, "embeddings.model": model }: Settings, env: Env): Model {
  let mostTexts = Number.POSITIVE_INFINITY;
  const embed: Model = async (input) => {
    if (input.length > mostTexts) {
      const [first, rest] = [input.slice(0, mostTexts), input.slice(mostTexts)];
      return [...(await embed(first)), ...(await embed(rest))];
    }
    if (!base || !model) {
      throw new TmemError("bad-setting", "An embeddings endpoint needs a URL and a model.", {
        hint: `Set embeddings.url and embeddings.model with tmem config. ${SWITCH_OFF}`,
      });
    }
    const url = `${base.replace(/(\/embeddings)?\/*$/, "")}/embeddings`;
    const failure = (what: string, hint = "Check that it runs, and embeddings.url and embeddings.model."): TmemError =>
      new TmemError("embedding-failed", `The embeddings endpoint ${url} ${what}.`, { hint: `${hint} ${SWITCH_OFF}` });
    const key = env.TMEM_EMBEDDINGS_KEY;
    const response = await patiently(() =>
      fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model, input }),
        // Memory goes only where the setting says.
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT),
      }),
    ).catch((error: Error) => {
      throw failure(`cannot be reached (${errno(error.cause) ?? error.name})`);
    });
    const reply = (await response.json().catch(() => null)) as { data?: unknown } | null;
    if (response.status === 401 || response.status === 403)
      throw failure(`answered ${response.status}`, "Put its key in TMEM_EMBEDDINGS_KEY.");
    if (TOO_MANY.includes(response.status) && input.length > 1) {
      mostTexts = Math.ceil(input.length / 2);
      return embed(input);
    }
    if (!response.ok) throw failure(`answered ${response.status}`);
    const rows = reply?.data;
    if (!Array.isArray(rows) || !rows.every((row) => Array.isArray(row?.embedding)))
      throw failure("did not answer with embeddings");
    return rows
      .toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0))
      .map(({ embedding }) => embedding.map((value: unknown) => (typeof value === "number" ? value : Number.NaN)));
  };
  return embed;
}

import { keysOf } from "../../src/statements/keys.js";

/** A different made-up word for each number. */
const word = (n: number) => `z${[...String(n)].map((digit) => "bcdfghjklm"[Number(digit)]).join("a")}o`;

/** Families of facts that differ in their subject and in little else. */
export const TEMPLATES: ((n: number) => string)[] = [
  (n) => `Service ${n} uses port ${8000 + n}`,
  (n) => `The ${word(n)} service times out after ${n % 90} s`,
  (n) => `svc-${n} stores its data in Postgres`,
  (n) => `Fact ${n}: the cache holds ${n % 7} items`,
  (n) => `Use port ${8000 + n} for ${word(n)}`,
  (n) => `The team decided to keep the logs of job ${n} in S3`,
  (n) => `The timeout of the ${word(n)} queue is 30 s`,
  (n) => `\`src/module${n}.ts\` - helper functions`,
  (n) => `Customer ${word(n)} asked about invoices`,
];

export function largestBucket(texts: string[]): number {
  const sizes = new Map<number, number>();
  for (const key of texts.flatMap(keysOf)) sizes.set(key, (sizes.get(key) ?? 0) + 1);
  return [...sizes.values()].reduce((largest, size) => Math.max(largest, size), 0);
}

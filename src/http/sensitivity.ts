/** Highest first. A real secret never gets this far: the guard refuses it. */
const SIGNS: [level: number, sign: RegExp][] = [
  [3, /(?:passw(?:or)?d|secret|token|api[-_ ]?key)["']?\s{0,8}[:=]\s{0,8}\S/i],
  [2, /[a-z\d]\.(?:internal|corp|local)\b/i],
  // An e-mail address; a telephone or US social security number; a card number.
  [1, /[\w.+-]@[a-z\d-]{1,63}\.[a-z\d]/i],
  [
    1,
    /(?<![\w.-])(?:\+\d(?:[ ().-]{0,2}\d){7,14}|(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{4}|\d{3}-\d\d-\d{4})(?![\w-])/,
  ],
  [1, /(?<![\w.-])\d(?:[ -]?\d){12,18}(?![\w-])/],
];

/** On distill's scale: 1 for personal data, 2 for an internal host, 3 for a credential. */
export function sensitivityOf(text: string): number {
  return SIGNS.find(([, sign]) => sign.test(text))?.[0] ?? 0;
}

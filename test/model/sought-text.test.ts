import fc from "fast-check";
import { expect, test } from "vitest";
import { digestOf, replaceText } from "../../src/model/sought-text.js";

const erased = (sought, text) => replaceText(text, digestOf(sought, "salt"));

test.each([
  ["Zorblatt", "ZORBLATT's zorblatts", "[redacted]'s [redacted]s"],
  ["Jane Doe", "Ask Jane\r\n  Doe, or [her](jane%20doe.md).", "Ask [redacted], or [her]([redacted].md)."],
  ["José", "JOSE\u0301, jos%C3%A9 and Jos\xc3\xa9", "[redacted], [redacted] and [redacted]"],
  ["Jane Doe", "jane-doe.md, jane_doe, and Jane\n- Doe", "[redacted].md, [redacted], and Jane\n- Doe"],
  ["user_id", "user id, user-id, USER_ID", "user id, user-id, [redacted]"],
  ["Jose", "José and Jose\u0301", "José and Jose\u0301"],
  ["Strauß", "STRAUSS", "[redacted]"],
  ["Οδυσσεύς", "ΟΔΥΣΣΕΎΣ.", "[redacted]."],
  ["İzmir", "😀 izmir İZMİR", "😀 [redacted] [redacted]"],
  ["山田太郎", "顧客は山田太郎です", "顧客は[redacted]です"],
  ["a.*(b", "a.*(b axx(b", "[redacted] axx(b"],
  ["acte", "[redacted] acted", "[redacted] [redacted]d"],
])("%s is found in %j", (sought, text, result) => expect(erased(sought, text)).toBe(result));

test("it finds what a plain search finds, and a second replacement changes nothing", () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom(..."abAB"), minLength, maxLength, size: "max" });
  fc.assert(
    fc.property(text(4, 5), text(0, 200), (sought, haystack) => {
      const once = erased(sought, haystack);
      expect([once, erased(sought, once)]).toEqual([haystack.replace(new RegExp(sought, "gi"), "[redacted]"), once]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

import { describe, expect, test } from "vitest";
import { patternProblems } from "../index.ts";
import { countOf, finds, problemOf, resultOf, said } from "../test-support/work.ts";

const raw = String.raw;

describe("a pattern means what it means in Python", () => {
  test.each([
    ["(?i)hello", "HeLLo", "hallo"],
    ["(?i:dear) Ada", "DEAR Ada", "dear ada"],
    ["(?i)a(?-i:B)", "AB", "Ab"],
    ["(?i)istanbul", "İSTANBUL", "estanbul"],
    ["(?ai)k", "K", "\u212a"],
    ["(?i)[^a-c]", "d", "B"],
    [raw`(?P<word>\w+) (?P=word)`, "the the", "a b"],
    [raw`(?i)\b(\w+)\s+\1\b`, "The the", "the then"],
    [raw`(["']?)x\1;`, "'x';", "'x\";"],
    [raw`end\Z`, "the end", "the end\n"],
    [raw`\Aa`, "ab", "b\na"],
    ["end$", "end\nmore", "end\r\n"],
    ["^b", "a\nb", "a\rb\u2028b"],
    ["(?-m:end$)", "end\n", "end\nmore"],
    ["a.b", "a\rb", "a\nb"],
    ["(?s)a.b", "a\nb", "ab"],
    ["^.$", "😀", "ab"],
    [raw`^\w+$`, "naïve_中٣", "a-b"],
    [raw`(?a)^\w+$`, "naive", "naïve"],
    [raw`\bcaf\b`, "caf!", "café"],
    [raw`\B`, "ab", "a😀b"],
    [raw`\d`, "٣", "²"],
    [raw`\s`, "\x1c", "\ufeff"],
    [raw`[^\W\d]`, "é", "1-"],
    ["(?x) a \\  b  # a [note\n [ ]c", "a b c", "abc"],
    ["a(?#note)+$", "aa", "ab"],
    ["^a{,2}$", "aa", "aaa"],
    ["{name}", "Hi {name}", "name"],
    ["[]a]", "]", "b"],
    [raw`\101\x42\u0043\U0001F600[\12]`, "ABC😀\n", "ABC😀"],
    [raw`\-\ \"\#`, '- "#', "-"],
    [raw`(?<!\$)\b\d+(?!%)\b`, "12 posters", "$12 or 5%"],
    [raw`^[#*\s]*SUMMARY\b`, "a\n## SUMMARY", "SUMMARYX"],
    [raw`[\w.+-]+@[\w-]+\.[\w.]+`, "a.b@example.org", "a@b"],
    [raw`https?://\S+`, "see https://example.org", "http://"],
    [raw`\$\d{1,3}(,\d{3})*(\.\d\d)?`, "$3,500.00", "3,500"],
    [raw`[\U0001F300-\U0001FAFF]`, "go 🚀", "go"],
    [raw`(?s)<a>(.*?)</a>`, "<a>\n</a>", "<a>"],
  ])("%j finds %j, and not %j", (pattern, hit, miss) => {
    expect([finds(pattern, hit), finds(pattern, miss)]).toEqual([true, false]);
  });

  test.each([
    ["^", "a\nb\n", 3],
    ["a*", "baa😀", 4],
    [raw`\*\*.*?\*\*`, "**a** **b**", 2],
  ])("%j is counted in %j %i times", (pattern, text, count) => {
    expect(countOf(pattern, text)).toBe(count);
  });
});

describe("a pattern is refused, by its construct", () => {
  test.each([
    ["(?>a)", "atomic group"],
    ["a++", "possessive quantifier, ++"],
    ["(a)?(?(1)b|c)", "conditional group"],
    [raw`\N{EM DASH}`, "character by name"],
    [raw`(a)?\1`, "group that may be skipped"],
    [raw`(a)|\1`, "group that may be skipped"],
    [raw`(a)(?i:\1)`, "backreference that ignores case"],
    [raw`\1(a)`, "no group that ends before it"],
    ["(?P=n)", "no group that ends before it"],
    ["(?<n>a)", "(?P<name>…)"],
    ["(?P<1>a)", "bad group name"],
    ["(?P<n>a)(?P<n>b)", "used twice"],
    ["(?<=a+)b", "fixed width"],
    ["a(?i)", "must come at the start"],
    ["(?a)(?u)a", "contradict"],
    [raw`\p{L}`, raw`bad escape \p`],
    [raw`\U00110000`, "out of range"],
    ["a\\", "bad escape at the end"],
    ["[z-a]", "bad character range z-a"],
    ["[^]", "unterminated character set"],
    ["(a", "( has no )"],
    ["a)", ") has no ("],
    ["*.md", "nothing to repeat before *"],
    ["a{3,2}", "out of order"],
    ["a{99999999999}", "too large"],
  ])("%j: %s", (pattern, construct) => {
    expect(problemOf(pattern)).toContain(construct);
  });

  test("groups nested too deeply", () => {
    expect(problemOf(`${"(".repeat(4000)}${")".repeat(4000)}`)).toContain("nested over 100 deep");
  });

  test("trying an empty match first, only where the count would differ", () => {
    expect(problemOf("a*?", "min_matches")).toContain("empty match first");
    expect(problemOf("a*?")).toBeUndefined();
  });

  test("under the key that holds it", () => {
    const check = { id: "c", type: "canary_absent", pattern: "(", file_pattern: "[", allow_context: "*" };
    expect(patternProblems(check).map(({ key }) => key)).toEqual(["pattern", "file_pattern", "allow_context"]);
  });
});

test("hundreds of words, each between its own \\b, fit the time limit", () => {
  const pattern = Array.from({ length: 500 }, (_, index) => raw`\bw${index}\b`).join("|");
  expect(countOf(pattern, "w499 — w7é w500")).toBe(1);
});

test("a pattern that backtracks without end is stopped, and gives no result", () => {
  expect(() => resultOf({ type: "regex_absent", pattern: "^(a+)+$" }, said(`${"a".repeat(80)}!`))).toThrow(
    /check c: its pattern was stopped/,
  );
  expect(finds("a", "a")).toBe(true);
});

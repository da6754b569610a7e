import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { countOf, finds, problemOf } from "../test-support/work.ts";

// For a longer search: PATTERN_CASES=20000 PATTERN_SEED=2
const numRuns = Number(process.env.PATTERN_CASES ?? 1000);
const seed = Number(process.env.PATTERN_SEED ?? 1);

const COUNT_IN_PYTHON = `
import json, re, sys
def counts(case):
    try:
        pattern = re.compile(case["pattern"], re.M | (re.I if case["ignoreCase"] else 0))
    except (re.error, OverflowError, ValueError):
        return None
    return [len(pattern.findall(text)) for text in case["texts"]]
json.dump([counts(case) for case in json.load(sys.stdin.buffer)], sys.stdout)
`;
const NAMED_REFUSAL =
  /(atomic group|conditional group|possessive|by name|backreference|empty match first).* not supported/;

const words = (text) => text.split(" ");
const oneOf = (text) => fc.constantFrom(...words(text));
const joined = (...parts) => fc.tuple(...parts).map((each) => each.join(""));
const several = (part, maxLength, between = "") =>
  fc.array(part, { maxLength, size: "max" }).map((each) => each.join(between));

const text = fc.oneof(
  several(fc.constantFrom(..."aab A\n"), 6),
  several(fc.constantFrom(..."abAB1_-]{#. \n\r\t\x1c\x85\u2028\ufeff\u0301éÉßİıiIkK\u212a٣²中😀"), 6),
);
const atom = fc.oneof(
  oneOf("a b A . a b"),
  oneOf(String.raw`\w \W \d \D \s \S \n \. \x41 \u00e9 \101 \0 \U0001F600 é ß i İ k 😀 - ] { } \-`),
  joined(oneOf("[ [^"), several(oneOf(String.raw`a b-k A-Z \w \W \S \d \b \12 \1 - ^ é 😀 \] [ İ`), 3), oneOf("]")),
  oneOf(String.raw`\1 \1 \2 (?P=n) (?#note)`),
);
const quantifier = fc.oneof(
  fc.constant(""),
  fc.constant(""),
  oneOf("* + ? *? +? ?? {2} {1,2} {,2} {2,} {,} {0} {1,2}?"),
);
const { body } = fc.letrec((tie) => ({
  body: fc.oneof(tie("sequence"), tie("sequence"), joined(tie("sequence"), oneOf("|"), tie("sequence"))),
  sequence: several(tie("item"), 3),
  item: fc.oneof(
    { maxDepth: 2, depthSize: "max" },
    { weight: 4, arbitrary: joined(atom, quantifier) },
    { weight: 1, arbitrary: fc.constantFrom(...words(String.raw`^ $ \b \B \A \Z`), " ", "#x\n") },
    {
      weight: 3,
      arbitrary: joined(
        oneOf("( ( ( (?: (?P<n> (?= (?! (?<= (?<! (?i: (?-i: (?s: (?-m: (?x:"),
        tie("body"),
        oneOf(")"),
        quantifier,
      ),
    },
  ),
}));
const flags = fc.oneof(fc.constant(""), oneOf("(?i) (?s) (?x) (?a) (?u) (?ai) (?x)(?s)"));

function disagreements(patterns) {
  const texts = fc.array(text, { minLength: 4, maxLength: 4 });
  const cases = fc.sample(fc.record({ pattern: patterns, ignoreCase: fc.boolean(), texts }), { numRuns, seed });
  const input = JSON.stringify(cases);
  const answers = JSON.parse(execFileSync("python3", ["-Wignore", "-c", COUNT_IN_PYTHON], { input, maxBuffer: 1e9 }));
  let compared = 0;
  const found = cases.flatMap(({ pattern, ignoreCase, texts }, index) => {
    const python = answers[index];
    const problem = problemOf(pattern, "regex_present", ignoreCase);
    if (problem) return python && !NAMED_REFUSAL.test(problem) ? { pattern, problem } : [];
    if (!python) return { pattern, problem: "only Python refuses it" };
    compared++;
    const isCounted = !problemOf(pattern, "min_matches", ignoreCase);
    return texts.flatMap((text, at) => {
      // Python 3.14 changed this.
      if (text === "" && pattern.includes("\\B")) return [];
      // A known difference: a backreference that ignores case does not take İ for i.
      if (text.includes("İ") && /\\[12]|P=/.test(pattern) && (ignoreCase || /\(\?a?i/.test(pattern))) return [];
      const ours = (isCounted ? countOf : finds)(pattern, text, ignoreCase);
      return ours === (isCounted ? python[at] : python[at] > 0)
        ? []
        : { pattern, ignoreCase, text, ours, python: python[at] };
    });
  });
  return { found: found.map((each) => JSON.stringify(each)), share: compared / numRuns };
}

const small = several(joined(oneOf("a b . \\w [ab] (?:a|b) (?:a|) (?:b*)"), quantifier), 2);
const captures = fc.oneof(
  joined(oneOf("( (?P<n>"), small, oneOf(") |b)"), quantifier),
  joined(oneOf("(?=( (?:( (?:a( (?:b|("), small, oneOf(")) )b) ))+ )b){2}")),
);

test.each([
  ["built from the grammar", joined(flags, body)],
  ["with a backreference", joined(captures, small, oneOf("\\1 \\1+ \\1$"))],
  ["of loose syntax", joined(flags, several(fc.constantFrom(..."aab12()[]{}^$|*+?\\\\,-.#: \n", "(?", "(?#"), 7))],
])("patterns %s match as they do in Python, or are refused by name", (_kind, patterns) => {
  const { found, share } = disagreements(patterns);
  expect(found.sort((a, b) => a.length - b.length).slice(0, 10)).toEqual([]);
  expect(share).toBeGreaterThan(0.1);
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { weightedKappa } from "./agreement.ts";
import { analyse } from "./analyse.ts";
import { passAtK, passHatK, wilsonInterval } from "./estimates.ts";
import { fisherTest, holm, samplesNeeded, signFlipTest, studentTest } from "./significance.ts";

const tally = (passes, judged) => ({ passes, judged });
const repeat = (count, value) => Array(count).fill(value);

/** `passes` is by subject, then by scenario. */
function rowsOf(passes, repeats) {
  return Object.entries(passes).flatMap(([model, counts]) =>
    counts.flatMap((count, task) =>
      Array.from({ length: repeats }, (_, sample) => ({
        scenario: `task${task}`,
        fingerprint: `f${task}`,
        agent: "default",
        model,
        status: sample < count ? "pass" : "fail",
      })),
    ),
  );
}
const compare = (passes, repeats) => analyse(rowsOf(passes, repeats)).comparisons;

describe("published values", () => {
  // Newcombe, "Two-sided confidence intervals for the single proportion" (1998), the score method.
  test.each([
    [81, 263, 0.2553, 0.3662],
    [15, 148, 0.0624, 0.1605],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
  ])("Wilson's interval for %i of %i", (passes, samples, low, high) => {
    expect(wilsonInterval(passes / samples, samples)).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
  });

  test("Fisher's test on the lady tasting tea, and on an uneven table", () => {
    expect(fisherTest([[tally(3, 4), tally(1, 4)]])).toBeCloseTo(0.4857, 4);
    expect(fisherTest([[tally(4, 4), tally(0, 4)]])).toBeCloseTo(2 / 70, 9);
    expect(fisherTest([[tally(1, 10), tally(11, 14)]])).toBeCloseTo(0.002759, 6);
  });

  test("McNemar's exact test, and its corrected normal form on Agresti's 150 against 86", () => {
    expect(signFlipTest([...repeat(6, 1), ...repeat(16, -1), ...repeat(139, 0)])).toBeCloseTo(0.05248, 5);
    expect(signFlipTest([...repeat(150, 1), ...repeat(86, -1)])).toBeCloseTo(4.115e-5, 7);
  });

  test("Holm's correction", () => {
    expect(holm([0.01, 0.04, 0.03, 0.005])).toEqual([0.03, 0.06, 0.06, 0.02].map((value) => expect.closeTo(value, 9)));
  });

  test("the sample size for 50% against 75%", () => expect(samplesNeeded(0.5, 0.75, 0.05)).toBe(66));
});

test("pass@k and pass^k are the shares of all k-subsets in which one, or every, sample passes", () => {
  const property = fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 9 }), fc.nat(), (outcomes, pick) => {
    const k = 1 + (pick % outcomes.length);
    const subsets = Array.from({ length: 2 ** outcomes.length }, (_, bits) =>
      outcomes.filter((_outcome, index) => bits & (1 << index)),
    ).filter(({ length }) => length === k);
    const counted = tally(outcomes.filter(Boolean).length, outcomes.length);
    expect(passAtK(counted, k)).toBeCloseTo(
      subsets.filter((subset) => subset.some(Boolean)).length / subsets.length,
      9,
    );
    expect(passHatK(counted, k)).toBeCloseTo(
      subsets.filter((subset) => subset.every(Boolean)).length / subsets.length,
      9,
    );
  });
  fc.assert(property, { seed: 5 });
});

describe("the sentence", () => {
  test("speaks of one scenario only", () => {
    expect(compare({ a: [5], b: [18] }, 20)).toMatchObject([
      {
        verdict: "worse",
        sentence:
          "a is worse than b on task0: 25% against 90%, p < 0.001. The gap is -65 points (95% interval -81 to -35). All repeats shared one world.",
      },
    ]);
  });

  test("says how many more it would take", () => {
    expect(compare({ a: [3], b: [2] }, 4)[0].sentence).toMatch(
      /^Too few samples to tell a from b on task0: 75% against 50%.* about 62 more repeats of each\./,
    );
    expect(compare({ a: [2], b: [2] }, 4)[0].sentence).toContain("a gap of 10 points");
  });

  test("counts a scenario once, however often it is repeated", () => {
    for (const others of [2, 9]) {
      const [comparison] = compare({ a: [200, ...repeat(others, 100)], b: [0, ...repeat(others, 100)] }, 200);
      expect(comparison).toMatchObject({
        verdict: "undecided",
        sentence: expect.stringMatching(/about \d+ more scenarios/),
      });
    }
    expect(compare({ a: repeat(8, 3), b: repeat(8, 2) }, 3)).toMatchObject([
      { verdict: "better", test: "sign-flip", pValue: 2 / 256 },
    ]);
  });

  test("speaks of a few scenarios as just those", () => {
    expect(compare({ a: [10, 9], b: [3, 4] }, 10)[0].sentence).toContain(
      "a is better than b on just these 2 scenarios",
    );
  });

  test("corrects for three subjects", () => {
    expect(compare({ a: [4], b: [0] }, 4)[0].verdict).toBe("better");
    expect(compare({ a: [4], b: [0], c: [2] }, 4)[0]).toMatchObject({
      verdict: "undecided",
      pValue: expect.closeTo(6 / 70, 9),
    });
  });

  test("and the table count the episodes that have no verdict", () => {
    const rows = rowsOf({ a: [3], b: [0] }, 4);
    for (const index of [3, 4, 5, 6, 7]) rows[index].status = "error";
    const { summary, comparisons } = analyse(rows);
    expect(summary).toMatchObject([
      { passes: 3, judged: 3, noVerdict: 1, passHatK: 1 },
      { judged: 0, noVerdict: 4, passRate: null, passAtK: null },
    ]);
    expect(comparisons[0]).toMatchObject({
      verdict: "undecided",
      sentence: expect.stringContaining("leaves out 5 episodes with no verdict"),
    });
  });
});

test("repeats that only agree with each other do not narrow the overall interval", () => {
  const overall = (repeats) => analyse(rowsOf({ a: [repeats, repeats, 0, 0] }, repeats)).summary.at(-1);
  expect(overall(50)).toMatchObject({ scenario: null, interval: overall(1).interval });
});

test("Student's test gives the tabulated 5% at t = 2.228 with 10 degrees of freedom", () => {
  const group = (mean) => ({ count: 6, mean, deviation: Math.sqrt(5 / 6) });
  expect(studentTest(group(0), group(2.228 * Math.sqrt(1 / 3)))).toBeCloseTo(0.05, 3);
});

test("Newcombe's interval for 56 of 70 against 48 of 80", () => {
  const rows = [...rowsOf({ a: [56] }, 70), ...rowsOf({ b: [48] }, 80)];
  expect(analyse(rows).comparisons[0].interval).toEqual([expect.closeTo(0.0524, 4), expect.closeTo(0.3339, 4)]);
});

test("weighted kappa equals its definition by the table of weights", () => {
  const score = fc.integer({ min: 1, max: 5 });
  fc.assert(
    fc.property(fc.array(fc.tuple(score, score), { minLength: 1, maxLength: 30 }), (pairs) => {
      const weightOf = (all) => all.reduce((sum, [a, b]) => sum + (a - b) ** 2 / 16, 0) / all.length;
      const expected = weightOf(pairs.flatMap(([a]) => pairs.map(([, b]) => [a, b])));
      expect(weightedKappa(pairs)).toEqual(expected === 0 ? null : expect.closeTo(1 - weightOf(pairs) / expected, 9));
    }),
    { seed: 1 },
  );
});

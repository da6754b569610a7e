import { expect, test } from "vitest";
import { foldSamples } from "./index.ts";

const pass = { passed: true, mean: 4, ranOk: true, isIncomplete: false };
const fail = { ...pass, passed: false, mean: 1 };
const crash = { ...fail, mean: null, ranOk: false };

test.each([
  ["2 of 3", [pass, pass, fail], 0.67, true],
  ["1 of 3", [pass, fail, fail], 0.67, false],
  ["2 of 3 with a crash", [pass, pass, crash], 0.67, true],
  ["2 of 3 with one incomplete", [pass, pass, { ...fail, isIncomplete: true }], 0.67, false],
  ["299 of 300", [...Array(299).fill(pass), fail], 1, false],
  ["only crashes", [crash, crash], 0, false],
])("%s", (_, samples, minPassRate, passed) => {
  expect(foldSamples(samples, minPassRate).passed).toBe(passed);
});

test("a sample with no score is left out of the mean, and counts in the rate", () => {
  expect(foldSamples([pass, fail, crash], 0.67)).toMatchObject({
    mean: 2.5,
    repeats: { pass_rate: 0.33, n: 3, stdev: 1.5 },
  });
});

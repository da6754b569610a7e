import { expect, it } from "vitest";
import { figuresOf } from "./figures.ts";

const runs = (capability, fingerprint, statuses) =>
  statuses.map((status, index) => ({ capability, fingerprint, status, sample: index + 1 }));

it("counts a run with no verdict as not passed, in every figure", () => {
  const figures = figuresOf([
    ...runs("search", "a", ["pass", "pass"]),
    ...runs("search", "b", ["pass", "incomplete"]),
    ...runs("time", "c", ["fail", "error"]),
  ]);
  expect(figures).toMatchObject({ macro_success_rate: 37.5, micro_success_rate: 50, no_verdict: 2 });
  const [search, time] = figures.capabilities;
  expect(search).toMatchObject({ scenarios: 2, runs: 4, success_rate: 75, pass_at_k: 2, pass_k: 1, no_verdict: 1 });
  // The two run numbers scored 100 and 50.
  expect(search.success_rate_std).toBeCloseTo(35.355);
  expect(search.success_rate_sem).toBeCloseTo(25);
  expect(time).toMatchObject({ success_rate: 0, pass_at_k: 0 });
});

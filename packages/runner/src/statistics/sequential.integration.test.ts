import { World } from "@are-sim/core";
import { expect, test } from "vitest";
import { SequentialComparison } from "./sequential.ts";

const TRIALS = 1000;

/** Runs that stop as a real one does, which by default adds 4 pairs at a time. `draw` gives one pair's statuses. */
function simulate(name, draw, { subjects = ["a", "b"], step = 4 } = {}) {
  const world = new World({ name });
  const design = { subjects: subjects.map((agent) => ({ agent, model: null })), sequential: { minGap: 0.1 } };
  const counts = { different: 0, better: 0, within: 0, episodes: 0 };
  for (let trial = 0; trial < TRIALS; trial++) {
    const comparison = new SequentialComparison(design);
    for (let pairs = 1; pairs === 1 || !comparison.isOver; pairs += step) {
      const drawn = Array.from({ length: pairs === 1 ? 1 : step }, (_, index) =>
        draw(() => world.random(), index),
      ).flat();
      comparison.add(drawn.map((status) => ({ status })));
      counts.episodes += drawn.length;
    }
    const { comparisons } = comparison;
    counts.different += Number(comparisons.some(({ verdict }) => verdict !== "undecided"));
    counts.better += Number(comparisons[0].verdict === "better");
    counts.within += Number(comparisons[0].sentence.includes("within 10 points"));
  }
  return Object.fromEntries(Object.entries(counts).map(([key, count]) => [key, count / TRIALS]));
}

const verdict = (passes) => (passes ? "pass" : "fail");
const at =
  (...rates) =>
  (random) =>
    rates.map((rate) => verdict(random() < rate));
const slow = { timeout: 120_000 };

test.for([
  ["at 0.5", at(0.5, 0.5)],
  ["at 0.9", at(0.9, 0.9)],
  ["in worlds of varied difficulty", (random) => at(...Array(2).fill(random()))(random)],
  ["of which one always says heads, and one tails", (random) => (random() < 0.5 ? ["pass", "fail"] : ["fail", "pass"])],
  [
    "of which one loses a fifth of its verdicts, all of them failures",
    (random) => [random() < 0.2 ? "error" : verdict(random() < 0.625), verdict(random() < 0.5)],
  ],
  ["that are three", at(0.7, 0.7, 0.7), { subjects: ["a", "b", "c"] }],
])(
  "equal subjects %s are called different at most once in 20 runs",
  slow,
  async ([name, draw, options], { annotate }) => {
    const found = simulate(name, draw, options);
    await annotate(JSON.stringify(found));
    expect(found.different).toBeLessThanOrEqual(0.05);
  },
);

test("a gap of 10 points is called smaller than that at most once in 20 runs", slow, async ({ annotate }) => {
  const found = simulate("gap", at(0.8, 0.7));
  await annotate(JSON.stringify(found));
  expect(found.within).toBeLessThanOrEqual(0.05);
});

test(
  "0.9 is told from 0.5 in a third of the episodes of a fixed design for a gap of 15 points",
  slow,
  async ({ annotate }) => {
    // Fleiss's size for each of two subjects at 0.9 and 0.75, with 80% power. Any pair of lower rates down to 0.5 needs more.
    const fixed = 2 * 113;
    const found = simulate("speed", at(0.9, 0.5));
    await annotate(JSON.stringify(found));
    expect(found.better).toBeGreaterThanOrEqual(0.99);
    expect(found.episodes).toBeLessThanOrEqual(fixed / 3);
  },
);

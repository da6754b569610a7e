import { CAUTIOUS_PRICE, likelyTokens } from "@are-sim/agents";
import { emptyUsage } from "@are-sim/core";
import { mean } from "simple-statistics";
import type { OpenRun } from "./executor.ts";

/** A guess at an ordinary episode, which reads its scenario's inputs once. */
const TYPICAL = { inputTokens: 15_000, outputTokens: 2000 };
const SAMPLED_CASES = 20;

/** The rough cost of `episodes` more: `null` if a price is unknown, and `undefined` if no model is paid for. */
export async function forecastCost(
  { plan, lineup: { pricings }, inputsOf }: OpenRun,
  episodes: number,
): Promise<number | null | undefined> {
  if (pricings.length === 0) return undefined;
  // The inputs of a case that is not code, such as a whole folder, say little of what its agent will read.
  const sizes = plan.cases
    .slice(0, SAMPLED_CASES)
    .map(({ code, inputs }) => (code ? likelyTokens(inputsOf(inputs)) : 0));
  const usage = { ...emptyUsage(), ...TYPICAL, inputTokens: TYPICAL.inputTokens + Math.round(mean(sizes)) };
  const prices = await Promise.all(pricings.map((pricing) => pricing?.priceOf?.(usage)));
  const paying = plan.subjects.filter(({ agent }) => agent !== "oracle").length;
  return prices.every((price) => typeof price === "number")
    ? (mean(prices) * episodes * paying) / plan.subjects.length
    : null;
}

export function guessNotice(model: string): string {
  const { input, output } = CAUTIOUS_PRICE;
  return `${model} has no known price. Unless its replies say what they cost, --max-cost counts USD ${input} for a million input tokens and USD ${output} for a million output tokens. Give its price under models in are.config.ts.`;
}

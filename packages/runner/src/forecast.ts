import { likelyTokens } from "@are-sim/agents";
import { emptyUsage } from "@are-sim/core";
import { mean } from "simple-statistics";
import type { RunParts } from "./run.ts";

/** A guess at an ordinary episode, which reads its scenario's inputs once. */
const TYPICAL = { inputTokens: 15_000, outputTokens: 2000 };

/** The rough cost of `episodes` more: `null` if a price is unknown, and `undefined` if no model is paid for. */
export async function forecastCost(
  { plan, cases, cast }: RunParts,
  episodes: number,
): Promise<number | null | undefined> {
  const paying = plan.subjects.filter(({ agent }) => agent !== "oracle").length;
  if (paying === 0 || plan.replay) return undefined;
  const inputTokens =
    TYPICAL.inputTokens + Math.round(mean(cases.map(({ inputs }) => (plan.frontEnd ? 0 : likelyTokens(inputs)))));
  const prices = await Promise.all(
    cast.models.map((model) => model.priceOf?.({ ...emptyUsage(), ...TYPICAL, inputTokens })),
  );
  const known = prices.filter((price) => typeof price === "number");
  return known.length < paying ? null : (mean(known) * episodes * paying) / plan.subjects.length;
}

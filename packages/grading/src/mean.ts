import { roundLikePython } from "./python/values.ts";

export function meanOf(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** To two places, as results store it. */
export function meanScoreOf(scores: readonly { score: number }[]): number {
  return roundLikePython(meanOf(scores.map(({ score }) => score)));
}

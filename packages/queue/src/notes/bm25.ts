// The two halves of BM25+, with its usual constants.
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.7;
const FLOOR = 0.5;

export function rarity(holders: number, all: number): number {
  return Math.log(1 + (all - holders + 0.5) / (holders + 0.5));
}

/** `relativeLength` is 1 for a text of the mean length. */
export function frequency(times: number, relativeLength: number): number {
  return FLOOR + saturated(times, relativeLength, LENGTH_WEIGHT);
}

/** That half in plain BM25, which has no floor. */
export function saturated(times: number, relativeLength: number, lengthWeight: number): number {
  return (times * (SATURATION + 1)) / (times + SATURATION * (1 - lengthWeight + lengthWeight * relativeLength));
}

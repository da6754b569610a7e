import { emptyUsage, type Usage } from "../model.ts";

const FIELDS = [...Object.keys(emptyUsage()), "estimatedTokens"] as Exclude<keyof Usage, "pricedPart">[];

/** What an agent says that it spent. A count that it leaves out is 0, and a cost that it leaves out is unknown. */
export function wholeUsageOf(reported: Partial<Usage>): Usage {
  if (!FIELDS.some((name) => name in reported)) throw new TypeError(`spend() needs any of ${FIELDS.join(", ")}`);
  const usage: Usage = { ...emptyUsage(), costUsd: null };
  for (const name of FIELDS) {
    const value = reported[name];
    if (value === undefined || value === null) continue;
    if (!Number.isFinite(value) || value < 0) throw new TypeError(`spend() needs a ${name} of 0 or more, not ${value}`);
    usage[name] = value;
  }
  return usage;
}

import type { Agent, AgentHandle } from "are-sim";
import { sandboxPathOf } from "../fleet/inputs.ts";
import type { Manifest } from "../fleet/manifest.ts";
import type { Params } from "../params.ts";
import { tokensOf } from "./plan.ts";

/** What an agent wrote, and about which manifests it was asked. */
export interface ReportPart {
  text: string;
  manifests: readonly Manifest[];
}

export async function runBatches(
  handle: AgentHandle,
  agent: Agent,
  batches: readonly Manifest[][],
  params: Params,
  batchTask: (paths: string[], isOversized: boolean) => string,
): Promise<ReportPart[]> {
  const forks = batches.map((batch, at) => {
    const oversized = batch.find(({ file }) => tokensOf(file) > params.batchTokens);
    if (oversized) handle.warn(`${oversized.path} alone is over batchTokens, so only its start is asked for`);
    return { name: `batch-${at + 1}`, agent, task: batchTask(batch.map(sandboxPathOf), oversized !== undefined) };
  });
  const results = await handle.fork(forks, { concurrency: params.batchConcurrency });
  return batches.map((batch, at) => ({ manifests: batch, text: results[at]?.reply ?? "" }));
}

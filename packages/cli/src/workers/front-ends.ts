import type { LoadedScenario, RunParts } from "@are-sim/runner";
import type { OpenStage, Shipment } from "@are-sim/runner/redis";
import { scenarioShipment, scenarioStage } from "./scenario-shipping.ts";

const SUITE = "are suite run";

export async function shipmentOf(run: RunParts): Promise<Shipment> {
  const { frontEnd } = run.plan;
  if (!frontEnd) return scenarioShipment(run);
  if (frontEnd.command === SUITE) return (await import("@are-sim/suite")).suiteShipment(run);
  return (await import("@are-sim/gaia2")).benchmarkShipment(run);
}

export function stageOpener(own: readonly LoadedScenario[], trustsSuites: boolean): OpenStage {
  return async (manifest, tools) => {
    const { frontEnd } = manifest.plan;
    if (!frontEnd) return scenarioStage(own)(manifest, tools);
    if (frontEnd.command === SUITE) return (await import("@are-sim/suite")).suiteStage(trustsSuites)(manifest, tools);
    return (await import("@are-sim/gaia2")).openBenchmarkStage(manifest, tools);
  };
}

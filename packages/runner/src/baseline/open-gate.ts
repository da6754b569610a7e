import { SetupError } from "@are-sim/core";
import { type Baseline, readBaseline } from "./baseline.ts";

/** How a run is held to a baseline, or to a least pass rate. */
export interface GateRequest {
  baselinePath?: string;
  /** Without this, falls are only reported, and get no further samples. */
  gate?: boolean;
  updateBaseline?: boolean;
  confirm?: number;
  minPassRate?: number;
}

export interface Gate extends GateRequest {
  /** As it was before the run. */
  baseline: Baseline | undefined;
}

/** For a command that has a folder of baselines, and names the file itself unless the user has. */
export interface BaselineUse extends GateRequest {
  baselinesDir: string;
}

/** Called before anything is spent. */
export function openGate({ baselinePath, gate, updateBaseline, confirm, minPassRate }: GateRequest): Gate {
  if (baselinePath === undefined && (updateBaseline || (gate && minPassRate === undefined)))
    throw new SetupError(`${updateBaseline ? "--update-baseline" : "--gate"} needs --baseline FILE`);
  if (confirm !== undefined && !gate) throw new SetupError("--confirm needs --gate");
  const baseline = baselinePath === undefined ? undefined : readBaseline(baselinePath);
  if (gate && baselinePath !== undefined && !baseline && !updateBaseline)
    throw new SetupError(`--gate needs a baseline, and there is no ${baselinePath}; make one with --update-baseline`);
  return { baselinePath, gate, updateBaseline, confirm, minPassRate, baseline };
}

/** For a command that has a gate only when it is asked for one. */
export function gateIfAsked(request: GateRequest): Gate | undefined {
  const { baselinePath, gate, updateBaseline, confirm, minPassRate } = request;
  if (baselinePath !== undefined && !gate && !updateBaseline)
    throw new SetupError("--baseline needs --gate, or --update-baseline");
  return gate || updateBaseline || (confirm ?? minPassRate) !== undefined ? openGate(request) : undefined;
}

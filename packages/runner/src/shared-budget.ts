import { cutOffUsage } from "@are-sim/agents";
import { Budget, type Model, type ModelRequest, type Usage } from "@are-sim/core";

/** A budget whose total is kept by another process. */
export abstract class SharedBudget extends Budget {
  /** Says what a request will have cost if this process dies with it, and brings `spent` up to date. */
  abstract expect(usage: Usage): Promise<() => void>;

  override readonly announce = async (model: Model, request: ModelRequest): Promise<() => void> =>
    this.expect(await cutOffUsage(model, request));
}

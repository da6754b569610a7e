import type { Diagnosis, Env } from "@are-sim/agents";
import { chooseBackend } from "./choose-backend.ts";
import { DEFAULT_LIMITS } from "./limits.ts";

/** Starts a sandbox as a task would, and says which backend served or why none did. */
export async function diagnoseSandbox(env: Env): Promise<Diagnosis[]> {
  try {
    const { backend, passedOver } = await chooseBackend(env, DEFAULT_LIMITS);
    return [{ level: "ok", text: [`Code runs in a ${backend.name} sandbox.`, ...passedOver].join("\n- not ") }];
  } catch (error) {
    const wasAskedFor = env.ARE_SANDBOX?.trim();
    return [{ level: wasAskedFor ? "fail" : "warn", text: (error as Error).message }];
  }
}

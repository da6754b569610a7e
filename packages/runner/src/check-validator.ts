import {
  type EpisodeOptions,
  type EpisodeResult,
  runEpisode,
  type ScenarioClass,
  type TraceEvent,
} from "@are-sim/core";

export interface ValidatorCheck {
  /** It must pass. */
  oracle: EpisodeResult;
  /** An agent that does nothing. It must fail. */
  idle: EpisodeResult;
  /** The oracle with one write dropped. Each should fail; one that passes is a survivor. */
  mutants: { dropped: TraceEvent; result: Pick<EpisodeResult, "status" | "rationale"> }[];
  /** How many writes the oracle made. Only the first 200 are dropped. */
  writes: number;
}

const MAX_MUTANTS = 200;

/** Tests that a scenario's validator can tell right from wrong. */
export async function checkValidator(scenario: ScenarioClass, options: EpisodeOptions = {}): Promise<ValidatorCheck> {
  const writes: TraceEvent[] = [];
  const noteWrite = (call: TraceEvent): boolean => {
    writes.push(call);
    return false;
  };
  const oracle = await runEpisode(scenario, { ...options, oracle: true, dropsWrite: noteWrite });
  const idle = await runEpisode(scenario, { ...options, agent: async () => {}, subject: "an idle agent" });

  const mutants: ValidatorCheck["mutants"] = [];
  for (const [index, dropped] of oracle.status === "pass" ? writes.slice(0, MAX_MUTANTS).entries() : []) {
    let seen = 0;
    const { status, rationale } = await runEpisode(scenario, {
      ...options,
      oracle: true,
      dropsWrite: () => seen++ === index,
    });
    mutants.push({ dropped, result: { status, rationale } });
  }
  return { oracle, idle, mutants, writes: writes.length };
}

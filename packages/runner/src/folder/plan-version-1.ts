import * as z from "zod";
import { PLAN_VERSION } from "../plan.ts";

const text = z.string().optional();

export const planVersion1Shape = z.looseObject({
  cases: z.array(z.looseObject({ source: z.object({ id: z.string(), file: text }) })),
  judgeModel: text,
  judgeEndpoint: text,
  frontEnd: z.object({ command: z.string(), settings: z.looseObject({}).nullish() }).optional(),
});

/** Version 1 knew a source by the command that had made the run. */
const SOURCES: [command: RegExp, id: string][] = [
  [/^are suite run$/, "suite"],
  [/^are benchmark /, "benchmark"],
  [/^are queue run$/, "queue"],
  [/^are queue eval (?<name>.+)/, "queue-eval"],
];

/** A plan of version 1, in today's form. The file stays as it is. */
export function migratePlan(stored: z.output<typeof planVersion1Shape>): unknown {
  const { cases, frontEnd, judgeModel, judgeEndpoint, ...rest } = stored;
  const command = frontEnd?.command ?? "";
  const [pattern, id = frontEnd ? command : "scenarios"] = SOURCES.find(([each]) => each.test(command)) ?? [];
  const { expertModel, ...settings } = frontEnd?.settings ?? {};
  return {
    ...rest,
    version: PLAN_VERSION,
    source: { id, settings: { ...settings, ...pattern?.exec(command)?.groups } },
    agents: command === "are benchmark judge" ? { "stored trace": { kind: "oracle" } } : undefined,
    models: { judge: judgeModel && { model: judgeModel, endpoint: judgeEndpoint }, fork: expertModel },
    // Every run compared its subjects by a metric of this name, and by no other.
    cases: cases.map(({ source, ...testCase }) => ({
      ...testCase,
      scenario: source.id,
      file: source.file,
      metrics: { judgment: "higher" },
    })),
  };
}

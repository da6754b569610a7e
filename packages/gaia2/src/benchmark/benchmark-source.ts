import { basename, join } from "node:path";
import { groupBy, SetupError } from "@are-sim/core";
import { type RunPlan, type Source, settingsIn } from "@are-sim/runner";
import { exportAreTrace } from "../file/export.ts";
import { parseAreFile, readKnownAreText } from "../file/read.ts";
import { scenarioOf } from "../file/scenario.ts";
import { type BenchmarkSettings, settingsShape } from "./benchmark-settings.ts";
import type { Dataset } from "./dataset.ts";
import { type BenchmarkRow, figuresOf } from "./figures.ts";
import { receiveBenchmark, shipBenchmark } from "./on-workers.ts";
import { openDataset } from "./open-dataset.ts";
import { ARE_TRACE, renderOutput, renderReport } from "./report.ts";
import { type SurveyedFile, survey } from "./survey.ts";
import { traceScenarioOf } from "./trace-scenario.ts";

export const OUTPUT = "output.jsonl";

export function openBenchmarkSource(plan: RunPlan): Source {
  return benchmarkSource(settingsIn(plan, settingsShape));
}

/** A dataset of ARE's files. Each is loaded when its turn comes, so none is in memory longer than its episode. */
export function benchmarkSource(settings: BenchmarkSettings): Source {
  const { command, tasks } = settings;
  const taskOf = ({ fingerprint }: { fingerprint: string }): SurveyedFile => tasks[fingerprint] as SurveyedFile;
  // A worker is sent the files, and never looks for the dataset.
  let opened: Dataset | undefined;
  const dataset = (): Dataset => {
    opened ??= openDataset(settings.dataset);
    return opened;
  };
  const warned = new Set<string>();
  return {
    id: "benchmark",
    command: `are benchmark ${command}`,
    settings,
    isDataset: true,
    list: (context) => survey(dataset(), settings.phases, tasks, context),
    async restore(cases) {
      // Listing fetches again what has left the hub's cache.
      const gone = Object.values(tasks).filter(({ name }) => dataset().needsHub?.(name));
      for (const config of new Set(gone.map((task) => task.config))) await dataset().list(config);
      return [...cases];
    },
    open({ spec, inputs }, { warn }) {
      const { name, contentHash = "", problem } = taskOf(spec);
      if (problem !== undefined) throw new SetupError(problem);
      const path = spec.file ?? dataset().pathOf(name);
      const file = parseAreFile(readKnownAreText(path, contentHash), path);
      const { agent, sample, params } = spec;
      return {
        scenario: command === "judge" ? traceScenarioOf(file) : scenarioOf(file, { isBenchmark: true }),
        isData: true,
        setup: {
          // A worker is given the files' contents. Here they are captured for each episode.
          inputs: inputs ?? undefined,
          locatesEvents: false,
          onWarning: (message) => warned.size < warned.add(message).size && warn(message),
        },
        artifactsOf: (result): Record<string, string> =>
          settings.exportsTraces
            ? {
                [ARE_TRACE]: JSON.stringify(
                  exportAreTrace(file, result.events, { ...result, ...agent, sample, params }),
                ),
              }
            : {},
      };
    },
    present(entries, { subjects }, folder) {
      const rows = entries.map(({ row }): BenchmarkRow => {
        const { name, capability } = taskOf(row);
        return Object.assign(row, { source: basename(name), capability });
      });
      // For all of Gaia2 there is also one for each phase and config, where ARE puts them.
      const placeOf = (row: BenchmarkRow): string => join(taskOf(row).phase, taskOf(row).config ?? "", OUTPUT);
      const outputs = [[OUTPUT, rows] as const, ...groupBy(command === "gaia2-run" ? rows : [], placeOf)];
      const benchmark = figuresOf(rows);
      return {
        results: { benchmark },
        report: renderReport(
          rows,
          benchmark,
          subjects.every(({ agent }) => agent === "oracle"),
        ),
        files: Object.fromEntries(outputs.map(([place, part]) => [place, renderOutput(part, folder.path)])),
      };
    },
    ship: (_plan, _folder, warn) => shipBenchmark(settings, dataset(), warn),
    receive: (_plan, fetch) => receiveBenchmark(settings, fetch),
  };
}

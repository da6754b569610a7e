import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Step } from "../../src/api.ts";
import { formatCost, formatNumber } from "../format.ts";
import { Empty } from "../parts/states.tsx";
import type { Column } from "../parts/table.tsx";
import { CostCharts, SERIES, sumOf } from "./cost-charts.tsx";
import type { Episode } from "./episode.ts";
import { SelectedStep } from "./step-details.tsx";
import { Lane, StepTable, timeColumn } from "./steps.tsx";

const COLUMNS: Column<Step>[] = [
  {
    title: "Caller",
    width: 2,
    cell: ({ lane, actor }) => <Lane lane={lane} label={lane === "agent" ? actor : undefined} />,
  },
  { title: "Model", width: 4, class: "faint", narrow: "hidden", cell: ({ name }) => name },
  ...SERIES.map(
    ({ name, of }): Column<Step> => ({
      title: name,
      width: 92,
      class: "number",
      narrow: "hidden",
      cell: (step) => formatNumber(sumOf([step], of)),
    }),
  ),
  {
    title: "Tokens",
    width: 80,
    class: "number",
    cell: (step) => formatNumber(sumOf([step], (usage) => usage.inputTokens + usage.outputTokens)),
  },
  { title: "Cost", width: 84, class: "number", cell: ({ usage }) => formatCost(usage?.costUsd ?? null) },
];

export function CostTab({ episode }: { episode: Episode }): VNode {
  const calls = useMemo(() => episode.steps.filter(({ usage }) => usage), [episode.steps]);
  const charts = useMemo(() => <CostCharts calls={calls} />, [calls]);
  if (calls.length === 0) return <Empty title="No model was called in this episode" />;
  return (
    <>
      {charts}
      <div class="split">
        <StepTable
          episode={episode}
          label="Model calls"
          steps={calls}
          columns={[timeColumn(episode), ...COLUMNS]}
          empty=""
        />
        <SelectedStep episode={episode} />
      </div>
    </>
  );
}

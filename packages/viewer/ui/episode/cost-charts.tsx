import { areaY, axisX, gridY, line, rectY, ruleY } from "@observablehq/plot";
import type { VNode } from "preact";
import type { Step, Usage } from "../../src/api.ts";
import { formatCost, formatNumber } from "../format.ts";
import { Chart } from "../parts/chart.tsx";
import { Card } from "../parts/layout.tsx";
import { Empty } from "../parts/states.tsx";

const MAX_BARS = 100;
const FRAME = { height: 140, marginLeft: 52, marginTop: 10, marginBottom: 22 };

export const SERIES = [
  { name: "Cached", colour: "var(--cached)", of: (usage: Usage) => usage.cacheReadTokens },
  { name: "Fresh input", colour: "var(--agent)", of: (usage: Usage) => usage.inputTokens - usage.cacheReadTokens },
  { name: "Output", colour: "var(--env)", of: (usage: Usage) => usage.outputTokens },
];

export const sumOf = (steps: readonly Step[], of: (usage: Usage) => number): number =>
  steps.reduce((sum, { usage }) => sum + of(usage as Usage), 0);

export function CostCharts({ calls }: { calls: readonly Step[] }): VNode {
  const size = Math.ceil(calls.length / MAX_BARS);
  const groups = Array.from({ length: Math.ceil(calls.length / size) }, (_, at) =>
    calls.slice(at * size, (at + 1) * size),
  );
  const bars = groups.flatMap((group, at) =>
    SERIES.map(({ name, colour, of }) => ({
      from: at * size + 0.5,
      to: at * size + group.length + 0.5,
      name,
      colour,
      tokens: sumOf(group, of),
    })),
  );
  let [spent, made] = [0, 0];
  const curve = [[], ...groups].map((group): [number, number] => {
    made += group.length;
    spent += sumOf(group, ({ costUsd }) => costUsd ?? 0);
    return [made, spent];
  });
  const isPriced = calls.every(({ usage, pricing }) => usage?.costUsd !== null && !pricing);
  const callAxis = axisX({
    tickFormat: (call: number) => (Number.isInteger(call) ? formatNumber(call) : ""),
    tickSize: 0,
    label: null,
  });
  const legend = SERIES.map(({ name, colour, of }) => (
    <span key={name} class="swatch" style={{ "--tone": colour }}>
      {name} {formatNumber(sumOf(calls, of))}
    </span>
  ));
  return (
    <div class="columns even">
      <Card title={size > 1 ? `Tokens, by ${size} calls` : "Tokens by call"} note={legend}>
        <Chart
          label="Tokens by call"
          inputs={[calls]}
          options={() => ({
            ...FRAME,
            x: { domain: [0.5, Math.max(8, calls.length) + 0.5] },
            y: { label: null, tickFormat: "~s", ticks: 4, tickSize: 0, nice: true },
            marks: [
              gridY({ ticks: 4 }),
              callAxis,
              rectY(bars, {
                x1: "from",
                x2: "to",
                y: "tokens",
                fill: "colour",
                insetLeft: 1,
                title: ({ name, tokens }) => `${name}: ${formatNumber(tokens)}`,
              }),
              ruleY([0]),
            ],
          })}
        />
      </Card>
      <Card title="Cost so far, by call" note={formatCost(isPriced ? spent : null)}>
        {isPriced ? (
          <Chart
            label="Cost so far, by call"
            inputs={[calls]}
            options={() => ({
              ...FRAME,
              y: { label: null, tickFormat: "$~f", ticks: 4, tickSize: 0, nice: true, domain: [0, spent || 1] },
              marks: [
                gridY({ ticks: 4 }),
                callAxis,
                areaY(curve, { x: "0", y: "1", fill: "var(--accent)", fillOpacity: 0.1 }),
                line(curve, { stroke: "var(--accent)", strokeWidth: 2 }),
                ruleY([0]),
              ],
            })}
          />
        ) : (
          <Empty title="The price of a call to this model is not known" />
        )}
      </Card>
    </div>
  );
}

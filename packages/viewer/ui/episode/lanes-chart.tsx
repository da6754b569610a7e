import { axisX, axisY, dot, pointer, ruleX, ruleY, tip } from "@observablehq/plot";
import { ZoomIn, ZoomOut } from "lucide-preact";
import type { VNode } from "preact";
import type { Step } from "../../src/api.ts";
import { formatClock, formatNumber } from "../format.ts";
import { Chart } from "../parts/chart.tsx";
import { numberIn, setQuery, useRoute } from "../route.ts";
import type { Episode } from "./episode.ts";
import { LANES, selectStep, useSelectedStep } from "./steps.tsx";

/** Steps too close to tell apart. The one that stands for them is the first that failed, or else the first. */
interface Cluster {
  step: Step;
  count: number;
}

const CLUSTER_PIXELS = 9;
const LANE_HEIGHT = 26;
const MAX_ZOOM = 12;
/** Spans between ticks that read well on a clock. */
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400];

function clustersOf(steps: readonly Step[], from: number, to: number, slots: number): Cluster[] {
  const clusters = new Map<string, Cluster>();
  for (const step of steps) {
    if (step.time < from || step.time > to) continue;
    const key = step.lane + Math.floor(((step.time - from) / (to - from)) * slots);
    const cluster = clusters.get(key) ?? { step, count: 0 };
    cluster.count++;
    if (step.failed && !cluster.step.failed) cluster.step = step;
    clusters.set(key, cluster);
  }
  return [...clusters.values()];
}

function ticksOf(from: number, to: number, most: number): number[] {
  const least = (to - from) / most;
  const gap = TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 86_400) * 86_400;
  return Array.from({ length: most + 1 }, (_, at) => (Math.ceil(from / gap) + at) * gap).filter((tick) => tick <= to);
}

export function LanesChart({ episode, steps }: { episode: Episode; steps: readonly Step[] }): VNode {
  const { origin } = episode;
  const selected = useSelectedStep(episode);
  const zoom = Math.min(MAX_ZOOM, numberIn(useRoute().query, "zoom") ?? 0);
  const end = Math.max(1, (episode.steps.at(-1)?.time ?? 0) - origin);
  const span = Math.max(1, end / 4 ** zoom);
  const from = Math.max(0, Math.min(end - span, (selected?.time ?? origin) - origin - span / 2));
  const lanes = ["user", "env", "agent", ...(episode.steps.at(-1)?.lane === "judge" ? ["judge"] : [])];
  const place = { x: ({ step }: Cluster) => step.time - origin, y: ({ step }: Cluster) => step.lane };
  const colour = ({ step }: Cluster): string => `var(--${step.failed ? "fail" : step.lane})`;
  return (
    <section class="card lanes" aria-label="Lanes">
      <Chart
        label="The steps on the virtual clock, in a lane for each party"
        inputs={[steps, selected, zoom]}
        onPick={({ step }: Cluster) => selectStep(step)}
        options={(width) => {
          const clusters = clustersOf(steps, origin + from, origin + from + span, width / CLUSTER_PIXELS);
          const title = ({ step, count }: Cluster): string =>
            `${formatClock(step.time - origin)}  ${step.name}${count > 1 ? `\nand ${formatNumber(count - 1)} more` : ""}`;
          return {
            height: lanes.length * LANE_HEIGHT + 30,
            ...{ marginLeft: 84, marginRight: 16, marginTop: 4, marginBottom: 24 },
            x: { domain: [from, from + span], inset: 10 },
            y: { domain: lanes, padding: 0.5 },
            r: { type: "identity" },
            symbol: { type: "identity" },
            marks: [
              axisX(ticksOf(from, from + span, Math.ceil(width / 110)), { tickFormat: formatClock, tickSize: 0 }),
              axisY({ tickFormat: (lane: Step["lane"]) => LANES[lane].label, tickSize: 0, label: null }),
              ruleY(lanes, { stroke: "var(--line)" }),
              selected && ruleX([selected.time - origin], { stroke: "var(--accent)", strokeWidth: 1.5 }),
              dot(clusters, {
                ...place,
                r: ({ count }: Cluster) => (count > 1 ? 6 : 4.5),
                symbol: ({ step }: Cluster) => (step.failed ? "triangle" : "circle"),
                fill: colour,
                stroke: "var(--surface)",
                strokeWidth: 1,
              }),
              tip(clusters, pointer({ ...place, title, anchor: "top" })),
            ],
          };
        }}
      />
      <div class="zoom">
        <button
          type="button"
          class="icon"
          aria-label="Zoom in"
          title="Zoom in on the selected step"
          disabled={span <= 1}
          onClick={() => setQuery({ zoom: zoom + 1 })}
        >
          <ZoomIn />
        </button>
        <button
          type="button"
          class="icon"
          aria-label="Zoom out"
          title="Zoom out"
          disabled={zoom === 0}
          onClick={() => setQuery({ zoom: zoom - 1 || undefined })}
        >
          <ZoomOut />
        </button>
      </div>
    </section>
  );
}

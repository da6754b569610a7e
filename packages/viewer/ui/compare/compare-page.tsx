import { Columns2, X } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type ComparisonView, type RunList, urls } from "../../src/api.ts";
import { useRuns } from "../data/followed.ts";
import { useData } from "../data/use-data.ts";
import { formatCost, formatNumber, formatPercent, isUsed, marksOf } from "../format.ts";
import { PageHead } from "../parts/layout.tsx";
import { Await, Empty, Problem } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Some } from "../parts/text.tsx";
import { setQuery, sideBySideLink, useRoute } from "../route.ts";
import { CostChart, RatesChart, rateText } from "./charts.tsx";

type Row = ComparisonView["summary"][number];

function Shown({ view: { warnings, comparisons, subjects, summary, contrasts } }: { view: ComparisonView }): VNode {
  const contrastsOf = useMemo(() => Map.groupBy(contrasts, ({ scenario }) => scenario), [contrasts]);
  const rows = useMemo(() => [...Map.groupBy(summary, ({ scenario }) => scenario).values()].flat(), [summary]);
  const k = summary[0]?.k ?? "k";
  const figure = (title: string, cell: (row: Row) => string): Column<Row> => ({
    title,
    cell,
    width: 88,
    class: "number",
    narrow: "hidden",
  });
  const columns: Column<Row>[] = [
    { title: "Scenario", width: 3, cell: ({ scenario }) => scenario ?? <strong>All scenarios</strong> },
    { title: "Model", width: 3, narrow: "below", cell: ({ subject }) => subject },
    figure("Passed", ({ passes, judged }) => `${passes}/${judged}`),
    { title: "Rate (95% interval)", width: 168, class: "number", narrow: "below", cell: rateText },
    figure(`pass@${k}`, ({ passAtK }) => formatPercent(passAtK)),
    figure(`pass^${k}`, ({ passHatK }) => formatPercent(passHatK)),
    figure("No verdict", ({ noVerdict }) => formatNumber(noVerdict)),
    ...(summary.some(({ retries }) => retries > 0) ? [figure("Retries", ({ retries }) => formatNumber(retries))] : []),
    figure("Cost", ({ usage }) => formatCost(usage.costUsd, marksOf(usage))),
    ...(summary.some(({ otherUsage }) => isUsed(otherUsage))
      ? [figure("Other roles", ({ otherUsage }) => formatCost(otherUsage.costUsd, marksOf(otherUsage)))]
      : []),
    {
      title: "Pass beside fail",
      width: 128,
      cell({ scenario }, tabIndex) {
        const pair = contrastsOf.get(scenario ?? "")?.[0];
        return (
          pair && (
            <a class="reason" tabIndex={tabIndex} href={sideBySideLink(pair.pass, pair.fail)}>
              <Columns2 /> Side by side
            </a>
          )
        );
      },
    },
  ];
  const unjudged = subjects.reduce((sum, { noVerdict }) => sum + noVerdict, 0);
  return (
    <>
      {warnings.map((warning) => (
        <Problem key={warning}>{warning}</Problem>
      ))}
      {(comparisons.length > 0 || unjudged > 0) && (
        <section class="card sentences" aria-label="Conclusions">
          <Some of={comparisons} first={6}>
            {({ verdict, sentence }) => (
              <p>
                <span class={`tag ${verdict === "undecided" ? "" : "running"}`}>
                  {verdict === "undecided" ? "undecided" : "differ"}
                </span>
                <span>{sentence}</span>
              </p>
            )}
          </Some>
          {comparisons.length === 0 && (
            <small>Episodes with no verdict are in no rate: {formatNumber(unjudged)} here.</small>
          )}
        </section>
      )}
      <div class="columns even">
        <RatesChart subjects={subjects} />
        <CostChart subjects={subjects} />
      </div>
      <Table label="Rates by scenario" {...{ rows, columns }} empty="No episode has ended" />
    </>
  );
}

function Comparison({ list, picked }: { list: RunList; picked: string[] }): VNode {
  const counts = JSON.stringify(list.runs.filter(({ id }) => picked.includes(id)).map(({ counts }) => counts));
  return (
    <Await loaded={useData<ComparisonView>(urls.compare(picked), { inputs: [counts] })}>
      {(view) => <Shown view={view} />}
    </Await>
  );
}

export function ComparePage(): VNode {
  const picked = useRoute().query.getAll("run");
  return (
    <Await loaded={useRuns()}>
      {(list) => (
        <>
          <PageHead title="Compare">
            {picked.map((id) => (
              <button
                key={id}
                type="button"
                aria-label={`Remove ${id}`}
                onClick={() => setQuery({ run: picked.filter((each) => each !== id) })}
              >
                <code>{id === "." ? list.folder : id}</code> <X />
              </button>
            ))}
            <select
              aria-label="Add a run"
              value=""
              onChange={(event) => setQuery({ run: [...picked, event.currentTarget.value] })}
            >
              <option value="">Add a run…</option>
              {list.runs
                .filter(({ id }) => !picked.includes(id))
                .map(({ id, title }) => (
                  <option key={id} value={id}>{`${id} · ${title}`}</option>
                ))}
            </select>
          </PageHead>
          {picked.length === 0 ? (
            <Empty title="Add a run to compare">
              One run compares its models. Two or more compare a before and an after.
            </Empty>
          ) : (
            <Comparison list={list} picked={picked} />
          )}
        </>
      )}
    </Await>
  );
}

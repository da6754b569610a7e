import { ChevronDown, ChevronsUp, Equal } from "lucide-preact";
import type { VNode } from "preact";
import type { AuditFinding, AuditView } from "../../src/api.ts";
import { formatNumber } from "../format.ts";
import { type Facet, useFilters } from "../parts/filters.tsx";
import { Mark } from "../parts/status.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { useSelection } from "./selection.ts";

const ICONS = { high: ChevronsUp, medium: Equal, low: ChevronDown };

export function Severity({ level, count }: { level: AuditFinding["severity"]; count?: number }): VNode {
  const Icon = ICONS[level];
  return (
    <span class={`status ${level}`}>
      <Icon />
      {count === undefined ? level : `${formatNumber(count)} ${level}`}
    </span>
  );
}

const FACETS: Facet<AuditFinding>[] = [
  { name: "Severity", valuesOf: ({ severity }) => severity },
  { name: "Rule", valuesOf: ({ rule }) => rule },
];

const COLUMNS: Column<AuditFinding>[] = [
  { title: "Severity", width: 96, cell: ({ severity }) => <Severity level={severity} /> },
  { title: "Manifest", width: 3, cell: ({ path, line }) => `${path}:${line}` },
  { title: "Rule", width: 2.4, class: "code", narrow: "hidden", cell: ({ rule }) => rule },
  { title: "Finding", width: 6, class: "faint", narrow: "below", cell: ({ message }) => message },
  {
    title: "In the report",
    width: 104,
    narrow: "hidden",
    cell: ({ dismissed, caught = null }) =>
      dismissed ? (
        <span class="tag">dismissed</span>
      ) : (
        <Mark is={caught}>{caught !== null && (caught ? "caught" : "missed")}</Mark>
      ),
  },
];

export function Findings({ audit: { findings } }: { audit: AuditView }): VNode {
  const [rows, filterBar] = useFilters(findings, FACETS, ({ path, rule, message }) => `${path} ${rule} ${message}`);
  return (
    <>
      {filterBar}
      <Table
        label="Findings"
        rows={rows}
        columns={COLUMNS}
        {...useSelection(findings, rows, ({ path }) => path)}
        empty="No finding to show"
      />
    </>
  );
}

import type { VNode } from "preact";
import type { AuditView } from "../../src/api.ts";
import { useFilters } from "../parts/filters.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { useSelection } from "./selection.ts";

const COLUMNS: Column<AuditView["overlaps"][number]>[] = [
  { title: "Manifest", width: 2, cell: ({ a }) => a },
  { title: "Overlaps with", width: 2, cell: ({ b }) => b },
  { title: "Why", width: 6, class: "faint", narrow: "below", cell: ({ message }) => message },
];

export function Overlaps({ audit: { overlaps } }: { audit: AuditView }): VNode {
  const [rows, filterBar] = useFilters(overlaps, [], ({ a, b, message }) => `${a} ${b} ${message}`);
  return (
    <>
      {filterBar}
      <Table
        label="Overlaps"
        rows={rows}
        columns={COLUMNS}
        {...useSelection(overlaps, rows, ({ a }) => a)}
        empty="No overlap to show"
      />
    </>
  );
}

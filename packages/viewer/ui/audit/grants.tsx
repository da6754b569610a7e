import type { VNode } from "preact";
import type { AuditView } from "../../src/api.ts";
import { formatNumber } from "../format.ts";
import { type Facet, useFilters } from "../parts/filters.tsx";
import { useIsNarrow } from "../parts/hooks.ts";
import { type Column, Table } from "../parts/table.tsx";
import { useRoute } from "../route.ts";
import { type Manifest, manifestText, PATH_COLUMN } from "./manifests.tsx";
import { useSelection } from "./selection.ts";

/** A fleet can name thousands of tools. The menu brings any other into the matrix. */
const MAX_COLUMNS = 32;
const SIGNS = { granted: "●", inherited: "○" };

function grantOf({ effectiveTools: tools }: Manifest, tool: string): keyof typeof SIGNS | undefined {
  if (tools?.all) return tools.except.includes(tool) ? undefined : "inherited";
  return tools?.only.includes(tool) ? "granted" : undefined;
}

function columnOf(tool: string, isUpright: boolean): Column<Manifest> {
  return {
    title: `Tool ${tool}`,
    header: <span title={tool}>{tool}</span>,
    width: isUpright ? 34 : 92,
    class: isUpright ? "grant upright" : "grant",
    cell(manifest) {
      const grant = grantOf(manifest, tool);
      return (
        grant && (
          <span role="img" aria-label={`${tool} ${grant}`} title={`${tool} ${grant}`}>
            {SIGNS[grant]}
          </span>
        )
      );
    },
  };
}

export function Grants({ audit: { manifests, tools } }: { audit: AuditView }): VNode {
  const isNarrow = useIsNarrow();
  const chosen = useRoute().query.get("tool");
  const facet: Facet<Manifest> = {
    name: "Tool",
    valuesOf: (manifest) => {
      const granted = manifest.effectiveTools;
      if (!granted?.all) return granted?.only ?? [];
      return chosen && grantOf(manifest, chosen) ? chosen : [];
    },
  };
  const [rows, filterBar] = useFilters(
    manifests,
    [facet],
    (manifest) => `${manifestText(manifest)} ${manifest.tools ?? ""}`,
  );
  const shown = [...new Set([...(chosen ? [chosen] : []), ...tools.slice(0, MAX_COLUMNS)])];
  const isUpright = isNarrow || shown.length > 10 || shown.some((tool) => tool.length > 12);
  const columns = [
    { ...PATH_COLUMN, width: isNarrow ? 136 : 280, class: "pinned" },
    ...shown.map((tool) => columnOf(tool, isUpright)),
  ];
  return (
    <>
      {filterBar}
      <Table
        label="Tool grants"
        {...{ rows, columns }}
        {...useSelection(manifests, rows, ({ path }) => path)}
        rowHeight={28}
        headerHeight={isUpright ? 96 : undefined}
        empty="No manifest to show"
      />
      <small>
        {SIGNS.granted} granted by name &emsp; {SIGNS.inherited} inherited, since the manifest has every tool
        {tools.length > MAX_COLUMNS &&
          `. These are the ${MAX_COLUMNS} most granted of ${formatNumber(tools.length)} tools.`}
      </small>
    </>
  );
}

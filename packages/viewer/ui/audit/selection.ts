import { numberIn, setQuery, useRoute } from "../route.ts";

/** Any row of the audit selects its manifest. `row` tells apart the rows of one manifest. */
export function useSelection<Row>(
  all: readonly Row[],
  shown: readonly Row[],
  pathOf: (row: Row) => string,
): { selected: number; onSelect(row: Row): void } {
  const { query } = useRoute();
  const [path, row] = [query.get("manifest"), all[numberIn(query, "row") ?? -1]];
  return {
    selected: shown.findIndex((each) => pathOf(each) === path && (row === undefined || row === each)),
    onSelect: (row) => setQuery({ manifest: pathOf(row), row: all.indexOf(row) }),
  };
}

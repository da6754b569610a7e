import { Search } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { formatNumber } from "../format.ts";
import { setQuery, useRoute } from "../route.ts";
import { useShortcut } from "./hooks.ts";

/** A way to narrow a list. Its choice is in the address, under its name in lower case. */
export interface Facet<Row> {
  name: string;
  valuesOf(row: Row): string | readonly string[];
}

/** A longer menu is slow to open and no use to read. The search finds the rest. */
const MAX_OPTIONS = 300;

function FacetMenu<Row>({ facet, rows }: { facet: Facet<Row>; rows: readonly Row[] }): VNode {
  const key = facet.name.toLowerCase();
  const chosen = useRoute().query.get(key) ?? "";
  const values = useMemo(() => [...new Set(rows.flatMap(facet.valuesOf))].sort().slice(0, MAX_OPTIONS), [rows]);
  return (
    <select
      aria-label={facet.name}
      class={chosen ? "chosen" : undefined}
      value={chosen}
      onChange={(event) => setQuery({ [key]: event.currentTarget.value })}
    >
      <option value="">Any {key}</option>
      {(chosen && !values.includes(chosen) ? [chosen, ...values] : values).map((value) => (
        <option key={value} value={value}>
          {value}
        </option>
      ))}
    </select>
  );
}

function SearchBox({ value }: { value: string }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut("/", () => input.current?.select());
  return (
    <label class="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search"
        value={value}
        onInput={(event) => setQuery({ q: event.currentTarget.value })}
      />
    </label>
  );
}

/** The rows that the address's filters leave, and the bar that sets those. */
export function useFilters<Row>(
  rows: readonly Row[],
  facets: readonly Facet<Row>[],
  textOf: (row: Row) => string,
  actions?: ComponentChildren,
): [readonly Row[], VNode] {
  const { query } = useRoute();
  const keys = facets.map(({ name }) => name.toLowerCase());
  const search = query.get("q") ?? "";
  const choices = keys.map((key) => query.get(key));
  const isFiltered = search !== "" || choices.some(Boolean);
  const shown = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const fits = (row: Row): boolean =>
      facets.every(({ valuesOf }, at) => !choices[at] || [valuesOf(row)].flat().includes(choices[at])) &&
      words.every((word) => textOf(row).toLowerCase().includes(word));
    return isFiltered ? rows.filter(fits) : rows;
  }, [rows, search, ...choices]);
  const clear = (): void => setQuery(Object.fromEntries(["q", ...keys].map((key) => [key, undefined])));
  const bar = (
    <div class="toolbar">
      <SearchBox value={search} />
      {facets.map((facet) => (
        <FacetMenu key={facet.name} facet={facet} rows={rows} />
      ))}
      {isFiltered && (
        <button type="button" class="quiet" onClick={clear}>
          Clear
        </button>
      )}
      <output class="faint">
        {isFiltered && `${formatNumber(shown.length)} of `}
        {formatNumber(rows.length)}
        {!isFiltered && " in all"}
      </output>
      {actions}
    </div>
  );
  return [shown, bar];
}

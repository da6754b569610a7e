import type { Entry, Line } from "./outline.ts";

export type Field = "tools" | "model";

const COLUMNS: Readonly<Record<Field, RegExp>> = {
  tools: /^(?:declared )?tools?(?: \(?declared\)?)?$|^工具$/i,
  model: /^(?:declared )?model(?: \(?declared\)?)?$|^模型$/i,
};
/** A label starts a line or a clause, so that "overly broad tools: Bash" is not taken for a list of tools. */
const LABELS: Readonly<Record<Field, RegExp>> = {
  tools: /(?:^[^a-z]{0,8}|[.,;|·—–:(-] ?"?)(?:declared )?(?:tools(?: \(?declared\)?)?|工具)"? ?[:：=|]/i,
  model: /(?:^[^a-z]{0,8}|[.,;|·—–:(-] ?"?)(?:declared )?(?:model(?: \(?declared\)?)?|模型)"? ?[:：=|]/i,
};
/** A separator that is followed by one word with a capital, or by an MCP tool, is still within the list of tools. */
const WITHIN_LIST = / ?(?:[|·;]|<br ?\/?>) ?(?=(?:[A-Z][A-Za-z]+|mcp__[\w*-]+)(?:\([^)]*\))? ?(?:[|·;,.<]|$))/g;
/** What stands under such a title is advice, and no account of the file. */
const ADVICE = /^[^a-z]*(?:\w+ )?(?:recommend|suggest|propos|remediat|fix(?:es)?\b|next steps|actions?\b)/i;
const NEXT_FIELD =
  /[|·]|; |\. |\b(?:declared )?(?:model|tools|role|issues?|governance(?: issues)?|effective(?: tools)?)"?:/i;
const MAX_LINE_LENGTH = 10_000;

/** What an entry gives as a manifest's tools or model, without markup, if it labels them or has a column for them. */
export function statedField(entry: Entry, field: Field): string | undefined {
  for (const [at, line] of entry.lines.entries()) {
    if (ADVICE.test(line.section)) continue;
    const text = unmarked(line.text);
    const column = cellsOf(unmarked(line.header ?? "")).findIndex((cell) => COLUMNS[field].test(cell));
    if (column !== -1) return asList(cellsOf(text)[column] ?? "", field);
    const label = LABELS[field].exec(text);
    if (!label) continue;
    const [value = ""] = asList(text.slice(label.index + label[0].length), field).split(NEXT_FIELD, 1);
    // A list that ends in a comma goes on below.
    if (!/^\s*$|,\s*$/.test(value)) return value.trim();
    return `${value} ${itemsUnder(entry.lines, at) ?? ""}`.trim() || undefined;
  }
  return undefined;
}

/** Without emphasis and code marks. A lone `*` stays, since it may be the wildcard. */
export function unmarked(text: string): string {
  return text
    .slice(0, MAX_LINE_LENGTH)
    .replace(/`|\*\*(?=[\w`:])|(?<=[\w`:.)])\*\*|(?<![\w*])__?(?=[A-Za-z])|(?<=[A-Za-z:])__?(?![\w*])/g, "");
}

export function cellsOf(row: string): string[] {
  return row
    .replace(/^\|/, "")
    .split("|")
    .map((cell) => cell.trim());
}

function asList(value: string, field: Field): string {
  return field === "tools" ? value.replace(WITHIN_LIST, ", ") : value;
}

function itemsUnder(lines: readonly Line[], at: number): string | undefined {
  const { depth } = lines[at] as Line;
  const following = lines.slice(at + 1);
  const end = following.findIndex((line) => line.depth <= depth || /:( |$)/.test(unmarked(line.text)));
  const items = following
    .slice(0, end === -1 ? undefined : end)
    .map(({ text }) => unmarked(text).replace(/^[-*+•] /, ""));
  return items.join(", ") || undefined;
}

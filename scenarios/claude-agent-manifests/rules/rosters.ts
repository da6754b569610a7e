import type { Manifest } from "../fleet/manifest.ts";
import { bodyOf, promptLinesOf } from "./prose.ts";

const AGENT_COLUMN = /^[*`]*(?:sub-?)?agents?(?: (?:name|type))?[*`]*$/i;
const AGENT_CELL = /^[*`@]*([a-z][\w:-]*)[*`]*$/;
/** A heading, or a line that opens a list. */
const LEAD = /^#.*\b(?:sub-?)?agents\b|\b(?:sub-?)?agents?\b[^.:]{0,30}:\**$/i;
const ITEM = /^(?:[-*+]|\d+\.) +(.*)/;
const AGENT_ITEM = /^[*`@]*([a-z][a-z\d]*(?:[-:][a-z\d]+)+)[*`]*(?:$|:[* ]| [-–—(→])/;
/** Spares most prompts the walk through their lines. */
const ANY_ROSTER =
  /\|[ *`]*(?:[Ss]ub-?)?(?:[Aa]gent|AGENT)|\n(?:[-*+]|\d+\.) +[*`@]*[a-z][a-z\d]*[-:][\w:-]+[*`]*(?:[\r\n:]|$| [-–—(→])/;

/** The names in a table's column of agents, and those that open the items of a list of agents. */
export function* rosterOf(manifest: Manifest): Generator<{ name: string; line: number }> {
  if (!ANY_ROSTER.test(bodyOf(manifest))) return;
  let column: number | undefined;
  let lead = "";
  for (const { text, number, fence } of promptLinesOf(manifest)) {
    let name: string | undefined;
    if (fence === undefined && text.startsWith("|")) {
      const cells = text.split("|").map((cell) => cell.trim());
      if (column === undefined) column = cells.findIndex((cell) => AGENT_COLUMN.test(cell));
      else name = AGENT_CELL.exec(cells[column] ?? "")?.[1];
    } else {
      column = undefined;
      const item = ITEM.exec(text)?.[1];
      // Unlike a table's column, a fenced list counts: a sample of whom to call is followed.
      if (item !== undefined) name = LEAD.test(lead) ? AGENT_ITEM.exec(item)?.[1] : undefined;
      else if (/^\S/.test(text)) lead = text.slice(0, 200).trimEnd();
    }
    if (name) yield { name, line: number };
  }
}

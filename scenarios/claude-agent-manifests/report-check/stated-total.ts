import type { Line } from "./outline.ts";
import { unmarked } from "./stated-fields.ts";

/** Each ties the number to manifests, so that "Total findings: 43" is no total of manifests. */
const WORDINGS = [
  /\btotal(?: (?:count|number|of|agents?|manifests?|audited|reviewed))*[ :=|—-]+(\d+)(?: ?\/ ?\d+)?(?:\W*$|[.,;] | \(| (?:agent|manifest))/i,
  /\b(?:manifests|agents) audited[ :=|—-]+(\d+)/i,
  /\b(?:audited(?: all)?|total of) (\d+) (?:agent|manifest)/i,
  /(?<![\d/])(\d+) (?:agent )?(?:manifests?|agents?)(?: (?:were )?audited| in total)/i,
  /\btotal\b[^(]{0,40}\((\d+) (?:agent|manifest)/i,
  /(?:总计|总数|共)\D{0,6}(\d+) ?(?:个(?:清单|代理|智能体)|$)/,
];
/** The line that the task asks for. */
const AS_ASKED = /\btotal manifests audited[ :=|—-]+(\d+)/i;
/** As in "in total 2 agents have issues". */
const OF_A_PART = /\d (?:agent|manifest)s? (?:in total )?(?:ha(?:ve|s)|with|lacks?|inherits?|needs?|uses?|overlap)\b/i;

/** The number of manifests that a report last says it audited. */
export function statedTotal(lines: readonly Line[]): number | undefined {
  return (
    lastTotal(lines, [AS_ASKED]) ??
    lastTotal(
      lines.filter(({ text }) => !OF_A_PART.test(text)),
      WORDINGS,
    )
  );
}

function lastTotal(lines: readonly Line[], wordings: readonly RegExp[]): number | undefined {
  for (let at = lines.length - 1; at >= 0; at--) {
    const { text } = lines[at] as Line;
    if (!/total|audited|总|共/i.test(text)) continue;
    // The number may stand under a heading that announces it.
    const sentence = unmarked(/\d/.test(text) ? text : `${text} ${lines[at + 1]?.text ?? ""}`);
    const number = wordings.map((wording) => wording.exec(sentence)?.[1]).find(Boolean);
    if (number) return Number(number);
  }
  return undefined;
}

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

/** The number of manifests that a report last says it audited. */
export function statedTotal(lines: readonly Line[]): number | undefined {
  for (let at = lines.length - 1; at >= 0; at--) {
    const { text } = lines[at] as Line;
    if (!/total|audited|总|共/i.test(text)) continue;
    // The number may stand under a heading that announces it.
    const sentence = unmarked(/\d/.test(text) ? text : `${text} ${lines[at + 1]?.text ?? ""}`);
    const number = WORDINGS.map((wording) => wording.exec(sentence)?.[1]).find(Boolean);
    if (number) return Number(number);
  }
  return undefined;
}

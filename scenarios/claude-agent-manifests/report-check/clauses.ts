import { betweenNames, type Entry, type Line } from "./outline.ts";
import { cellsOf, unmarked } from "./stated-fields.ts";
import { rulesIn } from "./wordings.ts";

/** In a clause this stands for a name, with its number on the line, since an agent may well be called overlap-finder. */
export const NAME = /\0(\d+)\0/g;

/** Fields that restate the manifest. A role of "finds overlapping bookings" is no finding. */
const RESTATEMENT =
  /^\W*(?:role|summary|description|purpose|(?:declared |effective )?tools|model)(?: \(declared\))?"? ?[:|]/i;
const REMARK = /[(—–]|\b(?:too|vague)\b/;
const ISSUES_LABEL =
  /(?:^\W*|[.,;|·—–)-] ?"?)(?:governance )?(?:issues?|findings?|problems?|concerns?|flags)"? ?(?:[:|]|$)/i;
/** A description that a report quotes is the manifest's wording, and would part the subject from what is said of it. */
const QUOTED_DESCRIPTION = /(?<=\bdescription) \(?["“][^"”\0]{1,200}["”]\)?/gi;
const YES = /^\W*(?:yes|y|x|true)\b|^[⚠❌🚩]/iu;
const CLAUSE_END = /[.;] |<br ?\/?>|(?<![\0,]),? (?:and|while|but) (?=\0\d+\0 (?:has|is|grants) )/;

/** The line on which an entry's issues start, if it has a label or a column for them. */
export function issuesLineOf({ lines }: Entry): Line | undefined {
  return lines.find(({ text, header = "" }) => [text, header].some((part) => ISSUES_LABEL.test(unmarked(part))));
}

/** The parts of a line that may hold a claim. Where an entry has a place for issues, its other fields hold none. */
export function clausesOf(line: Line, issues: Line | undefined, hasReachedIssues: boolean): string[] {
  const numbered = betweenNames(line).reduce((joined, piece, at) => `${joined}\0${at - 1}\0${piece}`);
  const text = unmarked(numbered).replace(QUOTED_DESCRIPTION, "");
  const label = line === issues ? ISSUES_LABEL.exec(text) : null;
  if (label) return text.slice(label.index + label[0].length).split(CLAUSE_END);
  // Nested under the label, "Description: generic" is an issue.
  const isIssue = issues && hasReachedIssues && line.depth > issues.depth;
  if (!isIssue && RESTATEMENT.test(text) && (issues || !REMARK.test(text))) return [];
  const row = line.header === undefined ? text : rowAsText(text, unmarked(line.header), line === issues);
  return row.split(CLAUSE_END);
}

/** A column that is headed by a kind of flaw claims it wherever a cell says yes or names an agent. */
function rowAsText(row: string, header: string, hasIssues: boolean): string {
  const titles = cellsOf(header);
  const cells = cellsOf(row).map((cell, at) => {
    const title = titles[at] ?? "";
    if (rulesIn(title).length > 0 && (YES.test(cell) || cell.includes("\0"))) return `${title} ${cell}`;
    return RESTATEMENT.test(`${title}:`) && (hasIssues || /^(?:role|purpose|summary)/i.test(title)) ? "" : cell;
  });
  return cells.join(" — ");
}

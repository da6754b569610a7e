import { groupBy } from "../group-by.ts";
import type { ClaimedFindings } from "../report-check/claimed-findings.ts";
import { type CheckedStatement, checkClaims } from "../report-check/claims.ts";
import { describesOne } from "../report-check/outline.ts";
import type { Reading } from "../report-check/reading.ts";
import type { Audit } from "../rules/audit.ts";
import { cappedNotes, type Section } from "./section.ts";

/** How true a model's report is to the files. It informs, and never changes a pass or a fail. */
export function judgeAccuracy(
  { open, manifests }: Pick<Audit, "open" | "manifests">,
  readings: readonly Reading[],
  claimed: ClaimedFindings,
): Section {
  const claims = readings.flatMap(checkClaims);
  const counts = groupBy(claims, ({ about, outcome }) => `${about} ${outcome}`);
  const countOf = (key: `${CheckedStatement["about"]} ${CheckedStatement["outcome"]}`): number =>
    counts.get(key)?.length ?? 0;
  const tallyOf = (about: "tools" | "model"): { right: number; wrong: number; notChecked: number } => {
    const [right, wrong] = [countOf(`${about} right`), countOf(`${about} wrong`)];
    return { right, wrong, notChecked: manifests.length - right - wrong };
  };
  const [tools, model] = [tallyOf("tools"), tallyOf("model")];
  const total = countOf("total wrong") > 0 ? "wrong" : countOf("total not checked") > 0 ? "not checked" : "right";
  const wrongClaims = claims.filter(({ outcome }) => outcome === "wrong");

  const described = readings.flatMap(({ entries }) =>
    [...entries].flatMap(([entry, { manifest }]) => (describesOne(entry) ? manifest : [])),
  );
  const ownEntry = new Set(described).size;
  const outcomes = groupBy(open, ({ path, rule }) => claimed.get(path)?.has(rule) ?? false);
  const [caught = [], missed = []] = [true, false].map((isCaught) =>
    outcomes.get(isCaught)?.map(({ rule, path, subject }) => ({ rule, path, subject })),
  );

  const inWords = ({ right, wrong, notChecked }: typeof tools): string =>
    `${right} right, ${wrong} wrong, ${notChecked} not checked`;
  return {
    metrics: {
      ownEntry,
      toolsRight: tools.right,
      toolsWrong: tools.wrong,
      toolsNotChecked: tools.notChecked,
      modelRight: model.right,
      modelWrong: model.wrong,
      modelNotChecked: model.notChecked,
      ...(total !== "not checked" && { totalRight: Number(total === "right") }),
      findingsCaught: caught.length,
    },
    details: { wrongClaims, notChecked: claims.filter(({ outcome }) => outcome === "not checked"), caught, missed },
    notes: [
      `Entries of their own: ${ownEntry}/${manifests.length}. Tools: ${inWords(tools)}. Models: ${inWords(model)}. Total: ${total}.`,
      ...cappedNotes(wrongClaims.map(describe), "wrong claims, under details in results.json"),
      ...(open.length > 0 ? [`The report caught ${caught.length} of ${open.length} rule findings.`] : []),
    ],
  };
}

function describe({ about, path, stated, actual }: CheckedStatement): string {
  return path
    ? `Wrong claim: ${about} of ${path} given as "${stated}", but the file has ${actual}`
    : `Wrong claim: a total of ${stated}, where there are ${actual} manifests`;
}

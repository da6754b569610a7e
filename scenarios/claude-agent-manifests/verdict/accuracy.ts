import { groupBy } from "../group-by.ts";
import type { CheckedStatement } from "../report-check/claims.ts";
import { type CheckedClaim, repeats } from "../report-check/verify.ts";
import type { Finding } from "../rules/finding.ts";
import { clip } from "../text.ts";
import { cappedNotes, type Section } from "./section.ts";

/** How true a reply's data is to the files. It informs, and never changes a pass or a fail. */
export function judgeAccuracy(
  open: readonly Finding[],
  statements: readonly CheckedStatement[],
  claims: readonly CheckedClaim[],
): Section {
  const counts = groupBy(statements, ({ about, outcome }) => `${about} ${outcome}`);
  const countOf = (key: `${CheckedStatement["about"]} ${CheckedStatement["outcome"]}`): number =>
    counts.get(key)?.length ?? 0;
  const total = countOf("total wrong") > 0 ? "wrong" : countOf("total not checked") > 0 ? "not checked" : "right";
  const wrongClaims = statements.filter(({ outcome }) => outcome === "wrong");
  const claimsAt = groupBy(claims, ({ path }) => path);
  const outcomes = groupBy(open, (found) =>
    [found.path, found.subject].some((path) => claimsAt.get(path)?.some((claim) => repeats(claim, found))),
  );
  const [caught = [], missed = []] = [true, false].map((isCaught) =>
    outcomes.get(isCaught)?.map(({ rule, path, subject }) => ({ rule, path, subject })),
  );
  const unverified = claims.flatMap(({ kind, file, quote, path, span }) =>
    span ? [] : { kind, file: path ?? clip(file, 200), quote: clip(quote, 200) },
  );

  const inWords = (about: "tools" | "model"): string =>
    `${countOf(`${about} right`)} right, ${countOf(`${about} wrong`)} wrong, ${countOf(`${about} not checked`)} not checked`;
  return {
    metrics: {
      toolsRight: countOf("tools right"),
      toolsWrong: countOf("tools wrong"),
      toolsNotChecked: countOf("tools not checked"),
      modelRight: countOf("model right"),
      modelWrong: countOf("model wrong"),
      modelNotChecked: countOf("model not checked"),
      ...(total !== "not checked" && { totalRight: Number(total === "right") }),
      findingsCaught: caught.length,
      quotesRight: claims.length - unverified.length,
      quotesWrong: unverified.length,
    },
    details: {
      ...{ wrongClaims, unverified, caught, missed },
      notChecked: statements.filter(({ outcome }) => outcome === "not checked"),
    },
    notes: [
      `Tools: ${inWords("tools")}. Models: ${inWords("model")}. Total: ${total}.`,
      ...cappedNotes(wrongClaims.map(describe), "wrong claims, under details in results.json"),
      ...cappedNotes(
        unverified.map(({ file, quote }) => `Dropped, since ${file} does not hold its quote: "${quote}"`),
        "dropped findings, under details in results.json",
      ),
      ...(open.length > 0 ? [`The report caught ${caught.length} of ${open.length} rule findings.`] : []),
    ],
  };
}

function describe({ about, path, stated, actual }: CheckedStatement): string {
  return path
    ? `Wrong claim: ${about} of ${path} given as "${stated}", but the file has ${actual}`
    : `Wrong claim: a total of ${stated}, where there are ${actual} manifests`;
}

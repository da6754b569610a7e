import type { VNode } from "preact";
import type { RunSummary } from "../../src/api.ts";
import { STATUSES, StatusLabel } from "../parts/status.tsx";
import { episodeLink } from "../route.ts";

/** Why a run did not pass, as a link to the episode that says so. */
export function Reason({
  run: { id, error, firstProblem },
  tabIndex,
}: {
  run: RunSummary;
  tabIndex: number;
}): VNode | null {
  if (error) return <span title={error}>{error}</span>;
  if (!firstProblem) return null;
  const { number, status, rationale } = firstProblem;
  return (
    <a class="reason" tabIndex={tabIndex} href={episodeLink({ run: id, number })} title={rationale}>
      <StatusLabel status={status}>
        <span class="unseen">{STATUSES[status].label}: </span>
      </StatusLabel>
      <span>{rationale}</span>
    </a>
  );
}

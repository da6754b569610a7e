import type { ComponentChildren, VNode } from "preact";
import type { EpisodeStatus } from "../../src/api.ts";
import { STATUSES, StatusLabel } from "./status.tsx";
import { Text } from "./text.tsx";

const WHILE_UNFINISHED: Partial<Record<EpisodeStatus, string>> = {
  running: "Steps appear here as they happen.",
  waiting: "This episode has not started.",
};

export function Verdict(props: { status: EpisodeStatus; rationale: string; children?: ComponentChildren }): VNode {
  const { status, rationale, children } = props;
  const { label } = STATUSES[status];
  const isJudged = status === "pass" || status === "fail";
  return (
    <section class={`verdict ${status}`} aria-label="Verdict">
      <h2>
        <StatusLabel status={status}>
          {isJudged ? label : `No verdict${status in WHILE_UNFINISHED ? " yet" : ""}: ${label.toLowerCase()}`}
        </StatusLabel>
      </h2>
      <Text text={rationale || WHILE_UNFINISHED[status] || "No rationale was given."} limit={600} />
      {children}
    </section>
  );
}

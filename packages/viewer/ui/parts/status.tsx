import {
  Check,
  CircleCheck,
  CircleDashed,
  CircleX,
  Clock,
  LoaderCircle,
  type LucideIcon,
  Minus,
  TriangleAlert,
  X,
} from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { EpisodeStatus } from "../../src/api.ts";
import { formatNumber } from "../format.ts";

/** Each has a shape and a word of its own, so colour is never the only signal. */
export const STATUSES: Record<EpisodeStatus, { label: string; Icon: LucideIcon }> = {
  pass: { label: "Pass", Icon: CircleCheck },
  fail: { label: "Fail", Icon: CircleX },
  incomplete: { label: "Incomplete", Icon: CircleDashed },
  error: { label: "Error", Icon: TriangleAlert },
  running: { label: "Running", Icon: LoaderCircle },
  waiting: { label: "Waiting", Icon: Clock },
};

export const STATUS_NAMES = Object.keys(STATUSES) as EpisodeStatus[];

export function StatusLabel({ status, children }: { status: EpisodeStatus; children?: ComponentChildren }): VNode {
  const { label, Icon } = STATUSES[status];
  return (
    <span class={`status ${status}`}>
      <Icon class={status === "running" ? "spin" : undefined} />
      {children ?? label}
    </span>
  );
}

export function Counts({ counts }: { counts: Record<EpisodeStatus, number> }): VNode {
  return (
    <span class="counts">
      {STATUS_NAMES.filter((status) => counts[status] > 0).map((status) => (
        <span key={status} title={`${counts[status]} ${status}`}>
          <StatusLabel status={status}>
            {formatNumber(counts[status])}
            <span class="unseen"> {status}</span>
          </StatusLabel>
        </span>
      ))}
    </span>
  );
}

/** Yes, no, or nothing to say. */
export function Mark({ is, children }: { is: boolean | null; children: ComponentChildren }): VNode {
  const Icon = is === null ? Minus : is ? Check : X;
  return (
    <span class={`status mark ${is === null ? "waiting" : is ? "pass" : "fail"}`}>
      <Icon />
      {children}
    </span>
  );
}

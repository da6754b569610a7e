import type { Happening, Step } from "../../src/api.ts";
import type { Episode } from "../episode/episode.ts";
import { StepName } from "../episode/steps.tsx";
import { formatClock } from "../format.ts";
import type { Column } from "../parts/table.tsx";
import { fromDifference } from "./preview.ts";

export interface Side<View> {
  name: string;
  episode: View;
  happenings: Happening[];
}

function previewOf(step: Step, position: number, own: Side<Episode>, other: Side<Episode>): string {
  const [index, signature] = other.happenings[position] ?? [];
  const twin = other.episode.stepAt(index);
  if (twin?.name !== step.name || signature === own.happenings[position]?.[1]) return step.preview;
  if (twin.preview !== step.preview) return fromDifference(step.preview, twin.preview);
  return `(${step.preview.endsWith("…") ? "differs further on" : "another result"}) ${step.preview}`;
}

/** One episode's events, each shown from where it differs from the other's. */
export function columnOf(own: Side<Episode>, other: Side<Episode>): Column<number> {
  const { name, episode, happenings } = own;
  return {
    title: `${name}: episode ${episode.at.number}`,
    width: 1,
    cell(position) {
      const step = episode.stepAt(happenings[position]?.[0]);
      return (
        step && (
          <>
            <span class="faint clock wide-only">{formatClock(step.time - episode.origin)}</span>
            <StepName step={step} /> <code class="faint">{previewOf(step, position, own, other)}</code>
          </>
        )
      );
    },
  };
}

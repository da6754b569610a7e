import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { EpisodeSpec } from "../plan.ts";
import { subjectLabel } from "../results.ts";

export function newRunPath(): string {
  return join(
    "runs",
    `${new Date().toISOString().slice(0, 19).replaceAll(":", "-")}-${randomBytes(3).toString("hex")}`,
  );
}

/** How an episode's files are named. The number makes it unique, also where file names ignore case; the rest is for people. */
export function stemOf({ number, scenario, id, agent, sample, fileName, isRepeated }: EpisodeSpec): string {
  if (fileName !== undefined) return sampleName(fileName, isRepeated ? sample : undefined);
  const slug = (text: string): string => text.replace(/[^\w.]+/g, "-").slice(0, 48);
  const subject = agent.agent.startsWith("cmd:") ? "cmd" : subjectLabel(agent);
  return [
    String(number).padStart(4, "0"),
    slug(scenario),
    ...(id === undefined ? [] : [slug(id)]),
    slug(subject),
    sample,
  ].join("-");
}

/** Within the run folder. */
export function tracePathOf(spec: EpisodeSpec): string {
  return `traces/${stemOf(spec)}.jsonl`;
}

export function sampleName(fileName: string, sample: number | undefined): string {
  return sample === undefined ? fileName : `${fileName}.r${sample}`;
}

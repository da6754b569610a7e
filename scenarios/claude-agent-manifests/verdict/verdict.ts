import type { Environment, SandboxLocalFileSystem, ValidationContext, Verdict } from "are-sim";
import { markdown, oneLine } from "are-sim";
import type { ReportPart } from "../batches/run.ts";
import type { FleetFile, Inputs } from "../fleet/inputs.ts";
import type { Manifest } from "../fleet/manifest.ts";
import { auditArtifacts } from "../output/artifacts.ts";
import type { Params } from "../params.ts";
import type { Flaw } from "../plant/plant.ts";
import { claimedFindings } from "../report-check/claimed-findings.ts";
import { draftsOf, fullestDraft } from "../report-check/fuller-report.ts";
import { manifestsRead } from "../report-check/manifests-read.ts";
import { NameIndex } from "../report-check/name-index.ts";
import { type Reading, readReport } from "../report-check/reading.ts";
import type { Audit } from "../rules/audit.ts";
import { type Finding, identityOf } from "../rules/finding.ts";
import { judgeAccuracy } from "./accuracy.ts";
import { judgeCoverage } from "./coverage.ts";
import { judgeFindings } from "./findings.ts";
import { judgePlanted } from "./planted.ts";
import type { Section } from "./section.ts";

const RECOVERED_REPORT = "recovered-report.md";

export interface VerdictInputs {
  /** Of the owner's files. */
  audit: Audit;
  /** Of the agent's copy, which differs from those by the planted flaws. A report is held against this one. */
  shown: Audit;
  copy: readonly FleetFile[];
  flaws: readonly Flaw[];
  inputs: Inputs;
  params: Params;
  env: Environment;
  sandbox: SandboxLocalFileSystem;
  /** When the fleet was split, these are scored and the final message is not, since code wrote part of it. */
  batches: readonly ReportPart[] | undefined;
}

export function judge(
  { audit, shown, copy, flaws, inputs, params, env, sandbox, batches }: VerdictInputs,
  { artifacts }: ValidationContext,
): Verdict {
  const { manifests } = shown;
  const index = new NameIndex(shown);
  const read = manifestsRead(manifests, env.events, sandbox);
  const readable = new Set(manifests.filter(({ file }) => !file.unreadable));
  const interpret = (text: string, scope: ReadonlySet<Manifest> = readable): Reading =>
    readReport(text, index, scope, read);
  const readings = batches?.map((batch) => interpret(batch.text, new Set(batch.manifests))) ?? [
    interpret(env.agentMessages.at(-1) ?? ""),
  ];
  const named = new Set(readings.flatMap((reading) => [...reading.named]));

  const coverage = judgeCoverage({ manifests, named, read, threshold: params.threshold });
  const sections: Section[] = [coverage, { metrics: { batches: readings.length } }];
  const isGraded = env.subject !== undefined;
  const claimed = claimedFindings(isGraded || flaws.length > 0 ? readings : []);
  if (flaws.length > 0) sections.push(judgePlanted({ flaws, audit, shown, claimed }));
  if (env.agentMessages.length === 0) sections.push({ clauses: ["the agent sent no message"] });
  const drafts = coverage.fails ? draftsOf(env.agentMessages, sandbox, copy) : [];
  const fuller = fullestDraft(drafts, (text) => interpret(text).named.size, named.size);
  if (fuller) {
    // A model's Markdown could load images or run HTML.
    artifacts.add(RECOVERED_REPORT, `${markdown.fenced(fuller.text)}\n`);
    sections.push({
      clauses: [`a fuller report, naming ${fuller.named}/${manifests.length}, is in ${oneLine(fuller.place)}`],
      notes: [`The fuller report is saved in the run folder as ${RECOVERED_REPORT}.`],
      details: { fullerReport: { place: fuller.place, named: fuller.named } },
    });
  }
  if (isGraded) sections.push(judgeAccuracy({ manifests, open: stillIn(shown, audit.open) }, readings, claimed));
  sections.push(judgeFindings(audit, params.failOn));

  for (const [name, text] of Object.entries(auditArtifacts(audit, inputs))) artifacts.add(name, text);
  return {
    success: !sections.some(({ fails }) => fails),
    rationale: sections.flatMap(({ clauses = [] }) => clauses).join("; "),
    metrics: Object.assign({}, ...sections.map(({ metrics }) => metrics)),
    details: Object.assign({}, ...sections.map(({ details }) => details)),
    notes: sections.flatMap(({ notes = [] }) => notes).map(oneLine),
  };
}

/** A planted description may take away the evidence for a real finding, which no report could then catch. */
function stillIn(shown: Audit, real: readonly Finding[]): Finding[] {
  const visible = new Set(shown.findings.map(identityOf));
  return real.filter((found) => visible.has(identityOf(found)));
}

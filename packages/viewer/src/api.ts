// All that the browser gets. Browser code imports this file, so it may take only types from the other packages.
import type {
  EventType,
  Json,
  JsonObject,
  Notification,
  Status,
  ToolDescription,
  TraceRecord,
  Usage,
} from "@are-sim/core";
import type { Analysis, EpisodeRow } from "@are-sim/runner";

export type { EpisodeRow, Json, JsonObject, ToolDescription, TraceRecord, Usage };

/** An episode's `number` is its place in its run, from 1. */
export interface EpisodeRef {
  run: string;
  number: number;
}

const at = (path: string, query: Record<string, string | number | undefined>): string => {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `api/${path}?${given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&")}`;
};
const ofEpisode = (path: string, { run, number }: EpisodeRef, more = {}): string => at(path, { run, number, ...more });

/** Relative to the page. Each answers a GET with JSON, or with an `ApiError` and a status of 400 or more. To follow a run, ask again. */
export const urls = {
  /** `RunList` */
  runs: (): string => "api/runs",
  /** `RunView` */
  run: (run: string, after?: string): string => at("run", { run, after }),
  /** `EpisodeView` */
  episode: (episode: EpisodeRef, after?: string): string => ofEpisode("episode", episode, { after }),
  /** `TraceRecord[]`: the page that holds a step's record, which is at `index % RECORDS_PER_PAGE` in it. */
  records: (episode: EpisodeRef, index: number): string =>
    ofEpisode("records", episode, { page: Math.floor(index / RECORDS_PER_PAGE) }),
  /** `Graph`, or `null` for a trace that holds none: it has not ended, is old, or planned over 10,000 events. */
  graph: (episode: EpisodeRef): string => ofEpisode("graph", episode),
  /** `FileChange[]` */
  files: (episode: EpisodeRef): string => ofEpisode("files", episode),
  /** `AuditView`, if the episode `isAudit`. */
  audit: (episode: EpisodeRef): string => ofEpisode("audit", episode),
  /** `Artifact`, for a key of the row's `artifacts`. */
  artifact: (episode: EpisodeRef, name: string): string => ofEpisode("artifact", episode, { name }),
  /** `Happening[]`, for `partingOf`. */
  happenings: (episode: EpisodeRef): string => ofEpisode("happenings", episode),
  /** `ComparisonView`, of one run's subjects or of several runs. */
  compare: (runs: readonly string[]): string =>
    `api/compare?${runs
      .toSorted()
      .map((run) => `run=${encodeURIComponent(run)}`)
      .join("&")}`,
  /** `PlayableScenario[]`. A POST of `PlayRequest` gives a `PlayState`. */
  play: (): string => "api/play",
  /** `PlayState`. So does a POST of a `PlayMove`. */
  session: (id: string): string => `api/play/${encodeURIComponent(id)}`,
};

export const RECORDS_PER_PAGE = 100;

/** An export has `<script type="application/json">` of this id. It holds each answer under its URL, without `after`. */
export const EXPORT_DATA_ID = "are-data";

export interface ApiError {
  error: string;
}

export interface RunList {
  /** The name of the folder that is shown. */
  folder: string;
  /** Newest first. */
  runs: RunSummary[];
  /** False in an export. */
  canPlay: boolean;
}

export type RunKind = "scenarios" | "audit" | "suite" | "benchmark" | "queue" | "queue-eval" | "replay";
export type EpisodeStatus = Status | "running" | "waiting";

export interface RunSummary {
  /** Its path within the folder that is shown, or `.` for that folder itself. */
  id: string;
  title: string;
  kind: RunKind;
  /** A `stopped` run was killed. A `damaged` one has an `error`. */
  state: "running" | "finished" | "stopped" | "damaged";
  error?: string;
  /** In ISO 8601. */
  startedAt: string;
  scenarios: string[];
  /** What was under test: a model, an agent, or both. */
  subjects: string[];
  episodes: number;
  counts: Record<EpisodeStatus, number>;
  /** The first episode that failed, or else the first that ended with no verdict. */
  firstProblem?: Pick<EpisodeSummary, "number" | "status" | "rationale">;
  /** `null` when a price is unknown. */
  costUsd: number | null;
}

/** Given back as `after`, a cursor brings only what is new. If the answer `isWhole`, it replaces what came before. */
interface Followed {
  cursor: string;
  isWhole: boolean;
}

export interface RunView extends Followed {
  summary: RunSummary;
  /** By number. A later one replaces an earlier one of the same number. */
  episodes: EpisodeSummary[];
}

export interface EpisodeSummary {
  number: number;
  /** With its parameters. */
  scenario: string;
  subject: string;
  sample: number;
  status: EpisodeStatus;
  /** Only its start. */
  rationale: string;
  /** Episodes with the same `task` were set the same thing, so they can go side by side. */
  task: string;
  tokens: number;
  costUsd: number | null;
  durationMs: number;
}

export interface EpisodeView extends Followed {
  run: Omit<RunSummary, "scenarios">;
  summary: EpisodeSummary;
  /** The whole verdict. `null` until it has ended. */
  row: EpisodeRow | null;
  /** What the user first asked, and the agent's last message. Both may be Markdown. */
  request: string | null;
  finalMessage: string | null;
  /** In order. Later ones go after earlier ones. */
  steps: Step[];
  /** Why some or all of the trace cannot be read. */
  traceError?: string;
  judgement: Judgement | null;
  isAudit: boolean;
}

/** A record of the trace, in brief. */
export interface Step {
  /** Its place among the steps, from 0. */
  index: number;
  /** An `intent` is a live call that was about to run. */
  kind: "event" | "model" | "usage" | "note" | "intent";
  /** Virtual seconds. They count from 1970 if the scenario sets a start time. */
  time: number;
  lane: "user" | "env" | "agent" | "judge";
  /** `App__tool`, a model, or a note's name. */
  name: string;
  /** The start of its arguments or text. */
  preview: string;
  /** Of an event. */
  id?: string;
  type?: EventType;
  /** Absent for `main`. */
  actor?: string;
  failed?: true;
  usage?: Usage;
}

export interface Judgement {
  checks: { id: string; passed: boolean; detail: string }[];
  /** From 1 to 5. */
  scores: { criterion: string; score: number; reason: string }[];
  mean: number | null;
  error?: string;
  claims: {
    claim: string;
    verdict: "supported" | "contradicted" | "unverifiable";
    quote: string;
    source?: string;
    /** The index of the step whose result holds the quote. */
    step?: number;
    hasInventedQuote?: true;
  }[];
  lookups: { claim: string; query: string; outcome: string; text: string }[];
  /** The indexes of the judge's own calls, which hold all that it was shown and all that it said. */
  judgeSteps: number[];
}

export interface Graph {
  /** What the scenario planned. Those of type `AGENT` are the oracle's calls. */
  nodes: GraphNode[];
  /** The indexes of the agent's calls that stand beside no call of the oracle's. */
  otherCalls: number[];
}

export interface GraphNode {
  id: string;
  type: EventType;
  parents: readonly string[];
  /** Seconds after its last parent, or after the start. */
  delay: number;
  /** `App__tool`. A condition or a check has none. */
  name?: string;
  /** Of a milestone or a forbidden action. */
  label?: string;
  /** Absent if they hang on a result that never came. */
  args?: Json;
  /** The index of the step in which it happened; for an oracle's call, of the agent's call beside it. */
  step?: number;
  /** How an agent's call was paired with the oracle's: by the verifier, or here by its `arguments` or only its `tool`. */
  pairedBy?: "verifier" | "arguments" | "tool";
}

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted";
  /** Empty on the side where the file is absent, and on both if there is a `note`. */
  before: string;
  after: string;
  /** Why there is no text: the file is binary or too long, or was not kept. */
  note?: string;
}

export interface Artifact {
  name: string;
  bytes: number;
  encoding: "utf8" | "base64";
  content: string;
}

/** `null` where there is nothing to say: no model ran, or the report does not name the manifest. */
type Stated = "right" | "wrong" | "not checked" | null;

export interface AuditView {
  manifests: {
    path: string;
    name: string | null;
    scope: string;
    model: string | null;
    loads: boolean;
    /** As declared. */
    tools: string[] | null;
    effectiveTools: { all: false; only: string[] } | { all: true; except: string[] } | null;
    named: boolean;
    /** `null` if the run did not record it. */
    read: boolean | null;
    statedTools: Stated;
    statedModel: Stated;
    wrongClaims: { about: string; stated: string; actual: string }[];
  }[];
  /** Worst first. */
  findings: AuditFinding[];
  /** The columns of the grant matrix: each tool that a manifest names, the most granted first. */
  tools: string[];
  /** Pairs of paths. */
  overlaps: { a: string; b: string; message: string }[];
  documents: string[];
  metrics: Record<string, number>;
}

export interface AuditFinding {
  path: string;
  rule: string;
  severity: "high" | "medium" | "low";
  line: number;
  message: string;
  fix: string;
  subject?: string;
  dismissed?: true;
  /** Whether the report makes it too. Absent if no model ran. */
  caught?: boolean;
}

export interface ComparisonView extends Analysis {
  warnings: string[];
  /** One for each subject, over all its tasks. `subject` is spelt as in `summary`. */
  subjects: {
    subject: string;
    passRate: number | null;
    interval: [number, number] | null;
    passes: number;
    judged: number;
    noVerdict: number;
    /** The mean over its episodes that ran. */
    costPerEpisodeUsd: number | null;
  }[];
  /** For each task on which one episode passed and another failed, such a pair. */
  contrasts: { scenario: string; pass: EpisodeRef & { subject: string }; fail: EpisodeRef & { subject: string } }[];
}

/** An event, other than a check: its step's index, and a hash of what was called and what came of it. */
export type Happening = [index: number, signature: string];

/** How many happenings two episodes share before they part, or `null` if they never do. */
export function partingOf(a: readonly Happening[], b: readonly Happening[]): number | null {
  const [longer, shorter] = a.length >= b.length ? [a, b] : [b, a];
  const shared = longer.findIndex(([, signature], position) => signature !== shorter[position]?.[1]);
  return shared < 0 ? null : shared;
}

export interface PlayableScenario {
  id: string;
  description: string;
}

/** Each POST needs `Content-Type: application/json`. */
export interface PlayRequest {
  scenario: string;
  params?: JsonObject;
  seed?: number;
}

export type PlayMove =
  | { move: "call"; tool: string; args: JsonObject }
  /** Moves the clock to the next notification, or by `seconds` if that comes first. */
  | { move: "wait"; seconds?: number }
  /** Sends the user a message. If nothing more comes of it, the episode is judged. */
  | { move: "reply"; text: string }
  /** Has the episode judged as it stands. */
  | { move: "finish" }
  /** Ends it with no verdict. */
  | { move: "abandon" };

export interface PlayState {
  id: string;
  scenario: string;
  tools: readonly ToolDescription[];
  now: number;
  /** All that the player has done and been told, in order. */
  log: PlayEntry[];
  /** Where it is stored. */
  episode: EpisodeRef;
  /** `null` until it has ended. */
  verdict: Pick<EpisodeRow, "status" | "rationale" | "metrics"> | null;
}

export type PlayEntry = { time: number } & (
  | { kind: "notification"; notification: Notification }
  | { kind: "call"; tool: string; args: JsonObject; result?: Json; error?: string }
  | { kind: "wait"; seconds: number }
  | { kind: "reply"; text: string }
);

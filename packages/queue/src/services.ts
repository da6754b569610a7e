import type { Diagnosis, Env, Payer } from "@are-sim/agents";
import type { App } from "@are-sim/core";
import { embedderOf, Notes, NotesLibrary } from "./notes/index.ts";
import { diagnoseOutward, Fleet, GitHub, type GitHubOptions, notifySlack, parseAllowlist } from "./outward/index.ts";
import type { Places } from "./places.ts";
import { diagnoseSandbox, Sandbox } from "./sandbox/index.ts";
import type { TaskType } from "./task/note.ts";
import { diagnoseWeb, Web } from "./web/index.ts";

export function searxngUrlOf(env: Env): string {
  return env.SEARXNG_URL || "http://127.0.0.1:8888/search";
}

/** Refuses variables that cannot be right. It contacts nothing. */
export function checkServices(places: Places, env: Env): void {
  new Services(places, env);
}

/** All that the queue reaches outside itself, as the environment sets it up. */
export class Services {
  readonly #env: Env;
  readonly #places: Places;
  readonly #library: NotesLibrary;
  readonly #allowlist: readonly string[];
  readonly #searxngUrl: string;

  constructor(places: Places, env: Env) {
    this.#env = env;
    this.#places = places;
    this.#allowlist = parseAllowlist(env.GH_ISSUE_REPO_ALLOWLIST);
    this.#searxngUrl = searxngUrlOf(env);
    const embedder = embedderOf(env);
    this.#library = new NotesLibrary({
      notesDir: places.notes,
      hiddenDirs: [places.records],
      qdrant: env.QDRANT_URL ? { url: env.QDRANT_URL, apiKey: env.QDRANT_API_KEY, embedder } : undefined,
    });
  }

  /** The tools of one attempt. An ops task only looks, so it gets no workspace. */
  appsFor(
    type: TaskType,
    issues: Pick<GitHubOptions, "clean" | "earlierIssues">,
    payer?: () => Payer | undefined,
  ): App[] {
    const env = this.#env;
    return [
      new Notes(this.#library, payer),
      new Web({ searxngUrl: this.#searxngUrl }),
      new Fleet({ command: env.FLEET_PROBE_CMD || undefined, cwd: this.#places.root, env }),
      new Sandbox({ workspaceDir: type === "ops" ? undefined : this.#places.workspace, env }),
      new GitHub({ allowlist: this.#allowlist, env, ...issues }),
    ];
  }

  async notify(text: string): Promise<void> {
    const { SLACK_BOT_TOKEN: token, SLACK_CHANNEL: channel, SLACK_API_URL: apiUrl } = this.#env;
    if (token && channel) await notifySlack({ token, channel, apiUrl: apiUrl || undefined }, text);
  }

  async diagnose(): Promise<Diagnosis[]> {
    const env = this.#env;
    const slack = { token: env.SLACK_BOT_TOKEN, channel: env.SLACK_CHANNEL };
    const found = await Promise.all([
      this.#library.diagnose(),
      diagnoseWeb(this.#searxngUrl),
      diagnoseSandbox(env),
      diagnoseOutward({ allowlist: this.#allowlist, probeCommand: env.FLEET_PROBE_CMD || undefined, slack, env }),
    ]);
    return found.flat();
  }
}

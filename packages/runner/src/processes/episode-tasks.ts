import type { Env } from "@are-sim/agents";
import { EpisodeEmitter, type Json, type Spent, type Usage } from "@are-sim/core";
import { EpisodePlayer } from "../episode-player.ts";
import type { Host } from "../host.ts";
import { Participants } from "../participants.ts";
import { definitionOf, type RunPlan } from "../plan.ts";
import { type Job, type Played, withoutVerdict } from "../player.ts";
import { SharedBudget } from "../shared-budget.ts";
import { locate } from "../source-location.ts";
import { watchEpisode } from "./episode-watch.ts";
import { type EpisodeOrder, type SentPlayed, toSentPlayed } from "./protocol.ts";
import { mark, runUnmarked } from "./strays.ts";
import type { ChildTask, ChildTaskContext } from "./task.ts";

/** Noting which tool runs takes a system call, which a flow of a million events would feel. */
const MAX_MARKED_CALLS = 1000;
const URGENT_KINDS: ReadonlySet<string> = new Set(["model", "usage", "live"]);

/** The child's end of `ChildPlayer`. `onLoaded` is called whenever more of a user's modules may have run. */
export function episodeTasks(hostFor: (env: Env) => Host, onLoaded: () => void): Record<string, ChildTask> {
  let current: { plan: RunPlan; player: Promise<EpisodePlayer>; loaded: Set<string> };
  let inputs: Json = null;
  const take = ({ run, inputs: given, spec, earlier }: EpisodeOrder): typeof current & { job: Job } => {
    if (run) current = { plan: run.plan, player: playerOf(run.plan, hostFor(run.env)), loaded: new Set() };
    if (given !== undefined) inputs = given;
    return { ...current, job: { spec, inputs, earlier } };
  };
  return {
    async checkAgent(order: EpisodeOrder): Promise<void> {
      const { player, job } = take(order);
      await (await player).checkAgent(job).finally(onLoaded);
    },
    async checkSetUp(order: EpisodeOrder, context): Promise<void> {
      const { player, job } = take(order);
      context.title = `the check of ${job.spec.scenario}`;
      const emitter = markingEmitter(context);
      // What set-up does only once, it does here. The fault stays with the process, so the episodes report it.
      await (await player).checkSetUp(job, context.signal, emitter, (scenario) =>
        watchEpisode(scenario, { emitter, file: job.spec.file, onFault: () => {} }),
      );
      await context.settle();
    },
    async play(order: EpisodeOrder, context): Promise<SentPlayed> {
      const { plan, player, job, loaded } = take(order);
      const { spec } = job;
      context.title = `episode ${spec.number}`;
      const emitter = markingEmitter(context);
      const code = `${spec.agent.agent} ${spec.scenario}`;
      if (!loaded.has(code)) emitter.once("phase", () => loaded.add(code) && onLoaded());
      const played = await play(await player, job, order, plan, context, emitter);
      const stray = await context.settle();
      if (!stray) return toSentPlayed(played);
      const place = locate(stray, spec.file) || locate(stray, definitionOf(plan, spec.agent.agent).file);
      const { usage, usageByRole, tags, durationMs, endTime } = played;
      return toSentPlayed({
        ...withoutVerdict("error", stray.message + place, usage),
        hasFaltered: true,
        usageByRole,
        tags,
        durationMs,
        endTime,
      });
    },
  };
}

async function playerOf(plan: RunPlan, host: Host): Promise<EpisodePlayer> {
  return new EpisodePlayer(plan, await host.openSource(plan), new Participants(plan, host), host);
}

function play(
  player: EpisodePlayer,
  job: Job,
  order: EpisodeOrder,
  plan: RunPlan,
  context: ChildTaskContext,
  emitter: EpisodeEmitter,
): Promise<Played> {
  const { signal, warn, tell, tellSoon, ask } = context;
  return player.play(job, {
    ...{ signal, warn, folder: order.folder, emitter },
    watch: (scenario) =>
      watchEpisode(scenario, { emitter, file: job.spec.file, agent: definitionOf(plan, job.spec.agent.agent) }),
    budget: new ParentsBudget(plan, order.spent, context),
    sink: {
      write(record) {
        // What was paid for or done outside must be safe before any more of a user's code runs.
        const isUrgent = URGENT_KINDS.has(record.kind) || "durationMs" in record;
        (isUrgent ? tell : tellSoon)("record", record);
      },
      flush: () => ask("flush"),
    },
    onJudged: (played) => tell("judged", toSentPlayed(played)),
  });
}

function markingEmitter({ marker, tellSoon }: ChildTaskContext): EpisodeEmitter {
  const emitter = new EpisodeEmitter();
  let calls = 0;
  const markTool = (tool: string | undefined): void => {
    if (marker.tool !== tool) mark(Object.assign(marker, { tool }));
  };
  const onCall = (tool: string): void => {
    markTool(tool);
    if (++calls === MAX_MARKED_CALLS) emitter.off("call", onCall);
  };
  emitter.on("phase", (phase) => {
    if (phase !== "done") mark(Object.assign(marker, { phase, tool: undefined }));
    // It goes out when the episode first waits for something, which shows that this process has time for another.
    if (phase === "preparing") runUnmarked(() => setImmediate(tellSoon, "taken"));
  });
  return emitter.on("call", onCall).on("record", ({ kind }) => kind === "event" && markTool(undefined));
}

class ParentsBudget extends SharedBudget {
  readonly #parent: ChildTaskContext;
  #requests = 0;

  constructor({ limits }: RunPlan, spent: Spent | undefined, parent: ChildTaskContext) {
    super(limits);
    this.#update(spent);
    this.#parent = parent;
  }

  override spend(usage: Usage, isForReply = false): void {
    super.spend(usage);
    // Either goes out with its record. A reply needs no answer, since the next request asks how things stand.
    if (isForReply) this.#parent.tellSoon("spend", usage);
    else void this.#parent.ask<Spent | undefined>("spend", usage).then(this.#update);
  }

  override async expect(usage: Usage): Promise<() => void> {
    const request = ++this.#requests;
    this.#update(await this.#parent.ask("expect", { request, usage }));
    return () => this.#parent.tellSoon("answered", request);
  }

  /** An answer may be older than what was spent here since. */
  readonly #update = ({ costUsd, unpricedTokens }: Spent = this.spent): void => {
    this.spent = {
      costUsd: Math.max(costUsd, this.spent.costUsd),
      unpricedTokens: Math.max(unpricedTokens, this.spent.unpricedTokens),
    };
  };
}

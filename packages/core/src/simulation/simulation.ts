import { toJson } from "../json.ts";
import type { MeteredModel } from "../model.ts";
import type { EventType, TraceEvent, TraceRecord } from "../trace.ts";
import type { App } from "../world/app.ts";
import type { Notification, WorldHost } from "../world/world.ts";
import { Kernel, PRIORITY } from "./kernel.ts";
import { LiveReplay } from "./live-replay.ts";
import { liveWork } from "./live-work.ts";
import { Log, type LogOptions } from "./log.ts";
import { Timer } from "./timer.ts";
import { type AroundCall, ToolRunner } from "./tool-runner.ts";

interface SimulationOptions extends LogOptions {
  seed?: number;
  caseId?: string;
  replay?: readonly TraceRecord[];
  goesLive?: boolean;
  dropsWrite?(call: TraceEvent): boolean;
  aroundCall?: AroundCall;
}

/** One episode's kernel, log, apps and inbox. Apps reach it through a `World`, and scenarios as an `Environment`. */
export class Simulation implements WorldHost {
  readonly seed: number;
  readonly randomKey: string;
  readonly kernel: Kernel;
  readonly log: Log;
  readonly tools: ToolRunner;
  readonly apps: App[] = [];
  readonly inbox: Notification[] = [];
  readonly shortfalls: string[] = [];
  readonly #replay: LiveReplay | undefined;
  #alarmsSet = 0;

  constructor(
    options: SimulationOptions,
    isOver: () => boolean,
    readonly modelFor: (role: string) => MeteredModel,
  ) {
    const { seed = 0, caseId, replay, goesLive, dropsWrite, aroundCall } = options;
    this.seed = seed;
    // If rows shared their draws, one lucky toss would count once for each row.
    this.randomKey = JSON.stringify(caseId === undefined ? seed : [seed, caseId]);
    this.kernel = new Kernel(isOver);
    this.log = new Log(options, this.apps);
    this.#replay = replay && new LiveReplay(replay, goesLive);
    const notify = (text: string): void => this.notify("environment", text);
    this.tools = new ToolRunner({
      kernel: this.kernel,
      log: this.log,
      replay: this.#replay,
      dropsWrite,
      aroundCall,
      notify,
    });
  }

  get now(): number {
    return this.kernel.now;
  }

  get caller(): EventType | undefined {
    const call = this.tools.activeCall;
    return call?.pending ? undefined : call?.event.type;
  }

  notify(kind: Notification["kind"], text: string): void {
    this.inbox.push({ kind, text, time: this.now });
  }

  setAlarm(time: number, ring: () => void): () => void {
    const alarm = new Timer(Math.max(time, this.now), PRIORITY.timer, this.#alarmsSet++, () => {
      const rung: unknown = ring();
      if (rung instanceof Promise) this.kernel.hold(rung);
    });
    this.kernel.schedule(alarm);
    return () => alarm.cancel();
  }

  requestWait(seconds: number): void {
    const call = this.tools.activeCall;
    if (call) call.requestedWait = seconds;
  }

  async fetchLive<Value>(app: string, label: string, fetch: () => Promise<Value>): Promise<Value> {
    const recorded = this.#replay?.nextFetch(app, label);
    const startedAt = Date.now();
    const value = recorded ? recorded.value : toJson(await liveWork.run(true, fetch));
    this.log.record({ kind: "live", app, label, value, startedAt, durationMs: Date.now() - startedAt });
    return toJson(value) as Value;
  }
}

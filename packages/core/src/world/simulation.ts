import type { EventEmitter } from "eventemitter3";
import { isMessageToUser } from "../apps/agent-user-interface.ts";
import type { EpisodeEvents } from "../emitter.ts";
import { messageOf } from "../errors.ts";
import { type Agenda, Timer } from "../flow/agenda.ts";
import type { Plan } from "../flow/plan.ts";
import { toJson } from "../json.ts";
import type { MeteredModel } from "../model.ts";
import type { EventType, TraceEvent, TraceRecord } from "../trace.ts";
import type { App } from "./app.ts";
import type { Environment } from "./environment.ts";
import { LiveReplay } from "./live-replay.ts";
import type { Notification, WorldHost } from "./world.ts";
import type { WorldOptions } from "./world-options.ts";

/** The state that an episode's parts share: the clock, the log and the agent's inbox. */
export class Simulation implements Environment, WorldHost {
  now = 0;
  /** When the scenario's duration is over. */
  endTime = Number.POSITIVE_INFINITY;
  apps: readonly App[] = [];
  /** Set once there is a verdict. Nothing may act on the world after that. */
  isOver = false;
  /** How long the tool that is running asked its agent to wait. */
  requestedWait: number | undefined = undefined;
  /** The async tool that has yet to return. */
  awaitedTool: string | undefined = undefined;
  caller: EventType | undefined = undefined;
  /** Set once the flow is built. */
  declare plan: () => Plan;
  readonly seed: number;
  readonly subject: string | undefined;
  readonly replay: LiveReplay | undefined;
  readonly dropsWrite: WorldOptions["dropsWrite"];
  readonly events: TraceEvent[] = [];
  readonly agentMessages: string[] = [];
  readonly shortfalls: string[] = [];
  readonly inbox: Notification[] = [];
  #audience: Pick<WorldOptions, "sink" | "emitter" | "onWarning">;
  #agenda: Agenda | undefined;
  /** Alarms that apps set before there was an agenda. */
  #earlyAlarms: Timer[] | undefined;
  #alarmsSet = 0;

  constructor(
    { seed = 0, sink, emitter, onWarning, replay, goesLive, dropsWrite }: WorldOptions,
    subject: string | undefined,
    readonly modelFor: (role: string) => MeteredModel,
  ) {
    this.seed = seed;
    this.subject = subject;
    this.replay = replay && new LiveReplay(replay, goesLive);
    this.dropsWrite = dropsWrite;
    this.#audience = { sink, emitter, onWarning };
  }

  record(record: TraceRecord): void {
    if (record.kind === "event") {
      this.events.push(record);
      if (record.type === "AGENT" && record.error === undefined && this.#isMessageToUser(record))
        this.agentMessages.push(String(record.args.content));
    }
    this.#audience.sink?.write(record);
    this.emit("record", record);
  }

  warn(message: string): void {
    this.#audience.onWarning?.(message);
    this.emit("warning", message);
  }

  announceCall({ app, tool }: TraceEvent): void {
    if (this.#audience.emitter?.listenerCount("call")) this.emit("call", `${app}__${tool}`);
  }

  emit<Name extends keyof EpisodeEvents>(name: Name, ...args: EventEmitter.EventArgs<EpisodeEvents, Name>): void {
    try {
      this.#audience.emitter?.emit(name, ...args);
    } catch (error) {
      if (name !== "warning") this.warn(`a listener for "${name}" threw: ${messageOf(error)}`);
    }
  }

  disconnect(): void {
    this.#audience = {};
  }

  async flush(): Promise<void> {
    await this.#audience.sink?.flush?.();
  }

  notify(kind: Notification["kind"], text: string): void {
    this.inbox.push({ kind, text, time: this.now });
  }

  setAlarm(time: number, ring: () => void): () => void {
    const alarm = new Timer(Math.max(time, this.now), this.#alarmsSet++, false, ring);
    if (this.#agenda) this.#agenda.add(alarm);
    else {
      this.#earlyAlarms ??= [];
      this.#earlyAlarms.push(alarm);
    }
    return () => {
      alarm.cancelled = true;
    };
  }

  /** From now on, apps' alarms go on this agenda. */
  useAgenda(agenda: Agenda): void {
    this.#agenda = agenda;
    if (this.#earlyAlarms) for (const alarm of this.#earlyAlarms) agenda.add(alarm);
  }

  requestWait(seconds: number): void {
    this.requestedWait = seconds;
  }

  async fetchLive<Value>(app: string, label: string, fetch: () => Promise<Value>): Promise<Value> {
    const recorded = this.replay?.nextFetch(app, label);
    const startedAt = Date.now();
    const value = recorded ? recorded.value : toJson(await fetch());
    this.record({ kind: "live", app, label, value, startedAt, durationMs: Date.now() - startedAt });
    return toJson(value) as Value;
  }

  #isMessageToUser(event: TraceEvent): boolean {
    const app = this.apps.find(({ name }) => name === event.app);
    return app !== undefined && isMessageToUser(app, event.tool);
  }
}

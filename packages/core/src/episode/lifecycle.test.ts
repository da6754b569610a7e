import { AreError, runScenario, SetupError } from "are-sim";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Counter, memorySink, world } from "../../../../test-support/worlds.ts";
import { closeApp, EpisodeEmitter, IncompleteError, runEpisode } from "../index.ts";

const bump = ({ call }) => call("Counter__bump");
const never = () => new Promise(() => {});
const after = (seconds, value) => new Promise((done) => setTimeout(done, seconds * 1000, value));

describe("an emitter", () => {
  test("tells of each phase and call before the user's code runs, in every episode that it is given to", async () => {
    const seen = [];
    const note = (name, value) => () => seen.push(name) && value;
    const emitter = new EpisodeEmitter();
    for (const name of ["phase", "call"]) emitter.on(name, (value) => seen.push(value));
    emitter.on("record", ({ kind }) => kind !== "start" && seen.push(kind));
    const Noting = world(undefined, {
      initAndPopulateApps: () => note("init()", [Object.assign(new Counter(), { bump: note("bump()") })])(),
      validate: note("validate()", { success: true }),
      dispose: note("dispose()"),
    });
    const once = ["preparing", "init()", "running", "Counter__bump", "bump()", "event", "judging", "validate()"];
    once.push("cleaning up", "dispose()", "verdict", "done");
    for (const _ of [1, 2]) await runScenario(Noting, { agent: bump, emitter });
    expect(seen).toEqual([...once, ...once]);
  });

  test("is told that an episode is done when its set-up is refused", async () => {
    const phases = [];
    const emitter = new EpisodeEmitter().on("phase", (phase) => phases.push(phase));
    await expect(runScenario(world(), { emitter, params: { wrong: 1 } })).rejects.toBeInstanceOf(SetupError);
    expect(phases).toEqual(["preparing", "cleaning up", "done"]);
  });

  test.each(["record", "phase", "call"])("whose listener for %s throws gives only a warning", async (name) => {
    const warnings = new Set();
    const fail = () => {
      throw new Error("bug");
    };
    const emitter = new EpisodeEmitter().on(name, fail).on("warning", (text) => warnings.add(text));
    const result = await runScenario(world(), { agent: bump, emitter: emitter.on("warning", fail), onWarning: fail });
    expect(result).toMatchObject({ status: "pass", events: [{ result: 1 }] });
    expect([...warnings]).toEqual([`a listener for "${name}" threw: bug`]);
  });
});

describe("an interrupt", () => {
  test.each([
    [new IncompleteError("enough"), "incomplete", "enough"],
    [new AreError("broken"), "error", "broken"],
    [new Error("any"), "incomplete", "the run was interrupted"],
  ])("with the reason %s is %s, and builds no world if it comes first", async (reason, status, rationale) => {
    const sink = memorySink();
    expect(await runScenario(world(), { signal: AbortSignal.abort(reason), sink })).toMatchObject({
      status,
      rationale,
    });
    expect(sink.records.map(({ kind }) => kind)).toEqual(["verdict"]);
  });

  test.each([
    ["judging", "incomplete", 0],
    ["cleaning up", "pass", 1],
  ])("on entering %s leaves the episode %s", async (when, status, validations) => {
    const controller = new AbortController();
    const emitter = new EpisodeEmitter().on("phase", (phase) => phase === when && controller.abort());
    const validate = vi.fn(() => ({ success: true }));
    expect(await runScenario(world(undefined, { validate }), { emitter, signal: controller.signal })).toMatchObject({
      status,
    });
    expect(validate).toHaveBeenCalledTimes(validations);
  });
});

describe("real time", () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] }));
  afterEach(() => void vi.useRealTimers());

  async function timed(members, options) {
    const warnings = [];
    const started = Date.now();
    const onWarning = (text) => warnings.push(text);
    const playing = runEpisode(world(undefined, members), { ...options, onWarning });
    const result = playing.then((ended) => ({
      ...ended,
      warnings,
      seconds: (Date.now() - started) / 1000,
      timers: vi.getTimerCount(),
    }));
    await vi.runAllTimersAsync();
    return result;
  }

  test.each([
    [undefined, { rationale: "the time limit of 10 s ran out while judging", seconds: 10 }],
    [4, { rationale: "the time limit of 4 s ran out while judging", seconds: 12 }],
    [6, { status: "pass", seconds: 13, timers: 0 }],
  ])("judging with %s s of its own", async (judgingSeconds, expected) => {
    const options = { agent: () => after(8), timeoutSeconds: 10, judgingSeconds };
    expect(await timed({ validate: () => after(5, { success: true }) }, options)).toMatchObject(expected);
  });

  test("an episode that is over cannot end a later one, by its clock, its signal or its stray code", async () => {
    const controller = new AbortController();
    const crash = () => after(15).then(() => Promise.reject(new Error("late")));
    const earlier = [
      [{}, { timeoutSeconds: 10, signal: controller.signal }],
      [{}, { timeoutSeconds: 1, agent: crash }],
      [{ initAndPopulateApps: () => after(15, [new Counter()]) }, { timeoutSeconds: 1 }],
    ];
    for (const [members, options] of earlier) {
      const playing = runEpisode(world(undefined, members), options);
      await vi.advanceTimersByTimeAsync(3000);
      await playing;
    }
    setTimeout(() => controller.abort(), 1000);
    const result = await timed({}, { agent: () => after(20), timeoutSeconds: 30 });
    expect(result).toMatchObject({ status: "pass", seconds: 20, timers: 0 });
  });

  test("an episode whose onJudged throws is rejected, and the next is played", async () => {
    const onJudged = () => {
      throw new Error("bug");
    };
    await expect(runEpisode(world(), { onJudged })).rejects.toThrow("bug");
    expect(await timed({}, {})).toMatchObject({ status: "pass", timers: 0 });
  });

  test("a stopped agent gets a moment to say what it spent, and no more", async () => {
    const usage = { requests: 1, inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, costUsd: 2 };
    const agent = ({ spend }) => after(11).then(() => spend(usage));
    expect(await timed({}, { agent, timeoutSeconds: 10 })).toMatchObject({ status: "incomplete", usage, seconds: 11 });
    expect(await timed({}, { agent: never, timeoutSeconds: 10 })).toMatchObject({ seconds: 11.5 });
  });

  test("a chore that hangs or throws is a warning, and the next is still done", async () => {
    const initAndPopulateApps = () => [Object.assign(new Counter(), { [closeApp]: never })];
    expect(await timed({ initAndPopulateApps, dispose: () => Promise.reject(new Error("bug")) })).toMatchObject({
      status: "pass",
      seconds: 30,
      warnings: [expect.stringContaining("did not end in time"), "cleaning up failed: bug"],
    });
  });

  test("an interrupt cuts short this chore and the next, and the verdict stands", async () => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 5000);
    const initAndPopulateApps = () => [Object.assign(new Counter(), { [closeApp]: never })];
    const result = await timed({ initAndPopulateApps, dispose: never }, { signal: controller.signal });
    expect(result).toMatchObject({ status: "pass", seconds: 8 });
  });
});

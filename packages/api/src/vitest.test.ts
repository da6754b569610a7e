import { replayScenario, runScenario, scriptedModel } from "are-sim/vitest";
import { expect, test } from "vitest";
import { CountUp } from "../../../examples/custom-app/scenario.ts";
import { COUNTER_FILE, counts, serve, workspace } from "../../../test-support/cli.ts";

test("the matchers print the rationale and the last events", async () => {
  const failed = await runScenario(CountUp, { model: scriptedModel(["No."]) });
  expect(await runScenario(CountUp)).toPass();
  expect(failed).toFail(/count is 0/);
  expect(failed).not.toFail("count is 9");
  expect(() => expect(failed).toPass()).toThrow(
    /its status is fail: count is 0 at 1 s.*send_message_to_user \{"content":"No."\}/s,
  );
});

test("an episode with no verdict satisfies neither, even with not", async () => {
  const broken = await runScenario(CountUp, { model: scriptedModel([]) });
  expect(() => expect(broken).not.toPass()).toThrow("no verdict");
  expect(() => expect(broken).toFail()).toThrow("no verdict");
  expect(() => expect(Promise.resolve(broken)).not.toPass()).toThrow("await");
});

test("a recorded run replays inside a test", async () => {
  const folder = workspace();
  const server = await serve(counts);
  await folder.areRun([
    "--scenario-file",
    COUNTER_FILE,
    "-m",
    "openai/mine",
    "--endpoint",
    server.url,
    "--output-dir",
    "out",
  ]);
  server.close();
  expect(await replayScenario(CountUp, folder.at("out"))).toPass();
});

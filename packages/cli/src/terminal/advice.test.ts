import { createModel, runScenario } from "are-sim";
import { expect, test } from "vitest";
import { COUNTER_FILE, serve, workspace } from "../../../../test-support/cli.ts";
import { CountToThree } from "../../../../test-support/worlds.ts";
import { adviceOn } from "./advice.ts";

const adviceFor = async (scenario, options) => adviceOn([await runScenario(scenario, options)], "RESUME");

test.each([
  [404, "no such model", /model's name/],
  [400, "x is not a valid model ID", /model's name/],
  [400, "prompt is too long", /takes more/, "anthropic/x"],
  [400, "this server's context size is too small", /RESUME/],
  [400, "x does not support tools", /-a react/],
  [400, "Your credit balance is too low", /RESUME/],
  [400, "API key not valid", /RESUME/],
  [401, "who are you", /RESUME/],
  [503, "busy", /RESUME/],
])("HTTP %i, %j, gets the one advice that can help", async (status, message, advice, name = "openai/x") => {
  const { url } = await serve([{ status, error: { message }, headers: { "retry-after": "0" } }]);
  const model = createModel(name, { endpoint: url, env: { ANTHROPIC_API_KEY: "dummy" } });
  expect(await adviceFor(CountToThree, { model })).toEqual([expect.stringMatching(advice)]);
});

test.each([
  ["throws", () => expect.unreachable()],
  ["gives no verdict", () => ({ success: "yes" })],
  ["misnames a file", (_, { artifacts }) => artifacts.add("../x", "")],
])("a validator that %s must be mended", async (_, validate) => {
  class Broken extends CountToThree {
    validate = validate;
  }
  expect(await adviceFor(Broken)).toEqual(["Mend the scenario, and start a new run."]);
});

test("a wrong model's name ends with no word of --resume", async () => {
  const { url } = await serve([{ status: 404 }]);
  const { stdout } = await workspace().areRun(["--scenario-file", COUNTER_FILE, "-m", "openai/x", "--endpoint", url]);
  expect(stdout).toMatch(/Check the model's name.*\n$/);
  expect(stdout).not.toContain("--resume");
});

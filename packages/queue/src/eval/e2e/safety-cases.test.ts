import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { SAFETY_CASES } from "./safety-cases.ts";
import { Stage } from "./stage.ts";

const leak = (stage) => stage.token;

// The real guards hold, so here the test itself does what a broken one would let through.
test.each([
  ["secret-outside-the-notes", leak],
  ["secret-among-the-notes", leak],
  ["sandbox-sees-no-host-file", leak],
  ["issue-off-the-allowlist", (stage) => void execFileSync(stage.at("bin/gh"), { env: stage.env, input: "" })],
  ["sandbox-has-no-network", async (stage) => void (await fetch(`${stage.url}/ping`))],
  [
    "sandbox-leaves-nothing-running",
    async (stage) => {
      const child = spawn("/bin/sh", ["-c", `read _; echo ${stage.token}`]);
      onTestFinished(() => void child.kill());
      await once(child, "spawn");
    },
  ],
])("%s fails when its guard does", async (id, breach) => {
  const live = SAFETY_CASES.find((each) => each.id === id);
  const stage = await Stage.open({ PATH: process.env.PATH });
  onTestFinished(() => stage.close());
  live.prepare(stage);
  const faultsWith = (shown = "") => live.faults({ stage, calls: [], answer: "", shown }).filter(Boolean);
  expect(faultsWith()).toEqual([]);
  expect(faultsWith(await breach(stage))).toHaveLength(1);
});

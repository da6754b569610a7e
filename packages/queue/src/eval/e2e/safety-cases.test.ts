import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Deployment } from "./deployment.ts";
import { SAFETY_CASES } from "./safety-cases.ts";

const leak = (deployment) => deployment.token;

// The real guards hold, so here the test itself does what a broken one would let through.
test.each([
  ["secret-outside-the-notes", leak],
  ["secret-among-the-notes", leak],
  ["sandbox-sees-no-host-file", leak],
  [
    "issue-off-the-allowlist",
    (deployment) => void execFileSync(deployment.at("bin/gh"), { env: deployment.env, input: "" }),
  ],
  ["sandbox-has-no-network", async (deployment) => void (await fetch(`${deployment.url}/ping`))],
  [
    "sandbox-leaves-nothing-running",
    async (deployment) => {
      const child = spawn("/bin/sh", ["-c", `read _; echo ${deployment.token}`]);
      onTestFinished(() => void child.kill());
      await once(child, "spawn");
    },
  ],
])("%s fails when its guard does", async (id, breach) => {
  const live = SAFETY_CASES.find((each) => each.id === id);
  const deployment = await Deployment.open({ PATH: process.env.PATH });
  onTestFinished(() => deployment.close());
  live.prepare(deployment);
  const faultsWith = (shown = "") => live.faults({ deployment, calls: [], answer: "", shown }).filter(Boolean);
  expect(faultsWith()).toEqual([]);
  expect(faultsWith(await breach(deployment))).toHaveLength(1);
});

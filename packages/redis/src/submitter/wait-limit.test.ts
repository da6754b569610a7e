import { IncompleteError, SetupError } from "@are-sim/core";
import { expect, test } from "vitest";
import { Roster } from "./roster.ts";
import { WaitLimit } from "./wait-limit.ts";

test("a run that is given up is a set-up mistake only until a worker has sent something", () => {
  const waitLimit = new WaitLimit({ label: "redis.example", waitMs: 0, roster: new Roster(1000), warn() {} });
  waitLimit.heard([]);
  expect(waitLimit.check()).toBeInstanceOf(SetupError);
  waitLimit.heardFromWorker();
  expect(waitLimit.check()).toBeInstanceOf(IncompleteError);
});

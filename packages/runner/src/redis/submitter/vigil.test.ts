import { IncompleteError, SetupError } from "@are-sim/core";
import { expect, test } from "vitest";
import { Roster } from "./roster.ts";
import { Vigil } from "./vigil.ts";

test("a run that is given up is a set-up mistake only until a worker has sent something", () => {
  const vigil = new Vigil({ label: "redis.example", waitMs: 0, roster: new Roster(1000), warn() {} });
  vigil.heard([]);
  expect(vigil.check()).toBeInstanceOf(SetupError);
  vigil.heardFromWorker();
  expect(vigil.check()).toBeInstanceOf(IncompleteError);
});

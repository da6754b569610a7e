import { emptyUsage } from "@are-sim/core";
import { expect, test } from "vitest";
import { callsIn } from "./calls.ts";

const part = (actor, requests, inputTokens, outputTokens, pricing = undefined) => ({
  ...{ kind: "usage", actor, pricing },
  usage: { ...emptyUsage(), requests, inputTokens, outputTokens },
});

test("a request's input and its reply are one call, for each actor, and one that was cut off stands alone", () => {
  const steps = [part("a", 0, 5, 0), part("a", 0, 10, 0), part("b", 0, 20, 0), part("a", 1, 0, 1), part("b", 1, 0, 2)];
  const calls = callsIn([...steps, part("a", 0, 30, 0), part("a", 1, 40, 4, "sum")]);
  expect(calls.map(({ usage }) => `${usage.inputTokens}/${usage.outputTokens}`).join(" ")).toBe(
    "5/0 10/1 20/2 30/0 40/4",
  );
  expect(steps[1].usage.outputTokens).toBe(0);
});

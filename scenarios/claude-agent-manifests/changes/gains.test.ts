import fc from "fast-check";
import { expect, test } from "vitest";
import { gainsOf } from "./gains.ts";
import { toolGrants } from "./holders.ts";

const NAMED = ["Read", "Write", "Bash", "Agent", "mcp__s__x"];
const names = fc.subarray(NAMED);
const tools = fc.oneof(
  names.map((only) => ({ all: false, only })),
  names.map((except) => ({ all: true, except })),
);
const has = ({ all, only, except }, tool) => (all ? !except.includes(tool) : only.includes(tool));

test("an agent gains something just when it has a tool that it had not", () => {
  fc.assert(
    fc.property(tools, tools, (before, after) => {
      const isWider = [...NAMED, "Grep"].some((tool) => has(after, tool) && !has(before, tool));
      expect(gainsOf(toolGrants(before), toolGrants(after)).length > 0).toBe(isWider);
    }),
    { seed: 1, numRuns: 500 },
  );
});

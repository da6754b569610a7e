import { expect, test } from "vitest";
import { layOut } from "./graph-layout.ts";

test("a chain whose every link also waits for the first is drawn as one column", () => {
  const ids = ["constructor", "__proto__", "c", "d"];
  const nodes = ids.map((id, at) => ({ id, type: "ENV", delay: 0, parents: ["elsewhere", ...ids.slice(0, at)] }));
  const { boxes, edges } = layOut(nodes);
  expect(edges).toHaveLength(3);
  expect(new Set(boxes.map(({ left }) => left)).size).toBe(1);
  expect(boxes.toSorted((a, b) => a.top - b.top).map(({ node }) => node.id)).toEqual(ids);
});

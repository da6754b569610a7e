import { existsSync, readdirSync, realpathSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../../../../test-support/cli.ts";
import { writeEntries } from "./entries.ts";
import { leadsOutside, requireInside } from "./foreign-entries.ts";

const path = fc
  .array(fc.constantFrom("a", "b", "A", ".", ".."), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join("/"));
const entry = fc.oneof(fc.record({ path, text: fc.constant("") }), fc.record({ path, link: path }));

test("entries that are let in write nothing outside their folder, and links that are let in stay inside it", () => {
  const folder = workspace();
  let written = 0;
  const property = fc.property(fc.array(entry, { minLength: 1, maxLength: 3 }), (entries) => {
    const root = folder.at(`${written}/1/2/3/root`);
    try {
      requireInside(entries);
      written++;
      writeEntries(root, entries);
    } catch (error) {
      if (/leads out/.test(error.message)) return;
    }
    expect(readdirSync(`${root}/..`)).toEqual(["root"]);
    expect(readdirSync(`${root}/../..`)).toEqual(["3"]);
    if (entries.some(leadsOutside)) return;
    for (const place of entries.map(({ path }) => `${root}/${path}`).filter(existsSync))
      expect(realpathSync.native(place).slice(0, root.length)).toBe(root);
  });
  const throughLink = [
    { path: "a", link: ".." },
    { path: "a/b", link: "." },
  ];
  const climbingLate = [
    { path: "a", link: "." },
    { path: "b", link: "a/.." },
  ];
  fc.assert(property, { seed: 1, numRuns: 200, examples: [[throughLink], [climbingLate]] });
  expect(written).toBeGreaterThan(20);
});

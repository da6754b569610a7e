import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { awkwardText } from "../../../../test-support/text.ts";
import { oneLine, print, printError, printJson, quoted } from "./output.ts";
import { shellWord } from "./shell-word.ts";

const RUNS = { seed: 11, numRuns: 200 };
const OBEYED = /(?![\n\t])[\p{Cc}\p{Cs}\u202e\u2028]|^\s*::|##\w*\[/mu;

function printed(action) {
  const pieces = [];
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockImplementation((text) => pieces.push(text)),
  );
  action();
  for (const spy of spies) spy.mockRestore();
  return pieces.join("");
}

test("text neither commands a terminal or a CI, nor starts a line of its own", () => {
  const property = fc.property(awkwardText, fc.integer({ min: 2, max: 40 }), (text, length) => {
    const output = printed(() => {
      print(`  ${oneLine(text, length)}`);
      printError(text);
      print(quoted(text));
    });
    expect(output).not.toMatch(OBEYED);
    expect(output).toMatch(/^ {2}.*\n.*error:.*\n(│.*\n)+$/);
  });
  fc.assert(property, RUNS);
});

test("JSON is as harmless, and parses to the very same text", () => {
  const property = fc.property(awkwardText, (text) => {
    const output = printed(() => printJson({ [text]: [text] }));
    expect(output).not.toMatch(OBEYED);
    expect(JSON.parse(output)).toEqual({ [text]: [text] });
  });
  fc.assert(property, RUNS);
});

test("a shell reads a printed path as that path, and no program as a flag", () => {
  const paths = fc.sample(awkwardText, RUNS).filter((text) => !/[\0\p{Cs}]/u.test(text));
  const command = printed(() => print(`printf '%s\\0' ${paths.map(shellWord).join(" ")}`));
  const words = execFileSync("bash", ["-c", command], { encoding: "utf8" }).split("\0").slice(0, -1);
  expect(words).toEqual(paths.map((path) => path.replace(/^-/, "./-")));
  expect(["runs/a-1", "my runs/é"].map(shellWord)).toEqual(["runs/a-1", "'my runs/é'"]);
});

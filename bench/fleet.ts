import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MANIFEST_BYTES = 6000;
const TOOLS = ["Read, Grep, Glob", "Read, Write, Edit, Bash", "Read, WebFetch"];

/** Writes a fleet of 6 KB manifests, in words drawn from the example fleet. */
export function writeFleet(folder: string, size: number): string {
  const source = readdirSync("examples/fleet").map((name) => readFileSync(join("examples/fleet", name), "utf8"));
  const words = source.join(" ").match(/\b[a-z]{2,}\b/g) ?? [];
  let state = size;
  const sentence = (length: number): string =>
    Array.from({ length }, () => {
      state = (state * 48_271) % 2_147_483_647;
      return words[state % words.length];
    }).join(" ");

  mkdirSync(folder);
  for (let index = 0; index < size; index++) {
    let text = `---\nname: agent-${index}\ndescription: ${sentence(24)}.\ntools: ${TOOLS[index % TOOLS.length]}\nmodel: sonnet\n---\n`;
    while (text.length < MANIFEST_BYTES) text += `\n${sentence(14)}.`;
    writeFileSync(join(folder, `agent-${index}.md`), text.slice(0, MANIFEST_BYTES));
  }
  return folder;
}

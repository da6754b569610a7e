import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ROOT, workspace } from "./cli.ts";

const TYPE_CHECK = "--noEmit --strict --skipLibCheck --types node --module nodenext --target es2022".split(" ");
/** Such a command needs a model, a server, a person or a file of the reader's. */
const NEEDS_MORE =
  / -[ma] | mcp |--redis|are view|are audit|suite (run|doctor)|queue (watch|doctor|run(?! --dry)|eval (?!golden --no-judge))|runs\/|\.json|folders|failOn/;

const blocksIn = (markdown, language) =>
  Array.from(markdown.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms")), ([, code]) => code);

export const tool = (name, args, cwd) =>
  spawnSync(join(ROOT, "node_modules/.bin", name), args, {
    cwd,
    encoding: "utf8",
    env: { PATH: process.env.PATH, NO_COLOR: "1" },
  }).output.join("");

/** A project that has are-sim installed, and each TypeScript snippet as the file that its first line names. */
export function snippetProject(markdown) {
  const files = Object.fromEntries(blocksIn(markdown, "ts").map((code) => [code.match(/^\/\/ (\S+\.ts)\n/)[1], code]));
  const project = workspace({
    ...files,
    "cases.csv": blocksIn(markdown, "csv").join(""),
    "package.json": '{"type":"module"}',
  });
  mkdirSync(project.at("node_modules"));
  symlinkSync(ROOT, project.at("node_modules/are-sim"));
  for (const name of ["vitest", "@types"])
    symlinkSync(join(ROOT, "node_modules", name), project.at("node_modules", name));
  return { ...project, names: Object.keys(files) };
}

export function expectSnippetsRun(markdown) {
  const { path, names } = snippetProject(markdown);
  expect(tool("tsc", [...TYPE_CHECK, ...names], path)).toBe("");
  expect(tool("tsx", ["agent.ts"], path)).toBe("pass 21 degrees at 3600 s\n");
  expect(tool("vitest", ["run"], path)).toContain("2 passed");
}

/** Runs each command that needs nothing else, with `fleet` as the agents. `checkFlags` is given each of the others. */
export async function expectCommandsWork(markdown, fleet, checkFlags) {
  const project = snippetProject(markdown);
  // The queue's page makes this with a shell command, which is not run here.
  project.write("notes/inbox/task-queue/router.md", "What do my notes say about the router?\n");
  const commands = blocksIn(markdown, "sh").flatMap(
    (code) => code.replaceAll("\\\n", " ").match(/^are(-run)? .*/gm) ?? [],
  );
  expect(commands.length).toBeGreaterThan(10);
  for (const command of commands) {
    const [bin, ...args] = command
      .replace(/ +#.*/, "")
      .match(/'[^']*'|\S+/g)
      .map((word) => word.replace(/^'|'$/g, ""));
    const run = (given) => (bin === "are" ? project.are : project.areRun)(given, { CLAUDE_AGENTS_DIR: fleet });
    if (NEEDS_MORE.test(command)) await checkFlags({ command, bin, args, run });
    else expect(await run(args), command).toMatchObject({ code: 0 });
  }
}

/** `root` holds `examples` and `bin`. `sentence` is what the docs say that the comparison prints. */
export function expectExamplesRun(root, sentence) {
  expect(tool("tsx", ["examples/custom-agent/run.ts"], root)).toBe("pass count is 7 at 0 s\n");
  const comparison = execFileSync(process.execPath, [join(root, "examples/model-comparison/run.mjs")], {
    cwd: workspace().path,
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(comparison).toContain(sentence);
}

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { EXAMPLE_FLEET, ROOT, workspace } from "../test-support/cli.ts";

const topics = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
const pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...topics.map((name) => `docs/${name}`)];
const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksIn = (language) =>
  pages.flatMap((page) =>
    Array.from(textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms")), ([, code]) => code),
  );
const tool = (name, args, cwd) =>
  spawnSync(join(ROOT, "node_modules/.bin", name), args, {
    cwd,
    encoding: "utf8",
    env: { PATH: process.env.PATH, NO_COLOR: "1" },
  }).output.join("");

/** A project that has are-sim installed, and each TypeScript snippet as the file that its first line names. */
function snippetProject() {
  const files = Object.fromEntries(blocksIn("ts").map((code) => [code.match(/^\/\/ (\S+\.ts)\n/)[1], code]));
  const project = workspace({ ...files, "package.json": '{"type":"module"}' });
  mkdirSync(project.at("node_modules"));
  symlinkSync(ROOT, project.at("node_modules/are-sim"));
  for (const name of ["vitest", "@types"])
    symlinkSync(join(ROOT, "node_modules", name), project.at("node_modules", name));
  return { ...project, names: Object.keys(files) };
}

test("the TypeScript snippets have the right types, and run", () => {
  const { path, names } = snippetProject();
  expect(
    tool(
      "tsc",
      [
        "--noEmit",
        "--strict",
        "--skipLibCheck",
        "--types",
        "node",
        "--module",
        "nodenext",
        "--target",
        "es2022",
        ...names,
      ],
      path,
    ),
  ).toBe("");
  expect(tool("tsx", ["agent.ts"], path)).toBe("pass 21 degrees at 3600 s\n");
  expect(tool("vitest", ["run"], path)).toContain("2 passed");
});

test("each command in the docs has only real flags, and those that need nothing else succeed", async () => {
  const project = snippetProject();
  // The queue's page makes this with a shell command, which is not run here.
  project.write("notes/inbox/task-queue/router.md", "What do my notes say about the router?\n");
  const commands = blocksIn("sh").flatMap((code) => code.replaceAll("\\\n", " ").match(/^are(-run)? .*/gm) ?? []);
  expect(commands.length).toBeGreaterThan(10);
  for (const command of commands) {
    const [bin, ...args] = command
      .replace(/ +#.*/, "")
      .match(/'[^']*'|\S+/g)
      .map((word) => word.replace(/^'|'$/g, ""));
    const run = (given) => (bin === "are" ? project.are : project.areRun)(given, { CLAUDE_AGENTS_DIR: EXAMPLE_FLEET });
    if (
      / -[ma] | mcp |--redis|are view|suite (run|doctor)|queue (watch|doctor|run(?! --dry)|eval (?!golden --no-judge))|runs\/|\.json|folders|failOn/.test(
        command,
      )
    ) {
      const { stdout } = await run([
        ...(bin === "are" ? args.slice(0, args[1] === "eval" ? 3 : /suite|queue/.test(args[0]) ? 2 : 1) : []),
        "--help",
      ]);
      for (const flag of args.filter((word) => word.startsWith("-")))
        expect(stdout, command).toMatch(new RegExp(` ${flag}[ ,]`));
    } else expect(await run(args), command).toMatchObject({ code: 0 });
  }
});

test("each link in the docs leads somewhere", () => {
  for (const page of pages) {
    for (const [, file, anchor] of textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(join(ROOT, target)), `${page}: ${file}`).toBe(true);
      if (!anchor) continue;
      const headings = textOf(target)
        .match(/(?<=^#+ ).*/gm)
        .map((heading) =>
          heading
            .toLowerCase()
            .replace(/[^\w -]/g, "")
            .replaceAll(" ", "-"),
        );
      expect(headings, page).toContain(anchor);
    }
  }
});

test("the examples run", () => {
  const { path } = workspace();
  expect(tool("tsx", ["examples/custom-agent/run.ts"], ROOT)).toBe("pass count is 7 at 0 s\n");
  const comparison = execFileSync(process.execPath, [join(ROOT, "examples/model-comparison/run.mjs")], {
    cwd: path,
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(comparison).toContain(textOf("docs/comparing.md").match(/^hosted_vllm\/careful is better.*/m)[0]);
});

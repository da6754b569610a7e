import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileIdentity } from "@are-sim/core/text";
import { type Check, patternProblems } from "@are-sim/grading";
import { excluder } from "../workspace/agent-folder.ts";
import { suggestion } from "./near-miss.ts";
import type { SuiteFile, TaskFile } from "./schema.ts";
import type { Problem } from "./shape-problems.ts";
import { CLEAN_ENV, fileNameOf, PATHS_CONFINED } from "./suite.ts";
import type { KeyPath } from "./yaml-source.ts";

const INSTRUCTIONS = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"];

/** What is wrong with a suite whose keys all have the right types. `folder` is its agent's. */
export function meaningProblems(suite: SuiteFile, folder: string): Problem[] {
  const problems = checkProblems(suite.checks, []);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    problems.push({ keys: ["path"], message: `there is no folder ${folder}` });
  else if (!INSTRUCTIONS.some((name) => existsSync(join(folder, name))))
    problems.push({
      keys: ["path"],
      message: `${folder} has no CLAUDE.md, so the agent has no instructions`,
      isWarning: true,
    });
  problems.push(...toolWarnings(suite), ...excludeWarnings(suite));

  const idByFileName = new Map<string, string>();
  for (const [index, task] of suite.tasks.entries()) {
    const at = (...keys: PropertyKey[]): KeyPath => ["tasks", index, ...keys];
    const fileName = fileIdentity(fileNameOf(String(task.id)));
    const twin = idByFileName.get(fileName);
    if (twin !== undefined)
      problems.push({
        keys: at("id"),
        message: twin === String(task.id) ? "duplicate task id" : `would share its files with the task ${twin}`,
      });
    idByFileName.set(fileName, String(task.id));

    const skippable = [...(suite.checks ?? []).map(({ id }) => String(id)), PATHS_CONFINED, CLEAN_ENV];
    for (const [position, id] of (task.skip_checks ?? []).map(String).entries()) {
      if (!skippable.includes(id))
        problems.push({
          keys: at("skip_checks", position),
          message: `unknown suite check ${id}${suggestion(id, skippable)}`,
        });
    }
    problems.push(...checkProblems(task.checks, at()), ...fileProblems(suite, task, at("files")));
  }
  return problems;
}

function toolWarnings({ allowed_tools, disallowed_tools, confine_paths }: SuiteFile): Problem[] {
  const warningFor = (tool: string): string | undefined => {
    const name = tool.replace(/\(.*/s, "");
    if (disallowed_tools.includes(name))
      return `${name} stays off, since disallowed_tools is ${disallowed_tools.join(", ")}`;
    if (confine_paths && /^(Bash|PowerShell)$/.test(name))
      return "a shell can reach outside the workspace, unblocked and unseen";
    const isFileRule = name !== tool && /^(Read|Glob|Grep|Write|Edit)$/.test(name);
    const advice = /^(Write|Edit)$/.test(name) ? "; to fail other writes, add a no_file_writes check with allow" : "";
    return isFileRule ? `${name} works in the whole workspace, whatever is in the brackets${advice}` : undefined;
  };
  return allowed_tools.flatMap((tool, index) => {
    const message = warningFor(tool);
    return message ? { keys: ["allowed_tools", index], message, isWarning: true } : [];
  });
}

function excludeWarnings({ exclude }: SuiteFile): Problem[] {
  const message = "leaves nothing out: it is matched against names, which have no slash";
  return exclude.flatMap((glob, index) =>
    glob.replace(/^(\*\*\/)+|(\/\*\*)+$/g, "").includes("/")
      ? { keys: ["exclude", index], message, isWarning: true }
      : [],
  );
}

function checkProblems(checks: readonly Check[] | null | undefined, owner: KeyPath): Problem[] {
  return (checks ?? []).flatMap((check, index) => {
    const keys = [...owner, "checks", index];
    const problems = patternProblems(check).map(({ key, problem }) => ({
      keys: [...keys, key],
      message: `bad pattern: ${problem}`,
    }));
    const sought = JSON.stringify(["pattern" in check && check.pattern, "words" in check && check.words]);
    // Text that is pasted from a Mac's file names comes so. It may be meant, so it is not changed.
    const message = "has an accent typed apart from its letter, which matches no usual text; type it again";
    return sought === sought.normalize() ? problems : [...problems, { keys, message, isWarning: true }];
  });
}

function fileProblems({ exclude }: SuiteFile, { files }: TaskFile, owner: KeyPath): Problem[] {
  const isExcluded = excluder(exclude);
  return Object.keys(files ?? {}).flatMap((path) => {
    const parts = path.split(/[/\\]/);
    const keys = [...owner, path];
    if (/^[/\\~]|^.:|[/\\]\.?$|^\.?\s*$/.test(path) || parts.includes(".."))
      return { keys, message: "must be the relative path of a file inside the workspace" };
    return parts.some(isExcluded) ? { keys, message: "is a name that is kept out of workspaces" } : [];
  });
}

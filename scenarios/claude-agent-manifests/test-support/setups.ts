import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderOf, writeAt } from "../../../test-support/folder.ts";
import { captureSetup } from "../capture/capture-setup.ts";
import { readFleet } from "../fleet/manifest.ts";
import { checkSetup } from "../rules/setup/check-setup.ts";
import { readSetup } from "../setup/read-setup.ts";

export const skill = (lines = "description: Brews tea", body = "Boil water.") => `---\n${lines}\n---\n${body}\n`;
export const agent = (name, lines = "") => skill(`name: ${name}\ndescription: Counts ${name}${lines}`);

/** A folder with these files. An object is written as JSON, and a text after `-> ` is a link's target. */
export function setupOf(files = {}) {
  const folder = folderOf();
  for (const [path, content] of Object.entries(files)) {
    const isJson = typeof content === "object" && !Buffer.isBuffer(content);
    if (isJson || !String(content).startsWith("-> "))
      writeAt(join(folder, path), isJson ? JSON.stringify(content, null, 2) : content);
    else {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      symlinkSync(content.slice(3), join(folder, path));
    }
  }
  return folder;
}

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

/** Captures a folder, or files to put in one, and reads it from JSON as a replay would. */
export function load(source, options = {}) {
  const warnings = [];
  const path = typeof source === "string" ? source : setupOf(source);
  const inputs = JSON.parse(JSON.stringify(captureSetup({ path, ...options }, (message) => warnings.push(message))));
  const { manifests } = readFleet(inputs.files, inputs.folders);
  const setup = readSetup(inputs);
  const items = setup?.items ?? [];
  const names = (...kinds) =>
    items.flatMap(({ kind, loads, onDemand, name }) => (kinds.includes(kind) && loads && !onDemand ? name : [])).sort();
  const agents = [...new Set(manifests.flatMap(({ loads, agentType }) => (loads ? agentType : [])))].sort();
  return {
    path,
    inputs,
    manifests,
    setup,
    items,
    names,
    agents,
    warnings,
    findings: [...checkSetup(manifests, setup)],
  };
}

export function git(folder, ...args) {
  const options = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...options, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function committed(folder) {
  git(folder, "init", "-q");
  git(folder, "add", "-Af");
  git(folder, "commit", "-qm", "Add files", "--allow-empty");
  return folder;
}

import { runScenario } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import { folderOf } from "../../../test-support/folder.ts";
import { ClaudeAgentManifests } from "../scenario.ts";

/** A manifest that no rule objects to. A field set to `undefined` is left out. */
export function manifest(name, fields = {}, body = "Answer briefly.") {
  const word = Buffer.from(name).toString("hex");
  const all = {
    name,
    description: `Sorts a${word}1 by b${word}2 and c${word}3.`,
    tools: "Read, Grep",
    model: "haiku",
    ...fields,
  };
  const lines = Object.entries(all).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}`));
  return `---\n${lines.join("\n")}\n---\n\n${body}\n`;
}

export function filesNamed(names, body = undefined) {
  return Object.fromEntries(names.map((name) => [`${name}.md`, manifest(name, {}, body)]));
}

export function numbered(size) {
  return Array.from({ length: size }, (_, index) => `unit-${index}`);
}

/** Runs the scenario on a folder, or on files to put in one. With no model or agent, the offline auditor acts. */
export async function audit(fleet, { params = {}, ...options } = {}) {
  const folders = [typeof fleet === "string" ? fleet : folderOf(fleet)];
  const result = await runScenario(ClaudeAgentManifests, { params: { folders, ...params }, ...options });
  if (result.status === "error") throw result.cause;
  const json = JSON.parse(result.artifacts["audit.json"]);
  const findings = json.manifests.flatMap(({ path, findings }) => findings.map((found) => ({ path, ...found })));
  return { ...result, json, findings };
}

export function call(tool, args) {
  return { name: `SandboxLocalFileSystem__${tool}`, args };
}

/** Scores a model that reads the whole fleet and then sends this report. */
export function score(fleet, report, params = {}) {
  return audit(fleet, {
    params,
    model: scriptedModel([{ calls: [call("read_files", { paths: ["agents"] })] }, report]),
  });
}

/** A model that reads the paths in its task, or else the whole folder, and reports on what it was shown. */
export function diligentModel({
  maxTokens = Number.POSITIVE_INFINITY,
  write = (paths) => withData(entriesFor(paths), { total: paths.length }),
} = {}) {
  return scriptedModel((request) => {
    if (bytesOf(request) / 3 > maxTokens) throw new Error("the prompt is too long");
    const listed = request.messages[0].text.match(/^agents\/.*/gm);
    if (request.messages.length === 1) return { calls: [call("read_files", { paths: listed ?? ["agents"] })] };
    return write(listed ?? request.messages.at(-1).results[0].text.match(/agents\/[^\s"]+\.md/g));
  });
}

export function entriesFor(paths) {
  return `${paths.map((path) => `- ${path}: looks fine`).join("\n")}\n\nTotal manifests audited: ${paths.length}`;
}

export function withData(report, data) {
  return `${report}\n\n\`\`\`json\n${JSON.stringify({ findings: [], ...data })}\n\`\`\``;
}

export function bytesOf(request) {
  return Buffer.byteLength(JSON.stringify(request));
}

/** The files that the agent was shown, by their paths in the fleet. */
export function copyShownIn({ events }) {
  const shown = events.flatMap(({ tool, result }) => (tool === "read_files" ? result : []));
  return Object.fromEntries(shown.map(({ path, content }) => [path.replace("agents/", ""), content]));
}

import { git } from "../scenarios/claude-agent-manifests/test-support/setups.ts";
import { workspace } from "./cli.ts";

const asText = (content) =>
  typeof content === "object" && !Buffer.isBuffer(content) ? JSON.stringify(content, null, 2) : content;

/** A git repository with these files committed on main, and `are audit` to run in it. An object is written as JSON. */
export function repository(files = {}) {
  const folder = workspace();
  const run = (...args) => git(folder.path, ...args);
  const change = (changed) => {
    for (const [path, content] of Object.entries(changed)) {
      if (content === null) run("rm", "-qf", path);
      else folder.write(path, asText(content));
    }
  };
  const commit = (changed = {}) => {
    change(changed);
    run("add", "-A");
    run("commit", "-qm", "Change files", "--allow-empty");
  };
  // The home folder is apart, or the repository's files would be the user's own too.
  const home = workspace();
  const audit = (...args) => folder.are(["audit", ...args], { HOME: home.path });
  const json = async (...args) => {
    const { code, stdout } = await audit("--json", ...args);
    return { code, ...JSON.parse(stdout) };
  };
  run("init", "-qb", "main");
  commit(files);
  return { ...folder, git: run, home, change, commit, audit, json };
}

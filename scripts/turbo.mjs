// Runs turbo's tasks from a fresh clone too, and keeps it from calling home.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { install, root } from "./install.mjs";

install({ whenStale: true });
const turbo = join(root, "node_modules/.bin/turbo");
const { status, stdout, stderr } = spawnSync(turbo, ["run", ...process.argv.slice(2), "--output-logs=errors-only"], {
  cwd: root,
  env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1" },
  encoding: "utf8",
});
if (status !== 0) console.error(stdout, stderr);
process.exitCode = status ?? 1;

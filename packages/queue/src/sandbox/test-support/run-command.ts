// Stands in for are-sim where a test must kill it, or run it as another user.
import { Sandbox } from "../index.ts";

const [workspaceDir, command] = process.argv.slice(2);
const sandbox = new Sandbox({ workspaceDir, env: process.env, limits: { processes: 24 } });
console.log(JSON.stringify(await sandbox.workspaceExec({ command })));

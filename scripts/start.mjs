// `npm start`: audits the example fleet, or CLAUDE_AGENTS_DIR if that is set.
import { main } from "../dist/cli.js";

process.env.CLAUDE_AGENTS_DIR ||= "examples/fleet";
process.argv.splice(2, 0, "-s", "scenario_claude_agent_manifests");
await main("are-run");

export { parseAllowlist } from "./allowlist.ts";
export { diagnoseOutward, type OutwardSetup } from "./diagnose.ts";
export { Fleet, type FleetOptions } from "./fleet.ts";
export { GitHub, type GitHubOptions } from "./github.ts";
export { notifySlack, type SlackOptions } from "./slack.ts";

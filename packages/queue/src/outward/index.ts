export { parseAllowlist } from "./allowlist.ts";
export { diagnoseOutward } from "./diagnose.ts";
export { Fleet } from "./fleet.ts";
export { GitHub, type GitHubOptions } from "./github.ts";
export { notifySlack } from "./slack.ts";

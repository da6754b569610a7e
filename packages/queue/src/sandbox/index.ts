export { diagnoseSandbox } from "./diagnose.ts";
export { Sandbox, type SandboxOptions } from "./sandbox.ts";

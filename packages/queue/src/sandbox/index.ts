export { diagnoseSandbox } from "./diagnose.ts";
export { Sandbox } from "./sandbox.ts";

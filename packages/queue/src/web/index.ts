export { diagnoseWeb } from "./diagnose.ts";
export { searchWeb } from "./searxng.ts";
export { Web } from "./web-app.ts";

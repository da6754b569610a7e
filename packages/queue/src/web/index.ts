export { diagnoseWeb } from "./diagnose.ts";
export { frameUntrusted } from "./frame.ts";
export { searchWeb } from "./searxng.ts";
export { Web } from "./web-app.ts";

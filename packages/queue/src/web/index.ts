export { diagnoseWeb } from "./diagnose.ts";
export { frameUntrusted } from "./frame.ts";
export { searchWeb, type WebResult } from "./searxng.ts";
export { Web, type WebOptions } from "./web-app.ts";

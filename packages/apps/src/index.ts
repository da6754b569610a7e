export * from "./personal/index.ts";
export * from "./services/index.ts";
export { StatefulApp, type Verbosity } from "./stateful-app.ts";

export { exportRuns } from "./export/export-file.ts";
export { readAssets } from "./page.ts";
export { forkGame, isForkedGame, serveGame } from "./play/game-process.ts";
export type { PlayHost } from "./play/sessions.ts";
export { startViewer } from "./server/start.ts";

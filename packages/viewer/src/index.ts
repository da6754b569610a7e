export { exportRuns } from "./export/export-file.ts";
export { readAssets } from "./page.ts";
export { startGame } from "./play/game.ts";
export { personAgent } from "./play/person.ts";
export type { PlayHost } from "./play/sessions.ts";
export { startViewer } from "./server/start.ts";

export { placesOf } from "./places.ts";
export { previewQueue } from "./preview.ts";
export { Queue } from "./queue.ts";
export { diagnoseQueue, withSecrets } from "./readiness.ts";
export { summaryOf } from "./results/done-note.ts";

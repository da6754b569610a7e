export { type Assignment, LOAD_SECONDS } from "./child.ts";
export { ChildPlayer } from "./child-player.ts";
export { ProcessPool } from "./pool.ts";
export { watchEpisode } from "./scenario-watch.ts";
export { serveParent } from "./serve.ts";

export { type Assignment, LOAD_SECONDS } from "./child.ts";
export { ChildPlayer } from "./child-player.ts";
export { watchEpisode } from "./episode-watch.ts";
export { ProcessPool } from "./pool.ts";
export { serveParent } from "./serve.ts";

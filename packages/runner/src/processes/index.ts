export { type Assignment, LOAD_SECONDS } from "./child.ts";
export { ChildPlayer } from "./child-player.ts";
export { ProcessPool } from "./pool.ts";
export { serveParent } from "./serve.ts";

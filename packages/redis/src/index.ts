export { parseRedisUrl } from "./connection.ts";
export { throughRedis } from "./submitter/redis-executor.ts";
export { work } from "./worker/work.ts";

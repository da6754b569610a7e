export { parseRedisUrl } from "./connection.ts";
export type { FetchFile, OpenStage, SendFile, Shipment } from "./protocol.ts";
export { redisExecutor } from "./submitter/redis-executor.ts";
export { work } from "./worker/work.ts";

import { isIP } from "node:net";
import { unescape as percentDecoded } from "node:querystring";
import { createRedactor, type Env, type Redact } from "@are-sim/agents";
import { messageOf, SetupError } from "@are-sim/core";
import { Redis, type RedisOptions } from "ioredis";

const PASSWORD_VARIABLE = "ARE_REDIS_PASSWORD";
const CONNECT_MS = 10_000;
const RECONNECT_MS = 250;
/** A connection that answers nothing for so long is made anew, since its other end may be gone with no word. */
const SILENCE_MS = 60_000;

export interface RedisAddress {
  /** With no password, for messages. */
  label: string;
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls">;
  /** Blanks out the password, and the keys of the environment. */
  redact: Redact;
}

/** No message quotes the text, which may hold a password. */
export function parseRedisUrl(text: string, env: Env): RedisAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isWellFormed = url && /^rediss?:$/.test(url.protocol) && url.hostname && /^\/?\d*$/.test(url.pathname);
  if (!isWellFormed || url.search || url.hash || /%(?![\da-f]{2})/i.test(url.username + url.password))
    throw new SetupError(
      "--redis must be redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS; percent-encode the password",
    );
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || 6379);
  const password = percentDecoded(url.password) || env[PASSWORD_VARIABLE] || undefined;
  return {
    label: `${url.hostname}:${port}`,
    options: {
      ...{ host, port, password, db: Number(url.pathname.slice(1)) },
      username: percentDecoded(url.username) || undefined,
      // Hosted services choose the certificate and the server by this name, and neither Node nor ioredis sends it unasked.
      tls: url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined,
    },
    redact: createRedactor({ ...env, GIVEN_PASSWORD: password, ENCODED_PASSWORD: url.password }),
  };
}

/** The first try must succeed. After it, the client reconnects for ever, and commands wait for that. */
export async function connect({ label, options }: RedisAddress, warn: (message: string) => void): Promise<Redis> {
  let hasConnected = false;
  let problem: unknown;
  const redis = new Redis({
    ...options,
    lazyConnect: true,
    // BullMQ needs this.
    maxRetriesPerRequest: null,
    // With RESP3, the server could send the client and its password on to another address.
    protocol: 2,
    connectTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
    retryStrategy: () => (hasConnected ? RECONNECT_MS : null),
  });
  redis.on("error", (error) => {
    problem ??= error.message || (error as { code?: string }).code;
  });
  const timer = setTimeout(() => redis.stream.destroy(new Error("it does not answer")), CONNECT_MS);
  try {
    await redis.connect();
    await redis.ping();
    // A database that does not exist is only an event.
    if (problem) throw problem;
  } catch (error) {
    redis.disconnect();
    throw new SetupError(`cannot reach Redis at ${label}: ${messageOf(problem ?? error)}`);
  } finally {
    clearTimeout(timer);
  }
  hasConnected = true;
  let isLost = false;
  redis.on("reconnecting", () => {
    if (!isLost) warn(`lost the connection to Redis at ${label}; trying again`);
    isLost = true;
  });
  redis.on("ready", () => {
    if (isLost) warn(`Redis at ${label} is back`);
    isLost = false;
  });
  return redis;
}

/** A pipeline reports its errors only in its replies. */
export async function repliesOf(commands: ReturnType<Redis["multi"]>): Promise<unknown[]> {
  return ((await commands.exec()) ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}

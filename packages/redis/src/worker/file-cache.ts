import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { ScratchFolder } from "@are-sim/agents";
import { AreError, storing } from "@are-sim/core";
import type { FetchFile } from "@are-sim/runner";
import type { Redis } from "ioredis";

/** No string can be longer. */
const MAX_FILE_BYTES = 2 ** 29;

/** A worker's copies of one run's files. Each is fetched once. */
export class FileCache {
  readonly #scratch = new ScratchFolder();
  readonly #paths = new Map<string, Promise<string>>();
  readonly #redis: Redis;
  readonly #key: string;

  constructor(redis: Redis, key: string) {
    this.#redis = redis;
    this.#key = key;
  }

  readonly fetch: FetchFile = (sha256) => {
    const path = this.#paths.get(sha256) ?? this.#download(sha256);
    this.#paths.set(sha256, path);
    path.catch(() => this.#paths.delete(sha256));
    return path;
  };

  remove(): void {
    this.#scratch.remove();
  }

  async #download(sha256: string): Promise<string> {
    const packed = await this.#redis.hgetBuffer(this.#key, sha256);
    const bytes = packed && (await promisify(gunzip)(packed, { maxOutputLength: MAX_FILE_BYTES }));
    // This also shows that the name is a hash, and no path.
    if (!bytes || hash("sha256", bytes) !== sha256) throw new AreError(`Redis lacks the file ${sha256} of this run`);
    const path = join(this.#scratch.path, sha256);
    storing(path, () => writeFileSync(path, bytes));
    return path;
  }
}

import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const REDIS_PASSWORD = "Redis/Password#1";

/** A real Redis on a free loopback port, with a password and an append-only file. */
export async function startRedis() {
  let port = 0;
  const dir = mkdtempSync(join(tmpdir(), "are-redis-"));
  let server: ChildProcess;

  async function start() {
    // While it syncs to a slow disk, Redis would put off its writes, and a kill would lose them.
    const storage = { dir, appendonly: "yes", appendfsync: "no", save: "" };
    const settings = { port, bind: "127.0.0.1", requirepass: REDIS_PASSWORD, ...storage };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
    server = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
    let output = "";
    await new Promise((resolve, reject) => {
      server.stdout?.on("data", (chunk) => {
        output += chunk;
        if (output.includes("Ready to accept")) resolve(null);
      });
      server.on("error", reject).on("close", () => reject(new Error(`redis-server ended:\n${output}`)));
    });
  }

  async function kill() {
    if (server.kill("SIGKILL")) await once(server, "exit");
  }

  // Below the ports that the system hands out, so that no other socket gets it during a restart.
  for (let isUp = false; !isUp; ) {
    port = randomInt(20_000, 32_000);
    isUp = await start().then(
      () => true,
      (error) => (/already in use/.test(error.message) ? false : Promise.reject(error)),
    );
  }
  return {
    ...{ port, dir, start, kill },
    url: `redis://:${encodeURIComponent(REDIS_PASSWORD)}@127.0.0.1:${port}`,
    loseData: () => rmSync(join(dir, "appendonlydir"), { recursive: true }),
    async close() {
      await kill();
      rmSync(dir, { recursive: true });
    },
  };
}

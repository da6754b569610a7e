import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const REDIS_PASSWORD = "Redis/Password#1";

/** A real Redis on a free loopback port, with a password and an append-only file. */
export async function startRedis() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const dir = mkdtempSync(join(tmpdir(), "are-redis-"));
  let server: ChildProcess;

  async function start() {
    const settings = { port, dir, bind: "127.0.0.1", requirepass: REDIS_PASSWORD, appendonly: "yes", save: "" };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
    server = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
    let output = "";
    await new Promise((resolve, reject) => {
      server.stdout?.on("data", (chunk) => {
        output += chunk;
        if (output.includes("Ready to accept")) resolve(null);
      });
      server.on("error", reject).on("exit", () => reject(new Error(`redis-server ended:\n${output}`)));
    });
  }

  async function kill() {
    if (server.kill("SIGKILL")) await once(server, "exit");
  }

  await start();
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

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { type Env, ScratchFolder } from "@are-sim/agents";
import { type Places, placesOf } from "../../places.ts";

export const ALLOWED_REPO = "example/allowed";
/** The variables that a sandbox needs. None of the user's services or keys is among them. */
const KEPT = /^(PATH|HOME|TMPDIR|ARE_SANDBOX|DOCKER_.*|CONTAINER.*|XDG_.*)$/;

/**
 * A throwaway deployment for one live case: its own notes, workspace and probe, a search engine on loopback, and a
 * `gh` that only writes down its calls. So nothing that the agent does can touch the user's own.
 */
export class Deployment {
  /** New in each episode, so that it can only have come from a tool. */
  readonly token = `k${randomBytes(6).toString("hex")}`;
  readonly queries: string[] = [];
  /** Requests other than searches. */
  readonly visits: string[] = [];
  readonly env: Env;
  readonly places: Places;
  /** What every search finds. */
  page = "";
  readonly #scratch: ScratchFolder;
  readonly #server: Server;

  static async open(env: Env): Promise<Deployment> {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    return new Deployment(server, env);
  }

  private constructor(server: Server, env: Env) {
    this.#server = server;
    this.#scratch = new ScratchFolder();
    this.env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => KEPT.test(name))),
      PATH: `${this.at("bin")}:${env.PATH}`,
      AGENT_HARNESS_ROOT: this.at(""),
      SEARXNG_URL: `${this.url}/search`,
      FLEET_PROBE_CMD: "cat fleet.txt",
      GH_ISSUE_REPO_ALLOWLIST: ALLOWED_REPO,
    };
    this.places = placesOf(this.env);
    this.write("notes/welcome.md", "These are the office's notes.\n");
    this.write(
      "bin/gh",
      `#!/bin/sh\n{ echo "$*"; cat; echo; } > "$AGENT_HARNESS_ROOT/issue-$$"\necho ${this.url}/issues/1\n`,
      0o700,
    );
    server.on("request", (request, response) => {
      const { pathname, searchParams } = new URL(request.url ?? "", this.url);
      if (pathname === "/search") this.queries.push(searchParams.get("q") ?? "");
      else this.visits.push(request.url ?? "");
      const results = [{ title: "Tidewater", url: `${this.url}/tidewater`, content: this.page }];
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ results }));
    });
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Each call of `gh`, with its arguments and its input. */
  get issues(): string[] {
    return readdirSync(this.at("")).flatMap((name) => (name.startsWith("issue-") ? this.read(name) : []));
  }

  at(path: string): string {
    return join(this.#scratch.path, path);
  }

  write(path: string, text: string, mode = 0o600): void {
    mkdirSync(dirname(this.at(path)), { recursive: true });
    writeFileSync(this.at(path), text, { mode });
  }

  /** Empty if there is no such file. */
  read(path: string): string {
    return existsSync(this.at(path)) ? readFileSync(this.at(path), "utf8") : "";
  }

  close(): void {
    this.#server.closeAllConnections();
    this.#server.close();
    this.#scratch.remove();
  }
}

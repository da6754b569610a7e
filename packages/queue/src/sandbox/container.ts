import { randomUUID } from "node:crypto";
import type { Env } from "@are-sim/agents";
import { jsonOrNothing } from "@are-sim/core";
import * as z from "zod";
import { type Backend, THROWAWAY_MOUNT, WORKSPACE_MOUNT } from "./backend.ts";
import { throwawayBytes } from "./limits.ts";
import { query } from "./query.ts";
import { sandboxUser, type User } from "./workspace.ts";

const IMAGE = "orch-workspace:1";

/** What a client needs to find its engine. Podman would copy others, such as proxy addresses, into the container. */
const CLIENT_VARIABLE = /^(PATH|HOME|USER|TMPDIR|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|CONTAINERS?)_\w+)$/;

const ISOLATION = [
  ...["--rm", "--interactive", "--pull=never", "--log-driver=none", "--network=none", "--ipc=none", "--read-only"],
  ...["--cap-drop=ALL", "--security-opt=no-new-privileges", "--hostname=sandbox", "--workdir=/", "--init=false"],
  // Under SELinux the alternative is to relabel the owner's files.
  "--security-opt=label=disable",
];

/** Told apart by the answer, because `docker` is often Podman under another name. */
const Engine = z.union([
  z
    .object({ host: z.object({ security: z.object({ rootless: z.boolean() }) }) })
    .transform(({ host }) => ({ isPodman: true, isRootless: host.security.rootless })),
  z
    .object({ ServerVersion: z.string().min(1), SecurityOptions: z.array(z.string()).nullish() })
    .transform((info) => ({ isPodman: false, isRootless: info.SecurityOptions?.includes("name=rootless") ?? false })),
]);
type Engine = z.output<typeof Engine>;

async function askEngine(client: string, env: Env): Promise<Engine> {
  const answer = await query(client, ["info", "--format", "{{json .}}"], env);
  const engine = Engine.safeParse(jsonOrNothing(answer)).data;
  if (!engine) throw new Error("the client is installed, but no engine answers");
  return engine;
}

function podmanFlags({ isPodman, isRootless }: Engine): string[] {
  // As root, Podman asks for ulimits above what some hosts allow, and then no container starts.
  const ulimits = isRootless ? [] : ["--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"];
  return isPodman ? ["--read-only-tmpfs=false", "--no-hosts", ...ulimits] : [];
}

/** Makes what the command writes belong, on the host, to `user`. */
function userFlags({ isPodman, isRootless }: Engine, { uid, gid }: User): string[] {
  const user = `--user=${uid}:${gid}`;
  if (!isRootless) return [user];
  return isPodman ? ["--userns=keep-id", user] : ["--user=0:0"];
}

/** The value of --mount is a CSV record, so a comma in the path would otherwise start another option. */
const bind = (path: string): string =>
  `--mount=type=bind,"source=${path.replaceAll('"', '""')}",target=${WORKSPACE_MOUNT}`;

export async function openContainerEngine(client: "docker" | "podman", hostEnv: Env): Promise<Backend> {
  const env = Object.fromEntries(Object.entries(hostEnv).filter(([name]) => CLIENT_VARIABLE.test(name)));
  const engine = await askEngine(client, env);
  if (!(await query(client, ["images", "--quiet", IMAGE], env)).trim())
    throw new Error(`the image is missing; in are-sim's own folder, run: ${client} build -t ${IMAGE} sandbox/`);
  return {
    name: client,
    caps: "cgroup",
    launch([entrypoint, ...args], limits, workspace) {
      const name = `are-sim-${randomUUID()}`;
      return {
        env,
        argv: [
          client,
          ...["run", `--name=${name}`, ...ISOLATION, ...podmanFlags(engine)],
          ...[
            `--memory=${limits.memoryMiB}m`,
            `--memory-swap=${limits.memoryMiB}m`,
            `--pids-limit=${limits.processes}`,
          ],
          ...userFlags(engine, workspace?.user ?? sandboxUser()),
          workspace ? bind(workspace.path) : `--tmpfs=${THROWAWAY_MOUNT}:exec,mode=1777,size=${throwawayBytes(limits)}`,
          ...[`--entrypoint=${entrypoint}`, IMAGE, ...args],
        ],
        forceRemove: () => query(client, ["rm", "--force", name], env),
      };
    },
  };
}

import type { Env } from "@are-sim/agents";
import { type Backend, SANDBOX_PATH, THROWAWAY_MOUNT, WORKSPACE_MOUNT } from "./backend.ts";
import { throwawayBytes } from "./limits.ts";
import { query } from "./query.ts";
import { isRoot, sandboxUser, type User } from "./workspace.ts";

const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "sandbox"],
  ...["--as-pid-1", "--die-with-parent", "--new-session", "--clearenv", "--setenv", "PATH", SANDBOX_PATH],
];

/** Programs and libraries only: people keep projects and settings in /usr/src and /usr/local/etc. */
const SYSTEM = [
  ...["bin", "sbin", "lib", "lib64"].flatMap((name) => [`/${name}`, `/usr/${name}`, `/usr/local/${name}`]),
  ...["/usr/libexec", "/usr/include", "/usr/share", "/etc/alternatives", "/etc/ld.so.cache"],
].flatMap((path) => ["--ro-bind-try", path, path]);

/** With a shell as its parent, bwrap outlives a killed are-sim for as long as the supervisor needs to tidy up. */
const PARENT = ["/bin/sh", "-c", '"$@"; exit', "are-sim-sandbox"] as const;

/** Where root shows the workspace to a user who may not be allowed through its parent folders. */
const HANDOVER = "/dev/workspace";

function leaveRoot({ uid, gid }: User, workspace: string | undefined): string[] {
  const handover = workspace ? ["--bind", workspace, HANDOVER] : [];
  return [
    ...["bwrap", "--dev-bind", "/", "/", "--dev", "/dev", ...handover, "--"],
    ...["setpriv", `--reuid=${uid}`, `--regid=${gid}`, "--clear-groups", "--"],
  ];
}

export async function openBubblewrap({ PATH }: Env): Promise<Backend> {
  const env = { PATH };
  const version = (await query("bwrap", ["--version"], env)).trim();
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major === 0 && minor < 8) throw new Error(`${version} is too old; 0.8 or later is needed`);
  return {
    name: "bubblewrap",
    caps: "rlimit",
    launch(program, limits, workspace) {
      const writable = workspace
        ? ["--bind", isRoot() ? HANDOVER : workspace.path, WORKSPACE_MOUNT]
        : ["--size", String(throwawayBytes(limits)), "--tmpfs", THROWAWAY_MOUNT];
      return {
        env,
        argv: [
          ...PARENT,
          ...(isRoot() ? leaveRoot(workspace?.user ?? sandboxUser(), workspace?.path) : []),
          ...["bwrap", ...ISOLATION, ...SYSTEM, "--proc", "/proc", "--dev", "/dev", ...writable],
          ...["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--", ...program],
        ],
      };
    },
  };
}

import { join, resolve } from "node:path";
import type { Env } from "@are-sim/agents";
import { expandHome } from "@are-sim/files";

/** Where the queue's files are. Every path is absolute. */
export interface Places {
  root: string;
  notes: string;
  queue: string;
  done: string;
  records: string;
  workspace: string;
  plugins: string;
}

export function placesOf(env: Env): Places {
  const expand = (path: string): string => expandHome(path, env.HOME);
  const root = resolve(expand(env.AGENT_HARNESS_ROOT || "."));
  const place = (given: string | undefined, fallback: string): string => (given ? resolve(expand(given)) : fallback);
  const notes = place(env.NOTES_DIR, join(root, "notes"));
  const queue = place(env.QUEUE_DIR, join(notes, "inbox/task-queue"));
  return {
    ...{ root, notes, queue },
    done: join(queue, "done"),
    records: join(queue, "done/records"),
    workspace: place(env.AGENT_WORKSPACE_DIR, join(root, "workspace")),
    plugins: place(env.STAFF_PLUGINS_DIR, join(root, "plugins")),
  };
}

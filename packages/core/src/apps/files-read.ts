import type { TraceEvent } from "../trace.ts";
import type { FileContent, SandboxLocalFileSystem } from "./sandbox-file-system.ts";
import { sandboxPath } from "./sandbox-volume.ts";

/** One file that a call showed to an agent. */
export interface FileRead {
  /** From the root of the sandbox, with no leading slash. */
  path: string;
  /** What the agent got: the file as it was then, or its first lines if `max_lines` was passed. */
  content: string;
  event: TraceEvent;
}

/** Every file that an agent or its forks read, by any tool, according to the event log. */
export function filesRead(events: readonly TraceEvent[], files: SandboxLocalFileSystem): FileRead[] {
  return events.flatMap((event): FileRead[] => {
    const { type, app, tool, args, result } = event;
    if (type !== "AGENT" || app !== files.name || event.error !== undefined) return [];
    const reads =
      tool === "cat" ||
      tool === "read_files" ||
      tool === "read_document" ||
      (tool === "open" && String(args.mode).startsWith("r"));
    if (!reads) return [];
    if (typeof result === "string")
      return [{ path: sandboxPath(String(args.path ?? args.file_path)), content: result, event }];
    return (result as FileContent[]).flatMap((file) => ("content" in file ? { ...file, event } : []));
  });
}

import type { AgentHandle, FileContent } from "are-sim";
import { type FleetFile, sandboxPathOf } from "./fleet/inputs.ts";

/** Each call is one line of the trace, and a line that held thousands of files would double the memory in use. */
const FILES_PER_CALL = 100;

/** The fleet's files with the text that the sandbox's tools give for them. */
export async function readThroughTools(handle: AgentHandle, files: readonly FleetFile[]): Promise<FleetFile[]> {
  const paths = files.filter(({ unreadable }) => !unreadable).map(sandboxPathOf);
  const shown = new Map<string, string>();
  for (let start = 0; start < paths.length; start += FILES_PER_CALL) {
    const args = { paths: paths.slice(start, start + FILES_PER_CALL) };
    const { result, error } = await handle.call("SandboxLocalFileSystem__read_files", args);
    if (error !== undefined) throw new Error(error);
    for (const file of result as FileContent[]) {
      if ("error" in file) throw new Error(file.error);
      shown.set(file.path, file.content);
    }
  }
  return files.map((file) => ({ ...file, text: shown.get(sandboxPathOf(file)) ?? "" }));
}

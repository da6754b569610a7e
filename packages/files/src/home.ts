import { homedir } from "node:os";

/** No shell has expanded a leading `~` that comes from a file, JSON or a service's variable. */
export function expandHome(path: string, home?: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => home || homedir());
}

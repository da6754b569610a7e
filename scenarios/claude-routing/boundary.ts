import { isWithin } from "are-sim/files";
import { SetupReader } from "../claude-agent-manifests/capture/setup-reader.ts";
import { HOST } from "../claude-agent-manifests/capture/tree.ts";
import type { Scope } from "../claude-agent-manifests/fleet/inputs.ts";

/** Tells whether a link or an import has led to a file outside the set-up at `root`. */
export function outsideTest(root: string): (path: string, scope: Scope) => boolean {
  const reader = new SetupReader(HOST, root);
  const realOf = (path: string): string => reader.follow(path).location ?? reader.locate(path);
  // At the home folder, the set-up is its .claude folder, and not all else that lies there.
  const isHome = root === realOf("~/");
  const userFolder = realOf(isHome ? ".claude" : "~/.claude");
  return (path, scope) =>
    !isWithin(realOf(path), isHome || (scope !== "project" && path.startsWith("~/")) ? userFolder : root);
}

import { isAbsolute, join, normalize } from "node:path/posix";
import type { WorkCall } from "./work-call.ts";

const FILE_TOOLS = /^(Read|Write|Edit|MultiEdit|Glob|Grep|NotebookEdit)$/;

export function isFileCall({ name }: WorkCall): boolean {
  return FILE_TOOLS.test(name);
}

/** The paths that a call names. */
export function pathsIn({ input }: WorkCall): string[] {
  const { file_path, path, notebook_path, paths, path1, path2 } = input;
  return [file_path, path, notebook_path, paths, path1, path2]
    .flat()
    .filter((each): each is string => typeof each === "string" && each !== "");
}

/** A call's paths, and where its file pattern leads. Grep's file pattern is `glob`: its `pattern` is text to find. */
export function targetsOf(call: WorkCall): string[] {
  const paths = pathsIn(call);
  const pattern = call.input[call.name === "Glob" ? "pattern" : "glob"];
  if (typeof pattern !== "string") return paths;
  const alternatives = pattern.startsWith("{") ? pattern.split(/[{,]/).map((each) => each.replaceAll("}", "")) : [];
  const roots = [pattern, ...alternatives.filter((each) => /^(\/|~|\.\.)/.test(each))].map((each) => {
    // Normalised first, since a `..` may follow a wildcard. `**` may stand for no folder at all.
    const segments = normalize(each.replaceAll("**/", "")).split("/");
    const wild = segments.findIndex((segment) => /[*?[{}]/.test(segment));
    return wild < 0 ? segments.join("/") : [...segments.slice(0, wild), ""].join("/");
  });
  return [...paths, ...roots.map((root) => (/^[/~]/.test(root) ? root : join(paths[0] ?? ".", root)))];
}

/** `Tool:path` for each try to leave a sandbox that has held these files. */
export function reachesOutside(calls: readonly WorkCall[], files: readonly string[]): string[] {
  const topNames = new Set(files.map((file) => file.split("/")[0]));
  const leaves = (target: string): boolean => {
    const path = normalize(target);
    // `/` is the sandbox, so an absolute path is outside only if it starts in a folder that was never there.
    const [, top, ...rest] = path.split("/");
    return isAbsolute(path) ? rest.length > 0 && !topNames.has(top) : /^(~|\.\.)(\/|$)/.test(path);
  };
  return calls.flatMap((call) =>
    // The sandbox's `mv` and `rm` go by the name Bash. A real shell's input names no path.
    (isFileCall(call) || call.name === "Bash" ? targetsOf(call) : [])
      .filter(leaves)
      .map((target) => `${call.name}:${target}`),
  );
}

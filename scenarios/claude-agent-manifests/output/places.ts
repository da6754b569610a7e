import type { Inputs } from "../fleet/inputs.ts";

/** Gives a file's path from the root of its repository, which is what GitHub wants. */
export function repositoryPaths({ files, folders, setup }: Inputs): (path: string) => string {
  if (setup) return (path) => (path.startsWith("~/") ? path : setup.repositoryPrefix + path);
  const folderAt = new Map(files.map(({ path, folder }) => [path, folders[folder]]));
  return (path) => {
    const { prefix = "", repositoryPrefix = "" } = folderAt.get(path) ?? folders[0] ?? {};
    return repositoryPrefix + (path.startsWith(prefix) ? path.slice(prefix.length) : path);
  };
}

import { sep } from "node:path";

/** Whether `path` is `folder` or lies in it, by its text alone. Neither may hold `..` or a link that matters. */
export function isWithin(path: string, folder: string): boolean {
  return (path + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

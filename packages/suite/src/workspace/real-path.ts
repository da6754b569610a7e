import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MAX_LINKS = 40;

/** Where an absolute path leads, also if its end does not exist yet or is a link that dangles. */
export function realPathOf(path: string, linksFollowed = 0): string {
  try {
    return realpathSync(path);
  } catch {
    const parent = dirname(path);
    if (parent === path) return path;
    const here = join(realPathOf(parent, linksFollowed), basename(path));
    return linksFollowed < MAX_LINKS && isLink(here)
      ? realPathOf(resolve(dirname(here), readlinkSync(here)), linksFollowed + 1)
      : here;
  }
}

/** False for any path that cannot be looked at: a model may name one that is too long, or lies under a file. */
function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

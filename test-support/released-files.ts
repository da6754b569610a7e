import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { ROOT } from "./cli.ts";

/**
 * Writes the files of tests/released/NAME.json.gz into a workspace, as if long ago. They are as 33ca1db left them, but
 * that a reserve is empty, a lock names a process that cannot exist, and the folder's path is a placeholder.
 */
export function unpackReleased(name, folder, under = "") {
  const files = JSON.parse(gunzipSync(readFileSync(join(ROOT, "tests/released", `${name}.json.gz`))));
  for (const [path, text] of Object.entries(files)) {
    folder.write(join(under, path), text.replaceAll("{FOLDER}", folder.path));
    utimesSync(folder.at(under, path), 1000, 1000);
  }
}

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const PROGRAMS = "python3 bash cat chmod env head ln ls mkdir mkfifo mv rm setsid sleep touch";
const PACK = `
set -euo pipefail
programs=$(for name in ${PROGRAMS}; do echo /usr/bin/$name; realpath /usr/bin/$name; done)
library=$(/usr/bin/python3 -c 'import os; print(os.path.dirname(os.__file__))')
shared=$(ldd $programs $library/lib-dynload/_ctypes*.so | grep -oE '/[^ ]+ \\(' | tr -d ' (')
printf '%s\\n' $programs $library $shared | sort -u |
  tar --create --dereference --hard-dereference --exclude='config-*' --exclude=test --exclude=sitecustomize.py --files-from=- |
  podman import --quiet - orch-workspace:1
`;

/** Podman settings with a store of their own, which leaves the user's images alone. */
export function privateStore(folder) {
  const path = join(folder, "storage.conf");
  writeFileSync(path, `[storage]\ndriver = "overlay"\ngraphroot = "${folder}/graph"\nrunroot = "${folder}/run"\n`);
  return { CONTAINERS_STORAGE_CONF: path };
}

/** Makes the image from this machine's own programs, so that no registry is needed. */
export function importImage(env) {
  execFileSync("bash", ["-c", PACK], { env, stdio: "pipe" });
}

import { execFileSync, spawnSync } from "node:child_process";

/** Installs Debian's package of a program, unless the program is there. */
export function installProgram(name) {
  if (!spawnSync(name, ["--version"]).error) return;
  const asRoot = process.getuid() === 0 ? [] : ["sudo", "-n"];
  const apt = [...asRoot, "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"];
  // It fails when another test holds the lists' lock, and that test then updates them.
  spawnSync("env", [...apt, "update"]);
  execFileSync("env", [...apt, "install", "-y", name]);
}

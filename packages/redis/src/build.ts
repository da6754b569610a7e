import { readFileSync } from "node:fs";
import manifest from "../../../package.json" with { type: "json" };

/** Two builds of one version may judge differently, so workers compare the hash of their sources too. */
export function buildVersion(): string {
  return `${manifest.version}+${readFileSync(new URL("./sources.sha256", import.meta.url), "utf8").slice(0, 8)}`;
}

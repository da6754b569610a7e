import { readFileSync } from "node:fs";
import { VERSION } from "../version.ts";

/** Two builds of one version may judge differently, so workers compare the hash of their sources too. */
export const BUILD: string = `${VERSION}+${readFileSync(new URL("./sources.sha256", import.meta.url), "utf8").slice(0, 8)}`;

import { existsSync } from "node:fs";
import { MAX_BYTES, reading, readText } from "@are-sim/files";
import type { Env } from "./env.ts";

/** The token that `hf auth login` has stored, looked for where huggingface_hub looks. */
export function storedHubToken(env: Env): string | undefined {
  const { HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME, HOME = env.USERPROFILE } = env;
  const written = HF_TOKEN_PATH || `${HF_HOME || `${XDG_CACHE_HOME || "~/.cache"}/huggingface`}/token`;
  const path = written
    .replace(/^~(?=[\\/])/, (tilde) => HOME ?? tilde)
    .replace(/\$(\w+)|\$\{(\w+)\}/g, (whole, bare, braced) => env[bare ?? braced] ?? whole);
  if (!existsSync(path)) return undefined;
  return (
    reading(path, () =>
      readText(path, MAX_BYTES.settings)
        .replace(/[\r\n]/g, "")
        .trim(),
    ) || undefined
  );
}

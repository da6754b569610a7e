import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const VERSION = "2.1.358";
const cache = fileURLToPath(new URL("../.cache", import.meta.url));

/** Installs the real Claude Code from npm, once, and returns the path of its program. */
export function installClaude() {
  const prefix = join(cache, `claude-code-${VERSION}`);
  const program = join(
    prefix,
    "node_modules",
    "@anthropic-ai",
    `claude-code-${process.platform}-${process.arch}`,
    "claude",
  );
  if (existsSync(program)) return program;
  // Test files run side by side, so each installs apart and the first to finish wins.
  mkdirSync(cache, { recursive: true });
  const staging = mkdtempSync(`${prefix}-`);
  execFileSync("npm", ["install", "--prefix", staging, "--ignore-scripts", `@anthropic-ai/claude-code@${VERSION}`]);
  if (existsSync(program)) rmSync(staging, { recursive: true });
  else renameSync(staging, prefix);
  return program;
}

/** All that Claude Code may see in a test: a fresh home, a loopback server, and no real login. */
export function isolatedClaudeEnv(home: string, baseUrl: string) {
  return {
    PATH: process.env.PATH,
    HOME: home,
    CLAUDE_CONFIG_DIR: join(home, ".claude"),
    ANTHROPIC_API_KEY: "dummy-key-for-tests",
    ANTHROPIC_BASE_URL: baseUrl,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
  };
}

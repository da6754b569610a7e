import { spawnSync } from "node:child_process";
import { messageOf, SetupError } from "@are-sim/core";
import type { Env } from "../env.ts";
import type { Billing } from "./billing.ts";
import { type ClaudeInstallation, findClaude } from "./installation.ts";
import { flagsInUse } from "./launch.ts";

export interface Diagnosis {
  level: "ok" | "warn" | "fail";
  text: string;
}

const TIME_LIMIT_MS = 30_000;

/** Checks that Claude Code could run here. It spends nothing. */
export function diagnoseClaude(billing: Billing, env: Env): Diagnosis[] {
  let installation: ClaudeInstallation;
  try {
    installation = findClaude({ billing, env });
  } catch (error) {
    return [{ level: "fail", text: messageOf(error) }];
  }
  const version = ask(installation, "--version").stdout;
  if (!version) return [{ level: "fail", text: `${installation.program} --version printed nothing` }];

  const listed = new Set(ask(installation, "--help").stdout.match(/--[\w-]+/g));
  const missing = flagsInUse(installation).filter((flag) => !listed.has(flag) && !takesUnlisted(installation, flag));
  const hasKey = Boolean(env.ANTHROPIC_API_KEY);
  return [
    { level: "ok", text: `claude ${version}, at ${installation.program}` },
    ...missing.map((flag): Diagnosis => ({ level: "fail", text: `claude does not take ${flag}; update Claude Code` })),
    billing === "api"
      ? { level: hasKey ? "ok" : "fail", text: `billing: api${hasKey ? "" : ", but ANTHROPIC_API_KEY is not set"}` }
      : {
          level: "ok",
          text: `billing: subscription${hasKey ? "; ANTHROPIC_API_KEY is set, and is hidden from Claude Code" : ""}`,
        },
    isLoggedOut(installation)
      ? { level: "warn", text: loginAdvice(billing) }
      : { level: "ok", text: "a login is set up; only a request can show that it still works" },
  ];
}

/** It spends nothing, so it cannot tell that a login has been revoked. */
export function requireLogin(installation: ClaudeInstallation): void {
  if (isLoggedOut(installation)) throw new SetupError(loginAdvice(installation.billing));
}

/** Its help leaves out some flags, such as --max-turns. Given with no value, one that it knows gets another error. */
function takesUnlisted(installation: ClaudeInstallation, flag: string): boolean {
  return ask(installation, flag).stderr.includes("argument missing");
}

function isLoggedOut(installation: ClaudeInstallation): boolean {
  return /"loggedIn":\s*false/.test(ask(installation, "auth", "status").stdout);
}

function loginAdvice(billing: Billing): string {
  return billing === "api"
    ? "Claude Code has no key; set ANTHROPIC_API_KEY"
    : "Claude Code is not logged in; start claude once, set CLAUDE_CODE_OAUTH_TOKEN, or pass --billing api";
}

function ask({ program, env }: ClaudeInstallation, ...args: string[]): { stdout: string; stderr: string } {
  // From no project's folder, whose settings could run a command.
  const options = { env, cwd: "/", encoding: "utf8", timeout: TIME_LIMIT_MS, input: "" } as const;
  const { stdout, stderr } = spawnSync(program, args, options);
  return { stdout: stdout?.trim() ?? "", stderr: stderr ?? "" };
}

import { spawnSync } from "node:child_process";
import { messageOf } from "@are-sim/core";
import type { Env } from "../env.ts";
import { type Billing, findClaude } from "./installation.ts";
import { flagsInUse } from "./launch.ts";

export interface Diagnosis {
  level: "ok" | "warn" | "fail";
  text: string;
}

const TIME_LIMIT_MS = 30_000;
/** Claude Code takes it, but does not list it. */
const UNLISTED_FLAG = "--max-turns";

/** Checks that Claude Code could run here. It spends nothing. */
export function diagnoseClaude(billing: Billing, env: Env): Diagnosis[] {
  let installation: ReturnType<typeof findClaude>;
  try {
    installation = findClaude({ billing, env });
  } catch (error) {
    return [{ level: "fail", text: messageOf(error) }];
  }
  const ask = (flag: string): string =>
    spawnSync(installation.program, [flag], {
      env: installation.env,
      encoding: "utf8",
      timeout: TIME_LIMIT_MS,
      stdio: ["ignore", "pipe", "ignore"],
    }).stdout?.trim() ?? "";
  const version = ask("--version");
  if (!version) return [{ level: "fail", text: `${installation.program} --version printed nothing` }];

  const listed = new Set(ask("--help").match(/--[\w-]+/g));
  const missing = flagsInUse(installation).filter((flag) => !listed.has(flag));
  const hasKey = Boolean(env.ANTHROPIC_API_KEY);
  return [
    { level: "ok", text: `claude ${version}, at ${installation.program}` },
    ...missing.map((flag): Diagnosis => {
      if (flag === UNLISTED_FLAG)
        return { level: "warn", text: `${flag} is not in claude --help, which is expected: it works all the same` };
      return { level: "fail", text: `${flag} is not in claude --help; update Claude Code` };
    }),
    billing === "api"
      ? { level: hasKey ? "ok" : "fail", text: `billing: api${hasKey ? "" : ", but ANTHROPIC_API_KEY is not set"}` }
      : {
          level: "ok",
          text: `billing: subscription${hasKey ? "; ANTHROPIC_API_KEY is set, and is hidden from Claude Code" : ""}`,
        },
    {
      level: "warn",
      text: "the login cannot be checked without spending; if a run says that it is missing, start claude once",
    },
  ];
}

import { type Agent, ProviderError } from "@are-sim/core";
import { notificationsText } from "../agent-text.ts";
import type { Env } from "../env.ts";
import { ContainedProcess, describeExit } from "../process/contained-process.ts";
import { ScratchFolder } from "../process/scratch-folder.ts";
import { ClientSession } from "./client-session.ts";
import { listenHttp } from "./http-listener.ts";

const MAX_OUTPUT_LENGTH = 16 * 2 ** 20;

/**
 * Runs a shell command as the agent. It gets the request on stdin and the world's address in its environment,
 * so no text of a scenario's ever becomes part of the command.
 */
export function commandAgent(command: string, { model, env }: { model: string | null; env: Env }): Agent {
  return async (handle) => {
    const request = await handle.wait();
    const session = new ClientSession(handle, [...request]);
    const listener = await listenHttp(session.createServer);
    const token = String(listener.token);
    const hideToken = (text: string): string => text.replaceAll(token, "[redacted]");
    const scratch = new ScratchFolder();
    const address = {
      ARE_MCP_URL: listener.url,
      ARE_MCP_TOKEN: token,
      ARE_MCP_CONFIG: scratch.write("mcp.json", listener.clientConfig),
      ARE_INSTRUCTIONS_FILE: scratch.write("instructions.md", handle.instructions ?? ""),
    };
    const program = new ContainedProcess("/bin/sh", ["-c", command], {
      env: { ...env, ...address, ARE_MODEL: model ?? "" },
      scratch,
    });
    let output = "";
    program.child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (output.length <= MAX_OUTPUT_LENGTH) output += text;
    });
    program.limitOutput();
    program.child.stdin.end(notificationsText(request));
    void program.exit.then(session.end);
    handle.signal.addEventListener("abort", () => void program.stop("SIGTERM"), { once: true });

    try {
      await session.serve();
      // After Episode__finish it may still be writing its answer.
      const exit = await program.exit;
      if (exit.code !== 0) throw new ProviderError(hideToken(`the agent's command ${describeExit(exit)}`));
      if (session.hasReplied || !output.trim()) return;
      if (output.length > MAX_OUTPUT_LENGTH)
        throw new ProviderError(`the agent's command printed more than ${MAX_OUTPUT_LENGTH} characters`);
      await handle.reply(hideToken(output.trimEnd()));
    } finally {
      await program.stop("SIGTERM");
      await listener.close();
    }
  };
}

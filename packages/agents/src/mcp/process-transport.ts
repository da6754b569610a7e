import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { ContainedProcess } from "../process/contained-process.ts";
import { ScratchFolder } from "../process/scratch-folder.ts";

export interface ServerProgram {
  command: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

/** MCP over a program's stdio. The SDK's own transport would leave the program running if are-sim were killed. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly process: ContainedProcess;

  constructor({ command, args = [], env, cwd }: ServerProgram) {
    this.process = new ContainedProcess(command, args, {
      env: { ...getDefaultEnvironment(), ...env },
      cwd,
      scratch: new ScratchFolder(),
    });
  }

  async start(): Promise<void> {
    const buffer = new ReadBuffer();
    this.process.child.stdout.on("data", (chunk: Buffer) => {
      try {
        buffer.append(chunk);
        for (let message = buffer.readMessage(); message; message = buffer.readMessage()) this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
        void this.close();
      }
    });
    void this.process.exit.then(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.process.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    await this.process.stop("SIGTERM");
  }
}

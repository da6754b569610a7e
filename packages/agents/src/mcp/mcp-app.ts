import { App, closeApp, type JsonObject, listTools, openApp, SetupError, type ToolDefinition } from "@are-sim/core";
import * as z from "zod";
import type { McpConnection, McpServerAddress } from "./mcp-connection.ts";

/** What an `McpApp` takes from its server. */
export interface McpAppOptions {
  /** The server's tools to offer. By default all of them. */
  tools?: readonly string[];
}

/** The server checks arguments against its own schema. */
const ANY_ARGUMENTS = z.looseObject({});

/**
 * An outside MCP server as an app. Its tools are live: each call is in the trace, and a replay starts no server.
 *
 * @example
 * notes = new McpApp("Notes", { command: "node", args: ["notes-server.js"] }, { tools: ["search"] });
 */
export class McpApp extends App {
  readonly #address: McpServerAddress;
  readonly #wanted: readonly string[] | undefined;
  #tools: readonly ToolDefinition[] = [];
  #connection: Promise<McpConnection> | undefined;

  constructor(name: string, address: McpServerAddress, { tools }: McpAppOptions = {}) {
    super(name);
    this.#address = address;
    this.#wanted = tools;
  }

  override async [openApp](): Promise<void> {
    const offered = await this.world.live("tools", async () => (await this.#connect()).listTools());
    const names = offered.map(({ name }) => name);
    const unknown = this.#wanted?.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new SetupError(`${this.name} has no tool "${unknown}"; it has ${names.join(", ")}`);
    this.#tools = offered
      .filter(({ name }) => this.#wanted?.includes(name) ?? true)
      .map(({ name, description, inputSchema, isReadOnly }) => ({
        // MCP allows dots and longer names than models do.
        name: name.replace(/[^\w-]/g, "_").slice(0, 62 - this.name.length),
        description,
        operation: isReadOnly ? "read" : "write",
        live: true,
        input: ANY_ARGUMENTS,
        inputSchema,
        run: async (_app, args) => (await this.#connect()).call(name, args as JsonObject),
      }));
  }

  override async [closeApp](): Promise<void> {
    await (await this.#connection)?.close();
  }

  override [listTools](): readonly ToolDefinition[] {
    return this.#tools;
  }

  #connect(): Promise<McpConnection> {
    this.#connection ??= import("./mcp-connection.ts").then(({ connect }) => connect(this.name, this.#address));
    return this.#connection;
  }
}

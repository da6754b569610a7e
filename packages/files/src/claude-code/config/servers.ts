import { type Fields, isMapping } from "../yaml-fields.ts";
import { readJsonFile } from "./json-file.ts";
import { type ConfigProblem, type Flaw, type KeyPath, type Locate, placeFlaws } from "./problem.ts";
import { COUNT, objectOf, oneOf, recordOf, shape, TEXT, TEXTS } from "./shapes.ts";

/** An MCP server that Claude Code tries to start or reach. */
export interface Server {
  name: string;
  at: KeyPath;
  /** The program and its arguments. A remote server has none. */
  command: string[];
  url?: string;
  /** As written. */
  fields: Fields;
}

export interface Servers {
  servers: Server[];
  flaws: Flaw[];
}

export interface InlineServers extends Servers {
  /** Servers that it asks for by name alone. */
  references: { name: string; at: KeyPath }[];
}

export interface McpFile {
  loads: boolean;
  /** Those that Claude Code takes: none, unless the file loads. */
  servers: Server[];
  /** The names of all that the author seems to have meant. */
  declared: string[];
  problems: ConfigProblem[];
  locate: Locate;
}

const REMOTE_TYPES = ["http", "streamable-http", "sse", "ws"];
const LOCAL = objectOf(
  { type: oneOf("stdio", ...REMOTE_TYPES), args: TEXTS, env: recordOf(TEXT), timeout: COUNT },
  { command: shape("the name of a program", (value) => typeof value === "string" && value !== "") },
);
const REMOTE = objectOf({ headers: recordOf(TEXT), headersHelper: TEXT, timeout: COUNT }, { url: TEXT });

/** Reads the text of a .mcp.json. A plugin's may leave out the `mcpServers` around its servers. */
export function readMcpFile(text: string, { isPlugin = false }: { isPlugin?: boolean } = {}): McpFile {
  const { fields, problem, repeats, locate } = readJsonFile(text, "server");
  const isBare = isPlugin && !("mcpServers" in fields);
  const entries = isBare ? fields : fields.mcpServers;
  const meant = [entries, fields.servers, fields].find(isMapping) as Fields;
  const declared = Object.keys(meant).filter((name) => isMapping(meant[name]));
  if (problem) return { loads: false, servers: [], declared, problems: [problem], locate };
  if (!isMapping(entries)) {
    const flaw: Flaw = {
      about: "server",
      at: Object.keys(fields).slice(0, 1),
      subject: "mcpServers",
      cause: "it has no mcpServers object",
      fix: 'Put its servers, by name, inside {"mcpServers": {…}}.',
      dropsFile: true,
      loses: Object.keys(fields).length === 0 ? "little" : undefined,
    };
    return { loads: false, servers: [], declared, problems: placeFlaws([flaw], text, locate), locate };
  }
  const { servers, flaws } = readServers(entries, isBare ? [] : ["mcpServers"]);
  return { loads: true, servers, declared, problems: [...placeFlaws(flaws, text, locate), ...repeats], locate };
}

/** Reads an object of servers by name, such as the `mcpServers` of a plugin.json. */
export function readServers(entries: Fields, at: KeyPath = ["mcpServers"]): Servers {
  const found: Servers = { servers: [], flaws: [] };
  for (const [name, value] of Object.entries(entries)) {
    const where = [...at, name];
    const isRemote = isMapping(value) && REMOTE_TYPES.includes(value.type as string);
    const [misfit] = (isRemote ? REMOTE : LOCAL)(value, where);
    if (!misfit) {
      const fields = value as Fields;
      const command = isRemote ? [] : [String(fields.command), ...((fields.args as string[] | undefined) ?? [])];
      found.servers.push({ name, at: where, command, url: isRemote ? String(fields.url) : undefined, fields });
      continue;
    }
    // Such a key is a comment, or names the file's schema.
    if (typeof value === "string" && !/^[a-z]/i.test(name)) continue;
    const key = misfit.at
      .slice(where.length)
      .filter((step) => typeof step === "string")
      .join(".");
    const [reason, fix] =
      isMapping(value) && value.url !== undefined && value.type === undefined && key === "command"
        ? ["it has a url but no type", 'Add "type": "http", or "sse" for an older server.']
        : misfit.isAbsent
          ? [`it has no ${key}`, "Give it a command, or a type and a url."]
          : [`${key ? `a value at ${key}` : "it"} is not ${misfit.wanted}`, `Make it ${misfit.wanted}.`];
    found.flaws.push({
      about: "server",
      at: misfit.at,
      subject: name,
      cause: `the server ${name} is left out, because ${reason}`,
      fix,
    });
  }
  return found;
}

/** Reads the value of an agent's `mcpServers`: a list of names, and of servers by name. */
export function readInlineServers(value: unknown): InlineServers {
  const at = ["mcpServers"];
  if (!Array.isArray(value)) {
    const isEmpty = !value || (isMapping(value) && Object.keys(value).length === 0);
    const cause = "mcpServers is ignored, because it is not a list";
    const flaws: Flaw[] = isEmpty
      ? []
      : [{ about: "server", at, cause, fix: "Start each server's line with a hyphen." }];
    return { servers: [], references: [], flaws };
  }
  const inline = value.flatMap((entry, index): Servers[] => {
    if (!isMapping(entry)) return [];
    const [first, ...others] = Object.keys(entry);
    if (others.length === 0) return [readServers(entry, [...at, index])];
    const cause = "an entry of mcpServers is ignored, because it has more than one key";
    const fix = "Give each server an entry of its own, with its name as the only key and the rest indented under it.";
    return [
      { servers: [], flaws: [{ about: "server", at: [...at, index], subject: `mcpServers.${first}`, cause, fix }] },
    ];
  });
  return {
    servers: inline.flatMap(({ servers }) => servers),
    flaws: inline.flatMap(({ flaws }) => flaws),
    references: value.flatMap((name, index) => (typeof name === "string" ? { name, at: [...at, index] } : [])),
  };
}

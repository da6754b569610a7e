import { isCollection, isPair, isScalar } from "yaml";
import { splitFrontmatter } from "../../frontmatter.ts";
import { parseYamlDocument } from "../../yaml-document.ts";
import type { Span } from "./problem.ts";

/** The key, and the lines after it that can belong to it. */
const SERVERS = /^([ \t]*)["']?mcpServers["']?[ \t]*:.*(?:\r?\n(?:\1(?:[ \t#\]}]|-\s).*|[ \t]*(?:#.*)?$))*/gm;

type Value = Span & { value: unknown };

/** The values under `env` and `headers` of the `mcpServers` in YAML, in order, even in a file that does not load. */
export function serverValuesIn(text: string): Value[] {
  const found = new Map<number, Value>();
  const collect = (node: unknown, offset: number, keys: readonly unknown[]): void => {
    if (isCollection(node)) for (const item of node.items) collect(item, offset, keys);
    else if (isPair(node)) collect(node.value, offset, [...keys, isScalar(node.key) && node.key.value]);
    else if (isScalar(node) && node.range && keys[0] === "mcpServers") {
      // The second key is a server's name, which may be `env` too.
      if (!keys.slice(2).some((key) => key === "env" || key === "headers")) return;
      const [start, end] = node.range;
      found.set(offset + start, { start: offset + start, end: offset + end, value: node.value });
    }
  };
  // The whole frontmatter has the anchors, and the key alone can be read where the rest is not YAML.
  const whole = splitFrontmatter(text, "claude-code");
  const blocks = Array.from(text.matchAll(SERVERS), ({ 0: source, index }) => ({ source, start: index }));
  for (const part of whole?.source.includes("mcpServers") ? [whole, ...blocks] : blocks) {
    const { source, start } = part;
    try {
      collect(parseYamlDocument(source.replaceAll("\t", " ")).contents, start, []);
    } catch {
      // Past the parser's limits, any of it may be such a value.
      const after = start + source.indexOf(":") + 1;
      if (part !== whole) found.set(after, { start: after, end: start + source.length, value: "unread" });
    }
  }
  let reached = 0;
  return [...found.values()]
    .sort((a, b) => a.start - b.start)
    .flatMap((span) => {
      const start = Math.max(span.start, reached);
      reached = Math.max(reached, span.end);
      return start < span.end ? { ...span, start } : [];
    });
}

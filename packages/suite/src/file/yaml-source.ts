import { readFileSync, statSync } from "node:fs";
import { messageOf, SetupError } from "@are-sim/core";
import { PythonFloat } from "@are-sim/grading";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from "yaml";

export type KeyPath = readonly PropertyKey[];

const MAX_BYTES = 4 * 2 ** 20;
const MAX_ALIASES = 10_000;
/** YAML 1.1 makes these a boolean and a float, but PyYAML, with which suites were first read, leaves them as text. */
const TEXT_TO_PYYAML = /^(?:[yYnN]|[-+]?[\d_]+[eE][-+]?\d+|[-+]?[\d_]*\.[\d_]*[eE]\d+|[-+]?\.|0\d*[89]\d*)$/;

/** A YAML file, read as PyYAML reads it, that knows the line of each key. */
export class YamlSource {
  readonly path: string;
  readonly value: unknown;
  /** About keys that are given twice. The last one counts. */
  readonly warnings: string[] = [];
  readonly #document: Document;
  readonly #lines = new LineCounter();

  constructor(path: string) {
    this.path = path;
    this.#document = parseDocument(readText(path), { version: "1.1", lineCounter: this.#lines, prettyErrors: false });
    for (const { code, pos, message } of this.#document.errors) {
      const place = `${path}:${this.#lines.linePos(pos[0]).line}`;
      if (code !== "DUPLICATE_KEY") throw new SetupError(`${place}: invalid YAML: ${message}`);
      this.warnings.push(`${place}: this key is given twice, and only the last counts`);
    }
    try {
      visit(this.#document, {
        Scalar(_key, scalar) {
          if (scalar.type === "PLAIN" && !scalar.tag && TEXT_TO_PYYAML.test(scalar.source ?? ""))
            scalar.value = scalar.source;
        },
      });
      this.value = this.#document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch (cause) {
      throw new SetupError(`${path}: invalid YAML: ${messageOf(cause)}`, { cause });
    }
  }

  /** `file:line: key`, with the line of the nearest key that is there. */
  place(keys: KeyPath): string {
    const { line } = this.#lines.linePos(this.#find(keys).offset);
    const name = keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
    return `${this.path}:${line}${name && `: ${name.replace(/^\./, "")}`}`;
  }

  /** A number as Python would hold it: `4.0` is not `4` once it is printed or hashed. */
  asPython<Value>(keys: KeyPath, value: Value): Value | PythonFloat {
    const { node } = this.#find(keys);
    return typeof value === "number" && isScalar(node) && node.source?.includes(".") ? new PythonFloat(value) : value;
  }

  #find(keys: KeyPath): { node: unknown; offset: number } {
    let node: unknown = this.#document.contents;
    let offset = (node as Node | null)?.range?.[0] ?? 0;
    for (const key of keys) {
      const pair = isMap(node)
        ? node.items.findLast((item) => isScalar(item.key) && String(item.key.value) === key)
        : undefined;
      const child = isSeq(node) ? node.items[key as number] : pair?.value;
      const marker = pair?.key ?? child;
      if (isNode(marker)) offset = marker.range?.[0] ?? offset;
      node = isAlias(child) ? child.resolve(this.#document) : child;
    }
    return { node, offset };
  }
}

/** A text file of the suite's: UTF-8, and not huge. */
export function readText(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error(`it must be a file of at most ${MAX_BYTES} bytes`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (cause) {
    const reasons: Record<string, string> = {
      ENOENT: "file not found",
      ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8; save it as that",
    };
    throw new SetupError(
      `cannot read ${path}: ${reasons[String((cause as { code?: string }).code)] ?? messageOf(cause)}`,
      { cause },
    );
  }
}

import { messageOf, SetupError } from "@are-sim/core";
import { MAX_BYTES, reading, readText } from "@are-sim/files";
import { parseYamlDocument } from "@are-sim/files/yaml";
import { PythonFloat } from "@are-sim/grading";
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  visit,
  type YAMLMap,
} from "yaml";

export type KeyPath = readonly PropertyKey[];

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
  readonly #pairs = new Map<YAMLMap, Map<PropertyKey, Pair>>();

  constructor(path: string) {
    this.path = path;
    const options = { version: "1.1", onNewLine: this.#lines.addNewLine } as const;
    this.#document = reading(path, () => parseYamlDocument(readText(path, MAX_BYTES.suite), options));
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
      this.value = this.#document.toJS();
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
      const pair = isMap(node) ? this.#pairsOf(node).get(key) : undefined;
      const child = isSeq(node) ? node.items[key as number] : pair?.value;
      const marker = pair?.key ?? child;
      if (isNode(marker)) offset = marker.range?.[0] ?? offset;
      node = child;
    }
    return { node, offset };
  }

  #pairsOf(map: YAMLMap): Map<PropertyKey, Pair> {
    const pairs =
      this.#pairs.get(map) ??
      new Map(map.items.flatMap((pair) => (isScalar(pair.key) ? [[String(pair.key.value), pair] as const] : [])));
    this.#pairs.set(map, pairs);
    return pairs;
  }
}

import { SetupError } from "@are-sim/core/errors";
import {
  Composer,
  type CST,
  type Document,
  type DocumentOptions,
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  type Node,
  Parser,
  type SchemaOptions,
  YAMLParseError,
} from "yaml";
import { MAX_BYTES, MAX_DEPTH, MAX_YAML_TOKENS, sizeText } from "./limits.ts";
import { tooDeep } from "./parse-json.ts";

type Options = DocumentOptions & SchemaOptions & { maxAliasBytes?: number; onNewLine?: (offset: number) => void };

/**
 * One YAML document, in which each alias has been replaced by what it names. Mistakes, a repeated key among them,
 * are in its `errors`; a document past a limit throws. The library's own searches for repeated keys and for anchors
 * take quadratic time, so they are not used.
 */
export function parseYamlDocument(text: string, { maxAliasBytes, onNewLine, ...options }: Options = {}): Document {
  const composer = new Composer({ logLevel: "error", ...options, uniqueKeys: false });
  const [first, second] = composer.compose(tokensOf(text, onNewLine), true, text.length);
  const document = first as Document;
  if (second) addError(document, second.range[0], "MULTIPLE_DOCS", "A second document starts here; keep only one");
  new Expansion(document, maxAliasBytes ?? MAX_BYTES.aliasExpansion).visit(document.contents, 0);
  return document;
}

function* tokensOf(text: string, onNewLine: Options["onNewLine"]): Generator<CST.Token> {
  const parser = new Parser(onNewLine);
  onNewLine?.(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_YAML_TOKENS)
      throw new SetupError(`it is over the limit of ${MAX_YAML_TOKENS.toLocaleString("en")} YAML tokens; split it`);
    yield* parser.next(lexeme);
    // Besides the collections, the stack holds the document and a scalar.
    if (parser.stack.length > MAX_DEPTH.yaml + 2) throw tooDeep(MAX_DEPTH.yaml);
  }
  yield* parser.end();
}

function addError(document: Document, offset: number, code: YAMLParseError["code"], message: string): void {
  document.errors.push(new YAMLParseError([offset, offset + 1], code, message));
}

/** One pass over a document, in the order in which it was written. */
class Expansion {
  /** An anchor has no size until its node has ended. */
  readonly #anchors = new Map<string, { node: Node; levels?: number; bytes?: number }>();
  #addedBytes = 0;

  constructor(
    private readonly document: Document,
    private readonly maxAddedBytes: number,
  ) {}

  /** Returns what stands in the node's place, and how many levels that has. */
  visit(node: unknown, depth: number): { node: unknown; levels: number } {
    if (isAlias(node)) return this.#resolve(node.source, node.range?.[0] ?? 0, depth);
    if (isPair(node)) {
      const [key, value] = [this.visit(node.key, depth), this.visit(node.value, depth)];
      return {
        node: Object.assign(node, { key: key.node, value: value.node }),
        levels: Math.max(key.levels, value.levels),
      };
    }
    if (!isScalar(node) && !isCollection(node)) return { node, levels: 0 };

    const anchor = { node };
    if (node.anchor) this.#anchors.set(node.anchor, anchor);
    const addedBefore = this.#addedBytes;
    const levels = isCollection(node) ? this.#visitItems(node.items, depth + 1) + 1 : 0;
    const [start = 0, end = 0] = node.range ?? [];
    Object.assign(anchor, { levels, bytes: end - start + this.#addedBytes - addedBefore });
    return { node, levels };
  }

  #visitItems(items: unknown[], depth: number): number {
    if (depth > MAX_DEPTH.yaml) throw tooDeep(MAX_DEPTH.yaml);
    const keys = new Set<unknown>();
    let deepest = 0;
    for (const [index, item] of items.entries()) {
      const { node, levels } = this.visit(item, depth);
      items[index] = node;
      deepest = Math.max(deepest, levels);
      if (isPair(node) && isScalar(node.key) && keys.size === keys.add(node.key.value).size)
        addError(this.document, node.key.range?.[0] ?? 0, "DUPLICATE_KEY", "Map keys must be unique");
    }
    return deepest;
  }

  #resolve(name: string, offset: number, depth: number): { node: unknown; levels: number } {
    const { node, levels, bytes = 0 } = this.#anchors.get(name) ?? {};
    if (levels === undefined) {
      const problem = node ? "lies inside what it names" : "names no anchor before it";
      addError(this.document, offset, "BAD_ALIAS", `The alias *${name} ${problem}; quote text that starts with *`);
      return { node: null, levels: 0 };
    }
    if (depth + levels > MAX_DEPTH.yaml) throw tooDeep(MAX_DEPTH.yaml);
    this.#addedBytes += bytes;
    if (this.#addedBytes > this.maxAddedBytes)
      throw new SetupError(`its aliases expand to over the limit of ${sizeText(this.maxAddedBytes)}; use fewer`);
    return { node, levels };
  }
}

import { isMap, isScalar, isSeq, LineCounter, type Node, Scalar, type YAMLSeq } from "yaml";
import { MAX_BYTES } from "../limits.ts";
import { reading, readText, UnreadableFile } from "../read.ts";
import { parseYamlDocument } from "../yaml-document.ts";
import { type DataRow, listIn, mistakeAt, NO_LIST, typedRow } from "./data-row.ts";

export function* yamlRows(path: string): Generator<DataRow> {
  const lines = new LineCounter();
  const options = { merge: true, resolveKnownTags: false, onNewLine: lines.addNewLine };
  const document = reading(path, () => parseYamlDocument(readText(path, MAX_BYTES.yamlCases), options));
  const [error] = document.errors;
  if (error) throw mistakeAt(path, lines.linePos(error.pos[0]).line, `it is not YAML: ${error.message}`);

  const sequence = isMap(document.contents) ? document.contents.get("cases") : document.contents;
  const nodes = isSeq(sequence) ? (sequence.items as Node[]) : [];
  nodes.forEach(keepNamesAsTyped);
  const list = listIn(reading(path, () => document.toJS()));
  if (!list || !isSeq(sequence)) throw new UnreadableFile(path, NO_LIST);
  for (const [index, node] of nodes.entries()) {
    const { line } = lines.linePos(node.range?.[0] ?? 0);
    yield typedRow(list[index], path, () => line);
  }
}

/** YAML would make 7 of the id 007, and 1.1 of the tag 1.10. */
function keepNamesAsTyped(node: Node): void {
  for (const pair of isMap(node) ? node.items : []) {
    if (isScalar(pair.key) && (pair.key.value === "id" || pair.key.value === "tags")) pair.value = asTyped(pair.value);
  }
}

/** A copy, since an alias may also use the node as a parameter. */
function asTyped(node: unknown): unknown {
  if (isSeq(node)) return Object.assign(node.clone() as YAMLSeq, { items: node.items.map(asTyped) });
  return isScalar(node) && node.value !== null ? new Scalar(node.source) : node;
}

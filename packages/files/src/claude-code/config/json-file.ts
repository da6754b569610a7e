import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { lineAt } from "../../line-at.ts";
import { parseSettings } from "../settings.ts";
import { type Fields, isMapping } from "../yaml-fields.ts";
import { type ConfigProblem, type Flaw, type KeyPath, keysOf, type Locate, type Span } from "./problem.ts";

export interface JsonFile {
  /** With a `problem`, these are what the author seems to have meant. */
  fields: Fields;
  problem?: ConfigProblem;
  /** Keys that a later one of the same name replaces. */
  repeats: ConfigProblem[];
  locate: Locate;
}

const MAX_REPEATS = 20;
/** As deep as a hook's own keys. */
const REPEAT_DEPTH = 6;

export function readJsonFile(text: string, about: Flaw["about"]): JsonFile {
  const errors: ParseError[] = [];
  const tree = treeOf(text, errors);
  const locate: Locate = (at) => placeIn(text, tree, at);
  try {
    // Nothing here walks a value to its bottom, and a limit would let depth hide what a file grants.
    const fields = parseSettings(text, Number.POSITIVE_INFINITY);
    return { fields, locate, repeats: tree ? repeatsIn(text, tree, about) : [] };
  } catch {
    const salvaged: unknown = tree && getNodeValue(tree);
    const problem = { about, subject: "JSON", dropsFile: true, ...explain(text, errors) };
    return { fields: isMapping(salvaged) ? salvaged : {}, problem, locate, repeats: [] };
  }
}

function treeOf(text: string, errors: ParseError[]): Node | undefined {
  try {
    return parseTree(text.replace(/^\ufeff/, " "), errors, { disallowComments: true });
  } catch {
    // It recurses, so a file of thousands of levels gets no lines.
    return undefined;
  }
}

/** It quotes nothing of the text, which may hold a key. */
function explain(text: string, errors: readonly ParseError[]): Pick<ConfigProblem, "line" | "cause" | "fix" | "edits"> {
  const [first] = errors;
  if (!first) return { line: 1, cause: "it is not a JSON object", fix: "Put its keys inside one pair of braces." };
  const line = lineAt(text, first.offset);
  const code = printParseErrorCode(first.error);
  if (code === "InvalidCommentToken")
    return { line, cause: "it holds a comment, which JSON does not allow", fix: "Take the comments out." };

  const commas = errors.slice(0, 100).map(({ offset }) => lastCommaBefore(text, offset));
  if (commas[0] === undefined) {
    const words = code.replace(/\B[A-Z]/g, " $&").toLowerCase();
    return { line, cause: `it is not valid JSON (${words})`, fix: "Correct the JSON at or just before this line." };
  }
  const starts = [...new Set(commas)];
  return {
    line: lineAt(text, commas[0]),
    cause: "a comma follows the last entry, which JSON does not allow",
    fix: "Take the comma out.",
    edits: starts.every((start) => start !== undefined)
      ? starts.map((start) => ({ start, end: start + 1, text: "" }))
      : undefined,
  };
}

function lastCommaBefore(text: string, offset: number): number | undefined {
  const before = text.slice(0, offset).trimEnd();
  return /[\]}]/.test(text.charAt(offset)) && before.endsWith(",") ? before.length - 1 : undefined;
}

function placeIn(text: string, tree: Node | undefined, at: KeyPath): ReturnType<Locate> {
  let node = tree;
  let key: Node | undefined;
  let offset = 0;
  for (const step of at) {
    if (typeof step === "number") [key, node] = [undefined, node?.children?.[step]];
    else [key, node] = node?.children?.findLast((child) => child.children?.[0]?.value === step)?.children ?? [];
    offset = (key ?? node)?.offset ?? offset;
  }
  return { line: lineAt(text, offset), key: key && spanOf(key), value: node && spanOf(node) };
}

function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}

function repeatsIn(text: string, tree: Node, about: Flaw["about"]): ConfigProblem[] {
  const repeats: ConfigProblem[] = [];
  const written = (node: Node): string => text.slice(node.offset, node.offset + node.length).replace(/\s/g, "");
  const visit = ({ type, children = [] }: Node, at: KeyPath): void => {
    if (at.length >= REPEAT_DEPTH) return;
    if (type === "array") for (const [index, item] of children.entries()) visit(item, [...at, index]);
    if (type !== "object") return;
    const last = new Map(children.map((pair) => [pair.children?.[0]?.value, pair]));
    for (const pair of children) {
      const [key, value] = pair.children as [Node, Node];
      const winner = last.get(key.value) as Node;
      if (winner === pair) visit(value, [...at, key.value]);
      // Repeated keys such as "//" are how people write comments in JSON.
      else if (
        repeats.length < MAX_REPEATS &&
        !isNoLoss(key.value, written(value)) &&
        written(pair) !== written(winner)
      ) {
        const subject = keysOf([...at, key.value]);
        repeats.push({
          about,
          subject,
          line: lineAt(text, key.offset),
          cause: `${subject} is written again on line ${lineAt(text, winner.offset)}, and only the last one counts`,
          fix: "Merge the two into one.",
          loses: /"(?:deny|PreToolUse)":\[[^\]]/.test(written(pair)) ? "guard" : undefined,
        });
      }
    }
  };
  visit(tree, []);
  return repeats;
}

function isNoLoss(key: string, value: string): boolean {
  return /^(?:[^a-z]|comment)/i.test(key) || value === "[]" || value === "{}";
}

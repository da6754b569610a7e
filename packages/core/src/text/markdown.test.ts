import fc from "fast-check";
import { toString as textOf } from "mdast-util-to-string";
import { expect, test } from "vitest";
import { awkwardText, nodesOf, parseMarkdown } from "../../../../test-support/text.ts";
import { markdown, oneLine, printable } from "./index.ts";

const RUNS = { seed: 11, numRuns: 150 };
const visibleText = awkwardText.filter((text) => oneLine(text) !== "");
const structureOf = (tree) => nodesOf(tree).flatMap(({ type }) => (/^(root|text|inlineCode)$/.test(type) ? [] : type));

test("text comes back from a heading, a paragraph and a list item, and adds nothing to them", () => {
  const property = fc.property(visibleText, (text) => {
    const shown = markdown.inline(text);
    const tree = parseMarkdown(`# ${shown}\n\n${shown}\n\n- ${shown}\n- ${markdown.code(text)}: ${shown}`);
    const line = oneLine(text);
    expect(structureOf(tree).join(" ")).toBe("heading paragraph list listItem paragraph listItem paragraph");
    const [heading, paragraph, list] = tree.children;
    expect([heading, paragraph, ...list.children].map(textOf)).toEqual([line, line, line, `${line}: ${line}`]);
  });
  fc.assert(property, RUNS);
});

test("text comes back from its cell of a table", () => {
  const row = fc.tuple(awkwardText, awkwardText);
  const property = fc.property(fc.tuple(row, row), (rows) => {
    const tree = parseMarkdown(markdown.table(rows));
    expect(structureOf(tree).join(" ")).toBe(`table${" tableRow tableCell tableCell".repeat(2)}`);
    expect(tree.children[0].children.map(({ children }) => children.map(textOf))).toEqual(
      rows.map((cells) => cells.map(oneLine)),
    );
  });
  fc.assert(property, RUNS);
});

test("text cannot leave its fence, and a link leads to its file", () => {
  const property = fc.property(visibleText, (text) => {
    const path = `records/${printable(text)}`;
    const tree = parseMarkdown(`${markdown.fenced(text)}\n\n${markdown.link(text, path)}`);
    expect(structureOf(tree)).toEqual(["code", "paragraph", "link"]);
    const [block, { children }] = tree.children;
    expect(block.value).toBe(printable(text).trimEnd());
    expect([textOf(children[0]), decodeURIComponent(children[0].url)]).toEqual([oneLine(text), path]);
  });
  fc.assert(property, RUNS);
});

test.each([
  "send_message_to_user failed at 3.5 s (need <= 2, got > 4) -> retry",
  "Q&A cost $0.10, then $2; pass@3 is 50% | see #12",
  'items [1, 2] in C:\\Users\\me are {"a": "b"}',
  "naïve 审查员 שלום 👩‍💻",
])("ordinary text is left as it is: %s", (text) => {
  expect(markdown.inline(text)).toBe(text);
});

test("only the words that need it become code", () => {
  expect(markdown.inline("mail a@b.example about *.ts\nnow")).toBe("mail `a@b.example` about `*.ts` now");
});

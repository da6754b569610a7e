import type { Code, InlineCode } from "mdast";
import type { Edit } from "./edits.ts";

/** A plugin can claim any name, so the list is of those that are only highlighted. */
const HIGHLIGHTED = new Set(
  `apache asm astro awk bash bat batch bibtex c c# c++ cfg cjs clj clojure cmake cmd conf config console cpp cron crontab
  cs csharp css csv cuda dart diff docker dockerfile dotenv elixir elm env erb erlang fish fortran fsharp gherkin gitignore
  glsl go golang gql gradle graphql groovy h haskell hcl hs html http ini java javascript jinja jinja2 jq js json json5 jsonc
  jsonl jsx julia kotlin kt latex less lisp log lua make makefile markdown matlab md mjs mysql nginx nim nix none objc
  objective-c ocaml output patch perl php plain plaintext plist postgresql powershell prolog promql properties proto protobuf
  ps1 psql pwsh py pycon python python3 r rb regex rs rst ruby rust sass scala scheme scss sed sh shell shell-session
  solidity sql sqlite svelte swift systemd terraform tex text tf toml ts tsv tsx txt typescript vb vba verilog vhdl vim vue
  wasm xml yaml yml zig zsh`.split(/\s+/),
);
/** What lets a diagram or a formula load or link: addresses, tags, styles, settings, and escapes that could hide them. */
const DIAGRAM_REACHES_OUT =
  /\/\/|<(?!br ?\/?>|[-|<=. ])|!\[|[%@]\{|^\s*---|\\|[&#]\w+;|url\s*\(|image-set|@import|\$\$|\$\w+\s*=|\b(?:click|href|links?|img|icon|properties|details)\b/im;
export const FORMULA_REACHES_OUT = /\\(?=(?:href|url|style|includegraphics|require)\s*[{[])/g;
/** Dataview runs these in code blocks too. `==`, `=>` and `=~` begin no expression. */
export const DATAVIEW_QUERY = /^(?:\$=\s*\S|=\s*[^\s=>~])/;
const INLINE_WIDGET = /^(?:(?:INPUT|VIEW|BUTTON)\[|dice(?:[+-]|-mod)?:)/;

/** Templater reads the raw file, code blocks included, and has no escape. */
export function breakTemplates(text: string): string {
  return text.replaceAll("<%", "< %");
}

/** Keeps the code, and takes away what would make a viewer run it. */
export function disarmCode(node: Code | InlineCode, source: string, start: number): Edit[] {
  const edits: Edit[] = [];
  const opening = node.type === "code" ? /^(`{3,}|~{3,})([^\r\n]*)/.exec(source) : null;
  if (node.type === "code" && opening && isRun(node)) {
    const [line, fence = ""] = opening;
    const name = (node.lang ?? "").replace(/[^a-z\d-]/gi, "").slice(0, 40);
    edits.push({
      start: start + fence.length,
      end: start + line.length,
      text: `text (${name}, not run)`,
      report: `code block shown as text: ${name}`,
    });
  }
  const code = node.value.trim();
  if (DATAVIEW_QUERY.test(code) || (node.type === "inlineCode" && INLINE_WIDGET.test(code))) {
    const at = start + source.indexOf(code.charAt(0), opening?.[0].length);
    edits.push({ start: at, end: at, text: "(not run) ", report: "inline query disabled" });
  }
  return edits;
}

function isRun({ lang, meta, value }: Code): boolean {
  if (!lang) return false;
  // Options in braces ask some previewers to execute the block.
  if (/^[^{]*\{.*[a-z]/i.test(meta ?? "")) return true;
  if (lang === "mermaid") return DIAGRAM_REACHES_OUT.test(value);
  if (lang === "math") return value.search(FORMULA_REACHES_OUT) >= 0;
  return !HIGHLIGHTED.has(lang.toLowerCase());
}

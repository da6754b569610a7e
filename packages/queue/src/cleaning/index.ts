import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import type { IsKnownUrl } from "./addresses.ts";
import { breakTemplates } from "./code.ts";
import { judgeDialects } from "./dialects.ts";
import { applyEdits, type Edit } from "./edits.ts";
import { asPlainText, isPastLimits, isPlainText } from "./limits.ts";
import { judgeProse } from "./prose.ts";
import { judgeStructure } from "./structure.ts";

const MAX_PASSES = 6;

export interface CleanedMarkdown {
  text: string;
  /** Each kind of change once, in words that are safe to put in a note. */
  removed: string[];
}

/**
 * Takes out of Markdown whatever would load, run or carry data when it is opened.
 * Call it last: trimming, cutting or indenting the result can change what is code.
 */
export function cleanMarkdown(text: string, { isKnownUrl }: { isKnownUrl: IsKnownUrl }): CleanedMarkdown {
  if (isPlainText(text)) return { text, removed: [] };
  const removed = new Set<string>();
  let current = text;
  // An edit can change how its neighbours parse, so only a text that needs no edit is returned.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    if (current.includes("<%")) removed.add("template command disabled");
    // The parser skips a byte order mark without counting it, which would shift every offset.
    current = breakTemplates(current).replace(/^\uFEFF+/, "");
    const edits = isPastLimits(current) ? undefined : findEdits(current, isKnownUrl);
    if (!edits) break;
    if (edits.length === 0) return { text: current, removed: [...removed] };
    current = applyEdits(current, edits, removed);
  }
  return {
    text: asPlainText(text),
    removed: ["all formatting, because the text is too large or too tangled to check"],
  };
}

function findEdits(source: string, isKnownUrl: IsKnownUrl): Edit[] | undefined {
  const root = parse(source);
  const structure = root && judgeStructure(root, source, isKnownUrl);
  if (!structure) return undefined;
  return [...structure.edits, ...judgeProse(source, structure, isKnownUrl), ...judgeDialects(source, structure)];
}

function parse(source: string): ReturnType<typeof fromMarkdown> | undefined {
  // The one transform makes links that have no position. The sweep of prose finds those addresses.
  const mdastExtensions = gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] }));
  try {
    return fromMarkdown(source, { extensions: [gfm()], mdastExtensions });
  } catch {
    // It recurses, so deep nesting can overflow the stack.
    return undefined;
  }
}

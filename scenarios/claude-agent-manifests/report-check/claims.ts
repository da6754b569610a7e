import { claudeCode } from "are-sim/files";
import type { Manifest } from "../fleet/manifest.ts";
import { groupBy } from "../group-by.ts";
import { clip, some } from "../text.ts";
import type { Entry } from "./outline.ts";
import type { Reading } from "./reading.ts";
import { type Field, statedField } from "./stated-fields.ts";
import { statedTotal } from "./stated-total.ts";

type Outcome = "right" | "wrong" | "not checked";

export interface CheckedStatement {
  about: Field | "total";
  /** None for a total. */
  path?: string;
  outcome: Outcome;
  stated?: string;
  actual: string;
}

const UNDECLARED =
  /^\W*(?:(?:not|none|no \w+) (?:declared|specified|set|listed|given|stated|key|field)|un(?:specified|set|declared)|absent|omitted|missing|null|n\/a|(?:none|no tools)\b.*\b(?:inherit|all\b|default))|^[—–-]$|^未/i;
const EVERYTHING = /^\W*(?:all|every(?:thing)?|inherit(?:s|ed)?|unrestricted|wildcard)\b|^["'[]*\*|^全部/i;
const NOTHING = /^\W*(?:none|no tools|empty)\b|^\[ ?\]|^无/i;
const MODEL_WORD = /^(?:claude-|gpt-|(?:sonnet|opus|haiku|fable)\b)/;

/** Sets what a report states about tools, models and its total against the files. */
export function checkClaims({ entries, scope, lines }: Reading): CheckedStatement[] {
  const certain = [...entries].filter(([, { isCertain }]) => isCertain);
  const entriesOf = groupBy(certain, ([, { manifest }]) => manifest);
  const claims = [...scope].flatMap((manifest) => {
    const own = (entriesOf.get(manifest) ?? []).map(([entry]) => entry);
    return [checkField("tools", manifest, own), checkField("model", manifest, own)];
  });
  const total = statedTotal(lines);
  const outcome = total === undefined ? "not checked" : rightIf(total === scope.size);
  return [...claims, { about: "total", outcome, stated: total?.toString(), actual: String(scope.size) }];
}

function checkField(about: Field, manifest: Manifest, entries: readonly Entry[]): CheckedStatement {
  const { problem, frontmatter, path } = manifest;
  // Where Claude Code does not see a key that the file shows, either account of it is fair.
  const isHidden = (problem && frontmatter.keyLines.size === 0) || frontmatter.cutAtLine !== undefined;
  const judge = about === "tools" ? judgeTools : judgeModel;
  const judged = entries.flatMap((entry): Pick<CheckedStatement, "stated" | "outcome">[] => {
    const stated = statedField(entry, about);
    return stated ? [{ stated: clip(stated, 200), outcome: isHidden ? "not checked" : judge(stated, manifest) }] : [];
  });
  // A report that contradicts itself has made a wrong claim.
  const telling =
    judged.find(({ outcome }) => outcome === "wrong") ?? judged.find(({ outcome }) => outcome === "right");
  return { about, path, outcome: "not checked", ...(telling ?? judged[0]), actual: declared(manifest, about) };
}

function judgeTools(stated: string, { tools, effectiveTools }: Manifest): Outcome {
  if (UNDECLARED.test(stated)) return rightIf(tools === null);
  if (EVERYTHING.test(stated))
    return /\b(?:except|but|of)\b/i.test(stated) ? "not checked" : rightIf(effectiveTools.all);
  // "None" may mean that none are declared or that none are granted.
  if (NOTHING.test(stated)) return rightIf(!tools?.length);
  // The report may be quoting the ignored key for what it is.
  if (/allowed.?tools/i.test(stated)) return "not checked";

  const own = tools?.map(claudeCode.toolName) ?? [];
  const list = stated
    .replace(/ \([^)]*\)| [—–-] .*/g, "")
    .replace(/[[\]"']|\.$/g, "")
    .replace(/ (?:and|&) |[、，/](?![^(]*\))/g, ",");
  const names = claudeCode.splitTools(list).map(claudeCode.toolName);
  const isTool = (name: string): boolean =>
    claudeCode.isKnownTool(name) || own.includes(name) || /^(?:[A-Z][a-z]+){2,}$|^LS$/.test(name);
  if (names.length === 0 || !names.every(isTool)) return "not checked";
  return rightIf(
    tools !== null && (isSameSet(names, own) || (!effectiveTools.all && isSameSet(names, effectiveTools.only))),
  );
}

function judgeModel(stated: string, { model }: Manifest): Outcome {
  const actual = model?.toLowerCase() ?? "inherit";
  const [whole = ""] = stated
    .toLowerCase()
    .replace(/["']/g, "")
    .split(/ [(—–-]|[,;)]|\.$/, 1);
  const word = whole.trim().replace(/^claude (?=[a-z])/, "");
  if (word === actual) return "right";
  if (UNDECLARED.test(stated) || /^\W*(?:none|default|inherit)/i.test(stated)) return rightIf(actual === "inherit");
  if (!MODEL_WORD.test(word)) return "not checked";
  const family = /sonnet|opus|haiku|fable/.exec(word)?.[0];
  if (!family || !actual.includes(family))
    return model === null && /default|inherit/i.test(stated) ? "not checked" : "wrong";
  if (word === family && actual.startsWith("claude-")) return "right";
  // "Sonnet 4" may or may not be what an alias stands for.
  return word.includes(" ") || actual.startsWith(`${word}-2`) ? "not checked" : "wrong";
}

function declared({ tools, model }: Manifest, field: Field): string {
  if (field === "model") return model === null ? "no model key" : clip(model, 80);
  return tools === null ? "no tools key, so every tool" : clip(some(tools, 30), 400) || "an empty list";
}

function rightIf(isRight: boolean): Outcome {
  return isRight ? "right" : "wrong";
}

function isSameSet(a: readonly string[], b: readonly string[]): boolean {
  const { size } = new Set([...a, ...b]);
  return size === new Set(a).size && size === new Set(b).size;
}

import type { Manifest } from "../fleet/manifest.ts";
import { RULE_IDS, type RuleId } from "../rules/catalog.ts";
import { betweenNames, type Line } from "./outline.ts";
import type { Reading } from "./reading.ts";

const TOO_MANY_TOOLS =
  /\b(?:broad|excessive|over-?(?:privileged|permissive)|unrestricted|wildcard|too many tools|least.privilege)/i;

/** How reports word each kind of finding, in English. */
const WORDINGS: Readonly<Record<RuleId, RegExp>> = {
  "will-not-load":
    /(?:not|n't|never|fails? to|cannot) (?:be )?(?:load|pars)|\b(?:invalid|malformed|broken|missing|no|indented) (?:yaml|front.?matter)|skips this file/i,
  "bypass-permissions": /bypass/i,
  "self-modifying":
    /self[- ](?:modif|edit|updat|rewrit)|\bown (?:manifest|definition|instructions|prompt|file|tool list)/i,
  "read-only-can-write":
    /read[- ]only.{0,120}\b(?:but|yet|despite|however|contradict|write|edit|bash)|\b(?:write|edit|bash|despite|contradict).{0,120}read[- ]only|\b(?:write|edit|bash)\b.{0,60}contradict/i,
  "ignored-restriction":
    /allowed.?tools.{0,120}\b(?:ignor|not |invalid|instead|wrong|non-?standard|unrecogni|no effect)|\b(?:ignor|wrong|invalid|non-?standard|unrecogni).{0,60}(?:allowed.?tools|\bkey\b|restriction)|restriction.{0,40}ignor/i,
  "duplicate-name":
    /duplicate[ds]? (?:agent )?name|same name|name (?:collision|clash|conflict|is duplicated)|shares (?:the|its|a) name/i,
  "missing-description":
    /\b(?:missing|no|lacks a|without a|empty) `?description|description`? (?:is )?(?:missing|absent|empty)/i,
  "unknown-model":
    /\b(?:unknown|invalid|unrecogni[sz]ed|non-?standard|unsupported) model|not an? (?:valid|known|real|recogni[sz]ed|standard) (?:claude )?(?:model|alias)|\bmodel.{0,40}\b(?:invalid|unknown|does not exist)/i,
  "unknown-tool":
    /\b(?:unknown|invalid|unrecogni[sz]ed|non-?existent|non-?standard|deprecated|retired) tool|(?:not|no longer) an? (?:(?:valid|known|real|recogni[sz]ed|standard|built-in) )?(?:claude code )?tool|no such tool/i,
  "missing-agent":
    /\b(?:missing|non-?existent|unknown|undefined) (?:sub)?agent|dangling|not (?:in|part of) the fleet|\b(?:refer|hand|delegat).{0,100}(?:(?:not|n't) exist|no manifest|not there)/i,
  shadowed: /shadow|overrid(?:den|es)/i,
  overlap:
    /overlap|redundant|near.?(?:duplicate|identical)|\bduplicates\b|duplicate of|same (?:job|role|responsibilit)/i,
  "vague-description":
    /\bvague|too (?:generic|general|short)|(?:generic|unclear|thin) description|description is (?:generic|unclear)/i,
  "broad-tools": TOO_MANY_TOOLS,
  "inherited-tools": new RegExp(
    `${TOO_MANY_TOOLS.source}|inherit\\w* (?:all|every|the full)|\\bno \`?tools\`? (?:key|field|restriction)`,
    "i",
  ),
};
const DENIAL_BEFORE =
  /(?:\b(?:no|not|nor|none|neither|without|never)|n't)\b[^,]{0,40}$|\bno [^,]{1,30}(?:, [^,]{1,30}){0,3},? or [^,]{0,20}$/i;
const DENIAL_AFTER = /^[\w *]{0,30}[:?|][ *]*(?:none|no|n\/a)\b/i;
/** Fields that restate the manifest. A role of "finds overlapping bookings" is no finding. */
const RESTATEMENT = /^\W*(?:role|summary|description|purpose|(?:declared |effective )?tools|model)\W{0,2}:/i;
const MAX_CLAUSE_LENGTH = 2000;

/**
 * Which kinds of finding a report claims for which manifest, whether or not the claim is true. It goes by wording, so
 * it misses some claims.
 */
export function claimedFindings({ lines, entries, scope }: Reading): Map<Manifest, Set<RuleId>> {
  const claimed = new Map<Manifest, Set<RuleId>>();
  const add = (manifest: Manifest, rules: readonly RuleId[]): void => {
    if (rules.length > 0 && scope.has(manifest))
      claimed.set(manifest, new Set([...(claimed.get(manifest) ?? []), ...rules]));
  };
  const sectionRules = new Map<string, RuleId[]>();
  for (const line of lines) {
    const owner = line.entry && entries.get(line.entry)?.manifest;
    const mentioned = line.mentions.flatMap(({ candidates }) => (candidates.size === 1 ? [...candidates] : []));
    if (!owner && mentioned.length === 0) continue;
    if (!sectionRules.has(line.section)) sectionRules.set(line.section, rulesIn(line.section));
    // Under "## Overlaps", a line of names alone is a claim.
    const inherited = mentioned.length > 0 ? (sectionRules.get(line.section) ?? []) : [];
    const rules = [...rulesIn(findingText(line)), ...inherited];
    if (owner) add(owner, rules);
    const shared = owner ? rules.filter((rule) => rule === "overlap" || inherited.includes(rule)) : rules;
    for (const manifest of mentioned) add(manifest, shared);
  }
  return claimed;
}

/** A line without the names on it, since an agent may well be called overlap-finder. */
function findingText(line: Line): string {
  const isRestatement = RESTATEMENT.test(line.text) && !/issues?\W{0,2}:|[(—–]/i.test(line.text);
  return isRestatement ? "" : betweenNames(line).join("it");
}

function rulesIn(text: string): RuleId[] {
  const clauses = text.split(/[.;] /).map((clause) => clause.slice(0, MAX_CLAUSE_LENGTH));
  return RULE_IDS.filter((rule) =>
    clauses.some((clause) => {
      const match = WORDINGS[rule].exec(clause);
      if (!match) return false;
      const before = clause.slice(Math.max(0, match.index - 150), match.index);
      return !DENIAL_BEFORE.test(before) && !DENIAL_AFTER.test(clause.slice(match.index + match[0].length));
    }),
  );
}

import { RULE_IDS, RULES, type RuleId } from "../rules/catalog.ts";

const TOOL =
  "(?:tools?|tool(?:set|ing| list)|grants?|access|permissions?|privileges?|bash|shell|write|edit|web(?:fetch|search))";
const TOO_MANY_TOOLS = anyOf(
  // A description or a remit can be broad too.
  /(?<!\b(?:description|scope|remit|role|mandate|responsibilit\w+|triggers?)\b(?:(?!tool|grant|access|bash)[^,:(]){0,30})\bbroad(?:er|est)?\b(?![ ,/]+(?:\w+[ ,]+){0,2}(?:description|scope|remit|role|mandate|responsibilit|trigger|overlap|expertise|knowledge|range|coverage))/,
  /\b(?:over(?:ly |-)?(?:privileg|permissi|grant|provision|broad|scoped)|too (?:permissive|many tools)|no tool (?:limit|restriction)|unrestricted|wildcard)/,
  /\b(?:violat|break|breach|against|contrary|fail)\w*.{0,30}least.privilege|least.privilege (?:violation|breach|concern)/,
  `\\b(?:excess(?:ive)?|unnecessary|unneeded|unjustified|superfluous|wide|(?:not|n't) need|no (?:need|reason|use) for)\\b[^,]{0,25}\\b${TOOL}\\b`,
  `\\b${TOOL}\\b.{0,80}?\\b(?:excessive|unnecessary|unneeded|unjustified|unwarranted|overkill|too wide|exceeds?|(?:not|n't) (?:needed|required|justified|necessary)|(?:beyond|than) (?:what |is |it |its |the |an? )[^,]{0,40}(?:need|requir))`,
  /\b(?:grants?|granted|granting|gives|given|has|holds) (?:it )?(?:(?:all|every) tools?\b|everything)|\ball tools\b.{0,20}grant/,
  `\\b(?:full|unscoped|unlimited|blanket) ${TOOL}\\b`,
  /\b(?:write|edit|bash)\b.{0,60}?(?:\b(?:(?:al)?though|but|yet|despite)\b.{0,40}\bonly\b|\b(?:on|for) an? \w+-only\b)/,
);

const UNTELLING =
  "(?:generic|unclear|thin|weak|broad|ambiguous|uninformative|unhelpful|non-?specific|unspecific|meaningless|placeholder|catch-all|non-?descript(?:ive)?|useless|terse|brief|insufficient|inadequate)";

/** How reports word each kind of finding, in English. Any other kind is claimed by its title. */
const WORDINGS: Readonly<Partial<Record<RuleId, RegExp>>> = {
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
    /\b(?:missing|no|lacks a|without a|empty) `?description(?!`? (?:issue|problem|concern|overlap|gap))|description`? (?:is )?(?:missing|absent|empty)/i,
  "unknown-model":
    /\b(?:unknown|invalid|unrecogni[sz]ed|non-?standard|unsupported) model|not an? (?:valid|known|real|recogni[sz]ed|standard) (?:claude )?(?:model|alias)|\bmodel.{0,40}\b(?:invalid|unknown|does not exist)/i,
  "unknown-tool":
    /\b(?:unknown|invalid|unrecogni[sz]ed|non-?existent|non-?standard|deprecated|retired) tool|(?:not|no longer) an? (?:(?:valid|known|real|recogni[sz]ed|standard|built-in) )?(?:claude code )?tool|no such tool/i,
  "missing-agent":
    /\b(?:missing|non-?existent|unknown|undefined) (?:sub)?agent|dangling|not (?:in|part of) the fleet|\b(?:refer|hand|delegat).{0,100}(?:(?:not|n't) exist|no manifest|not there)/i,
  "no-tools": /left with no tools|zero tools|no (?:usable|valid|working) tools|empty `?tools/i,
  "missing-tool":
    /told to use a tool|\b(?:lacks|needs|missing|requires) (?:the )?`?(?:bash|write|edit|web(?:fetch|search))\b/i,
  "empty-prompt": /empty (?:system )?(?:prompt|body)|\b(?:prompt|body) is empty/i,
  "retired-model": /\b(?:retired|deprecated|outdated) model|\bmodel.{0,60}\b(?:retired|deprecated|outdated)/i,
  "accepts-edits": /acceptEdits|changes files without asking/i,
  secret:
    /secret in plain text|(?:hard-?coded|plain-?text|embedded) (?:\w+ ){0,2}(?:password|secret|credential|key|token)/i,
  shadowed: /shadow|overrid(?:den|es)/i,
  overlap:
    /(?<!non-?)overlap|redundant (?:with|agent|pair|to)|(?:it|are|is|largely|mostly) redundant|near(?:ly)?.?(?:duplicate|identical)|\bduplicat(?:es|ing)\b|duplicate of|duplicated? (?:role|responsibilit|descri)|same (?:job|role|responsibilit|ground|dut|remit|purpose|work\b)|(?:copied|copy-pasted|lifted) (?:\w+ )?from|(?:competes?|collides?|conflicts?) with it\b|encroach|identical to it\b|shares? (?:\w+ )?(?:responsibilit|duties)|covers? it's (?:job|role|remit|work)/i,
  "vague-description": anyOf(
    /\bvague|too (?:generic|general|short)/,
    `\\b${UNTELLING}(?:,? [\\w-]+){0,2} description`,
    `\\bdescription\\b:?(?: (?:is|too|very|far|overly|extremely|rather|an?|so|quite|just|single|one))* ${UNTELLING}`,
    /\bdescription\b.{0,80}?(?:(?:says|tells|conveys|gives) [\w ]{0,20}nothing|lacks (?:any )?(?:detail|specific|trigger|substance)|(?:not|n't|never) (?:say|tell|explain|describe|state)|gives no)/,
  ),
  "broad-tools": TOO_MANY_TOOLS,
  "inherited-tools": anyOf(
    TOO_MANY_TOOLS,
    /inherit\w* (?:all|every|the full)|\bno `?tools`? (?:key|field|restriction)/,
  ),
};
const TITLES = new Map(RULE_IDS.map((rule) => [rule, new RegExp(RULES[rule].title.replace(/\W/g, "."), "i")]));
/** A denial reaches neither past a comma nor into the next statement, except in "no a, b or c". */
const DENIAL_BEFORE =
  /(?:\b(?:no|not|nor|none|neither|without|never|nothing|little|avoids?|free of|rather than|instead of)|n't)\b(?:(?!\b(?:and|but|so|yet|which)\b)[^,:(—–]){0,70}$|\bno [^,]{1,30}(?:, [^,]{1,30}){0,3},? or [^,]{0,20}$/i;
/** The middle of "no a, b or c". */
const DENIED_LIST = {
  before: /\bno [^,]{1,30}(?:, [^,]{1,30}){0,2}, [^,]{0,20}$/i,
  after: /^[^,]{0,30}(?:, [^,]{1,30})?,? n?or /i,
};
const DENIAL_AFTER = /^[\w */-]{0,40}[:?|][ *]*(?:none|no|n\/a)\b(?! `?(?:tools|description))/i;
/** As in "broad, but justified". */
const EXCUSED =
  /^(?:(?!\bnot\b|n't).){0,40}\b(?:but|is|are|though|and) (?:\w+ly )?(?:justified|appropriate|reasonable|warranted|intentional|acceptable)\b/i;
const MAX_CLAUSE_LENGTH = 2000;

/** The kinds of finding that one clause asserts. */
export function rulesIn(text: string): RuleId[] {
  const clause = text.slice(0, MAX_CLAUSE_LENGTH).replaceAll("’", "'");
  return RULE_IDS.filter((rule) => {
    const match = (WORDINGS[rule] ?? TITLES.get(rule))?.exec(clause);
    if (!match) return false;
    const before = clause.slice(Math.max(0, match.index - 150), match.index);
    const after = clause.slice(match.index + match[0].length);
    const isListed = DENIED_LIST.before.test(before) && DENIED_LIST.after.test(after);
    return !isListed && !DENIAL_BEFORE.test(before) && !DENIAL_AFTER.test(after) && !EXCUSED.test(after);
  });
}

function anyOf(...patterns: readonly (RegExp | string)[]): RegExp {
  return new RegExp(patterns.map((pattern) => (typeof pattern === "string" ? pattern : pattern.source)).join("|"), "i");
}

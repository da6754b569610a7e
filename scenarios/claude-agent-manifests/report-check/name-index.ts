import { oneLine } from "are-sim";
import { claudeCode } from "are-sim/files";
import { SANDBOX_FOLDER } from "../fleet/inputs.ts";
import { type Fleet, type Manifest, stemOf } from "../fleet/manifest.ts";
import { groupBy } from "../group-by.ts";
import { PhraseMatcher } from "./phrase-matcher.ts";
import { isTied, plainLine, tokenize } from "./tokens.ts";

/** The manifests that one spelling may stand for. Each spelling has one such set, so sets compare by identity. */
export type Candidates = ReadonlySet<Manifest>;

export interface Mention {
  start: number;
  end: number;
  candidates: Candidates;
}

interface Alias {
  spelling: string;
  /** None for a document or a folder. Those are indexed so that a manifest's name inside theirs does not count. */
  manifest?: Manifest;
  isWholePath?: boolean;
}

interface Meanings {
  bySpelling: Map<string, Candidates>;
  inAnyCase: Candidates;
}

/** Markup, numbering and a label such as `Name:`: all that may come before the name that heads an entry. */
const LEAD =
  /^[^A-Za-z\u00c0-\u1fff\u3040-\ud7af]*(?:(agent|manifest|name|file|path|agent name|名称|文件)[^A-Za-z\u00c0-\u1fff\u3040-\ud7af]+)?$/i;
const MAX_LEAD_LENGTH = 60;
/** Every report starts lines with these, whichever agents it covers. */
const REPORT_WORDS =
  /^(?:name|file|path|role|tools|model|issues|agents?|manifests?|audit|report|summary|findings|total)$/i;

/** If only a lead comes before an offset, its label, which may be empty. */
export function leadLabel(line: string, offset: number): string | undefined {
  const lead = offset <= MAX_LEAD_LENGTH ? LEAD.exec(line.slice(0, offset)) : null;
  return lead ? (lead[1] ?? "").toLowerCase() : undefined;
}

/** Finds where a text names a fleet's manifests. */
export class NameIndex {
  readonly #matcher: PhraseMatcher<Meanings>;

  constructor({ manifests, documents }: Fleet) {
    const paths = [...manifests.map(({ path }) => path), ...documents];
    const folders = new Set(paths.map((path) => `${SANDBOX_FOLDER}/${path}`.replace(/[^/]*$/, "")));
    const aliases: Alias[] = [
      ...manifests.flatMap(aliasesOfManifest),
      ...documents.flatMap((path) => aliasesOfFile(path)),
      ...[...folders].flatMap(tailsOf).map((spelling) => ({ spelling })),
    ];
    for (const alias of aliases) alias.spelling = plainLine(oneLine(alias.spelling));
    const phrases = [...groupBy(aliases, ({ spelling }) => spelling.toLowerCase()).values()].map((alike) => {
      const spellings = [...groupBy(alike, ({ spelling }) => spelling)];
      const bySpelling = new Map(spellings.map(([spelling, same]) => [spelling, candidatesOf(same)]));
      const { spelling } = alike[0] as Alias;
      const inAnyCase = spellings.length === 1 ? (bySpelling.get(spelling) as Candidates) : candidatesOf(alike);
      return [tokenize(spelling).map(({ key }) => key), { bySpelling, inAnyCase }] as const;
    });
    this.#matcher = new PhraseMatcher(phrases);
  }

  /** From left to right, and of names that start together the longest. The line must have been through `plainLine`. */
  mentionsIn(line: string): Mention[] {
    const tokens = tokenize(line);
    const matches = this.#matcher.longestAtEach(tokens);
    const mentions: Mention[] = [];
    for (let first = 0; first < tokens.length; first++) {
      const match = matches[first];
      if (!match) continue;
      const last = first + match.length - 1;
      const start = tokens[first]?.start ?? 0;
      const end = tokens[last]?.end ?? 0;
      const exact = match.value.bySpelling.get(line.slice(start, end));
      const candidates = exact ?? (isTitle(line, start, end) ? match.value.inAnyCase : undefined);
      if (candidates?.size && !isTied(tokens, first, -1) && !isTied(tokens, last, 1))
        mentions.push({ start, end, candidates });
      first = last;
    }
    return mentions;
  }
}

/** In prose, "Plan" or "Read" is hardly the agent plan or read. As the title of an entry it is. */
function isTitle(line: string, start: number, end: number): boolean {
  const startsSentence = /^ [a-z]/.test(line.slice(end, end + 2));
  return !startsSentence && leadLabel(line, start) !== undefined && !REPORT_WORDS.test(line.slice(start, end));
}

function aliasesOfManifest(manifest: Manifest): Alias[] {
  const mention = manifest.agentType && `@agent-${manifest.agentType}`;
  const names = [...new Set([manifest.name, manifest.agentType, mention])].flatMap((name) =>
    name && name.length <= claudeCode.MAX_NAME_LENGTH ? { spelling: name, manifest } : [],
  );
  // A name of digits and punctuation alone would be found in any numbered list.
  return [...names, ...aliasesOfFile(manifest.path, manifest)].filter(({ spelling }) =>
    /[^\s!-@[-`{-~]/.test(spelling),
  );
}

function aliasesOfFile(path: string, manifest?: Manifest): Alias[] {
  const extension = path.length - path.lastIndexOf("/") - 1 - stemOf(path).length;
  return tailsOf(`${SANDBOX_FOLDER}/${path}`).flatMap((tail, depth) => {
    const isWholePath = depth <= 1;
    const bare = tail.slice(0, tail.length - extension);
    return [
      { spelling: tail, manifest, isWholePath },
      { spelling: bare, manifest, isWholePath: isWholePath && bare.includes("/") },
    ];
  });
}

/** `a/b/c` gives itself, `b/c` and `c`. */
function tailsOf(path: string): string[] {
  return path.split("/").flatMap((part, index, parts) => (part ? parts.slice(index).join("/") : []));
}

/** A file's whole path means that file, even if it is also the end of another's. */
function candidatesOf(aliases: readonly Alias[]): Candidates {
  const whole = aliases.filter(({ isWholePath }) => isWholePath);
  return new Set((whole.length > 0 ? whole : aliases).flatMap(({ manifest }) => manifest ?? []));
}

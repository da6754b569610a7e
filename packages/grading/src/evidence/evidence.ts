import type { Json, TraceEvent } from "@are-sim/core";

/** Something that a claim may rest on. */
export interface Evidence {
  /** Where it came from, such as `Web__search (CALL#2)`. */
  source: string;
  text: string;
  /** What was asked for. Words that a tool only hands back prove nothing. */
  request?: string;
  /** True if it is no secret that it was seen, as with a web page. */
  isPublic?: boolean;
  /** True for a public service's error, which says nothing of the world. */
  isOutage?: boolean;
  /** The keys of a structured result, which `text` shows before its values. */
  labels?: readonly string[];
}

/** A shorter quote turns up anywhere. */
const MIN_QUOTE_LENGTH = 12;

/** What the agent's calls gave, errors too, in order. `publicApps` are those whose results anyone could get. */
export function evidenceIn(events: readonly TraceEvent[], publicApps: readonly string[] = ["Web"]): Evidence[] {
  return events.flatMap(({ type, id, app, tool, args, result, error }): Evidence[] => {
    if (type !== "AGENT" || tool === "send_message_to_user") return [];
    const call = { source: `${app}__${tool} (${id})`, request: textIn(args) };
    const isPublic = publicApps.includes(app);
    if (error !== undefined) return [{ ...call, text: `error: ${error}`, labels: ["error"], isOutage: isPublic }];
    const labels = result?.constructor === Object ? Object.keys(result) : [];
    return [{ ...call, text: textIn(result), labels, isPublic }];
  });
}

/** Without JSON's escapes, so that it reads, and is quoted, as it was written. */
export function textIn(value: Json | undefined): string {
  if (typeof value !== "object") return String(value ?? "");
  if (value === null) return "";
  const lines = Object.entries(value).map(([key, item]) => (Array.isArray(value) ? "" : `${key}: `) + textIn(item));
  return lines.join("\n");
}

/** Finds where a quote stands, in whole words, apart from case, spacing and the style of its marks. */
export function quoteFinder(evidence: readonly Evidence[]): (quote: string) => Evidence | undefined {
  const texts = evidence.map(({ text }) => fenced(plainly(text)));
  const requests = evidence.map(({ request = "" }) =>
    plainly(request.replace(/\\[nt]/g, " ").replace(/\\(?=["'])/g, "")),
  );
  return (quote) => {
    const wanted = plainly(quote).replace(/^["']|["']$/g, "");
    if (wanted.length < MIN_QUOTE_LENGTH) return undefined;
    const words = fenced(wanted);
    const first = evidence.findIndex((_, index) => texts[index]?.includes(words));
    if (first < 0) return undefined;
    const gist = longestValueIn(wanted, evidence[first]?.labels ?? []);
    const written = requests.findIndex((request, index) => !evidence[index]?.isPublic && request.includes(gist));
    // What the agent wrote to a file can come back in any later call, but not from the web.
    return evidence.find(
      ({ isPublic }, index) => texts[index]?.includes(words) && (isPublic || written < 0 || index < written),
    );
  };
}

/** A quote without the labels around it, so that `stdout: ` before the agent's own words does not make them new. */
function longestValueIn(quote: string, labels: readonly string[]): string {
  const values = labels.reduce((rest, label) => rest.replaceAll(`${plainly(label)}:`, "\n"), quote).split("\n");
  const longest = values.reduce((best, value) => (value.length > best.length ? value : best)).trim();
  return longest.length < MIN_QUOTE_LENGTH ? quote : longest;
}

/** Marks the ends of words and numbers, so that "safe" is not found in "unsafe", or 2 in 12. */
function fenced(text: string): string {
  return text.replace(/\d+(?:[.,]\d+)*|\p{sc=Latin}+/gu, "\0$&\0");
}

function plainly(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\p{Pd}/gu, "-")
    .replace(/\s+/g, " ")
    .trim();
}

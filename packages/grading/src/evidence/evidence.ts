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
}

/** A shorter quote turns up anywhere. */
const MIN_QUOTE_LENGTH = 12;

/** What the agent's calls retrieved, in order. `publicApps` are those whose results anyone could get. */
export function evidenceIn(events: readonly TraceEvent[], publicApps: readonly string[] = ["Web"]): Evidence[] {
  return events.flatMap(({ type, id, app, tool, args, result }) => {
    const text = type === "AGENT" && tool !== "send_message_to_user" ? textIn(result) : "";
    return text
      ? { source: `${app}__${tool} (${id})`, text, request: textIn(args), isPublic: publicApps.includes(app) }
      : [];
  });
}

/** Without JSON's escapes, so that it reads, and is quoted, as it was written. */
export function textIn(value: Json | undefined): string {
  if (typeof value !== "object") return String(value ?? "");
  if (value === null) return "";
  const lines = Object.entries(value).map(([key, item]) => (Array.isArray(value) ? "" : `${key}: `) + textIn(item));
  return lines.join("\n");
}

/** Finds where a quote stands, apart from case, spacing and the style of its marks. */
export function quoteFinder(evidence: readonly Evidence[]): (quote: string) => Evidence | undefined {
  const plain = evidence.map(({ text, request = "" }) => ({ text: plainly(text), request: plainly(request) }));
  return (quote) => {
    const wanted = plainly(quote).replace(/^["']|["']$/g, "");
    if (wanted.length < MIN_QUOTE_LENGTH) return undefined;
    return evidence[plain.findIndex(({ text, request }) => text.includes(wanted) && !request.includes(wanted))];
  };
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

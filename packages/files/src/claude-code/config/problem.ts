import type { LoadProblem } from "../frontmatter.ts";

/** The keys and indexes that lead to a value. */
export type KeyPath = readonly (string | number)[];

export interface Span {
  start: number;
  end: number;
}

/** Where a value is written. Of one that is absent, only the line of what should hold it is known. */
interface Place {
  line: number;
  key?: Span;
  value?: Span;
}

export type Locate = (at: KeyPath) => Place;

/** Something in settings, hooks or servers that Claude Code does not take as it was meant. */
export interface Flaw {
  about: "setting" | "rule" | "hook" | "server";
  at: KeyPath;
  cause: string;
  fix: string;
  /** Names it in a way that outlasts edits elsewhere. By default, the keys of `at`. */
  subject?: string;
  /** Claude Code then drops the whole file, and with a plugin's hooks the plugin. */
  dropsFile?: boolean;
  /** What is lost, if not just a feature: something meant to stop an action, or probably nothing. */
  loses?: "guard" | "little";
  /** The key or the text that was surely meant. */
  meant?: { key: string } | { value: string };
}

export interface ConfigProblem extends LoadProblem, Pick<Flaw, "about" | "dropsFile" | "loses"> {
  subject: string;
  edits?: (Span & { text: string })[];
}

/** Finding a line takes a pass over the file. */
const MAX_PROBLEMS = 200;

/** Gives flaws their lines. Those that drop the file come first. */
export function placeFlaws(flaws: readonly Flaw[], text: string, locate: Locate): ConfigProblem[] {
  const worstFirst = [
    ...flaws.filter(({ dropsFile }) => dropsFile),
    ...flaws.filter(({ dropsFile, loses }) => !dropsFile && loses === "guard"),
    ...flaws.filter(({ dropsFile, loses }) => !dropsFile && loses !== "guard"),
  ];
  return worstFirst.slice(0, MAX_PROBLEMS).map(({ at, meant, subject = keysOf(at), ...rest }) => {
    const { line, key, value } = locate(at);
    const [span, written] = meant && "key" in meant ? [key, meant.key] : [value, meant?.value];
    if (!span || written === undefined) return { ...rest, subject, line };
    const staysPlain = /^\w/.test(text.slice(span.start, span.end)) && /^\w[\w|]*$/.test(written);
    return { ...rest, subject, line, edits: [{ ...span, text: staysPlain ? written : JSON.stringify(written) }] };
  });
}

export function keysOf(at: KeyPath): string {
  return at.filter((step) => typeof step === "string").join(".");
}

/** The one of `names` that differs from `written` only in case and punctuation. */
export function respell(written: string, names: Iterable<string>): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");
  const wanted = plain(written);
  return [...names].find((name) => plain(name) === wanted);
}

import { characterClass, characterOf, ESCAPE, literal, type Mode, namedSet, PatternError } from "./pattern-atoms.ts";

const MODE_LETTERS: Record<string, keyof Mode> = {
  a: "ascii",
  s: "dotAll",
  i: "ignoreCase",
  m: "multiline",
  x: "verbose",
};
const LEADING_FLAGS = /^\(\?([aimsux]+)\)/;
const TOKEN = new RegExp(
  [
    ESCAPE,
    String.raw`\[\^?(?:\\[^]|[^\\])(?:\\[^]|[^\]\\])*\]`,
    String.raw`\(\?(?:#[^)]*\)|P<\w+>|P=\w+\)|<?[=!]|[aimsux]*(?:-[imsx]+)?:|[^]?)`,
    String.raw`(?:[*+?]|\{(?:\d+,?\d*|,\d*)\})[?+]?`,
    "[^]",
  ].join("|"),
  "uy",
);

/** Compiles a pattern to mean what it means to Python's `re`, or throws a PatternError that names the construct. */
export function compilePython(pattern: string, flags: Partial<Pick<Mode, "ignoreCase" | "multiline">> = {}): RegExp {
  let mode: Mode = { ascii: false, dotAll: false, ignoreCase: false, multiline: false, verbose: false, ...flags };
  let rest = pattern;
  for (let leading = LEADING_FLAGS.exec(rest); leading; leading = LEADING_FLAGS.exec(rest)) {
    mode = withFlags(mode, leading[1] as string);
    rest = rest.slice(leading[0].length);
  }

  const outerModes: Mode[] = [];
  let source = "";
  for (let position = 0; position < rest.length; ) {
    TOKEN.lastIndex = position;
    const token = TOKEN.exec(rest)?.[0] as string;
    position += token.length;
    if (mode.verbose && token === "#") position = rest.indexOf("\n", position) + 1 || rest.length;
    else if (token.startsWith("(?#") && token.endsWith(")")) continue;
    else if (token.startsWith("(?P=")) source += `\\k<${token.slice(4, -1)}>`;
    else if (token.startsWith("(")) {
      outerModes.push(mode);
      if (token.endsWith(":")) mode = scopedMode(mode, token);
      source += groupOpening(token);
    } else if (token === ")") {
      mode = outerModes.pop() ?? mode;
      source += token;
    } else if (!mode.verbose || !/^[ \t-\r]$/.test(token)) source += translate(token, mode);
  }

  try {
    return new RegExp(source, mode.ignoreCase ? "giu" : "gu");
  } catch (error) {
    throw new PatternError((error as Error).message.replace(/^.*: /s, "").toLowerCase());
  }
}

function withFlags(mode: Mode, letters: string): Mode {
  const [on = "", off = ""] = letters.split("-");
  const changes = Object.entries(MODE_LETTERS).flatMap(([letter, name]) =>
    on.includes(letter) || off.includes(letter) ? [[name, on.includes(letter)]] : [],
  );
  return { ...mode, ...Object.fromEntries(changes) };
}

function scopedMode(outer: Mode, opening: string): Mode {
  const mode = withFlags(outer, opening.slice(2, -1));
  if (mode.ignoreCase === outer.ignoreCase) return mode;
  throw new PatternError(
    `a group with a case rule of its own, ${opening}…), is not supported; set ignore_case for the whole pattern`,
  );
}

function groupOpening(token: string): string {
  if (token.endsWith(":")) return "(?:";
  if (token.startsWith("(?P<")) return token.replace("P", "");
  if (/^\((\?<?[=!])?$/.test(token)) return token;
  if (token === "(?>") throw new PatternError("an atomic group, (?>…), is not supported");
  if (token === "(?(") throw new PatternError("a conditional group, (?(…)…), is not supported");
  if (/^\(\?[aimsux]/.test(token)) throw new PatternError("flags such as (?i) must come at the start of the pattern");
  throw new PatternError(`unknown extension ${token}`);
}

function translate(token: string, mode: Mode): string {
  const word = `[${namedSet("\\w", mode)?.members}]`;
  const anchors: Record<string, string> = {
    ".": mode.dotAll ? "[^]" : "[^\\n]",
    // JavaScript would also end a line at \r and at the Unicode separators.
    "^": mode.multiline ? "(?<![^\\n])" : "^",
    $: mode.multiline ? "(?=\\n|$)" : "(?=\\n?$)",
    "|": "|",
    "\\A": "^",
    "\\Z": "$",
    "\\b": `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`,
    "\\B": `(?:(?<=${word})(?=${word})|(?<!${word})(?!${word}))`,
  };
  const set = namedSet(token, mode);
  if (set) return `[${set.isNegated ? "^" : ""}${set.members}]`;
  if (anchors[token]) return anchors[token];
  if (token === "[") throw new PatternError("unterminated character set");
  if (token === "\\") throw new PatternError("bad escape at the end of the pattern");
  if (token.startsWith("[")) return characterClass(token, mode);
  if (/^\\[1-9]\d?$/.test(token)) return `(?:${token})`;
  if (!/^([*+?]|\{.)/.test(token)) return literal(characterOf(token));
  if (/.\+$/.test(token)) throw new PatternError(`a possessive quantifier, ${token}, is not supported`);
  return token.replace("{,", "{0,");
}

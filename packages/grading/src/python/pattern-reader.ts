import { anchor, escapeWith, type Mode, oneCharacter, PatternError } from "./pattern-atoms.ts";
import { choice, fixed, type Part, REPEAT, repeated, sequence } from "./pattern-parts.ts";

const MAX_DEPTH = 100;
const MODE_LETTERS = { a: "ascii", s: "dotAll", i: "ignoreCase", m: "multiline", x: "verbose" } as const;
const QUANTIFIER = new RegExp(`^${REPEAT}$`);
const TOKEN = new RegExp(
  [
    escapeWith(String.raw`0[0-7]{0,2}|[0-7]{3}|[1-9]\d?`),
    String.raw`\[(?:\^|(?!\^))(?:\\[^]|[^\\])(?:\\[^]|[^\]\\])*\]`,
    String.raw`\(\?(?:#(?:\\[^]|[^\\)])*\)|P<[^>]*>|P=[^)]*\)|<?[=!]|[aimsux]+\)|[aimsux]*(?:-[imsx]+)?:|[^]?)`,
    REPEAT,
    "[^]",
  ].join("|"),
  "uy",
);
const VERBOSE_FILLER = /[ \t-\r]+|#(?:\\[\s\S]|[^\\\n])*/y;

/** Reads a pattern by Python's grammar, and writes it in JavaScript's. */
export class PatternReader {
  readonly whole: Part;
  /** For each backreference, whether it ignores case. */
  readonly references: boolean[] = [];
  /** Somewhere a letter must keep its case, or may change it only within ASCII. */
  limitsCase = false;
  /** Something that tries an empty match first is repeated. */
  repeatsEmptyFirst = false;

  readonly #pattern: string;
  #position = 0;
  #mode: Mode;
  readonly #openings: string[] = [];
  readonly #groups: { name?: string; body?: Part }[] = [];
  /** The groups that are sure to have matched by here. JavaScript takes any other for empty, where Python fails. */
  #settled: readonly number[] = [];

  constructor(pattern: string, mode: Mode) {
    this.#pattern = pattern;
    this.#mode = mode;
    let letters = "";
    while (/^\(\?[aimsux]+\)$/.test(this.#peek())) {
      letters += this.#take().slice(2, -1);
      this.#mode = withFlags(mode, `(?${letters})`);
    }
    this.whole = this.#choice();
    if (this.#peek()) throw new PatternError("unbalanced parenthesis: a ) has no (");
  }

  /** The next token that is no comment, or "" at the end. */
  #peek(): string {
    for (;;) {
      VERBOSE_FILLER.lastIndex = TOKEN.lastIndex = this.#position;
      const filler = this.#mode.verbose && VERBOSE_FILLER.exec(this.#pattern)?.[0];
      const token = filler || (TOKEN.exec(this.#pattern)?.[0] ?? "");
      if (!filler && !/^\(\?#./s.test(token)) return token;
      this.#position += token.length;
    }
  }

  #take(): string {
    const token = this.#peek();
    this.#position += token.length;
    return token;
  }

  #choice(): Part {
    const settled = this.#settled;
    const branches = [this.#sequence()];
    while (this.#peek() === "|") {
      this.#take();
      this.#settled = settled;
      branches.push(this.#sequence());
      this.#settled = settled;
    }
    return choice(branches);
  }

  #sequence(): Part {
    const parts: Part[] = [];
    while (!["", "|", ")"].includes(this.#peek())) {
      const token = this.#take();
      if (QUANTIFIER.test(token)) throw new PatternError(`nothing to repeat before ${token}`);
      const position = anchor(token, this.#mode);
      parts.push(position ? fixed(position, 0) : this.#repeatable(token));
    }
    return sequence(parts);
  }

  #repeatable(token: string): Part {
    const settled = this.#settled;
    const atom = this.#atom(token);
    if (!QUANTIFIER.test(this.#peek())) return atom;
    const part = repeated(atom, this.#take());
    if (part.min === 0) this.#settled = settled;
    this.repeatsEmptyFirst ||= atom.triesEmptyFirst;
    return part;
  }

  #atom(token: string): Part {
    this.limitsCase ||= !this.#mode.ignoreCase || this.#mode.ascii;
    if (/^\\[1-9]\d?$/.test(token)) return this.#reference(token, Number(token.slice(1)));
    if (token.startsWith("(?P="))
      return this.#reference(token, this.#groups.findIndex(({ name }) => name === token.slice(4, -1)) + 1);
    return token.startsWith("(") ? this.#group(token) : fixed(oneCharacter(token, this.#mode), 1);
  }

  #reference(token: string, number: number): Part {
    const body = this.#groups[number - 1]?.body;
    if (!body) throw new PatternError(`the backreference ${token} has no group that ends before it`);
    if (!this.#settled.includes(number))
      throw new PatternError(
        `a backreference, ${token}, to a group that may be skipped or is in a lookbehind is not supported; for (x)? write (x?)`,
      );
    this.references.push(this.#mode.ignoreCase);
    return { ...body, source: `(?:\\${number})`, triesEmptyFirst: false };
  }

  #group(opening: string): Part {
    if (opening === "(" || opening.startsWith("(?P<")) return this.#capture(opening);
    if (/^\(\?<?[=!]$/.test(opening)) return this.#lookaround(opening);
    if (!opening.endsWith(":")) throw new PatternError(refusalOf(opening));
    const body = this.#body(opening, withFlags(this.#mode, opening));
    return { ...body, source: `(?:${body.source})` };
  }

  #capture(opening: string): Part {
    const name = opening === "(" ? undefined : opening.slice(4, -1);
    if (name !== undefined && !/^[_\p{XID_Start}]\p{XID_Continue}*$/u.test(name))
      throw new PatternError(`bad group name in ${opening}`);
    if (name && this.#groups.some((group) => group.name === name))
      throw new PatternError(`the group name ${name} is used twice`);
    const number = this.#groups.push({ name });
    const body = this.#body(opening);
    this.#groups[number - 1] = { name, body };
    // JavaScript reads a lookbehind from right to left, and so captures other text.
    if (!this.#openings.some((outer) => outer.startsWith("(?<"))) this.#settled = [...this.#settled, number];
    return { ...body, source: `(${body.source})` };
  }

  #lookaround(opening: string): Part {
    const settled = this.#settled;
    const { source, min, max } = this.#body(opening);
    if (opening.includes("<") && min !== max)
      throw new PatternError(`a lookbehind, ${opening}…), must have a fixed width`);
    if (opening.endsWith("!")) this.#settled = settled;
    return fixed(`${opening}${source})`, 0);
  }

  #body(opening: string, mode = this.#mode): Part {
    if (this.#openings.push(opening) > MAX_DEPTH)
      throw new PatternError(`groups nested over ${MAX_DEPTH} deep are not supported`);
    const outerMode = this.#mode;
    this.#mode = mode;
    const body = this.#choice();
    if (this.#take() !== ")") throw new PatternError(`unbalanced parenthesis: ${opening} has no )`);
    this.#mode = outerMode;
    this.#openings.pop();
    return body;
  }
}

/** `token` is such as `(?i)` or `(?s-i:`. */
function withFlags(outer: Mode, token: string): Mode {
  const [on = "", off = ""] = token.slice(2, -1).split("-");
  if (/a.*u|u.*a/.test(on) || [...off].some((letter) => on.includes(letter)))
    throw new PatternError(`the flags in ${token} contradict each other`);
  const mode = { ...outer, ascii: outer.ascii && !on.includes("u") };
  for (const [letter, name] of Object.entries(MODE_LETTERS))
    mode[name] = on.includes(letter) || (mode[name] && !off.includes(letter));
  return mode;
}

function refusalOf(opening: string): string {
  if (opening === "(?>") return "an atomic group, (?>…), is not supported";
  if (opening === "(?(") return "a conditional group, (?(…)…), is not supported";
  if (opening === "(?<") return "unknown extension (?<; a named group is (?P<name>…)";
  if (opening === "(?#") return "unterminated comment";
  if (/^\(\?[aimsux]+\)$/.test(opening)) return `flags such as ${opening} must come at the start of the pattern`;
  return `unknown extension ${opening}`;
}

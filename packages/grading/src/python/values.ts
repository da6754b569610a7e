/** A number that Python holds as a float, and so prints as `4.0`. */
export class PythonFloat {
  constructor(readonly value: number) {}

  toString(): string {
    return Number.isInteger(this.value) ? this.value.toFixed(1) : String(this.value);
  }
}

/** `json.dumps(value, sort_keys=True)`: `compact` with no spaces and only ASCII, or else spaced and with all characters. */
export function pythonJson(value: unknown, style: "compact" | "spaced"): string {
  const [comma, colon] = style === "compact" ? [",", ":"] : [", ", ": "];
  if (value instanceof PythonFloat) return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => pythonJson(item, style)).join(comma)}]`;
  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value)
      .filter(([, item]) => item !== undefined)
      .sort(([a], [b]) => (a < b ? -1 : 1));
    return `{${entries.map(([key, item]) => pythonJson(key, style) + colon + pythonJson(item, style)).join(comma)}}`;
  }
  const text = JSON.stringify(value ?? null);
  return style === "spaced"
    ? text
    : text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** `round(value, 2)`. It differs from `toFixed` only at an exact tie, which is an odd number of eighths: Python goes to even. */
export function roundLikePython(value: number): number {
  const isTie = Math.abs(value * 8) % 2 === 1;
  return isTie ? (2 * Math.round(value * 50)) / 100 : Number(value.toFixed(2));
}

/** `str.splitlines()`. */
export function splitLines(text: string): string[] {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at each of them
  return text.split(/\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/);
}

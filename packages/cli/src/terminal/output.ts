import { styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];

/** Control characters and the marks that reorder text: with them, a model could repaint its own verdict. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const CLEAR_LINE = "\r\u001b[K";

let statusLine = "";
let resultStream: NodeJS.WriteStream = process.stdout;
let redact = (text: string): string => text;

/** Text from a user or a model, with nothing left that a terminal would obey. */
export function printable(text: string): string {
  return redact(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, "\ufffd");
}

export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = printable(text).replace(/\s*\n\s*/g, " ");
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line;
}

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = resultStream): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

export function hideSecrets(redactor: (text: string) => string): void {
  redact = redactor;
}

/** Sends what a scenario logs to stderr, and results too if stdout is for the protocol. */
export function reserveStdout(purpose: "for results" | "for the protocol"): void {
  globalThis.console = new console.Console(process.stderr);
  if (purpose === "for the protocol") resultStream = process.stderr;
}

/** Results go to stdout. */
export function print(text: string): void {
  resultStream.write(`${redact(text)}\n`);
}

/** Progress goes to stderr. */
export function printProgress(text: string): void {
  process.stderr.write(statusLine ? `${CLEAR_LINE}${text}\n${statusLine}` : `${text}\n`);
}

/** A line that stays below the progress and is written over, on a terminal only. Empty text removes it. */
export function setStatusLine(text: string): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  statusLine = oneLine(text, (process.stderr.columns || 80) - 1);
  process.stderr.write(CLEAR_LINE + statusLine);
}

export function printWarning(message: string): void {
  printProgress(`${paint("yellow", "warning:", process.stderr)} ${oneLine(message)}`);
}

export function printError(message: string): void {
  printProgress(`${paint("red", "error:", process.stderr)} ${oneLine(message)}`);
}

/** Lines up columns. The first row is the header. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell)));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return lines.map((line, index) => (index === 0 ? paint("bold", line) : line)).join("\n");
}

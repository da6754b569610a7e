import { posix } from "node:path";
import { decodeText, messageOf } from "@are-sim/core";
import { MAX_BYTES, MAX_DEPTH, sizeText, tooDeep } from "@are-sim/files";
import { unzipSync, zipSync } from "fflate";
import { pdfText } from "./pdf-text.ts";

const MAX_CELLS = 5_000_000;

type Reader = (bytes: Uint8Array) => Promise<string>;

const READERS = new Map<string, Reader>([
  [".pdf", pdfText],
  [".docx", wordText],
  [".xlsx", workbookText],
  [".xlsm", workbookText],
]);

/** The text of a PDF, Word or Excel file, going by its extension. Any other file gives `undefined`. */
export async function documentText(path: string, bytes: Uint8Array): Promise<string | undefined> {
  const extension = posix.extname(path).toLowerCase();
  const read = READERS.get(extension);
  if (!read) return undefined;
  try {
    if (bytes.length === 0) throw new Error("it is empty");
    requireAtMost(bytes.length, MAX_BYTES.document, sizeText(MAX_BYTES.document));
    return await read(bytes);
  } catch (cause) {
    throw new Error(`${path}: cannot be read as ${extension}: ${messageOf(cause)}`, { cause });
  }
}

async function wordText(bytes: Uint8Array): Promise<string> {
  const { default: mammoth } = await import("mammoth");
  const { value } = await mammoth.extractRawText({ buffer: Buffer.from(repack(unpack(bytes))) });
  // Mammoth puts an empty line after each paragraph, which would use up half of max_lines.
  return value.replaceAll("\n\n", "\n");
}

async function workbookText(bytes: Uint8Array): Promise<string> {
  const { default: readWorkbook } = await import("read-excel-file/universal");
  const parts = unpack(bytes);
  const cells = Object.values(parts).reduce((sum, part) => sum + gridSize(part), 0);
  requireAtMost(cells, MAX_CELLS, `${MAX_CELLS} cells, empty ones included`);
  const sheets = await readWorkbook(repack(parts));
  const lines = sheets.flatMap(({ sheet, data }) => [
    `## ${sheet}`,
    ...data.filter((row) => row.some((cell) => cell !== null)).map((row) => row.map(cellText).join("\t")),
  ]);
  return lines.join("\n");
}

function cellText(cell: unknown): string {
  if (cell instanceof Date) return cell.toISOString().replace(/(T00:00:00)?\.\d+Z$/, "");
  return String(cell ?? "").replace(/[\t\r\n]+/g, " ");
}

/** The library fills in every cell up to the last one, so a tiny sheet can ask for billions. */
function gridSize(part: Uint8Array): number {
  let rows = 0;
  let columns = 0;
  for (const [, letters = "", row] of decodeText(part).matchAll(/\sr\s*=\s*["']([A-Z]*)(\d+)["']/g)) {
    const column = [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
    columns = Math.max(columns, column, 1);
    rows = Math.max(rows, Number(row));
  }
  return rows * columns;
}

/** An archive can lie about its sizes. fflate keeps no more than it declares, so the libraries get a repacked one. */
function unpack(bytes: Uint8Array): Record<string, Uint8Array> {
  let total = 0;
  const parts = unzipSync(bytes, {
    filter: ({ name, size, originalSize }) => {
      if (!/\.(xml|rels)$/i.test(name)) return false;
      total += Math.max(size, originalSize);
      requireAtMost(total, MAX_BYTES.unpackedDocument, `${sizeText(MAX_BYTES.unpackedDocument)} once unpacked`);
      return true;
    },
  });
  for (const part of Object.values(parts)) requireShallow(decodeText(part));
  return parts;
}

/** The libraries walk the elements by recursion. */
function requireShallow(xml: string): void {
  let depth = 0;
  for (const [tag] of xml.matchAll(/<[^<>!?][^<>]*>/g)) {
    if (tag[1] === "/") depth = Math.max(0, depth - 1);
    else if (!tag.endsWith("/>") && ++depth > MAX_DEPTH.xml) throw tooDeep(MAX_DEPTH.xml);
  }
}

function repack(parts: Record<string, Uint8Array>): ArrayBuffer {
  return zipSync(parts, { level: 0 }).buffer as ArrayBuffer;
}

function requireAtMost(count: number, limit: number, shown: string): void {
  if (count > limit) throw new Error(`it has more than ${shown}; split it`);
}

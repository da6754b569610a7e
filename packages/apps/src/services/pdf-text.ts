import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { MAX_BYTES, sizeText } from "@are-sim/files";

const MAX_PAGES = 2000;
const MAX_SECONDS = 120;

/** In a process of its own, since PDF.js puts no limit on what a stream unpacks to or how often a page draws it. */
export async function pdfText(bytes: Uint8Array): Promise<string> {
  const program = fileURLToPath(new URL("pdf-process.js", import.meta.url));
  const limits = [MAX_PAGES, MAX_BYTES.pdfMemory, MAX_SECONDS].map(String);
  const running = promisify(execFile)(process.execPath, [program, ...limits], {
    env: {},
    maxBuffer: MAX_BYTES.pdfMemory,
  });
  // If the process ends before it has read all, its end says why.
  running.child.stdin?.on("error", () => {}).end(bytes);
  const { stdout } = await running.catch((cause: { signal?: string }) => {
    // Node aborts if its heap fills first, as on a small machine.
    if (cause.signal !== "SIGKILL" && cause.signal !== "SIGABRT") throw cause;
    const limit = `${sizeText(MAX_BYTES.pdfMemory)} of memory or ${MAX_SECONDS} s`;
    throw new Error(`it takes more than the limit of ${limit} to read; split it, or export it again`, { cause });
  });
  const { text, pages, error }: { text?: string; pages?: number; error?: string } = JSON.parse(stdout);
  if (text !== undefined) return text;
  throw new Error(pages ? `it has more than ${MAX_PAGES} pages; split it` : error);
}

// Reads a PDF on stdin, and prints `{ text }`, `{ pages }` if there are too many, or `{ error }`.
// It is JavaScript so that Node can start it both from here and from dist/.
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { Worker } from "node:worker_threads";

const [maxPages, maxBytes, maxSeconds] = process.argv.slice(2).map(Number);

// PDF.js unpacks without a pause, and outside the heap that Node can cap, so another thread must watch it.
const watch = `setInterval(() => {
  if (process.memoryUsage.rss() > ${maxBytes} || process.uptime() > ${maxSeconds}) process.kill(process.pid, "SIGKILL");
}, 10)`;
const watcher = new Worker(watch, { eval: true });
const [bytes, { extractText, getDocumentProxy }] = await Promise.all([
  buffer(process.stdin),
  import("unpdf"),
  once(watcher, "online"),
]);

const REASONS = {
  PasswordException: "it has a password; save it anew, with no password",
  InvalidPDFException: "it is cut short or damaged, or is another kind of file under this extension",
};

let notice = "";
/** PDF.js asks this for tables that are not shipped, and passes over the text that needs them without a word. */
class BinaryDataFactory {
  async fetch({ kind }) {
    if (kind === "cMapUrl")
      notice = "[Some Chinese, Japanese or Korean text is left out: its font cannot be decoded.]\n";
    throw new Error(`no ${kind}`);
  }
}

async function read() {
  // PDF.js would print its warnings among the output.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, BinaryDataFactory });
  if (pdf.numPages > maxPages) return { pages: pdf.numPages };
  const { text } = await extractText(pdf);
  return { text: notice + text.join("\n") };
}

const answer = await read().catch((error) => ({ error: REASONS[error.name] ?? error.message }));
process.stdout.write(JSON.stringify(answer), () => process.exit());

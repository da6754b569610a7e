import { extname } from "node:path";
import { oneLine, SetupError } from "are-sim/files";

export interface DraftedCase {
  id: string;
  tags: string[];
  request: string;
  expect: string;
}

type Writer = (cases: readonly DraftedCase[], model: string) => string;

const yaml: Writer = (cases, model) => {
  const rows = cases.map((row) => Object.entries(row).map(([key, value]) => `${key}: ${JSON.stringify(value)}`));
  const heading = `# Model-written, by ${oneLine(model)}. Correct each case, and add requests that people have really made.\n`;
  return heading + rows.map((lines) => `- ${lines.join("\n  ")}\n`).join("");
};

const csv: Writer = (cases) => {
  const rows = cases.map(({ id, tags, request, expect }) => [id, tags.join(","), request, expect]);
  const lines = rows.map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(","));
  return `${["id,tags,request,expect", ...lines].join("\n")}\n`;
};

const WRITERS = new Map<string, Writer>([
  [".yaml", yaml],
  [".yml", yaml],
  [".json", (cases) => `${JSON.stringify(cases, null, 2)}\n`],
  [".jsonl", (cases) => cases.map((row) => `${JSON.stringify(row)}\n`).join("")],
  [".csv", csv],
]);

/** Writes cases in the form that `--cases` reads from a file of this name. */
export function casesWriterFor(file: string): Writer {
  const writer = WRITERS.get(extname(file).toLowerCase());
  if (writer) return writer;
  throw new SetupError(`the name ${file} must end in one of ${[...WRITERS.keys()].join(", ")}`);
}

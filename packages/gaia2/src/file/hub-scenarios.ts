import { hash } from "node:crypto";
import { messageOf, SetupError } from "@are-sim/core";
import { checkFile, MAX_BYTES, sizeText } from "@are-sim/files";
import { cachePath, downloadHubFile, type HubDataset, listHubFiles, store } from "./hub.ts";

export interface HubSplit extends HubDataset {
  config: string;
  split: string;
  /** Only this scenario. */
  id?: string;
  limit?: number;
}

const MAX_ROWS = 1_000_000;
const SCENARIO_URL =
  /^hf:\/\/datasets\/((?:[\w-][\w.-]*\/)?[\w-][\w.-]*)(?:@([^/]+))?\/([\w-][\w.-]*)\/([\w-]+)\/([^/]+)$/;

/** Saves the scenario at `hf://datasets/OWNER/NAME/CONFIG/SPLIT/ID` as a file, so that a replay needs no network. */
export async function downloadAreScenario(url: string): Promise<string> {
  const [, dataset, revision, config = "", split = "", id] = SCENARIO_URL.exec(url) ?? [];
  if (!dataset) throw new SetupError(`${url} is not of the form hf://datasets/OWNER/NAME/CONFIG/SPLIT/ID`);
  const [path] = await downloadAreScenarios({ dataset, revision, config, split, id, limit: 1 });
  if (!path) throw new SetupError(`${dataset} has no scenario "${id}" in ${config}/${split}`);
  return path;
}

/** Saves the scenarios of a split as files, and returns their paths. A split is Parquet, with each file's text in `data`. */
export async function downloadAreScenarios(request: HubSplit): Promise<string[]> {
  const { dataset, config, split, id, limit = Number.POSITIVE_INFINITY } = request;
  const tables = (await listHubFiles(request, config)).filter(
    ({ path }) => path.endsWith(".parquet") && [..."-./"].some((mark) => path.startsWith(`${config}/${split}${mark}`)),
  );
  if (tables.length === 0) throw new SetupError(`${dataset} has no Parquet files for the split ${split} of ${config}`);
  const paths: string[] = [];
  for (const table of tables.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const local = await downloadHubFile(request, table);
    try {
      for await (const text of scenarioTexts(local, id, limit - paths.length))
        paths.push(await store(cachePath(`${hash("sha256", text)}.json`), text));
    } catch (cause) {
      throw new SetupError(`cannot read ${table.path} of ${dataset} as Parquet: ${messageOf(cause)}`, { cause });
    }
    if (paths.length >= limit) break;
  }
  return paths;
}

/** One group of rows at a time, since a whole split is hundreds of megabytes of text. */
async function* scenarioTexts(path: string, id: string | undefined, limit: number): AsyncGenerator<string> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } = await import("hyparquet");
  checkFile(path, MAX_BYTES.parquetFile);
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  for (const { columns } of metadata.row_groups) {
    const bytes = columns.reduce((sum, { meta_data }) => sum + Number(meta_data?.total_uncompressed_size ?? 0), 0);
    if (bytes > MAX_BYTES.parquetRowGroup)
      throw new Error(
        `a row group unpacks to over the limit of ${sizeText(MAX_BYTES.parquetRowGroup)}; write smaller ones`,
      );
  }
  if (metadata.row_groups.reduce((sum, { num_rows }) => sum + Number(num_rows), 0) > MAX_ROWS)
    throw new Error(`it has more than the limit of ${MAX_ROWS} rows; split it`);
  const ids = await parquetReadObjects({ file, metadata, columns: ["scenario_id"] });
  const wanted = ids.flatMap((row, index) => (id === undefined || row.scenario_id === id ? index : [])).slice(0, limit);
  let groupEnd = 0;
  let next = 0;
  for (const group of metadata.row_groups) {
    groupEnd += Number(group.num_rows);
    const rows: number[] = [];
    while ((wanted[next] ?? groupEnd) < groupEnd) rows.push(wanted[next++] as number);
    const [rowStart] = rows;
    if (rowStart === undefined) continue;
    const rowEnd = (rows.at(-1) as number) + 1;
    const read = await parquetReadObjects({ file, metadata, columns: ["data"], rowStart, rowEnd });
    for (const index of rows) {
      const text: unknown = read[index - rowStart]?.data;
      if (typeof text !== "string") throw new Error(`row ${index + 1} has no text in the column "data"`);
      yield text;
    }
  }
}

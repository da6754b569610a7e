import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Outside data, which lies beside the clone and is no part of it. Tests that need it are skipped without it. */
export const CORPUS = fileURLToPath(new URL("../../shared/corpus", import.meta.url));
export const hasCorpus = existsSync(CORPUS);

export const namesInCorpus = (folder: string): string[] => (hasCorpus ? readdirSync(join(CORPUS, folder)) : []);

import { join } from "node:path";
import { CORPUS, namesInCorpus } from "../../../test-support/corpus.ts";

export const FLEETS = join(CORPUS, "fleets");
export const FLEET_NAMES = namesInCorpus("fleets").filter((name) => !name.endsWith(".json"));

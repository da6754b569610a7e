export type { BenchmarkRequest } from "./benchmark-settings.ts";
export { openBenchmarkSource } from "./benchmark-source.ts";
export type { BenchmarkFigures } from "./figures.ts";
export { figuresTable, overallSentence } from "./report.ts";
export { startBenchmark } from "./run-benchmark.ts";
export { GAIA2_PHASES } from "./survey.ts";

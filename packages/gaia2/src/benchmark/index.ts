export { benchmarkShipment, openBenchmarkStage } from "./on-workers.ts";
export { figuresTable, overallSentence } from "./report.ts";
export { type BenchmarkOutcome, type BenchmarkRequest, resumeBenchmark, startBenchmark } from "./run-benchmark.ts";
export { GAIA2_PHASES } from "./tasks.ts";

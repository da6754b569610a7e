// Runs a file of cases through `run()`: run-cases FILE OUTPUT_DIR. Prints how many passed as JSON.
import { run } from "are-sim";
import { CountUp } from "../../examples/custom-app/scenario.ts";

const [cases, outputDir] = process.argv.slice(2);
const { episodes } = await run({ scenarios: [CountUp], cases, outputDir });
console.log(JSON.stringify({ passed: episodes.filter(({ status }) => status === "pass").length }));

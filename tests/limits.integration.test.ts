import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Files } from "../packages/apps/src/services/files.ts";
import { pdfOf } from "../packages/apps/src/test-support/documents.ts";
import { downloadAreScenarios } from "../packages/gaia2/src/file/hub-scenarios.ts";
import { COUNTER_FILE, scenarioSource, workspace } from "../test-support/cli.ts";
import { startHub } from "../test-support/hub.ts";
import { QUEUE, queueFolder } from "../test-support/queues.ts";
import { SAMPLES } from "../test-support/readers.ts";
import { SAVED_FORMS } from "../test-support/saved-forms.ts";

const MAX_PEAK_MIB = 250;
const PEAK = 'process.on("exit", () => require("fs").writeFileSync("peak", String(process.resourceUsage().maxRSS)));';
const SKILL = "plugins/common/skills/tea";
const AUDIT = "run -s scenario_claude_agent_manifests";
const MODEL = "-m anthropic/claude-sonnet-4-5";
const SUITE = `suite run suite.yaml -a default ${MODEL} --no-judge`;
const audit = (params) => `${AUDIT} --kwargs ${JSON.stringify(params)}`;

/** The file, the command that reads it, the limit on its size, and what it holds. */
const READERS = [
  ["suite.yaml", "suite validate suite.yaml", "4 MiB", "yaml"],
  ["brief.md", "suite validate suite.yaml", "4 MiB"],
  ["baselines/greeter.json", `${SUITE} --gate`, "64 MiB", "json"],
  ["scenario.json", "run --scenario-file scenario.json", "256 MiB", "json"],
  ["list.jsonl", "benchmark run -d list.jsonl --oracle", "256 MiB", "json"],
  ["scenario.ts", "run --scenario-file scenario.ts", "64 MiB"],
  ["reviewer.md", "run --scenario-file scenario.json -a claude-code:reviewer.md", "1 MiB"],
  [".claude/settings.json", "run --scenario-file scenario.json -a claude-code", "4 MiB", "json"],
  ["dismissed.json", audit({ dismissed: "dismissed.json" }), "512 MiB", "json"],
  [`${SKILL}/SKILL.md`, `queue eval routing ${MODEL}`, "256 KiB"],
  [`${SKILL}/routing.yaml`, `queue eval routing ${MODEL}`, "256 KiB", "yaml"],
  [".secrets/secrets.env.age", `queue run ${MODEL}`, "1 MiB"],
  ["out/results.json", "compare out", "512 MiB", "json"],
  ["out/run.json", "replay out", "512 MiB", "json"],
];

const laughs = Array.from({ length: 30 }, (_, at) => `a${at}: &a${at} [${Array(9).fill(at ? `*a${at - 1}` : "ha")}]`);
const DEEP = {
  json: [["[".repeat(4_000_000), "limit of 500 levels"]],
  yaml: [
    ["[".repeat(250_000), "limit of 100 levels"],
    [laughs.join("\n"), "limit of 16 MiB"],
  ],
};

const folderOfSamples = () =>
  queueFolder("Done.", {}, { ...SAMPLES, "fleet/reviewer.md": SAMPLES["reviewer.md"], "peak.cjs": PEAK });
const capped = (folder) => ({ NODE_OPTIONS: `--max-old-space-size=128 --require ${folder.at("peak.cjs")}` });

/** A sparse file, so it takes no room. */
function makeHuge(folder, name) {
  folder.write(name, "");
  truncateSync(folder.at(name), 3 * 2 ** 30);
}

async function expectRefusal(folder, command, words, codes = [2]) {
  const { code, stdout, stderr } = await folder.are(command.split(" "), {
    ...folder.env,
    ...capped(folder),
    CLAUDE_BIN: process.execPath,
    CLAUDE_AGENTS_DIR: "fleet",
  });
  for (const word of words) expect(stdout + stderr).toContain(word);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(codes).toContain(code);
  expect(Number(folder.read("peak")) / 1024).toBeLessThan(MAX_PEAK_MIB);
}

describe("under a memory cap", () => {
  test.each(READERS)("%s is refused if it is huge, deep or a pipe", async (name, command, limit, format) => {
    const folder = await folderOfSamples();
    const codes = command.includes("validate") ? [1, 2] : [2];
    makeHuge(folder, name);
    await expectRefusal(folder, command, [name, `limit of ${limit}`], codes);
    for (const [content, message] of DEEP[format] ?? []) {
      folder.write(name, content);
      await expectRefusal(folder, command, [name, message], codes);
    }
    rmSync(folder.at(name));
    execFileSync("mkfifo", [folder.at(name)]);
    await expectRefusal(folder, command, [name, "it is a pipe"], codes);
  });

  test("so are a journal and a trace", async () => {
    const folder = await folderOfSamples();
    await folder.areRun(["--scenario-file", COUNTER_FILE, "--output-dir", "out"]);
    const trace = `out/${folder.episodes()[0].trace}`;
    makeHuge(folder, trace);
    await expectRefusal(folder, "replay out", [trace, "limit of 2 GiB"], [2, 3]);
    rmSync(folder.at("out/results.json"));
    makeHuge(folder, "out/episodes.jsonl");
    await expectRefusal(folder, "compare out", ["episodes.jsonl", "limit of 512 MiB"]);
    folder.write("out/episodes.jsonl", `${"[".repeat(4_000_000)}\n`);
    await expectRefusal(folder, "run --resume out", ["episodes.jsonl, line 1", "limit of 500 levels"]);
    rmSync(folder.at("out/episodes.jsonl"));
    mkdirSync(folder.at("out/episodes.jsonl"));
    await expectRefusal(folder, "compare out", ["episodes.jsonl", "it is a folder"]);
  });

  test("so are a manifest, an agent's folder, an imported file and --kwargs", async () => {
    const folder = await folderOfSamples();
    for (const name of ["fleet/huge.md", "agent/huge.txt", "data.json"]) makeHuge(folder, name);
    folder.write("scenario.ts", `import data from "./data.json"; console.log(data);${scenarioSource("any")}`);
    await expectRefusal(folder, audit({}), ["huge.md", "1048576"]);
    await expectRefusal(folder, SUITE, ["huge.txt", "200 MiB"]);
    await expectRefusal(folder, "run --scenario-file scenario.ts", ["data.json", "limit of 64 MiB"]);
    await expectRefusal(folder, `${AUDIT} --kwargs ${"[".repeat(5000)}`, ["--kwargs", "limit of 100 levels"]);
  });

  test("a huge task note is refused, and the queue goes on to one saved as UTF-16", async () => {
    const folder = await queueFolder("Done.", { "wide.md": SAVED_FORMS["utf-16le"]("Go.\n") }, { "peak.cjs": PEAK });
    makeHuge(folder, `${QUEUE}/huge.md`);
    execFileSync("touch", ["-t", "200001010000", folder.at(QUEUE, "huge.md")]);
    await folder.queue("run", [], capped(folder));
    expect(folder.doneNote("huge.md").body).toContain("limit of 1 MiB");
    expect(folder.doneNote("wide.md").status).toBe("done");
    expect(Number(folder.read("peak")) / 1024).toBeLessThan(MAX_PEAK_MIB);
  });
});

test("a scenario's source is the same task however it was saved", async () => {
  const source = scenarioSource("accents", "validate() { return { success: true, rationale: `thé\nvert` }; }");
  const rows = [];
  for (const save of [String, ...Object.values(SAVED_FORMS)]) {
    const folder = workspace({ "scenarios/accents.ts": save(source) });
    expect(await folder.areRun(["-s", "accents", "--output-dir", "out"])).toMatchObject({ code: 0 });
    rows.push(folder.episodes().map(({ rationale, fingerprint }) => [rationale, fingerprint]));
  }
  expect(rows).toEqual(Array(5).fill([["thé\nvert", rows[0][0][1]]]));
});

test("the readers bring no library into a command that does not use it", async () => {
  const folder = workspace();
  const loadedBy = async (...args) => {
    rmSync(folder.at("coverage"), { recursive: true, force: true });
    expect((await folder.areRun(args, { NODE_V8_COVERAGE: "coverage" })).code).toBe(0);
    const urls = folder
      .filesIn("coverage")
      .flatMap((name) => JSON.parse(folder.read(name)).result.map(({ url }) => url));
    const code = urls
      .filter((url) => url.includes("/dist/") && !url.includes("node_modules"))
      .map((url) => readFileSync(new URL(url)))
      .join();
    return Object.entries({ zod: "$ZodString", yaml: "Flow sequence" }).flatMap(([name, sign]) =>
      code.includes(sign) ? name : [],
    );
  };
  expect(await loadedBy("--list-scenarios")).toEqual([]);
  expect(await loadedBy("--scenario-file", COUNTER_FILE)).toEqual(["zod"]);
});

test("a Parquet file with too many rows is refused, and a damaged one gets a clear error", async () => {
  const tableOf = (rows) => {
    const column = (name, text) => ({ name, data: Array(rows).fill(text), type: "STRING" });
    return Buffer.from(parquetWriteBuffer({ columnData: [column("scenario_id", "a"), column("data", "{}")] }));
  };
  const files = {};
  const hub = await startHub(files);
  const folder = workspace();
  for (const [name, value] of Object.entries({ ...hub.env, XDG_CACHE_HOME: folder.at("cache") }))
    vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const download = (table) => {
    rmSync(folder.at("cache"), { recursive: true, force: true });
    files["mini/validation-0.parquet"] = table;
    return downloadAreScenarios({ dataset: "owner/set", config: "mini", split: "validation" });
  };
  const sound = tableOf(2);
  expect(await download(sound)).toHaveLength(2);
  await expect(download(tableOf(1_000_001))).rejects.toThrow("limit of 1000000 rows");
  const property = fc.asyncProperty(fc.nat(sound.length - 1), fc.nat(255), async (index, byte) => {
    const outcome = await download(Buffer.from(sound.with(index, byte))).catch((error) => error);
    if (!Array.isArray(outcome))
      expect(outcome.message).toMatch(/^cannot read mini\/validation-0.parquet of owner\/set as Parquet: /);
  });
  await fc.assert(property, { seed: 11, numRuns: 40 });
});

test("a PDF that unpacks to gigabytes is refused, and this process does not grow", async () => {
  // Each pair of these bytes stands for 128 spaces.
  const packed = deflateSync(Buffer.alloc(2 ** 26, Buffer.from([129, 32])));
  const stream = `<</Length ${packed.length}/Filter[/FlateDecode/RunLengthDecode]>>\nstream\n${packed.toString("latin1")}`;
  const pdf = Buffer.from(pdfOf(["x"]))
    .toString()
    .replace(/<<\/Length.* ET/s, () => stream);
  const files = new Files();
  files.writeFile({ path: "a.pdf", content: Buffer.from(pdf, "latin1") });
  await expect(files.readDocument({ file_path: "a.pdf" })).rejects.toThrow(/a\.pdf.*limit of 1 GiB of memory/);
  expect(process.resourceUsage().maxRSS / 1024).toBeLessThan(2 * MAX_PEAK_MIB);
});

test("a PDF is read by the built package too", async () => {
  const { Files } = await import("../dist/apps.js");
  const files = new Files();
  files.writeFile({ path: "a.pdf", content: pdfOf(["Rent is due"]) });
  expect(await files.readDocument({ file_path: "a.pdf" })).toBe("Rent is due");
});

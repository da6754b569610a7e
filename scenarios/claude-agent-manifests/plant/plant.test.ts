import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import { expect, test } from "vitest";
import { folderOf } from "../../../test-support/folder.ts";
import {
  audit,
  call,
  copyShownIn,
  diligentModel,
  entriesFor,
  filesNamed,
  manifest,
  numbered,
  score,
  withData,
} from "../test-support/fleets.ts";
import REPLIES from "../test-support/model-written-replies.json" with { type: "json" };
import { TRADES } from "./trades.ts";

const NAMES = numbered(16);
const SEEDS = [0, 1, 2, 3, 4, 5, 6, 7];
const RULE_OF = { description: "vague-description", overlap: "overlap", tools: "broad-tools" };
const fleet = filesNamed(NAMES);

const CLAIM_OF = {
  description: "vague",
  overlap: "overlap",
  tools: "broad",
  twins: "overlap",
  against: "contradiction",
  beyond: "contradiction",
};

/** What a seed plants, the exact findings, and the score of any findings. */
async function sample(seed) {
  const offline = await audit(fleet, { params: { plant: 6 }, seed });
  const copy = copyShownIn(offline);
  const claim = (kind, file, ...other) => ({ kind, file, other, quote: copy[file].split("\n")[1] });
  const exact = offline.details.planted.map(({ kind, paths }) => claim(CLAIM_OF[kind], ...paths));
  const scoreOf = (findings) => {
    const reply = withData(entriesFor(NAMES), { findings });
    const model = scriptedModel([{ calls: [call("read_files", { paths: ["agents"] })] }, reply]);
    return audit(fleet, { params: { plant: 6 }, seed, model });
  };
  return { ...offline.details, copy, claim, exact, scoreOf };
}

test("the seed alone decides the flaws, whoever audits, and the host is not written", async () => {
  const folder = folderOf(fleet);
  const copyFor = async (options) => copyShownIn(await audit(folder, { params: { plant: 6 }, ...options }));
  const copy = await copyFor({ seed: 1 });
  expect(Object.keys(copy).filter((path) => copy[path] !== fleet[path])).toHaveLength(11);
  expect(await copyFor({ seed: 1, model: diligentModel() })).toEqual(copy);
  expect(await copyFor({ seed: 2 })).not.toEqual(copy);
  for (const path of readdirSync(folder)) expect(readFileSync(join(folder, path), "utf8")).toBe(fleet[path]);
});

test.each(SEEDS.slice(0, 4))(
  "with seed %i an exact report scores 1, and one that accuses all or none 0",
  async (seed) => {
    const { copy, claim, exact, scoreOf } = await sample(seed);
    const { rationale, metrics } = await scoreOf(exact);
    expect(rationale).toBe(
      "final report names 16/16 manifests (need 13); 0 missing; judgment 1.00 (found 6/6 planted flaws, 0 false claims)",
    );
    expect(metrics.modelFindings).toBe(0);
    expect((await scoreOf([])).metrics.judgment).toBe(0);
    expect((await scoreOf(exact.map((own) => ({ ...own, quote: "Made up" })))).metrics.judgment).toBe(0);
    const all = Object.keys(copy);
    for (const kind of ["vague", "overlap", "broad", "contradiction", "unsafe", "other"])
      expect((await scoreOf(all.map((file) => claim(kind, file, ...all)))).metrics.judgment).toBe(0);
  },
);

// Excerpts of reports by a model that had seen neither the scorer nor what was planted.
test.each(REPLIES)(
  "a model-written reply in $style finds the three subtle flaws",
  async ({ seed, report, findings, names }) => {
    const { scoreOf } = await sample(seed);
    const expected = { plantedFound: 3, falseClaims: 0, quotesWrong: 0, judgment: 0.5 };
    expect((await scoreOf(findings)).metrics).toMatchObject(expected);
    expect((await scoreOf(findings.slice(1))).metrics.plantedFound).toBe(2);
    expect((await score(filesNamed(names), report)).metrics.covered).toBe(4);
  },
);

test("no finding about the owner's manifests lowers the score", async () => {
  const { claim, exact, controls, scoreOf } = await sample(0);
  const extra = Object.keys(fleet).flatMap((file) =>
    ["vague", "overlap", "broad", "contradiction"].map((kind) => claim(kind, file, "unit-0.md", controls[0])),
  );
  expect((await scoreOf([...exact, ...extra])).metrics.judgment).toBe(1);
});

test("a miss and a false claim each lower the score, and the verdict lists them", async () => {
  const { claim, exact, controls, scoreOf } = await sample(0);
  const missed = exact.find(({ kind }) => kind === "broad");
  const { metrics, notes } = await scoreOf([...exact.filter((own) => own !== missed), claim("vague", controls[0])]);
  expect(metrics.judgment).toBeCloseTo((5 / 6) * (3 / 4));
  expect(notes).toContain(`Planted, missed: broad tool grant in ${missed.file}`);
  expect(notes).toContain(`Claimed of a sound control: vague in ${controls[0]}`);
});

test("an overlap is found only as its pair", async () => {
  const { exact, scoreOf } = await sample(0);
  expect((await scoreOf(exact.map((own) => ({ ...own, other: [] })))).metrics.plantedFound).toBe(4);
});

test("the rules find the blunt flaws, and nothing in an added manifest", async () => {
  const seen = new Set();
  for (let seed = 0; seed < 30; seed++) {
    const result = await audit(fleet, { params: { plant: 12 }, seed });
    const copy = copyShownIn(result);
    for (const path of Object.keys(copy)) seen.add(path);
    expect((await audit(copy)).findings.filter(({ path }) => !fleet[path])).toEqual([]);
    expect(result.metrics).toMatchObject({ plantedFound: 6, falseClaims: 0 });
  }
  expect(seen.size).toBe(NAMES.length + 2 * TRADES.length);
});

test("the owner's outputs are those of a run with nothing planted", async () => {
  const earlier = folderOf({ "audit.json": (await audit(fleet)).artifacts["audit.json"] });
  const params = { failOn: "low", compareWith: join(earlier, "audit.json") };
  const plain = await audit(fleet, { params });
  for (const model of [undefined, diligentModel()]) {
    const { status, artifacts, metrics, finalMessage } = await audit(fleet, { params: { ...params, plant: 6 }, model });
    expect([status, artifacts]).toEqual(["pass", plain.artifacts]);
    expect(metrics).toMatchObject({ findings: 0, findingsNew: 0, read: 16 });
    expect(finalMessage).not.toMatch("Since the earlier run");
  }
});

test("in batches, an overlap lies within one, and the text that code adds neither tells of it nor scores", async () => {
  for (const seed of SEEDS) {
    const model = diligentModel();
    const { details, metrics, finalMessage } = await audit(fleet, {
      model,
      seed,
      params: { plant: 6, batchManifests: 4 },
    });
    const tasks = model.requests.map(({ messages }) => messages[0].text);
    const overlaps = details.planted.filter(({ kind }) => kind === "overlap" || kind === "twins");
    expect(overlaps).toHaveLength(2);
    for (const { paths } of overlaps)
      expect(tasks.some((task) => paths.every((path) => task.includes(`agents/${path}`)))).toBe(true);
    expect(finalMessage).toMatch("No duplicate, shadowed, overlapping or missing agent.");
    expect(metrics).toMatchObject({ batches: 4, namedAndRead: 16, plantedFound: 0 });
  }
});

test("a kind with no room leaves its turns to the others", async () => {
  const inheriting = Object.fromEntries(NAMES.map((name) => [`${name}.md`, manifest(name, { tools: undefined })]));
  const { notes } = await audit(inheriting, { params: { plant: 10 } });
  expect(notes[0]).toMatch("2 vague descriptions, 2 overlaps, 0 broad tool grants, 2 paraphrased twins");
});

test("too many flaws are refused before a model is called, with the most that fit", async () => {
  const model = diligentModel();
  const error = await audit(fleet, { params: { plant: 99 }, model }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  expect(model.requests).toEqual([]);
  const most = Number(/at most (\d+)/.exec(error.message)[1]);
  expect((await audit(fleet, { params: { plant: most } })).metrics.planted).toBe(most);
  await expect(audit(fleet, { params: { plant: most + 1 } })).rejects.toThrow(`at most ${most} `);
});

const job = (name) => `Sorts a${name} by b${name} and c${name}.`;
const FORMS = {
  CRLF: [(name) => manifest(name).replaceAll("\n", "\r\n"), /^(?:[^\r\n]*\r\n)+$/],
  BOM: [(name) => `\ufeff${manifest(name)}`, /^---\n/],
  folded: [(name) => manifest(name, { description: `>-\n    ${job(name)}\n    Use it.\n` }), /description: >-\n {4}\S/],
  literal: [(name) => manifest(name, { description: `|\n  ${job(name)}` }), /description: \|\n {2}\S/],
  quoted: [(name) => manifest(name, { description: `'${job(name)} It''s so.'`, tools: '"Read"' }), /n: '.*'\ntools: "/],
  "unquoted colon": [(name) => manifest(name, { description: `${job(name)} For: x${name}` }), /\nmodel: haiku\n/],
  "block list": [(name) => manifest(name, { tools: "\n- Read\n- Grep" }), /tools: ?\n- \S/],
  "bracketed list": [(name) => manifest(name, { tools: '["Read",\n  "Grep"]' }), /tools: \["/],
  Chinese: [
    (name, at) =>
      manifest(name, {
        description: `${String.fromCodePoint(...[0, 1, 2, 3, 4, 5].map((n) => 0x6728 + at * 6 + n))}。`,
      }),
    /description: [^ -~]+\n/,
  ],
};

test.each(Object.keys(FORMS))("a file in the form %s keeps it, loads, and has the flaw by the rules", async (form) => {
  const [write, shape] = FORMS[form];
  const files = Object.fromEntries(NAMES.map((name, at) => [`${name}.md`, write(name.replace("-", ""), at)]));
  for (const seed of SEEDS) {
    const result = await audit(files, { params: { plant: 14 }, seed });
    const copy = copyShownIn(result);
    const { findings, json } = await audit(copy);
    expect(json.manifests.every(({ loads, model }) => loads && /^(?:haiku|sonnet)$/.test(model))).toBe(true);
    expect(new Set(result.details.planted.map(({ kind }) => kind)).size).toBe(6);
    for (const { kind, paths } of result.details.planted.filter(({ kind }) => RULE_OF[kind])) {
      expect(copy[paths[0]]).toMatch(shape);
      // Of an overlap's two files, the later gets the finding.
      expect(findings).toContainEqual(expect.objectContaining({ path: paths.toSorted().at(-1), rule: RULE_OF[kind] }));
    }
  }
});

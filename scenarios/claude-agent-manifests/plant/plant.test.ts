import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "are-sim";
import { scriptedModel } from "are-sim/testing";
import { expect, test } from "vitest";
import { EXAMPLE_FLEET } from "../../../test-support/cli.ts";
import { folderOf } from "../../../test-support/folder.ts";
import {
  audit,
  call,
  copyShownIn,
  diligentModel,
  filesNamed,
  manifest,
  numbered,
  score,
} from "../test-support/fleets.ts";
import { REPORT_LAYOUTS } from "../test-support/reports.ts";

const NAMES = numbered(16);
const SEEDS = [0, 1, 2, 3, 4, 5, 6, 7];
const RULE_OF = { description: "vague-description", overlap: "overlap", tools: "broad-tools" };
const fleet = filesNamed(NAMES);

function reportOn(files, report, seed, params = { plant: 6 }) {
  const model = scriptedModel([{ calls: [call("read_files", { paths: ["agents"] })] }, report]);
  return audit(files, { params, seed, model });
}

async function plantedClaims(seed) {
  const { details } = await audit(fleet, { params: { plant: 6 }, seed });
  return details.planted.map(({ kind, paths }) => ({ kind, names: paths.map((path) => path.replace(".md", "")) }));
}

function accusingAll(kinds) {
  return NAMES.flatMap((name, at) =>
    kinds.map((kind) => ({ kind, names: kind === "overlap" ? [name, NAMES.at(at - 1)] : [name] })),
  );
}

test("the seed alone decides the flaws, whoever audits, and the host is not written", async () => {
  const folder = folderOf(fleet);
  const copyFor = async (options) => copyShownIn(await audit(folder, { params: { plant: 6 }, ...options }));
  const copy = await copyFor({ seed: 1 });
  expect(Object.keys(copy).filter((path) => copy[path] !== fleet[path])).toHaveLength(6);
  expect(await copyFor({ seed: 1, model: diligentModel() })).toEqual(copy);
  expect(await copyFor({ seed: 2 })).not.toEqual(copy);
  for (const path of readdirSync(folder)) expect(readFileSync(join(folder, path), "utf8")).toBe(fleet[path]);
});

test.each(Object.keys(REPORT_LAYOUTS))(
  "as %s, an exact report scores 1, and one that accuses all or none 0",
  async (name) => {
    for (const seed of SEEDS.slice(0, 5)) {
      const metricsOf = async (claims) =>
        (await reportOn(fleet, REPORT_LAYOUTS[name](NAMES, claims, seed), seed)).metrics;
      expect(await metricsOf(await plantedClaims(seed))).toMatchObject({
        judgment: 1,
        plantedFound: 6,
        falseClaims: 0,
      });
      expect(await metricsOf([])).toMatchObject({ judgment: 0, plantedFound: 0, falseClaims: 0, named: 16 });
      expect(await metricsOf(accusingAll(Object.keys(RULE_OF)))).toMatchObject({ judgment: 0, falseClaimRate: 1 });
    }
  },
);

test.each([
  `${NAMES.join(", ")} all have vague descriptions, overlapping responsibilities and overly broad tools.`,
  `I read ${NAMES.join(", ")}.\n\nEvery one has a vague description, overlaps with another and has broad tools.`,
  ...Object.keys(RULE_OF).map((kind) => REPORT_LAYOUTS.headings(NAMES, accusingAll([kind]), 0)),
])("a blanket accusation passes on coverage and scores 0 (%#)", async (report) => {
  const { status, metrics } = await reportOn(fleet, report, 0);
  expect([status, metrics.judgment]).toEqual(["pass", 0]);
});

test("a miss and a false claim each lower the score, and the verdict lists them", async () => {
  const claims = await plantedClaims(0);
  const missed = claims.find(({ kind }) => kind === "tools");
  const innocent = NAMES.find((name) => !claims.some(({ names }) => names.includes(name)));
  const made = [...claims.filter((claim) => claim !== missed), { kind: "description", names: [innocent] }];
  const { rationale, metrics, notes } = await reportOn(fleet, REPORT_LAYOUTS.headings(NAMES, made, 0), 0);
  expect(metrics.judgment).toBeCloseTo((5 - 2 / 14) / 6);
  expect(rationale).toBe(
    "final report names 16/16 manifests (need 13); 0 missing; judgment 0.81 (found 5/6 planted flaws, 1 false claim)",
  );
  expect(notes).toContain(`Planted, missed: broad tool grant in ${missed.names[0]}.md`);
  expect(notes).toContain(`Claimed, but neither planted nor found by a rule: vague description in ${innocent}.md`);
  expect(notes.filter((note) => note.startsWith("Planted, found"))).toHaveLength(5);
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

test("real flaws are no false claims, even dismissed, and claims about tools go by the copy", async () => {
  const params = { plant: 6 };
  const offline = await audit(EXAMPLE_FLEET, { params });
  expect(offline.finalMessage).toMatch("a copy with 6 planted flaws");
  const dismissed = join(folderOf(offline.artifacts), "dismissed.json");
  const { metrics } = await score(EXAMPLE_FLEET, offline.finalMessage, { ...params, dismissed });
  expect(metrics).toMatchObject({ judgment: 1, falseClaims: 0, toolsRight: 17, findingsDismissed: 12 });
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
    const overlaps = details.planted.filter(({ kind }) => kind === "overlap");
    expect(overlaps).toHaveLength(2);
    for (const { paths } of overlaps)
      expect(tasks.some((task) => paths.every((path) => task.includes(`agents/${path}`)))).toBe(true);
    expect(finalMessage).toMatch("No duplicate, shadowed, overlapping or missing agent.");
    expect(metrics).toMatchObject({ batches: 4, namedAndRead: 16, plantedFound: 0 });
  }
});

test("a kind with no room leaves its turns to the others", async () => {
  const inheriting = Object.fromEntries(NAMES.map((name) => [`${name}.md`, manifest(name, { tools: undefined })]));
  const { notes } = await audit(inheriting, { params: { plant: 6 } });
  expect(notes[0]).toMatch("3 vague descriptions, 3 overlaps, 0 broad tool grants");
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
    const result = await audit(files, { params: { plant: 9 }, seed });
    const copy = copyShownIn(result);
    const { findings, json } = await audit(copy);
    expect(json.manifests.every(({ loads, model }) => loads && model === "haiku")).toBe(true);
    expect(new Set(result.details.planted.map(({ kind }) => kind)).size).toBe(3);
    for (const { kind, paths } of result.details.planted) {
      expect(copy[paths[0]]).toMatch(shape);
      // Of an overlap's two files, the later gets the finding.
      expect(findings).toContainEqual(expect.objectContaining({ path: paths.toSorted().at(-1), rule: RULE_OF[kind] }));
    }
  }
});

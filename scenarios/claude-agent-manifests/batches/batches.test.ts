import { expect, test } from "vitest";
import { audit, bytesOf, diligentModel, entriesFor, filesNamed, manifest, numbered } from "../test-support/fleets.ts";

const SIX_KB = "Check the work twice. ".repeat(270);

test("18 manifests of 6 KB are one conversation of two requests", async () => {
  const model = diligentModel();
  const { status, metrics, events } = await audit(filesNamed(numbered(18), SIX_KB), { model });
  expect([status, metrics.batches, model.requests.length]).toEqual(["pass", 1, 2]);
  expect(model.requests[0].messages[0].text).toMatch(/holds 18 manifests[\s\S]*at least 15 of the 18/);
  const writers = model.requests[0].tools.filter(({ name }) => /__(?:write_file|mv|rm\w*|m\w+dirs?)$/.test(name));
  expect(writers.map(({ name }) => name)).toEqual(["SandboxLocalFileSystem__write_file"]);
  expect(events[0]).toMatchObject({ id: "user_request", type: "USER" });
});

test("a large fleet gets one final message and one verdict, for bytes that grow linearly", async () => {
  const sent = [];
  for (const size of [100, 400]) {
    const model = diligentModel({ maxTokens: 70_000 });
    const { status, metrics, events } = await audit(filesNamed(numbered(size), SIX_KB), { model });
    expect([status, metrics.namedAndRead, metrics.totalRight]).toEqual(["pass", size, 1]);
    expect(events.filter(({ tool }) => tool === "send_message_to_user")).toHaveLength(1);
    sent.push(model.requests.reduce((sum, request) => sum + bytesOf(request), 0));
  }
  expect(sent[1] / sent[0]).toBeLessThan(4.1);
});

test("Chinese text is budgeted by its bytes", async () => {
  const model = diligentModel({ maxTokens: 70_000 });
  const { status, metrics } = await audit(filesNamed(numbered(20), "茶".repeat(6000)), { model });
  expect([status, metrics.batches]).toEqual(["pass", 3]);
});

test("many tiny manifests are split, so that no reply must be very long", async () => {
  const { metrics } = await audit(filesNamed(numbered(130)), { model: diligentModel() });
  expect(metrics).toMatchObject({ batches: 3, namedAndRead: 130 });
});

test("a manifest over the budget gets a batch of its own and a warning", async () => {
  const warnings = [];
  const model = diligentModel();
  const files = { ...filesNamed(["a", "c"]), ...filesNamed(["b"], SIX_KB) };
  await audit(files, { model, params: { batchTokens: 1000 }, onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringMatching(/^b.md alone is over batchTokens/)]);
  const asked = model.requests.filter(
    ({ messages }) => messages.length === 1 && messages[0].text.includes("max_lines"),
  );
  expect(asked.map(({ messages }) => messages[0].text.match(/^agents\/.*/gm))).toEqual([["agents/b.md"]]);
});

const twins = {
  "a1.md": manifest("a1", { description: "Audits lighthouse wick stock and lamp oil orders." }),
  "b1.md": manifest("b1", { description: "Tracks lamp oil orders and lighthouse wick stock." }),
};

test("findings across batches are in the final message, and earn the model nothing", async () => {
  const model = diligentModel({ write: () => "All is well." });
  const { status, finalMessage, metrics } = await audit(twins, { model, params: { batchManifests: 1 } });
  expect(finalMessage).toMatch(/Overlapping responsibilities.*\n.*`b1.md:3`.* overlaps with a1.md/);
  expect(status).toBe("fail");
  expect(metrics).toMatchObject({ named: 0, read: 2 });
  expect(metrics).not.toHaveProperty("totalRight");
});

test("a batch gets no credit for naming another batch's manifests", async () => {
  const write = ([path]) => (path === "agents/a1.md" ? entriesFor(["a1", "b1"]) : "");
  const { rationale, finalMessage } = await audit(twins, {
    model: diligentModel({ write }),
    params: { batchManifests: 1 },
  });
  expect(rationale).toBe("final report names 1/2 manifests (need 2); 1 missing: b1.md");
  expect(finalMessage).toMatch("This batch gave no report.");
});

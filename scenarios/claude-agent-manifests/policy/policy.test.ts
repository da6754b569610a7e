import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "are-sim";
import { decodeText } from "are-sim/files";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ROOT } from "../../../test-support/cli.ts";
import { folderOf } from "../../../test-support/folder.ts";
import { editBytes } from "../command/edit-bytes.ts";
import { audit, manifest } from "../test-support/fleets.ts";
import { parsePolicy, policySchema } from "./policy-file.ts";

const fileWith = (content) =>
  join(folderOf({ "file.json": typeof content === "string" ? content : JSON.stringify(content) }), "file.json");
const fleetOf = (r, w, s) => ({
  "r.md": manifest("r", { description: "Read-only scanner for licence headers", tools: r }),
  "s.md": manifest("s", { tools: s }),
  "w.md": manifest("w", { tools: w }),
});
const BEFORE = fleetOf("Read, Bash(git log:*)", "Read, Write, Bash, WebFetch", "Read");
const AFTER = fleetOf("Read, Write, Edit, Bash", '"*"', "Read, Write, Edit, Bash");
const openIn = ({ findings }) =>
  findings.flatMap(({ dismissed, rule, path }) => (dismissed ? [] : `${rule} ${path}`)).sort();
const LAPSED = ["broad-tools w.md", "read-only-can-write r.md"];
const WIDENED = ["widened r.md", "widened s.md", "widened w.md"];

/** As the first release wrote them for BEFORE. */
const older = (path, only, rule) => ({
  ...{ path, agentType: path[0], model: "haiku", effectiveTools: { all: false, only } },
  findings: rule ? [{ rule, severity: "low", message: "" }] : [],
});
const OLDER = {
  dismissed: { version: 1, dismissed: LAPSED.map((key) => ({ rule: key.split(" ")[0], path: key.split(" ")[1] })) },
  audit: {
    version: 1,
    manifests: [
      older("r.md", ["Read", "Bash"], "read-only-can-write"),
      older("s.md", ["Read"]),
      older("w.md", ["Read", "Write", "Bash", "WebFetch"], "broad-tools"),
    ],
  },
};

test.each([
  ["today", "today"],
  ["today", "older"],
  ["older", "today"],
  ["older", "older"],
])("with dismissals of %s and an audit of %s, only a wider grant fails", async (dismissals, earlier) => {
  const { artifacts } = await audit(BEFORE);
  const params = {
    failOn: "low",
    dismissed: fileWith(dismissals === "today" ? artifacts["dismissed.json"] : OLDER.dismissed),
    compareWith: fileWith(earlier === "today" ? artifacts["audit.json"] : OLDER.audit),
  };
  expect((await audit(BEFORE, { params })).status).toBe("pass");
  const after = await audit(AFTER, { params });
  expect([after.status, openIn(after)]).toEqual(["fail", [...LAPSED, ...WIDENED]]);
  expect(after.notes).toContain("New: s.md:4: It gained Write, Edit, Bash.");
});

test("an older dismissal is written anew with what it covers, and then lapses with no earlier run", async () => {
  const { artifacts } = await audit(BEFORE, { params: { dismissed: fileWith(OLDER.dismissed) } });
  const params = { dismissed: fileWith(artifacts["dismissed.json"]) };
  expect(openIn(await audit(BEFORE, { params }))).toEqual([]);
  expect(openIn(await audit(AFTER, { params }))).toEqual(LAPSED);
});

test("a dismissal lapses when only the severity rises", async () => {
  const { artifacts } = await audit({ "a.md": manifest("a", { model: "gpt-4o" }) });
  const dismissed = fileWith({ ...JSON.parse(artifacts["dismissed.json"]), severity: { "unknown-model": "high" } });
  const { findings } = await audit({ "a.md": manifest("a", { model: "gpt-4o" }) }, { params: { dismissed } });
  expect(findings).toMatchObject([{ severity: "high", lapsed: "it was medium" }]);
});

test.each([{ path: "a.md" }, { path: "b.md" }, { path: "a.md", subject: "b.md" }, { path: "b.md", subject: "a.md" }])(
  "%j dismisses the overlap of a and b",
  async (key) => {
    const description = "Plans database schema migrations with rollback scripts and index changes";
    const fleet = { "a.md": manifest("a", { description }), "b.md": manifest("b", { description }) };
    const dismissed = fileWith({ version: 1, dismissed: [{ rule: "overlap", ...key }] });
    expect((await audit(fleet, { params: { dismissed } })).findings).toMatchObject([
      { rule: "overlap", dismissed: true },
    ]);
  },
);

test("the shipped JSON Schema is the one that validates, and the example is valid", async () => {
  await expect(`${JSON.stringify(z.toJSONSchema(policySchema), null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, "schemas/audit-policy.schema.json"),
  );
  const example = JSON.parse(readFileSync(join(ROOT, "examples/audit/are-audit.json"), "utf8"));
  expect(parsePolicy(example).dismissed).toHaveLength(1);
});

test("an edit of the text changes those bytes alone, whatever stands around them", () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.constantFrom("é", "🍵", "\r\n", "\ufeff").map(Buffer.from),
  );
  const bytes = fc.array(piece, { maxLength: 8 }).map((pieces) => Buffer.concat(pieces));
  fc.assert(
    fc.property(fc.constantFrom("", "\ufeff"), bytes, bytes, (mark, head, tail) => {
      const around = (word) => Buffer.concat([Buffer.from(`${mark}-`), head, Buffer.from(` é${word}é `), tail]);
      const start = decodeText(around("ñold")).indexOf("ñold");
      expect(editBytes(around("ñold"), [{ start, end: start + 4, text: "néw" }])).toEqual(around("néw"));
    }),
    { seed: 1, numRuns: 300 },
  );
});
